//! The one line that a hook may add in mid-session. A failure here costs one line, and only warns.

use serde_json::Value;

use crate::host;
use crate::memory;
use crate::project::Context;
use crate::record::Recording;

/// The reply to a prompt or a failed command, if an earlier session dealt with what it names.
pub fn reply(context: &Context, recording: &Recording) -> Option<Value> {
    let (store, event) = (recording.store.as_ref()?, recording.event()?);
    let branch = recording.location.head.branch.as_deref();
    let line = memory::reminder(context, store, event, branch)
        .inspect_err(|error| tracing::warn!("other sessions were not consulted: {error}"));
    Some(host::reminder_reply(&event.kind, &line.ok()??))
}
