//! The hooks' part in the memory across sessions. A failure here costs one line, and only warns.

use serde_json::Value;

use crate::event::Kind;
use crate::host;
use crate::memory::{self, Memory};
use crate::project::Context;
use crate::record::Recording;
use crate::util::Result;

/// The reply to a prompt or a failed command, if an earlier session dealt with what it names.
pub fn reply(context: &Context, recording: &Recording) -> Option<Value> {
    let (store, event) = (recording.store.as_ref()?, recording.event()?);
    let branch = recording.location.head.branch.as_deref();
    let line = memory::reminder(context, store, event, branch)
        .inspect_err(|error| tracing::warn!("other sessions were not consulted: {error}"));
    Some(host::reminder_reply(&event.kind, &line.ok()??))
}

/// Takes in a session that has ended, so that the next start finds the work done. After each turn
/// it would cost more than the rest of the hook.
pub fn learn(context: &Context, recording: &Recording) {
    let has_ended = recording.kind == Kind::SessionEnded;
    let (Some(store), Some(event), true) = (&recording.store, recording.event(), has_ended) else {
        return;
    };
    let update = || -> Result<()> {
        let Some(place) = store.place(event.place)? else { return Ok(()) };
        Memory::of(context, store, place.project)?.lessons().map(drop)
    };
    if let Err(error) = update() {
        tracing::warn!("what this session taught waits for the next start: {error}");
    }
}
