//! Where the work stopped.

use super::first;
use crate::briefing::entry::{Entry, Quoting, SPARE, Topic};
use crate::briefing::{Situation, Source};
use crate::recap::{KeptHandoff, Marked, Recap, words};

/// A closing message ends with what comes next and begins with where things stand.
const END_BYTES: usize = 260;
const START_BYTES: usize = 160;
const MIDDLE_BYTES: usize = 900;
const FILES_SHOWN: usize = 6;

pub fn of(situation: &Situation) -> Vec<Entry> {
    if let Some(KeptHandoff { mark, handoff, .. }) = situation.handoff() {
        let open =
            format!("Handoff by the {}, {}: \"", handoff.author.name(), situation.when(mark.time));
        let message = handoff.message.as_ref().unwrap_or(&handoff.summary);
        return vec![Entry::excerpt(
            Topic::Resume,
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
    let mut entries: Vec<_> =
        closing.map(|closing| message(situation, recap, closing)).into_iter().collect();
    if let Some(error) = &recap.turn_error {
        let line = format!(
            "The last turn ended in the host's error \"{}\", {}.",
            error.text,
            situation.cite(error.mark)
        );
        entries.push(Entry::line(Topic::Resume, 74, line));
    } else if !recap.is_answered() {
        let state = if situation.source == Source::Compact {
            "was under way"
        } else {
            "has no closing message"
        };
        entries.push(Entry::line(
            Topic::Resume,
            68,
            format!("The last turn {state}; its last step was at {}.", situation.cite(recap.last)),
        ));
    }
    let rerun = recap
        .failures
        .failing
        .last()
        .map(|failed| format!(". Try: `{}`", crate::text::one_line(&failed.run.rerun, 200)));
    let files = situation.files_in_hand().into_iter().take(FILES_SHOWN).zip(first(3, 60, 44));
    entries.push(Entry::list(Topic::Resume, "Files: ", files, rerun.unwrap_or_default()));
    entries
}

fn message(situation: &Situation, recap: &Recap, closing: &Marked) -> Entry {
    let text = &closing.text;
    // Only this section and the one before offer work, so nothing finished is named here.
    let tasks = recap.tasks.iter().filter(|task| !task.is_open()).map(|task| task.subject.as_str());
    let tests = recap.failures.fixed.iter().map(|fix| own_name(&fix.text));
    let finished: Vec<&str> = tasks.chain(tests).filter(|name| name.len() >= 8).collect();
    let spans = words::split(text);
    let ranked = spans.into_iter().map(|span| {
        let priority = match span.range.clone() {
            range
                if span.is_pasted
                    || finished.iter().any(|name| text[range.clone()].contains(name)) =>
            {
                SPARE
            }
            range
                if text.len() - range.end < END_BYTES / 2
                    || text.len() - range.start < END_BYTES =>
            {
                79
            }
            range if range.start < START_BYTES => 63,
            range if range.start < MIDDLE_BYTES => 40,
            _ => SPARE,
        };
        (span.range, priority)
    });
    let open = format!("Agent, {}: \"", situation.when(closing.mark.time));
    Entry::quote(
        Topic::Resume,
        Quoting::Inline,
        (&open, &format!("\" #{}", closing.mark.seq)),
        text,
        ranked,
    )
    .without_spare_parts()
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
