//! The user's earlier words: verbatim, and in the order said, so that a reversal reads as one.

use super::lasting::{self, Allowance, Judged};
use super::request;
use crate::briefing::Situation;
use crate::briefing::entry::{BriefingEntry, EntryTopic, Quoting};
use crate::briefing::given::Given;
use crate::event::StartSource;
use crate::language::priority::{self, SPARE};
use crate::language::words::{self, Cues, Force, ReferentKind};
use crate::recap::{EventRef, Recap, Request};
use crate::util::text;

/// The same conversation goes on, so its facts and corrections still matter.
const AFTER_COMPACTION: Allowance = Allowance { decisions: 10, wishes: 5, statements: 6 };
/// Other work may follow, for which little of the talk matters.
const AT_A_START: Allowance = Allowance { decisions: 3, wishes: 1, statements: 0 };
/// With no summary on record, nothing else may tell the agent what led up to the latest request.
const REQUESTS_WITHOUT_SUMMARY: usize = 2;
const ANSWERS_AT_A_START: usize = 4;

/// The latest request, earlier prompts, answers to the agent's questions, and the approved plan.
pub fn all(
    situation: &Situation,
    recap: &Recap,
    given: &Given,
    budget: usize,
) -> Vec<BriefingEntry> {
    let requests = &recap.requests.all;
    // A handoff closes the request before it.
    let latest = recap.requests.latest().filter(|_| situation.handoff().is_none());
    let is_compaction = situation.source == StartSource::Compact;
    let mut judged =
        lasting::judge(requests, given, if is_compaction { AFTER_COMPACTION } else { AT_A_START });
    let mut entries = Vec::new();
    let mut earlier = latest.unwrap_or(requests.len());
    entries.extend(request::plan(situation, recap, given, budget));
    if let Some(plan) = recap.requests.plan_as_request().filter(|_| situation.handoff().is_none()) {
        earlier = requests.partition_point(|request| request.mark < plan.mark);
        entries.extend(request::additions(
            situation,
            &requests[earlier..],
            given,
            &mut judged[earlier..],
            true,
        ));
    } else if let Some(latest) = latest {
        entries.extend(request::latest(situation, recap, given, &mut judged[latest..], budget));
        if let Some(at) = request::behind(requests, latest, is_compaction) {
            request::tell_whole(&requests[at], &mut judged[at], given, priority::REQUEST_BEHIND);
        }
        if is_compaction && !given.has_summary() {
            let before = (0..latest).rev().filter(|&at| requests[at].stands_alone());
            // A question matters only as what led straight to the request.
            let matters = |&at: &usize| {
                let text = &requests[at].text;
                (at + 1 == latest || !words::is_question(text)) && !Cues::of(text).holds_off
            };
            for at in before.take(REQUESTS_WITHOUT_SUMMARY).filter(matters) {
                request::tell_whole(&requests[at], &mut judged[at], given, priority::STATEMENT);
            }
        }
    }
    // Additions that stand with the earlier words come after them.
    let at =
        entries.iter().rposition(|entry| entry.topic != EntryTopic::Said).map_or(0, |at| at + 1);
    entries.splice(at..at, in_order(situation, recap, given, &judged[..earlier]));
    if recap.requests.omitted > 0 {
        let more = text::count(recap.requests.omitted, "more prompt");
        let line = format!("- {more}: `hookctl events --kind prompt_submitted --limit 0`");
        entries.push(BriefingEntry::line(EntryTopic::Said, priority::OMITTED_PROMPTS, line));
    }
    entries
}

/// After `/clear`: the statements that may still apply, without the requests for work.
pub fn constraints(situation: &Situation, recap: &Recap, given: &Given) -> Vec<BriefingEntry> {
    let mut judged = lasting::judge(&recap.requests.all, given, AT_A_START);
    let unfinished = recap.requests.latest().and_then(|at| judged.get_mut(at));
    for each in unfinished.into_iter().flatten().filter(|each| each.force < Force::Decision) {
        each.priority = SPARE;
    }
    in_order(situation, recap, given, &judged)
}

pub fn subagents_task(situation: &Situation) -> Option<BriefingEntry> {
    let task = situation.recap()?.delegations.of_agent(situation.agent.as_ref()?)?;
    let open = format!(
        "This subagent's task, \"{}\", from the main agent, {}:",
        task.task,
        situation.cite(task.mark)
    );
    let instructions = if task.instructions.is_empty() { &task.task } else { &task.instructions };
    let quoting = Quoting::Block(&open);
    Some(BriefingEntry::excerpt(
        EntryTopic::Request,
        quoting,
        instructions,
        priority::SUBAGENT_TASK,
    ))
}

/// The first prompts, as many as were `judged`, merged with the answers to the agent's questions.
fn in_order(
    situation: &Situation,
    recap: &Recap,
    given: &Given,
    judged: &[Vec<Judged>],
) -> Vec<BriefingEntry> {
    let mut said = answers(situation, recap, given);
    said.extend(recap.requests.all.iter().zip(judged).map(|(request, sentences)| {
        (request.mark, prompt(situation, EntryTopic::Said, "- ", request, sentences))
    }));
    said.sort_by_key(|(mark, _)| *mark);
    said.into_iter().map(|(_, entry)| entry).collect()
}

fn answers(situation: &Situation, recap: &Recap, given: &Given) -> Vec<(EventRef, BriefingEntry)> {
    let all = &recap.requests.answers;
    let shown =
        if situation.source == StartSource::Compact { all.len() } else { ANSWERS_AT_A_START };
    let entries = all.iter().enumerate().map(|(at, (mark, each))| {
        let (when, question) = (situation.when(mark.time), text::one_line(&each.question, 200));
        let open = format!("- {when} asked \"{question}\", the user answered \"");
        let close = format!("\" #{}", mark.seq);
        let quoting = Quoting::Inline(&open, &close);
        let is_replaced = all[at + 1..].iter().any(|(_, later)| later.question == each.question);
        // A summary may have a short answer's words by chance, unless it quotes them.
        let is_given = given.has_exactly(&format!("\"{}\"", each.answer))
            || given.has_each_sentence(&each.answer)
                && (each.answer.len() > 20 || given.has(&question));
        let entry =
            BriefingEntry::excerpt(EntryTopic::Said, quoting, &each.answer, priority::ANSWER)
                .withheld_if(is_replaced, "it was answered again")
                .withheld_if(at + shown < all.len(), "it is about earlier work")
                .given_if(is_given);
        (*mark, entry)
    });
    entries.collect()
}

/// One prompt on one line, with only the sentences that are told.
pub fn prompt(
    situation: &Situation,
    topic: EntryTopic,
    lead: &str,
    request: &Request,
    sentences: &[Judged],
) -> BriefingEntry {
    let answers = sentences.first().is_some_and(|first| first.priority > SPARE);
    let referent = if answers { referent(request) } else { String::new() };
    let disputed = sentences.iter().find_map(|each| each.disputed_by);
    let disputed = disputed.map(|later| format!(" (but see #{})", later.seq)).unwrap_or_default();
    let open = format!("{lead}{} \"", situation.when(request.mark.time));
    let close = format!("\"{referent} #{}{disputed}", request.mark.seq);
    quote(topic, Quoting::Inline(&open, &close), request, sentences)
}

pub fn quote(
    topic: EntryTopic,
    quoting: Quoting,
    request: &Request,
    sentences: &[Judged],
) -> BriefingEntry {
    let ranges = request.sentences.iter().map(|sentence| sentence.range());
    let ranked = ranges.zip(sentences.iter().map(|each| each.priority));
    let mut entry =
        BriefingEntry::quote(topic, quoting, &request.text, ranked).without_spare_parts();
    for (part, each) in entry.parts.iter_mut().zip(sentences) {
        part.is_given = each.is_given && part.is_withheld;
    }
    entry
}

/// The agent's words that a reply refers to, in brackets.
pub fn referent(request: &Request) -> String {
    match &request.referent {
        Some(to) if to.kind == ReferentKind::Choice => format!(" (the agent's \"{}\")", to.text),
        Some(to) => format!(" (after \"{}\")", to.text),
        None => String::new(),
    }
}
