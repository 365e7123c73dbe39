//! What is written by itself. It looks only at the project's newest sessions, so that its cost
//! does not grow with the log.

use std::time::{Duration, Instant};

use super::folder::Folder;
use super::{Exporter, ctx, notes_since, oldest_first};
use crate::config::{CtxVersion, DeltaHome};
use crate::event::{Body, Kind};
use crate::exchange::formats::ctx::CtxLayout;
use crate::project::{Context, CurrentProject};
use crate::recap::ProjectState;
use crate::store::{Filter, Session, Store};
use crate::util::error::Result;

/// How far back a session that missed its end is looked for.
const REACH: usize = 64;
/// At SessionEnd: how long to wait for another export, and to spend on earlier sessions.
const LOCK_TIMEOUT: Duration = Duration::from_millis(300);
const CATCHING_UP: Duration = Duration::from_millis(250);

/// Writes the session that has just ended, and then those that ended without a word.
pub fn at_session_end(context: &Context, store: &Store, session: &str) -> Result<()> {
    let Some(session) = store.session(session)? else { return Ok(()) };
    let here = CurrentProject::known(context, store, session.place)?;
    update(context, store, &here, Some(session))
}

/// For commands, whose own work matters more: a failure here is only a warning.
pub fn catch_up(context: &Context, store: &Store, here: &CurrentProject) {
    if let Err(error) = update(context, store, here, None) {
        tracing::warn!("the automatic exports are behind: {error}");
    }
}

fn update(
    context: &Context,
    store: &Store,
    here: &CurrentProject,
    ending: Option<Session>,
) -> Result<()> {
    let config = &context.config.export;
    let version = match config.session_ctx {
        CtxVersion::Off if config.deltas == DeltaHome::Off => return Ok(()),
        CtxVersion::Off => None,
        CtxVersion::V1 => Some(CtxLayout::V1),
        CtxVersion::V2 => Some(CtxLayout::V2),
    };
    let mut recent = store.newest_sessions(Some(&here.places), REACH, |_| true)?;
    recent.retain(|session| session.prompts > 0);
    if recent.is_empty() {
        return Ok(());
    }
    let lock_timeout = if ending.is_some() { LOCK_TIMEOUT } else { super::LOCK_TIMEOUT };
    let end = ending.is_some().then(|| Instant::now() + CATCHING_UP);
    let resolved =
        ending.as_ref().map(|ending| with_notes_resolved(store, here, ending)).transpose()?;
    let job = AutomaticExport {
        exporter: &Exporter::new(context, store, lock_timeout)?,
        here,
        ending: ending.filter(|session| session.prompts > 0),
        notes: notes_since(store, &recent, &here.places)?,
        recent: oldest_first(recent),
        resolved: resolved.unwrap_or_default(),
    };
    let deltas = if config.deltas == DeltaHome::Off { Ok(()) } else { job.deltas(end) };
    deltas.and(version.map_or(Ok(()), |version| job.session_ctx(version)))
}

/// The earlier sessions whose notes were resolved while this one ran.
fn with_notes_resolved(
    store: &Store,
    here: &CurrentProject,
    ending: &Session,
) -> Result<Vec<Session>> {
    let filter = Filter {
        places: Some(here.places.clone()),
        kinds: vec![Kind::NoteResolved],
        since: Some(ending.first),
        limit: Some(REACH),
        ..Filter::default()
    };
    let mut sessions = Vec::new();
    for event in store.list(&filter)? {
        let Some(Body::NoteResolved(resolution)) = event.body() else { continue };
        let note = store.events_with_id_prefix(&resolution.note_id.to_string())?.pop();
        let id = note.and_then(|note| note.header.session_id).filter(|id| *id != ending.id);
        sessions.extend(id.map(|id| store.session(&id)).transpose()?.flatten());
    }
    sessions.retain(|session| session.prompts > 0);
    Ok(sessions)
}

struct AutomaticExport<'a> {
    exporter: &'a Exporter<'a>,
    here: &'a CurrentProject,
    ending: Option<Session>,
    recent: Vec<Session>,
    notes: ProjectState,
    resolved: Vec<Session>,
}

impl AutomaticExport<'_> {
    /// The ending session has a transaction of its own, so that no long one before it holds it up.
    fn deltas(&self, end: Option<Instant>) -> Result<()> {
        let (exporter, places) = (self.exporter, &self.here.places);
        let target = exporter.delta_home(self.here)?;
        let mut detect = self.resolved.clone();
        exporter.ledger.transaction(|| {
            let mut folder = Folder::open(exporter, &target)?;
            let is_ending = |session: &Session| {
                self.ending.as_ref().is_some_and(|ending| ending.id == session.id)
            };
            for session in &self.recent {
                // Named now, so that ids follow the order in which sessions began.
                folder.name(session)?;
                detect.extend(
                    (!is_ending(session) && folder.is_behind(session, &self.notes)?)
                        .then(|| session.clone()),
                );
            }
            folder.write(self.ending.as_slice(), places, None)?;
            folder.close()
        })?;
        if detect.is_empty() {
            return Ok(());
        }
        exporter.ledger.transaction(|| {
            let mut folder = Folder::open(exporter, &target)?;
            folder.write(&oldest_first(detect), places, end)?;
            // Again, as it may build on them.
            folder.write(self.ending.as_slice(), places, None)?;
            folder.close().map(drop)
        })
    }

    fn session_ctx(&self, version: CtxLayout) -> Result<()> {
        let target = super::ctx_home(self.here, version)?;
        self.exporter.ledger.transaction(|| {
            let mut file = ctx::CtxFile::open(self.exporter, &target, version)?;
            let detect = self.recent.iter().filter(|session| file.is_behind(session, &self.notes));
            let resolved = self.resolved.iter().filter(|session| file.holds(session));
            let sessions = detect.chain(resolved).chain(&self.ending).cloned().collect();
            file.update(&oldest_first(sessions), &self.here.places)?;
            file.save(self.here.location.place.name()).map(drop)
        })
    }
}
