//! Records one hook call: in the store, or else in the spool, or else as a gap.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Gap, Recorded, append_after_spool, is_excluded};
use crate::event::{Body, Draft, Event, Header, Kind, Origin};
use crate::host::{Host, HostEvent};
use crate::project::{Context, DiskLocation};
use crate::store::{Store, spool};
use crate::util::{Error, ErrorKind, Result, Time};

/// How long a hook waits to open the store, and again to write, before it spools.
const LOCK_TIMEOUT: Duration = Duration::from_millis(90);
const MAX_PATH_BYTES: usize = 4096;

/// What became of an event.
pub enum Outcome {
    Stored(Recorded),
    /// It waits in the spool. The error says why the store did not take it.
    Spooled(Error),
    /// Neither the store nor the spool could take it.
    Lost(Error),
    /// The config keeps it out of the record.
    Excluded,
}

/// A hook call after recording, with what the response needs.
pub struct Recording {
    pub outcome: Outcome,
    pub kind: Kind,
    pub header: Header,
    pub location: DiskLocation,
    /// `None` if it could not be opened.
    pub store: Option<Store>,
}

impl Recording {
    /// The event, if this call added it to the store.
    pub fn event(&self) -> Option<&Event> {
        match &self.outcome {
            Outcome::Stored(Recorded::Added(event)) => Some(event),
            _ => None,
        }
    }
}

/// Records one hook call. `on_located` is called before the store is opened, so that the caller can
/// start git meanwhile.
pub fn hook_event(
    context: &Context,
    mut host_event: HostEvent,
    time: Time,
    on_located: impl FnOnce(&DiskLocation),
) -> Result<Recording> {
    let is_usable = |cwd: &PathBuf| cwd.is_absolute() && cwd.as_os_str().len() <= MAX_PATH_BYTES;
    let cwd = host_event.cwd.take().filter(is_usable).or_else(|| std::env::current_dir().ok());
    let cwd = cwd.unwrap_or_else(|| "/".into());
    let (host, machine) = (host_event.host, context.machine());
    let mut location = locate(host, &cwd, machine.as_deref().unwrap_or_default());
    on_located(&location);
    let store = Store::open(&context.paths, &context.config.store, LOCK_TIMEOUT);
    if let (Body::SessionStarted(_), Ok(store)) = (&host_event.body, &store) {
        location
            .read_project_evidence(store.place(location.place.id()).unwrap_or_default().as_ref());
    }
    let draft = draft(host_event, &location, cwd.clone(), time);
    let (header, kind) = (draft.header.clone(), draft.body.kind());
    let folders = [&*cwd, &host.project_folder().unwrap_or_default()];
    let outcome = match machine {
        _ if is_excluded(context, &draft, &folders) => Outcome::Excluded,
        Ok(_) => store_or_spool(context, store.as_ref(), draft)?,
        Err(error) => Outcome::Lost(error),
    };
    match &outcome {
        Outcome::Excluded => {}
        Outcome::Stored(_) => tracing::debug!("handled {}", header.id),
        Outcome::Spooled(error) => tracing::warn!("the event waits in the spool: {error}"),
        Outcome::Lost(error) => {
            tracing::warn!("nothing was recorded: {error}");
            header.session_id.iter().for_each(|session| Gap::of(&context.paths, session).open());
        }
    }
    Ok(Recording { outcome, kind, header, location, store: store.ok() })
}

/// Remembers a hook call whose payload did not arrive, so that the next briefing admits the gap.
pub fn lost_call(context: &Context, host: Host, session: Option<&str>) {
    let cwd = std::env::current_dir().unwrap_or_default();
    match session {
        Some(session) => Gap::of(&context.paths, session).open(),
        None => Gap::in_place(&context.paths, &locate(host, &cwd, "").place).open(),
    }
}

/// Outside git, the place is the folder that the session started in, if the host tells.
fn locate(host: Host, cwd: &Path, machine: &str) -> DiskLocation {
    let location = DiskLocation::at(cwd, machine);
    match host.project_folder() {
        Some(start) if location.place.repository.is_none() && cwd.starts_with(&start) => {
            DiskLocation::at(&start, machine)
        }
        _ => location,
    }
}

/// Makes the draft, adding what the payload lacks: the folder, branch, commit and process id.
fn draft(mut host_event: HostEvent, location: &DiskLocation, cwd: PathBuf, time: Time) -> Draft {
    host_event.add_location(Some(&cwd), location.head.branch.as_deref());
    match &mut host_event.body {
        Body::SessionStarted(start) => {
            start.pid = host_event.host.process_id();
            start.unattended = (host_event.host.spec().is_unattended)();
        }
        Body::SessionEnded(end) => end.pid = host_event.host.process_id(),
        _ => {}
    }
    let mut draft = host_event.into_draft(Origin::Hook, time, location.place.clone());
    draft.header.head.clone_from(&location.head.commit);
    draft
}

fn store_or_spool(
    context: &Context,
    store: Result<&Store, &Error>,
    draft: Draft,
) -> Result<Outcome> {
    let draft = context.redactor.draft(draft)?;
    let stored = store
        .map_err(Error::clone)
        .and_then(|store| append_after_spool(context, store, draft.clone()));
    let reason = match stored {
        Ok(Some(recorded)) => return Ok(Outcome::Stored(recorded)),
        Ok(None) => Error::of(ErrorKind::Busy, "older events come first"),
        Err(error) => error,
    };
    Ok(spool::put(&context.paths, &draft).map_or_else(Outcome::Lost, |()| Outcome::Spooled(reason)))
}
