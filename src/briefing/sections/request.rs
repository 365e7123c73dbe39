//! What the agent was last asked to do: the request, what the user added to it, and the plan.

use std::cmp::Reverse;

use super::lasting::Judged;
use super::said;
use crate::briefing::Situation;
use crate::briefing::entry::{BriefingEntry, EntryTopic, Quoting};
use crate::briefing::given::Given;
use crate::language::priority::{self, LATEST_REQUEST_CORE, PASTED, Priority, SPARE, Split};
use crate::language::words::{self, Cues, Force};
use crate::recap::{Recap, Request};
use crate::util::text;

/// Enough to recognise a request that needs no more work.
const FINISHED_BYTES: usize = 360;
/// A paste this short is an example or an error's line, and part of the request.
const SHORT_PASTE_BYTES: usize = 300;
/// A request this short, such as "fix those", leans on the one before.
const SHORT_REQUEST_BYTES: usize = 24;
/// Older additions to the request are told only if they last.
const ADDITIONS_SHOWN: usize = 3;
/// If the summary has a third of a plan's first sentences, it knows the plan.
const PLAN_SAMPLE: usize = 24;

/// `judged` holds the latest request and all after it.
pub fn latest(
    situation: &Situation,
    recap: &Recap,
    given: &Given,
    judged: &mut [Vec<Judged>],
    budget: usize,
) -> Vec<BriefingEntry> {
    let requests = &recap.requests.all[recap.requests.all.len() - judged.len()..];
    let (request, added) = (&requests[0], &requests[1..]);
    let room = if is_finished(recap) { FINISHED_BYTES } else { budget / 3 };
    rank(request, &mut judged[0], given, room, !is_finished(recap));
    let is_all_said = added.iter().all(Request::is_acknowledgement);
    let answered = recap.closing.as_ref().filter(|_| is_all_said && recap.is_answered());
    let answered = answered.map(|reply| format!(", answered {}", situation.when(reply.mark.time)));
    let cited = situation.cite(request.mark) + &answered.unwrap_or_default();
    let is_given = judged[0].iter().any(|each| each.is_given);
    let open = cited + &said::referent(request);
    let open = if is_given { format!("{open}, less what the summary has") } else { open };
    let quoted = said::quote(EntryTopic::Request, Quoting::Block(&open), request, &judged[0]);
    let is_told = judged[0].iter().any(|each| each.priority > SPARE);
    [quoted]
        .into_iter()
        .chain(additions(situation, added, given, &mut judged[1..], is_told))
        .collect()
}

/// What the user said after the request, and as a part of it. Unless the request `is_told`, an
/// addition would pass for it, and so stands with the earlier words.
pub fn additions(
    situation: &Situation,
    added: &[Request],
    given: &Given,
    judged: &mut [Vec<Judged>],
    is_told: bool,
) -> Vec<BriefingEntry> {
    let (topic, lead) =
        if is_told { (EntryTopic::Request, "Then, ") } else { (EntryTopic::Said, "- ") };
    let is_answered = situation.recap().is_some_and(Recap::is_answered);
    let entry = |(at, (addition, sentences)): (usize, (&Request, &mut Vec<Judged>))| {
        let says_nothing = addition.is_acknowledgement()
            && (addition.referent.is_none() || Cues::of(&addition.text).is_filler);
        // A summary tells what came of the additions that were answered.
        let is_followed = at + 1 < added.len();
        let is_over = addition.is_chore && (is_answered || is_followed)
            || given.has_summary() && is_followed && addition.reply.is_some();
        if at + ADDITIONS_SHOWN >= added.len() && !says_nothing && !is_over {
            tell_whole(addition, sentences, given, LATEST_REQUEST_CORE);
        }
        said::prompt(situation, topic, lead, addition, sentences)
    };
    added.iter().zip(judged).enumerate().map(entry).collect()
}

/// The last turn has ended, and nothing is known to be left of it.
fn is_finished(recap: &Recap) -> bool {
    let has_worked = recap.requests.latest_request().is_some_and(|request| request.led_to_edits);
    let is_open = recap.tasks.open().next().is_some() || !recap.failures.open.is_empty();
    let has_more =
        recap.closing.as_ref().is_some_and(|last| words::message::leaves_work(&last.text));
    recap.is_answered() && has_worked && !is_open && !has_more
}

/// Gives the weightiest sentences, up to `room` bytes, a priority above all else that was said. Of
/// a request that `is_open` the rest is told too, where there is room.
fn rank(request: &Request, sentences: &mut [Judged], given: &Given, room: usize, is_open: bool) {
    let weight = |at: usize| request.sentences[at].weight();
    let pasted = (0..sentences.len()).filter(|&at| weight(at) == PASTED);
    let keeps_paste = pasted.map(|at| sentences[at].text.len()).sum::<usize>() <= SHORT_PASTE_BYTES;
    let first = (0..sentences.len()).find(|&at| weight(at) > PASTED).unwrap_or(0);
    let mut order: Vec<usize> = (0..sentences.len()).collect();
    // The opening says what it is about, and what is set out as a list is what is being asked for.
    order.sort_by_key(|&at| {
        let is_item = words::is_list_item(sentences[at].text);
        (at != first, Reverse(if is_item { weight(at) + weight(at).half() } else { weight(at) }))
    });
    // Of a pasted report that the summary knows of, the remainder would be only scraps.
    let has_paste = request.sentences.iter().any(|sentence| sentence.weight() == PASTED);
    let is_known_report =
        has_paste && sentences.get(first).is_some_and(|first| given.has(first.text));
    let (mut size, last) = (0, sentences.len().saturating_sub(1));
    for at in order {
        let each = &mut sentences[at];
        // Lines of a log can look like prose, but they do not end as sentences do.
        let is_sentence =
            each.text.ends_with(['.', '?', '!', '。', '？']) || Cues::of(each.text).is_personal;
        let is_scrap =
            is_known_report || !(keeps_paste || is_sentence || at == first || at == last);
        if is_scrap && each.force < Force::Constraint {
            each.priority = SPARE;
            continue;
        }
        each.is_given = given.has(each.text);
        size += if each.is_given || weight(at) == PASTED { 0 } else { each.text.len() };
        each.priority = match weight(at) {
            _ if each.is_given => SPARE,
            _ if at == first => LATEST_REQUEST_CORE,
            PASTED if keeps_paste && is_open => priority::STATEMENT,
            PASTED => SPARE,
            _ if size <= room => LATEST_REQUEST_CORE,
            weight if is_open || each.force == Force::Constraint => {
                weight.min(priority::LATEST_REQUEST_REST_CAP) + priority::RECENCY_BONUS
            }
            _ => SPARE,
        };
    }
}

/// Tells how a prompt begins, besides what lasts of it.
pub fn tell_whole(request: &Request, sentences: &mut [Judged], given: &Given, priority: Priority) {
    let mut size = 0;
    for (each, sentence) in sentences.iter_mut().zip(&request.sentences) {
        if sentence.weight() > PASTED && size < FINISHED_BYTES {
            size += each.text.len();
            let referent = request.referent.as_ref().filter(|_| each.text.len() < 16);
            each.is_given = given.has(referent.map_or(each.text, |referent| &referent.text));
            each.priority = if each.is_given { SPARE } else { each.priority.max(priority) };
        }
    }
}

/// The earlier request that the work is about, if the latest one does not say: one that a short
/// request follows up, one that was broken off, or at a fresh start the last that led to edits.
pub fn behind(requests: &[Request], latest: usize, is_compaction: bool) -> Option<usize> {
    let previous = requests[..latest].iter().rposition(Request::stands_alone)?;
    let is_groundwork = !Cues::of(&requests[previous].text).reports
        && !requests[previous].led_to_edits
        && !words::is_question(&requests[previous].text);
    if is_groundwork && requests[latest].text.len() < SHORT_REQUEST_BYTES {
        return Some(previous);
    }
    let at =
        requests[..latest].iter().rposition(|each| each.led_to_edits && each.stands_alone())?;
    let was_broken_off = requests[at..latest].iter().all(|each| each.reply.is_none());
    let says_enough = requests[latest].led_to_edits || latest - at > ADDITIONS_SHOWN;
    // A fault that was reported and then mended would read as present.
    let was_fault = Cues::of(&requests[at].text).reports;
    (was_broken_off || !(is_compaction || says_enough || was_fault)).then_some(at)
}

/// The plan's text while it is being carried out, and afterwards only its title.
pub fn plan(
    situation: &Situation,
    recap: &Recap,
    given: &Given,
    budget: usize,
) -> Option<BriefingEntry> {
    let plan = recap.requests.plan.as_ref()?;
    let handed_off = situation.last_handoff().map(|kept| kept.mark);
    let is_the_request = recap.requests.plan_as_request().is_some();
    let topic = if is_the_request { EntryTopic::Request } else { EntryTopic::Plan };
    let is_done = recap.requests.is_plan_carried_out && recap.tasks.open().next().is_none();
    let title = plan.text.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']);
    let title = text::one_line(title.trim_start_matches("Plan:"), 120);
    let prose: Vec<_> =
        words::split(&plan.text).into_iter().filter(|span| !span.is_pasted).collect();
    let known =
        prose.iter().take(PLAN_SAMPLE).filter(|span| given.has(&plan.text[span.range.clone()]));
    let is_known = 3 * known.count() > prose.len().min(PLAN_SAMPLE);
    // A host that summarises gives the plan's file again, unless the plan came from another session.
    let is_attached = given.has_summary() && recap.requests.is_plan_from_here;
    let open = format!("The plan that the user approved, {}:", situation.cite(plan.mark));
    let entry = if is_done || is_known || is_attached {
        let line = format!("{open} \"{title}\"");
        BriefingEntry::line(topic, priority::PLAN.high, line)
            .given_if(is_attached || (is_done && given.has_summary()))
    } else {
        let split =
            Split { size: budget / if given.has_summary() { 16 } else { 6 }, ..priority::PLAN };
        let mut entry = BriefingEntry::excerpt(topic, Quoting::Block(&open), &plan.text, split);
        let mut size = 0;
        for part in &mut entry.parts {
            part.priority = if size < split.size { part.priority } else { SPARE };
            size += part.text.len();
        }
        entry.without_spare_parts()
    };
    Some(entry.withheld_if(handed_off > Some(plan.mark), "it was approved before the handoff"))
}
