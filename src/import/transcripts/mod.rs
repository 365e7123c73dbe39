//! Imports Claude Code's transcripts. Those that overlap in time are read side by side, so that
//! events are stored in the order in which hooks would have stored them, and get the same cycles.

mod matching;
mod merge;
mod pairing;
mod places;
mod plan;
pub mod rollouts;
mod stream;
mod tail;

use std::path::PathBuf;

use super::ImportFormat;
use crate::host::claude::transcript::{self, Assignments};
use crate::record::Importer;
use crate::util::Result;
use places::TranscriptPlaces;
use stream::Stream;
pub use tail::TailReader;

/// Each open transcript takes a file handle and some memory.
const MAX_OPEN: usize = 48;

pub const FORMAT: ImportFormat = ImportFormat {
    name: "transcript",
    // Tools' outputs and the client's own calls to the model are kept beside the transcripts.
    recognises: |source| {
        let is_in = |name| source.path.parent().is_some_and(|folder| folder.ends_with(name));
        !is_in("tool-results")
            && !is_in("subagents/model-calls")
            && transcript::recognises(&source.text)
    },
    import,
};

fn import(importer: &mut Importer, paths: &[PathBuf]) -> Result<()> {
    let plan = plan::make(importer, paths)?;
    importer.progress.inc_length(plan.iter().map(|(outline, _)| outline.bytes).sum());
    let mut waiting = plan.into_iter().peekable();
    let mut places = TranscriptPlaces::new(importer.context.machine()?);
    let mut assignments = Assignments::default();
    let mut open: Vec<Stream> = Vec::new();
    loop {
        open.retain(|stream| stream.next_time().is_some());
        let has_room = open.len() < MAX_OPEN;
        let earliest = open.iter_mut().min_by_key(|stream| stream.next_time());
        let now = earliest.as_ref().and_then(|stream| stream.next_time());
        let due = waiting.next_if(|(next, _)| has_room && now.is_none_or(|now| next.start < now));
        match (due, earliest) {
            (Some((outline, copies)), _) => {
                open.extend(Stream::open(importer, outline, copies, &mut assignments)?);
            }
            (None, Some(stream)) => stream.advance(importer, &mut places, &mut assignments)?,
            (None, None) => return Ok(()),
        }
    }
}
