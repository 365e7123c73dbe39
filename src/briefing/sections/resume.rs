//! Where the work stopped.

use std::ops::Range;

use crate::briefing::Situation;
use crate::briefing::entry::{BriefingEntry, EntryTopic, Quoting};
use crate::briefing::given::Given;
use crate::event::StartSource;
use crate::language::priority::{self, Priority, SPARE};
use crate::language::words::message::{self, Line};
use crate::language::words::{self, Cues};
use crate::recap::{EventRef, EventText, KeptHandoff, Recap, Request};

/// A message this short is quoted whole.
const SHORT_MESSAGE_BYTES: usize = 480;
/// A longer one begins with where things stand, and ends with what comes next.
const START_BYTES: usize = 200;
const NEXT_BYTES: usize = 360;
/// A shorter remark, such as "Let me look.", does not say where the agent was.
const MIN_REMARK_BYTES: usize = 30;
/// Further from the end, "next" and "still" are about something else.
const END_LINES: usize = 4;

pub fn of(situation: &Situation, given: &Given) -> Vec<BriefingEntry> {
    if let Some(KeptHandoff { mark, handoff, .. }) = situation.handoff() {
        let open =
            format!("Handoff by the {}, {}: \"", handoff.author.name(), situation.when(mark.time));
        let message = handoff.message.as_ref().unwrap_or(&handoff.summary);
        let close = format!("\" #{}", mark.seq);
        let quoting = Quoting::Inline(&open, &close);
        return vec![BriefingEntry::excerpt(
            EntryTopic::Resume,
            quoting,
            message,
            priority::HANDOFF,
        )];
    }
    let Some(recap) = situation.recap().filter(|recap| recap.last.seq > 0) else {
        return Vec::new();
    };
    let mut entries = Vec::new();
    for closing in closings(recap) {
        // The host gives the last reply again, and its summary tells how the work before it ended.
        let is_last = recap.closing.as_ref() == Some(closing);
        let is_given = given.has_summary() && (is_last || !message::leaves_work(&closing.text));
        let lines = message::lines(&closing.text);
        let ranked = rank_closing(&lines, closing.text.len());
        let entry = quote(situation, recap, given, closing, lines.iter().zip(ranked));
        entries.push(entry.given_if(is_given));
    }
    entries.extend(remarks(situation, recap, given));
    if let Some(error) = &recap.turn_error {
        let at = situation.cite(error.mark);
        let line = format!("The last turn ended in the host's error \"{}\", {at}.", error.text);
        entries.push(BriefingEntry::line(EntryTopic::Resume, priority::TURN_ERROR, line));
    } else if !recap.is_answered() {
        let is_compaction = situation.source == StartSource::Compact;
        let state = if is_compaction { "was under way" } else { "has no closing message" };
        let at =
            situation.cite(recap.remarks.iter().map(|each| each.mark).fold(recap.last, Ord::max));
        let line = format!("The last turn {state}; its last step was at {at}.");
        let entry = BriefingEntry::line(EntryTopic::Resume, priority::UNFINISHED_TURN, line);
        entries.push(entry.given_if(given.has_summary()));
    }
    entries
}

/// The closing messages that this section quotes.
pub fn messages(situation: &Situation, recap: &Recap) -> Vec<EventRef> {
    let closings = closings(recap).into_iter().filter(|_| situation.handoff().is_none());
    closings.map(|closing| closing.mark).collect()
}

/// The last closing message, and before it that of the work, if only asides have come since.
fn closings(recap: &Recap) -> Vec<&EventText> {
    let requests = &recap.requests.all;
    let since = |message: &EventText| {
        &requests[requests.partition_point(|each| each.mark < message.mark)..]
    };
    let is_courtesy = |request: &Request| {
        request.is_chore || (request.referent.is_none() && request.is_acknowledgement())
    };
    let is_aside = |request: &Request| {
        is_courtesy(request)
            || (words::is_question(&request.text) && !Cues::of(&request.text).sets_task)
    };
    // A message from before a later request tells of other work.
    let last =
        recap.closing.as_ref().filter(|last| since(last).iter().all(|each| !each.stands_alone()));
    let last = last.filter(|last| recap.is_answered() || since(last).iter().all(is_courtesy));
    let of_work = recap.closing_of_work.as_ref().filter(|&work| {
        last.is_some_and(|last| last != work)
            && since(work).len() <= 2
            && since(work).iter().all(is_aside)
    });
    let is_thanks = of_work.is_some() && requests.last().is_some_and(Request::is_acknowledgement);
    of_work
        .into_iter()
        .chain(last.filter(|last| !is_thanks || last.text.len() > START_BYTES))
        .collect()
}

fn rank_closing(lines: &[Line], bytes: usize) -> Vec<Priority> {
    let mut ranked = vec![SPARE; lines.len()];
    if bytes <= SHORT_MESSAGE_BYTES {
        let told = lines.iter().zip(&mut ranked).filter(|(line, _)| !line.is_heading);
        told.for_each(|(_, rank)| *rank = priority::CLOSING_END);
        return ranked;
    }
    let mut tell = |range: Range<usize>, room: usize, priority, wanted: &dyn Fn(&Line) -> bool| {
        let mut size = 0;
        for at in range.filter(|&at| wanted(&lines[at])) {
            if size < room {
                size += lines[at].text.len();
                ranked[at] = priority;
            }
        }
    };
    let body = lines.iter().position(|line| line.is_in_list).unwrap_or(lines.len());
    let says_something = |line: &Line| {
        let is_label = line.text.starts_with("**");
        let sums_up = line.announces() && line.is_specific() && !line.cues.narrates && !is_label;
        line.is_informative() || sums_up
    };
    tell(0..body, START_BYTES, priority::CLOSING_START, &says_something);
    // A few items would pass for the whole list, so it is quoted whole or not at all, and only for
    // want of prose. Without its heading, a list of mended faults would read as present.
    let size = |wanted: &dyn Fn(&Line) -> bool, lines: &[Line]| -> usize {
        lines.iter().filter(|line| wanted(line)).map(|line| line.text.len()).sum()
    };
    let is_item = |line: &Line| line.is_in_list;
    if size(&|line| line.is_informative(), &lines[..body]) < START_BYTES / 2
        && !lines.iter().any(|line| line.is_heading)
        && size(&is_item, lines) <= SHORT_MESSAGE_BYTES
    {
        tell(body..lines.len(), usize::MAX, priority::CLOSING_START, &is_item);
    }
    let end = lines.len().saturating_sub(END_LINES);
    let heads_next = |line: &Line| line.cues.looks_ahead && (line.is_heading || line.announces());
    let is_next =
        |line: &Line| line.cues.looks_ahead || line.cues.proposes || words::is_question(line.text);
    if let Some(at) = lines.iter().rposition(|line| heads_next(line) && line.text.len() < 40) {
        let after = lines[at + 1..].iter().position(|line| line.is_heading);
        let section = at..after.map_or(lines.len(), |count| at + 1 + count);
        tell(section, NEXT_BYTES, priority::CLOSING_END, &|_| true);
    }
    tell(end..lines.len(), NEXT_BYTES, priority::CLOSING_END, &|line| {
        !line.is_lead_in() && is_next(line) && (!line.is_in_list || words::is_question(line.text))
    });
    ranked
}

/// In a turn that has not ended: the agent's last remark, and the last before it with a finding.
fn remarks(situation: &Situation, recap: &Recap, given: &Given) -> Vec<BriefingEntry> {
    let asked = recap.requests.all.iter().rfind(|each| !each.is_aside).map(|each| each.mark);
    // A summary tells of all but the very last steps.
    let (considered, shown) = if given.has_summary() { (2, 1) } else { (usize::MAX, 2) };
    let newest = recap.remarks.iter().rev().take(considered);
    let mut entries = Vec::new();
    for (age, remark) in newest.filter(|remark| Some(remark.mark) > asked).enumerate() {
        let lines = message::lines(&remark.text);
        let is_told = |at: usize| {
            let line = &lines[at];
            let is_vague =
                line.text.len() < MIN_REMARK_BYTES || (given.has_summary() && line.announces());
            let is_overtaken = given.has_summary() && recap.last > remark.mark;
            match line.announces() || line.cues.narrates {
                true if is_overtaken => false,
                // "Next I will edit x.rs" says where the agent was, but only if nothing came after.
                true => age == 0 && at + 1 == lines.len() && (line.is_specific() || !is_vague),
                false => line.is_informative() && !line.is_in_list,
            }
        };
        let (mut ranked, mut size) = (Vec::new(), 0);
        for (at, line) in lines.iter().enumerate() {
            let is_told = is_told(at) && size < NEXT_BYTES && !given.has(line.text);
            size += if is_told { line.text.len() } else { 0 };
            ranked.push((line, if is_told { priority::CLOSING_END } else { SPARE }));
        }
        if size >= MIN_REMARK_BYTES && entries.len() < shown {
            entries.insert(0, quote(situation, recap, given, remark, ranked));
        }
    }
    entries
}

fn quote<'a>(
    situation: &Situation,
    recap: &Recap,
    given: &Given,
    said: &EventText,
    ranked: impl IntoIterator<Item = (&'a Line<'a>, Priority)>,
) -> BriefingEntry {
    let text = &said.text;
    // The agent takes this section as work to do, so leave out clauses that name finished work.
    let tasks = recap.tasks.iter().filter(|task| !task.is_open()).map(|task| task.subject.as_str());
    let tests = recap.failures.fixed.iter().map(|fix| own_name(&fix.text));
    let finished: Vec<&str> = tasks.chain(tests).filter(|name| name.len() >= 8).collect();
    let names_finished =
        |range: &Range<usize>| finished.iter().any(|name| text[range.clone()].contains(name));
    let (mut parts, mut end) = (Vec::new(), 0);
    for (line, priority) in ranked {
        // Code and tables between two lines are a part too, so that the gap is marked.
        if !text[end..line.range.start].trim().is_empty() {
            parts.push((end..line.range.start - 1, SPARE));
        }
        end = line.range.end;
        let priority = if priority > SPARE && given.has(line.text) { SPARE } else { priority };
        // "X is done, so Y is next" keeps its second half, unless X itself spans a comma.
        let clauses = clauses(text, line.range.clone());
        let pieces =
            if clauses.iter().any(names_finished) { clauses } else { vec![line.range.clone()] };
        let rank = |piece: Range<usize>| {
            (piece.clone(), if names_finished(&piece) { SPARE } else { priority })
        };
        parts.extend(pieces.into_iter().map(rank));
    }
    if !text[end..].trim().is_empty() {
        parts.push((end..text.len(), SPARE));
    }
    let open = format!("Agent, {}: \"", situation.as_of(said.mark));
    let close = format!("\" #{}", said.mark.seq);
    BriefingEntry::quote(EntryTopic::Resume, Quoting::Inline(&open, &close), text, parts)
        .without_spare_parts()
}

fn clauses(text: &str, sentence: Range<usize>) -> Vec<Range<usize>> {
    let breaks =
        text[sentence.clone()].match_indices([',', ';']).map(|(at, _)| sentence.start + at + 1);
    let mut clauses = Vec::new();
    let mut start = sentence.start;
    for end in breaks.filter(|&end| end < sentence.end && text[end..].starts_with(' ')) {
        clauses.push(start..end);
        start = end + 1;
    }
    clauses.push(start..sentence.end);
    clauses
}

/// A test's name without its file, module or suite.
fn own_name(test: &str) -> &str {
    let test = test.split(" (").next().unwrap_or(test);
    ["::", " > ", " › "]
        .iter()
        .fold(test, |name, separator| name.rsplit(separator).next().unwrap_or(name))
        .rsplit('.')
        .next()
        .unwrap_or(test)
}
