//! The user's words: verbatim, and in the order said, so that a reversal reads as one.

use std::cmp::Reverse;

use super::ranking::{FINISHED, STATEMENT, priorities};
use crate::briefing::Situation;
use crate::briefing::entry::{BriefingEntry, EntryTopic, Priority, Quoting, SPARE};
use crate::event::Answer;
use crate::language::words::{self, CUED, Cues, PASTED, PLAIN};
use crate::recap::{EventRef, Recap, Request};
use crate::util::text;

const HEART: Priority = 92;
/// The rest of the latest request outranks an earlier sentence of the same weight by this much.
const RECENCY: Priority = 12;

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
            priorities.fill(if request.is_acknowledgement() { PLAIN - 10 } else { HEART });
            entries.push(earlier(situation, EntryTopic::Request, "Then, ", request, priorities));
        } else {
            let bonus = if Some(at) == worked_on { FINISHED + RECENCY } else { 0 };
            priorities
                .iter_mut()
                .filter(|priority| (STATEMENT..CUED).contains(priority))
                .for_each(|priority| *priority += bonus);
            said.push((
                request.mark,
                earlier(situation, EntryTopic::Said, "- ", request, priorities),
            ));
        }
    }
    said.sort_by_key(|(mark, _)| *mark);
    entries.extend(said.into_iter().map(|(_, entry)| entry));
    if recap.requests.omitted > 0 {
        let more = text::count(recap.requests.omitted, "more prompt");
        entries.push(BriefingEntry::line(
            EntryTopic::Said,
            80,
            format!("- {more}: `hookctl events --kind prompt_submitted --limit 0`"),
        ));
    }
    let handed_off = situation.project.handoffs.get(&situation.place).map(|kept| kept.mark);
    entries.extend(recap.requests.plan.iter().map(|plan| {
        let open = format!("The plan that the user approved, {}:", situation.cite(plan.mark));
        BriefingEntry::excerpt(
            EntryTopic::Plan,
            Quoting::Block,
            (&open, ""),
            &plan.text,
            (72, budget / 6, 46),
        )
        .withheld_if(handed_off > Some(plan.mark), "it was approved before the handoff")
    }));
    entries
}

/// After `/clear`: what may still bind, and not what was asked for.
pub fn constraints(situation: &Situation, recap: &Recap) -> Vec<BriefingEntry> {
    let mut said = answers(situation, recap);
    for (at, (request, mut priorities)) in
        recap.requests.all.iter().zip(priorities(recap)).enumerate()
    {
        let is_request = request.led_to_edits || Some(at) == recap.requests.latest();
        let floor = if is_request { CUED } else { PLAIN - 6 };
        priorities
            .iter_mut()
            .filter(|priority| **priority < floor)
            .for_each(|priority| *priority = SPARE);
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
    Some(BriefingEntry::excerpt(
        EntryTopic::Request,
        Quoting::Block,
        (&open, ""),
        instructions,
        (HEART, 500, 80),
    ))
}

fn answers(situation: &Situation, recap: &Recap) -> Vec<(EventRef, BriefingEntry)> {
    let entry = |(mark, given): &(_, Answer)| {
        let EventRef { time, seq } = *mark;
        let open = format!(
            "- {} asked \"{}\", the user answered \"",
            situation.when(time),
            text::one_line(&given.question, 200)
        );
        let close = format!("\" #{seq}");
        (
            *mark,
            BriefingEntry::excerpt(
                EntryTopic::Said,
                Quoting::Inline,
                (&open, &close),
                &given.answer,
                (80, 400, PLAIN),
            ),
        )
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
    BriefingEntry::quote(topic, Quoting::Inline, (&open, &close), &request.text, sentences)
        .withheld_if(is_filler, "says only to go on")
}

fn after_question(request: &Request) -> String {
    request.question.as_ref().map(|question| format!(" (after \"{question}\")")).unwrap_or_default()
}

/// Its weightiest sentences, up to a third of the budget, come before anything else that was said.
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
        Reverse(priorities[at] + if is_item(at) { priorities[at] / 2 } else { 0 })
    });
    let is_modest = request.text.chars().count() <= budget / 2;
    let mut size = 0;
    for (rank, at) in order.into_iter().enumerate() {
        let sentence = request.sentences[at];
        size += request.text.get(sentence.range()).map_or(0, |text| text.chars().count());
        priorities[at] = match sentence.weight() {
            _ if rank == 0 => HEART,
            weight if weight < STATEMENT && is_modest => CUED,
            PASTED => STATEMENT,
            _ if size <= budget / 3 => HEART,
            _ if size <= budget / 2 && sentence.weight() >= STATEMENT => {
                priorities[at].clamp(PLAIN, CUED + 4) + RECENCY
            }
            _ => priorities[at].clamp(STATEMENT - RECENCY, CUED + 4) + RECENCY,
        };
    }
    let answered = recap.closing.as_ref().filter(|_| recap.is_answered());
    let answered = answered
        .map(|closing| format!(", answered {}", situation.when(closing.mark.time)))
        .unwrap_or_default();
    let open = situation.cite(request.mark) + &answered + &after_question(request);
    let sentences =
        request.sentences.iter().map(|sentence| sentence.range()).zip(priorities.iter().copied());
    BriefingEntry::quote(EntryTopic::Request, Quoting::Block, (&open, ""), &request.text, sentences)
}
