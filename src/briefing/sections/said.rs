//! The user's words: verbatim, and in the order said, so that a reversal reads as one.

use std::cmp::Reverse;

use super::ranking::priorities;
use crate::briefing::Situation;
use crate::briefing::entry::{BriefingEntry, EntryTopic, Quoting};
use crate::event::Answer;
use crate::language::priority::{
    self, CUED, FINISHED_PENALTY, LATEST_REQUEST_CORE, LATEST_REQUEST_REST_CAP, PASTED, PLAIN,
    Priority, RECENCY_BONUS, SPARE, STATEMENT, Split,
};
use crate::language::words::{self, Cues};
use crate::recap::{EventRef, Recap, Request};
use crate::util::text;

/// The latest request, earlier prompts, answers to the agent's questions, and the approved plan.
pub fn all(situation: &Situation, recap: &Recap, budget: usize) -> Vec<BriefingEntry> {
    let requests = &recap.requests.all;
    // A handoff closes the request before it.
    let latest = recap.requests.latest().filter(|_| situation.handoff().is_none());
    let mut priorities = priorities(recap);
    let mut said = answers(situation, recap);
    let mut entries = Vec::new();
    // When the latest request is a question, the one that is being worked on is further back.
    let worked_on =
        requests.iter().rposition(|request| request.led_to_edits && !request.is_acknowledgement());
    for (at, (request, priorities)) in requests.iter().zip(&mut priorities).enumerate() {
        if Some(at) == latest {
            entries.push(latest_request(situation, recap, request, priorities, budget));
        } else if latest.is_some_and(|latest| at > latest) {
            let is_minor = request.is_acknowledgement();
            priorities.fill(if is_minor {
                priority::LATEST_ACKNOWLEDGEMENT
            } else {
                LATEST_REQUEST_CORE
            });
            entries.push(earlier(situation, EntryTopic::Request, "Then, ", request, priorities));
        } else {
            for priority in priorities.iter_mut() {
                if Some(at) == worked_on && (STATEMENT..CUED).contains(priority) {
                    *priority = *priority + FINISHED_PENALTY + RECENCY_BONUS;
                }
            }
            let entry = earlier(situation, EntryTopic::Said, "- ", request, priorities);
            said.push((request.mark, entry));
        }
    }
    said.sort_by_key(|(mark, _)| *mark);
    entries.extend(said.into_iter().map(|(_, entry)| entry));
    if recap.requests.omitted > 0 {
        let more = text::count(recap.requests.omitted, "more prompt");
        let line = format!("- {more}: `hookctl events --kind prompt_submitted --limit 0`");
        entries.push(BriefingEntry::line(EntryTopic::Said, priority::OMITTED_PROMPTS, line));
    }
    let handed_off = situation.project.handoffs.get(&situation.place).map(|kept| kept.mark);
    entries.extend(recap.requests.plan.iter().map(|plan| {
        let open = format!("The plan that the user approved, {}:", situation.cite(plan.mark));
        let split = Split { size: budget / 6, ..priority::PLAN };
        BriefingEntry::excerpt(EntryTopic::Plan, Quoting::Block(&open), &plan.text, split)
            .withheld_if(handed_off > Some(plan.mark), "it was approved before the handoff")
    }));
    entries
}

/// After `/clear`: the statements that may still apply, without the requests for work.
pub fn constraints(situation: &Situation, recap: &Recap) -> Vec<BriefingEntry> {
    let mut said = answers(situation, recap);
    for (at, (request, mut priorities)) in
        recap.requests.all.iter().zip(priorities(recap)).enumerate()
    {
        let is_request = request.led_to_edits || Some(at) == recap.requests.latest();
        let floor = if is_request { CUED } else { priority::MIN_AFTER_CLEAR };
        for priority in priorities.iter_mut().filter(|priority| **priority < floor) {
            *priority = SPARE;
        }
        let entry =
            earlier(situation, EntryTopic::Said, "- ", request, &priorities).without_spare_parts();
        said.push((request.mark, entry));
    }
    said.sort_by_key(|(mark, _)| *mark);
    said.into_iter().map(|(_, entry)| entry).collect()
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

fn answers(situation: &Situation, recap: &Recap) -> Vec<(EventRef, BriefingEntry)> {
    let entry = |(mark, given): &(EventRef, Answer)| {
        let (when, question) = (situation.when(mark.time), text::one_line(&given.question, 200));
        let open = format!("- {when} asked \"{question}\", the user answered \"");
        let close = format!("\" #{}", mark.seq);
        let quoting = Quoting::Inline(&open, &close);
        (*mark, BriefingEntry::excerpt(EntryTopic::Said, quoting, &given.answer, priority::ANSWER))
    };
    recap.requests.answers.iter().map(entry).collect()
}

fn earlier(
    situation: &Situation,
    topic: EntryTopic,
    lead: &str,
    request: &Request,
    priorities: &[Priority],
) -> BriefingEntry {
    let is_filler = request.is_acknowledgement()
        && (request.question.is_none() || Cues::of(&request.text).is_filler);
    // "Yes" or "leave that one" says nothing without its question; a full constraint does.
    let needs_question =
        request.text.chars().count() <= 80 || priorities.iter().all(|&each| each < CUED);
    let question = if needs_question { after_question(request) } else { String::new() };
    let open = format!("{lead}{} \"", situation.when(request.mark.time));
    let close = format!("\"{question} #{}", request.mark.seq);
    let sentences =
        request.sentences.iter().map(|sentence| sentence.range()).zip(priorities.iter().copied());
    BriefingEntry::quote(topic, Quoting::Inline(&open, &close), &request.text, sentences)
        .withheld_if(is_filler, "says only to go on")
}

fn after_question(request: &Request) -> String {
    request.question.as_ref().map(|question| format!(" (after \"{question}\")")).unwrap_or_default()
}

/// Quotes the latest request. Its highest-ranked sentences, up to a third of the budget, outrank
/// everything else that was said.
fn latest_request(
    situation: &Situation,
    recap: &Recap,
    request: &Request,
    priorities: &mut [Priority],
    budget: usize,
) -> BriefingEntry {
    let mut order: Vec<usize> = (0..priorities.len()).collect();
    // What is set out as a list is what is being asked for.
    let is_item = |at: usize| {
        request.text.get(request.sentences[at].range()).is_some_and(words::is_list_item)
    };
    order.sort_by_key(|&at| {
        Reverse(if is_item(at) { priorities[at] + priorities[at].half() } else { priorities[at] })
    });
    let is_short = request.text.chars().count() <= budget / 2;
    let mut size = 0;
    for (rank, at) in order.into_iter().enumerate() {
        let sentence = request.sentences[at];
        size += request.text.get(sentence.range()).map_or(0, |text| text.chars().count());
        priorities[at] = match sentence.weight() {
            _ if rank == 0 => LATEST_REQUEST_CORE,
            weight if weight < STATEMENT && is_short => CUED,
            PASTED => STATEMENT,
            _ if size <= budget / 3 => LATEST_REQUEST_CORE,
            _ if size <= budget / 2 && sentence.weight() >= STATEMENT => {
                priorities[at].clamp(PLAIN, LATEST_REQUEST_REST_CAP) + RECENCY_BONUS
            }
            _ => {
                priorities[at].clamp(STATEMENT - RECENCY_BONUS, LATEST_REQUEST_REST_CAP)
                    + RECENCY_BONUS
            }
        };
    }
    let answered = recap.closing.as_ref().filter(|_| recap.is_answered());
    let answered = answered
        .map(|closing| format!(", answered {}", situation.when(closing.mark.time)))
        .unwrap_or_default();
    let open = situation.cite(request.mark) + &answered + &after_question(request);
    let sentences =
        request.sentences.iter().map(|sentence| sentence.range()).zip(priorities.iter().copied());
    BriefingEntry::quote(EntryTopic::Request, Quoting::Block(&open), &request.text, sentences)
}
