//! Reads Codex's rollouts, its transcripts. Each row is turned into the payload that a hook would
//! have received, and that is translated like any other payload.

mod calls;
mod context;
mod output;
mod parser;
mod script;

use std::fs;
use std::path::{Path, PathBuf};

use crate::host::TranscriptSpec;
use crate::util::text;

pub(super) const SPEC: TranscriptSpec = TranscriptSpec {
    is_file_of: |path, session| thread_of(path) == Some(session),
    find_moved,
    // A subagent's report is in its parent's rollout too, and its calls reach the hooks.
    subagent_files: |_| Vec::new(),
    parser: parser::Parser::open,
};

/// The length of `2026-01-31T09-00-00-`, which stands before the id in a rollout's name.
const NAME_TIME_BYTES: usize = 20;
/// A row names its type within this many bytes.
const ROW_START_BYTES: usize = 200;

/// The id of the session or subagent that a rollout is named after.
pub fn thread_of(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?.strip_prefix("rollout-")?.strip_suffix(".jsonl")?;
    name.get(NAME_TIME_BYTES..).filter(|id| !id.is_empty())
}

/// Whether a file that begins with this text is a rollout. A row can be longer than the text, so it
/// is not parsed.
pub fn recognises(head: &str) -> bool {
    head.lines().map(|line| text::head(line, ROW_START_BYTES)).any(|start| {
        let types = ["\"session_meta\"", "\"response_item\"", "\"event_msg\""];
        start.starts_with('{')
            && start.contains("\"payload\"")
            && types.iter().any(|name| start.contains(name))
    })
}

/// Archiving a session moves its rollout out of the folders by date.
fn find_moved(path: &Path) -> Option<PathBuf> {
    let home = path.ancestors().find(|folder| folder.ends_with("sessions"))?.parent()?;
    let archived = home.join("archived_sessions").join(path.file_name()?);
    fs::exists(&archived).ok()?.then_some(archived)
}
