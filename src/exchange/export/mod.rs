//! Writes session deltas and session-ctx files: on request, at SessionEnd, and after `forget`.

mod automatic;
mod ctx;
mod deltas;
mod folder;
mod rewrite;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use automatic::{at_session_end, catch_up};
pub use rewrite::rewrite_generated;

use super::Ledger;
use super::formats::SessionRecord;
use super::formats::ctx::{Ctx, CtxLayout};
use super::ledger::ExportTarget;
use crate::config::DeltaHome;
use crate::event::{Lane, PlaceId};
use crate::project::{Context, CurrentProject, selected_sessions};
use crate::recap::{KeptNote, ProjectState, Recap, load};
use crate::store::{DerivedLock, Filter, Session, Store};
use crate::util::{Error, IoContext, Result, files};

const LOCK_TIMEOUT: Duration = Duration::from_secs(15);

/// What an export did.
#[derive(Debug, Default)]
pub struct ExportOutcome {
    pub path: PathBuf,
    pub written: usize,
    pub unchanged: usize,
    /// The files or sessions that were left alone because a person wrote or changed them.
    pub spared: Vec<String>,
}

struct Exporter<'a> {
    context: &'a Context,
    store: &'a Store,
    ledger: Ledger,
    _lock: DerivedLock,
}

/// Writes the project's deltas and their index into `out`, or else into [`delta_folder`].
pub fn deltas(
    context: &Context,
    store: &Store,
    here: &CurrentProject,
    among: &Filter,
    out: Option<&Path>,
) -> Result<ExportOutcome> {
    let exporter = Exporter::new(context, store, LOCK_TIMEOUT)?;
    let target = match out {
        Some(out) => folder_target(out, false)?,
        None => folder_target(&delta_folder(context, store, here)?, true)?,
    };
    let sessions = sessions_with_prompts(store, here, among)?;
    exporter.ledger.transaction(|| {
        for old in exporter.ledger.targets()? {
            if !old.is_kept && !old.path.exists() {
                exporter.ledger.remove(&old)?;
            }
        }
        let mut folder = folder::Folder::open(&exporter, &target)?;
        folder.sync_ledger()?;
        folder.write(&sessions, &here.places, None)?;
        folder.close()
    })
}

/// Updates the project's sessions in the session-ctx file `out`, or else in the one at the
/// project's root.
pub fn session_ctx(
    context: &Context,
    store: &Store,
    here: &CurrentProject,
    among: &Filter,
    version: CtxLayout,
    out: Option<&Path>,
) -> Result<ExportOutcome> {
    let exporter = Exporter::new(context, store, LOCK_TIMEOUT)?;
    let target = match out {
        Some(out) => {
            let is_folder = out.is_dir() || out.as_os_str().as_encoded_bytes().ends_with(b"/");
            let file = if is_folder { out.join(version.file_name()) } else { out.to_owned() };
            let path = file.canonicalize().or_else(|_| std::path::absolute(&file));
            ExportTarget { path: path.cannot("read", &file)?, is_folder: false, is_kept: false }
        }
        None => ctx_home(here, version)?,
    };
    let sessions = sessions_with_prompts(store, here, among)?;
    exporter.ledger.transaction(|| {
        let mut file = ctx::CtxFile::open(&exporter, &target, version)?;
        file.update(&sessions, &here.places)?;
        file.save(here.location.place.name())
    })
}

/// The project's sessions as a new session-ctx document.
pub fn session_ctx_text(
    context: &Context,
    store: &Store,
    here: &CurrentProject,
    among: &Filter,
    version: CtxLayout,
) -> Result<String> {
    let exporter = Exporter::new(context, store, LOCK_TIMEOUT)?;
    let mut file = ctx::CtxFile::new(&exporter, Ctx { version, ..Ctx::default() }, None);
    file.update(&sessions_with_prompts(store, here, among)?, &here.places)?;
    Ok(file.into_text(here.location.place.name()))
}

/// The folder where the project's deltas are kept.
pub fn delta_folder(context: &Context, store: &Store, here: &CurrentProject) -> Result<PathBuf> {
    if context.config.export.deltas == DeltaHome::Repository {
        if here.location.place.machine == context.machine()? && here.root().is_dir() {
            return inside_project(here, ".claude/memory");
        }
        tracing::warn!(
            "{} is not on this machine, so its deltas go to the data folder",
            here.root().display()
        );
    }
    let first = store.place(PlaceId(here.project.0))?;
    let name = first.as_ref().map_or(here.location.place.name(), |first| first.evidence.name());
    let name = crate::util::text::prefix(name, 40).replace(|c: char| !c.is_alphanumeric(), "-");
    Ok(context.paths.memory().join(format!("{name}-{}", here.project)))
}

fn ctx_home(here: &CurrentProject, version: CtxLayout) -> Result<ExportTarget> {
    let path = inside_project(here, version.file_name())?;
    Ok(ExportTarget { path, is_folder: false, is_kept: true })
}

/// Creates a folder for deltas, if it is missing.
fn folder_target(path: &Path, is_kept: bool) -> Result<ExportTarget> {
    files::create_private_dir(path).cannot("create", path)?;
    Ok(ExportTarget { path: path.canonicalize().cannot("read", path)?, is_folder: true, is_kept })
}

/// Joins `relative` to the project's root. Fails if a symbolic link leads outside the project, so
/// that a cloned repository cannot redirect an export.
fn inside_project(here: &CurrentProject, relative: &str) -> Result<PathBuf> {
    let path = here.root().join(relative);
    let deepest = path.join(crate::exchange::formats::delta::FOLDER);
    let real = deepest.ancestors().find_map(|part| part.canonicalize().ok());
    if !real.is_some_and(|real| real.starts_with(here.root())) {
        let error = Error::new("it does not lie inside the project");
        return Err(error.in_file(&path).hint("remove the link, or give --out"));
    }
    Ok(path)
}

/// The project's sessions that have a prompt and worked within `among`, oldest first.
pub fn sessions_with_prompts(
    store: &Store,
    here: &CurrentProject,
    among: &Filter,
) -> Result<Vec<Session>> {
    let among = Filter { places: Some(here.places.clone()), ..among.clone() };
    selected_sessions(store, &among, usize::MAX, |session| session.prompts > 0).map(oldest_first)
}

fn oldest_first(mut sessions: Vec<Session>) -> Vec<Session> {
    sessions.sort_by(|a, b| (a.first, &a.id).cmp(&(b.first, &b.id)));
    sessions.dedup_by(|a, b| a.id == b.id);
    sessions
}

/// A session's recap with the user's current patterns applied, including any that were added after
/// the session was recorded.
pub fn redacted_recap(context: &Context, store: &Store, session: &str) -> Result<Recap> {
    if context.config.redact.patterns.is_empty() {
        return load::load(context, store, session);
    }
    let mut recap = Recap::default();
    store.each(&Filter { lanes: load::LANES.to_vec(), ..Filter::session(session) }, |event| {
        recap.fold_in(&*context.redactor.event(event)?);
        Ok(())
    })?;
    Ok(recap)
}

/// The project's notes and resolutions since the first of these sessions began.
fn notes_since(store: &Store, sessions: &[Session], places: &[PlaceId]) -> Result<ProjectState> {
    let mut state = ProjectState::default();
    let Some(since) = sessions.iter().map(|session| session.first).min() else { return Ok(state) };
    let filter = Filter { since: Some(since), ..Filter::lanes_in(places, &[Lane::Note]) };
    store.each(&filter, |event| {
        state.fold_in(&event);
        Ok(())
    })?;
    Ok(state)
}

fn notes_of<'a>(
    state: &'a ProjectState,
    session: &'a Session,
) -> impl Iterator<Item = &'a KeptNote> {
    state.notes.iter().filter(|kept| kept.session_id.as_ref() == Some(&session.id))
}

/// Visits each session's record, until `visit` returns false.
pub fn each_record(
    context: &Context,
    store: &Store,
    sessions: &[Session],
    places: &[PlaceId],
    mut visit: impl FnMut(SessionRecord) -> Result<bool>,
) -> Result<()> {
    let state = notes_since(store, sessions, places)?;
    let mut notes: HashMap<_, Vec<_>> = HashMap::new();
    for kept in &state.notes {
        let resolution = state.resolution(kept).map(|(_, resolution)| resolution);
        notes.entry(kept.session_id.as_deref()).or_default().push((kept, resolution));
    }
    for session in sessions {
        let recap = redacted_recap(context, store, &session.id)?;
        let notes = notes.remove(&Some(session.id.as_str())).unwrap_or_default();
        if !visit(SessionRecord { session, recap, notes, redactor: &context.redactor })? {
            break;
        }
    }
    Ok(())
}

impl<'a> Exporter<'a> {
    fn new(context: &'a Context, store: &'a Store, lock_timeout: Duration) -> Result<Self> {
        let _lock = DerivedLock::shared_within(&context.paths, lock_timeout)?;
        Ok(Self { context, store, ledger: Ledger::open(store, lock_timeout)?, _lock })
    }

    /// Looks a session up. `None` if there is no id, or no such session.
    fn session(&self, id: Option<&str>) -> Result<Option<Session>> {
        id.map_or(Ok(None), |id| self.store.session(id))
    }
}
