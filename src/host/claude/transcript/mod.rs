//! Claude Code's transcripts. Rows are turned into the payloads that the hooks would have got, and
//! those are translated as any other, so that there is one reading of each tool.

mod calls;
mod compaction;
mod lines;
mod outline;
mod queue;
mod reader;
mod row;
mod squeeze;
mod stamp;
mod subagents;
mod thread;
mod words;

use serde_json::Value;

pub use outline::{TranscriptOutline, mark_copies};
pub use reader::{Copies, TranscriptReader};
pub use stamp::TimedEvent;
pub use subagents::Assignments;

use crate::host::parse_json;

/// Whether a file that begins with this text is a transcript.
pub fn recognises(head: &str) -> bool {
    let is_row = |line: &str| match parse_json::<Value>(line.as_bytes()) {
        Ok(row) => {
            let marks = ["sessionId", "parentUuid", "leafUuid", "isSnapshotUpdate"];
            row["type"].is_string() && marks.iter().any(|mark| row.get(mark).is_some())
        }
        // A first row can be longer than the head.
        Err(error) => {
            let marks = ["\"parentUuid\":", "\"sessionId\":", "\"role\":"];
            error.is_eof() && marks.iter().any(|mark| line.contains(mark))
        }
    };
    head.lines().filter(|line| line.starts_with('{')).any(is_row)
}
