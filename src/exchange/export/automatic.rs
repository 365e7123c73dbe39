//! The exports that run without being asked for. They look only at the project's newest sessions,
//! so that their cost does not grow with the log.

use std::time::{Duration, Instant};

use super::folder::Folder;
use super::{Exporter, ctx, notes_since, oldest_first};
use crate::config::{CtxVersion, DeltaHome};
use crate::event::{Body, Kind};
use crate::exchange::formats::ctx::CtxLayout;
use crate::project::{Context, CurrentProject};
use crate::recap::ProjectState;
use crate::store::{Filter, Session, Store};
use crate::util::Result;

/// How many recent sessions, and how many resolved notes, are checked for outdated exports.
const MAX_LOOKBACK: usize = 64;
/// How long SessionEnd waits for another export to finish.
const LOCK_TIMEOUT: Duration = Duration::from_millis(300);
/// How long SessionEnd may spend on the deltas of earlier sessions.
const CATCH_UP_TIME: Duration = Duration::from_millis(250);

/// Exports the session that has just ended, then recent ones whose exports are outdated, such as
/// those that stopped without a SessionEnd.
pub fn at_session_end(context: &Context, store: &Store, session: &str) -> Result<()> {
    let Some(session) = store.session(session)? else { return Ok(()) };
    let here = CurrentProject::known(context, store, session.place)?;
    update(context, store, &here, Some(session))
}

/// Updates outdated exports during another command. A failure is only a warning, so that the
/// command can go on.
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
    let mut recent = store.newest_sessions(Some(&here.places), MAX_LOOKBACK, |_| true)?;
    recent.retain(|session| session.prompts > 0);
    if recent.is_empty() {
        return Ok(());
    }
    let lock_timeout = if ending.is_some() { LOCK_TIMEOUT } else { super::LOCK_TIMEOUT };
    let deadline = ending.is_some().then(|| Instant::now() + CATCH_UP_TIME);
    let resolved =
        ending.as_ref().map_or(Ok(Vec::new()), |it| with_notes_resolved(store, here, it))?;
    let job = AutomaticExport {
        exporter: &Exporter::new(context, store, lock_timeout)?,
        here,
        ending: ending.filter(|session| session.prompts > 0),
        notes: notes_since(store, &recent, &here.places)?,
        recent: oldest_first(recent),
        resolved,
    };
    let deltas = if config.deltas == DeltaHome::Off { Ok(()) } else { job.deltas(deadline) };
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
        limit: Some(MAX_LOOKBACK),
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
    /// Writes the ending session first, in its own transaction, so that a long earlier session
    /// cannot delay it.
    fn deltas(&self, deadline: Option<Instant>) -> Result<()> {
        let (exporter, places) = (self.exporter, &self.here.places);
        let home = super::delta_folder(exporter.context, exporter.store, self.here)?;
        let target = super::folder_target(&home, true)?;
        let mut outdated = self.resolved.clone();
        exporter.ledger.transaction(|| {
            let mut folder = Folder::open(exporter, &target)?;
            let ending_id = self.ending.as_ref().map(|ending| &ending.id);
            for session in &self.recent {
                // Assign ids now, so that they follow the order in which the sessions began.
                folder.assign_id(session)?;
                if ending_id != Some(&session.id) && folder.is_behind(session, &self.notes)? {
                    outdated.push(session.clone());
                }
            }
            folder.write(self.ending.as_slice(), places, None)?;
            folder.close()
        })?;
        if outdated.is_empty() {
            return Ok(());
        }
        exporter.ledger.transaction(|| {
            let mut folder = Folder::open(exporter, &target)?;
            folder.write(&oldest_first(outdated), places, deadline)?;
            // Write the ending session again, since it may link to the deltas just written.
            folder.write(self.ending.as_slice(), places, None)?;
            folder.close().map(drop)
        })
    }

    fn session_ctx(&self, version: CtxLayout) -> Result<()> {
        let target = super::ctx_home(self.here, version)?;
        self.exporter.ledger.transaction(|| {
            let mut file = ctx::CtxFile::open(self.exporter, &target, version)?;
            let outdated =
                self.recent.iter().filter(|session| file.is_behind(session, &self.notes));
            let resolved = self.resolved.iter().filter(|session| file.holds(session));
            let sessions = outdated.chain(resolved).chain(&self.ending).cloned().collect();
            file.update(&oldest_first(sessions), &self.here.places)?;
            file.save(self.here.location.place.name()).map(drop)
        })
    }
}
