//! Where the work stopped.

use std::ops::Range;

use crate::briefing::Situation;
use crate::briefing::entry::{BriefingEntry, EntryTopic, Quoting};
use crate::event::StartSource;
use crate::language::priority::{self, SPARE};
use crate::language::words::{self, Span};
use crate::recap::{EventText, KeptHandoff, Recap, Request};
use crate::util::text;

/// A closing message ends with what comes next and begins with where things stand.
const END_BYTES: usize = 260;
const START_BYTES: usize = 160;
const MIDDLE_BYTES: usize = 900;
const FILES_SHOWN: usize = 6;

pub fn of(situation: &Situation) -> Vec<BriefingEntry> {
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
    let asked = recap.requests.latest_request().map(|request| request.mark);
    // A message from before the latest request tells of other work.
    let closing = recap.closing.as_ref().filter(|closing| Some(closing.mark) > asked);
    // After thanks or a question on the side, the next step is still in the message before.
    let of_work = recap
        .closing_of_work
        .as_ref()
        .filter(|&work| closing.is_some_and(|closing| closing != work));
    let is_courtesy =
        of_work.is_some() && recap.requests.all.last().is_some_and(Request::is_acknowledgement);
    let messages = of_work
        .into_iter()
        .chain(closing.filter(|last| !is_courtesy || last.text.len() > START_BYTES));
    let mut entries: Vec<_> = messages.map(|closing| message(situation, recap, closing)).collect();
    if let Some(error) = &recap.turn_error {
        let at = situation.cite(error.mark);
        let line = format!("The last turn ended in the host's error \"{}\", {at}.", error.text);
        entries.push(BriefingEntry::line(EntryTopic::Resume, priority::TURN_ERROR, line));
    } else if !recap.is_answered() {
        let state = if situation.source == StartSource::Compact {
            "was under way"
        } else {
            "has no closing message"
        };
        let at = situation.cite(recap.last);
        let line = format!("The last turn {state}; its last step was at {at}.");
        entries.push(BriefingEntry::line(EntryTopic::Resume, priority::UNFINISHED_TURN, line));
    }
    let rerun = recap.failures.failing.last().map(|failed| text::one_line(&failed.run.rerun, 200));
    let close = rerun.map(|rerun| format!(". Try: `{rerun}`")).unwrap_or_default();
    let files =
        situation.files_in_hand().into_iter().take(FILES_SHOWN).zip(priority::RESUME_FILES.first());
    entries.push(BriefingEntry::list(EntryTopic::Resume, "Files: ", files, close));
    entries
}

fn message(situation: &Situation, recap: &Recap, closing: &EventText) -> BriefingEntry {
    let text = &closing.text;
    // The agent takes this section as work to do, so leave out clauses that name finished work.
    let tasks = recap.tasks.iter().filter(|task| !task.is_open()).map(|task| task.subject.as_str());
    let tests = recap.failures.fixed.iter().map(|fix| own_name(&fix.text));
    let finished: Vec<&str> = tasks.chain(tests).filter(|name| name.len() >= 8).collect();
    let names_finished =
        |range: &Range<usize>| finished.iter().any(|name| text[range.clone()].contains(name));
    let ranked = words::split(text).into_iter().flat_map(|Span { range, is_pasted }| {
        let priority = match text.len() - range.start {
            _ if is_pasted => SPARE,
            from_end if from_end < END_BYTES || from_end - range.len() < END_BYTES / 2 => {
                priority::CLOSING_END
            }
            _ if range.start < START_BYTES => priority::CLOSING_START,
            _ if range.start < MIDDLE_BYTES => priority::CLOSING_MIDDLE,
            _ => SPARE,
        };
        // "X is done, so Y is next" keeps its second half, unless X itself spans a comma.
        let clauses = clauses(text, range.clone());
        let parts = if clauses.iter().any(names_finished) { clauses } else { vec![range] };
        parts
            .into_iter()
            .map(move |part| (part.clone(), if names_finished(&part) { SPARE } else { priority }))
    });
    let open = format!("Agent, {}: \"", situation.when(closing.mark.time));
    let close = format!("\" #{}", closing.mark.seq);
    BriefingEntry::quote(EntryTopic::Resume, Quoting::Inline(&open, &close), text, ranked)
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
