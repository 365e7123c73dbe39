//! Does the next briefing's reading ahead of time, when a session ends or is about to be compacted.
//! After each turn it would cost more than the rest of the hook.

use crate::event::{Event, Kind};
use crate::memory::Memory;
use crate::project::Context;
use crate::recap::load;
use crate::record::Recording;
use crate::store::Store;
use crate::util::Result;

/// A failure only warns, since the next start does the same work.
pub fn run(context: &Context, recording: &Recording) {
    let is_due = matches!(recording.kind, Kind::SessionEnded | Kind::CompactionRequested);
    let (Some(store), Some(event), true) = (&recording.store, recording.event(), is_due) else {
        return;
    };
    if let Err(error) = update_caches(context, store, event) {
        tracing::warn!("what this session taught waits for the next start: {error}");
    }
}

fn update_caches(context: &Context, store: &Store, event: &Event) -> Result<()> {
    if let (Some(session), Kind::CompactionRequested) = (&event.header.session_id, &event.kind) {
        load::load(context, store, session)?;
    }
    let Some(place) = store.place(event.place)? else { return Ok(()) };
    Memory::of(context, store, place.project)?.lessons().map(drop)
}
