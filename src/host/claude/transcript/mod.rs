//! Reads Claude Code's transcripts. Each row is turned into the payload that a hook would have
//! received, and that is translated like any other payload. So each tool is parsed in one place.

mod calls;
mod compaction;
mod context;
mod lines;
mod outline;
mod queue;
mod reader;
mod row;
mod subagents;
mod tail;
mod thread;
mod turns;
mod words;

use serde_json::Value;

pub use outline::{TranscriptOutline, mark_copies};
pub use reader::{Copies, TranscriptReader};
pub use subagents::Assignments;
pub(super) use tail::SPEC;

use crate::host::parse_json;

/// Whether a file that begins with this text is a transcript.
pub fn recognises(head: &str) -> bool {
    let is_row = |line: &str| match parse_json::<Value>(line.as_bytes()) {
        Ok(row) => {
            let keys = ["sessionId", "parentUuid", "leafUuid", "isSnapshotUpdate"];
            row["type"].is_string() && keys.iter().any(|key| row.get(key).is_some())
        }
        // A first row can be longer than the head.
        Err(error) => {
            let keys = ["\"parentUuid\":", "\"sessionId\":", "\"role\":"];
            error.is_eof() && keys.iter().any(|key| line.contains(key))
        }
    };
    head.lines().filter(|line| line.starts_with('{')).any(is_row)
}
