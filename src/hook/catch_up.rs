//! The quiet moments at which a hook also reads the transcript. A tool call is never one.

use std::path::Path;

use crate::event::Kind;
use crate::import::TailReader;
use crate::project::Context;
use crate::record::Recording;

/// Appends what the hooks missed, if this call is such a moment. Of two hooks that got the same
/// payload, only the one that recorded it reads.
pub fn run(context: &Context, recording: &Recording, transcript: Option<&Path>) {
    let event = recording.event().filter(|event| event.is_main_thread());
    let (Some(event), Some(store)) = (event, &recording.store) else { return };
    let Some(session) = event.header.session_id.as_deref() else { return };
    let is_quiet = matches!(
        event.kind,
        Kind::TurnEnded
            | Kind::TurnFailed
            | Kind::CompactionRequested
            | Kind::CompactionDetected
            | Kind::SessionStarted
            | Kind::SessionEnded
    );
    if !is_quiet {
        return;
    }
    let mut reader = TailReader::new(context, store);
    reader.has_time = event.kind == Kind::CompactionRequested;
    reader.read_session(session, transcript);
    if event.kind == Kind::SessionStarted {
        reader.read_recent(event.place, Some(session));
    }
}
