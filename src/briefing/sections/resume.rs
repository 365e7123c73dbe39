//! Where the work stopped.

use std::ops::Range;

use super::first;
use crate::briefing::Situation;
use crate::briefing::entry::{BriefingEntry, EntryTopic, Quoting, SPARE};
use crate::event::StartSource;
use crate::language::words::{self, Span};
use crate::recap::{EventText, KeptHandoff, Recap, Request};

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
        return vec![BriefingEntry::excerpt(
            EntryTopic::Resume,
            Quoting::Inline,
            (&open, &format!("\" #{}", mark.seq)),
            message,
            (90, 600, 60),
        )];
    }
    let Some(recap) = situation.recap().filter(|recap| recap.last.seq > 0) else {
        return Vec::new();
    };
    let asked = recap.requests.latest().map(|at| recap.requests.all[at].mark);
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
        let line = format!(
            "The last turn ended in the host's error \"{}\", {}.",
            error.text,
            situation.cite(error.mark)
        );
        entries.push(BriefingEntry::line(EntryTopic::Resume, 74, line));
    } else if !recap.is_answered() {
        let state = if situation.source == StartSource::Compact {
            "was under way"
        } else {
            "has no closing message"
        };
        entries.push(BriefingEntry::line(
            EntryTopic::Resume,
            68,
            format!("The last turn {state}; its last step was at {}.", situation.cite(recap.last)),
        ));
    }
    let rerun =
        recap.failures.failing.last().map(|failed| {
            format!(". Try: `{}`", crate::util::text::one_line(&failed.run.rerun, 200))
        });
    let files = situation.files_in_hand().into_iter().take(FILES_SHOWN).zip(first(3, 60, 44));
    entries.push(BriefingEntry::list(
        EntryTopic::Resume,
        "Files: ",
        files,
        rerun.unwrap_or_default(),
    ));
    entries
}

fn message(situation: &Situation, recap: &Recap, closing: &EventText) -> BriefingEntry {
    let text = &closing.text;
    // Only this section and the one before offer work, so nothing finished is named here.
    let tasks = recap.tasks.iter().filter(|task| !task.is_open()).map(|task| task.subject.as_str());
    let tests = recap.failures.fixed.iter().map(|fix| own_name(&fix.text));
    let finished: Vec<&str> = tasks.chain(tests).filter(|name| name.len() >= 8).collect();
    let names_finished =
        |range: &Range<usize>| finished.iter().any(|name| text[range.clone()].contains(name));
    let ranked = words::split(text).into_iter().flat_map(|Span { range, is_pasted }| {
        let priority = match text.len() - range.start {
            _ if is_pasted => SPARE,
            from_end if from_end < END_BYTES || from_end - range.len() < END_BYTES / 2 => 79,
            _ if range.start < START_BYTES => 63,
            _ if range.start < MIDDLE_BYTES => 40,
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
    BriefingEntry::quote(
        EntryTopic::Resume,
        Quoting::Inline,
        (&open, &format!("\" #{}", closing.mark.seq)),
        text,
        ranked,
    )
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
