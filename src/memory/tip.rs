//! Tells the user, once for each, of words that they keep repeating.

use std::fs;

use super::Lessons;
use crate::event::{ProjectId, Seq};
use crate::project::Context;
use crate::util::{Care, files, text};

const SESSIONS: usize = 3;

/// The tip that is due, which is then noted as given.
pub fn take_tip(context: &Context, project: ProjectId, lessons: &Lessons) -> Option<String> {
    let mut recurring =
        lessons.sayings.iter().filter(|saying| saying.sessions >= SESSIONS).peekable();
    recurring.peek()?;
    // It holds only numbers, and is no cache: emptying that must not repeat the tips.
    let record = context.paths.announced().join(format!("{project}.said"));
    let mut told = fs::read_to_string(&record).unwrap_or_default();
    let seqs: Vec<Seq> = told.lines().filter_map(|line| line.parse().ok()).collect();
    let saying = recurring.find(|saying| !saying.events.iter().any(|seq| seqs.contains(seq)))?;
    told.extend(saying.events.iter().map(|seq| format!("{seq}\n")));
    if let Err(error) = files::replace(&record, told, Care::Own) {
        tracing::warn!("a tip will be repeated: {}: {error}", record.display());
    }
    Some(format!(
        "You have said \"{}\" in {} sessions. `hookctl note rule --from {}` pins it.",
        text::one_line(&saying.text, 120),
        saying.sessions,
        saying.mark.seq
    ))
}
