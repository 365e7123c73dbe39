//! Gathers what a briefing is made from. If a source fails, the briefing does without and says so.

mod git_state;
mod history;
mod index;
mod last_work;
mod lookups;
mod merged;
mod preview;

use std::path::Path;

pub use git_state::GitQuery;
pub use lookups::Lookups;
pub use preview::{PreviewRequest, preview};

use super::{Situation, Work};
use crate::documents;
use crate::event::StartSource;
use crate::inspect::conflicts;
use crate::memory::Memory;
use crate::project::{Context, CurrentProject};
use crate::recap::load;
use crate::store::Store;
use crate::util::{Result, Time};

/// Who is briefed, and when.
pub struct BriefingRequest<'a> {
    pub source: StartSource,
    pub session: Option<&'a str>,
    pub agent: Option<&'a str>,
    pub now: Time,
    /// Leave out what happened after `now`.
    pub is_past: bool,
    /// The host's process id, so that its own sessions are not reported as other live ones.
    pub pid: Option<u32>,
}

/// Reads the log, the project's documents and git. `git` is already running, so that it works while
/// the log is read.
pub fn gather(
    context: &Context,
    store: Option<&Store>,
    here: &CurrentProject,
    request: &BriefingRequest,
    mut git: GitQuery,
) -> Situation {
    let blank = || Situation {
        source: request.source,
        now: request.now,
        place: here.id,
        root: here.location.place.path.clone(),
        agent: request.agent.map(str::to_owned),
        program: program(),
        ..Situation::default()
    };
    let mut situation = blank();
    let read = store.map(|store| read_log(context, store, here, request, &mut git, &mut situation));
    if !matches!(read, Some(Ok(()))) {
        let session =
            request.session.map(|id| crate::store::Session { id: id.into(), ..Default::default() });
        let breadcrumb = here.breadcrumb(session.as_ref(), request.now);
        situation = Situation { is_log_unreadable: true, breadcrumb, ..blank() };
    }
    let mut faults: Vec<String> = read
        .and_then(Result::err)
        .iter()
        .map(|error| format!("The log cannot be read: {error}"))
        .collect();
    let is_on_disk = here.location.checkout.is_some() || here.location.place.repository.is_none();
    if is_on_disk && (situation.source == StartSource::Startup || situation.is_log_unreadable) {
        situation.workspace = documents::read(here.root(), &context.redactor);
        situation.workspace.warnings.iter().for_each(|text| tracing::warn!("{text}"));
    }
    situation.git = git.finish(context, store, here.root(), &mut faults);
    faults.iter().for_each(|text| tracing::warn!("{text}"));
    situation.faults = faults;
    situation
}

fn read_log(
    context: &Context,
    store: &Store,
    here: &CurrentProject,
    request: &BriefingRequest,
    git: &mut GitQuery,
    situation: &mut Situation,
) -> Result<()> {
    let own = request.session.map(|id| store.session(id)).transpose()?.flatten();
    situation.breadcrumb = here.breadcrumb(own.as_ref(), request.now);
    situation.project =
        load::project_state(store, &here.places, request.is_past.then_some(request.now))?;
    if request.source == StartSource::Subagent && request.agent.is_none() {
        return Ok(());
    }
    let history = history::SessionFinder::new(context, store, here, request, &situation.project)?;
    situation.work = history.work(own.as_ref(), request.source)?;
    if let (Some(work), StartSource::Compact) = (&situation.work, request.source) {
        let until = request.is_past.then_some(request.now);
        situation.lookups = Lookups::read(store, &work.session.id, until)?;
    }
    if request.source == StartSource::Clear && situation.handoff().is_some() {
        situation.source = StartSource::Startup;
    }
    if matches!(situation.source, StartSource::Startup | StartSource::Compact | StartSource::Clear)
    {
        let memory = Memory::of(context, store, here.project)?;
        situation.lessons =
            if request.is_past { memory.lessons_at(request.now)? } else { memory.lessons()? };
        situation.lessons.drop_known(&situation.project, here);
    }
    if request.source != StartSource::Subagent {
        let needs_uncommitted = situation.work.as_ref().is_some_and(|work| work.needs_uncommitted);
        if needs_uncommitted && !situation.recap().is_some_and(|recap| git.has_uncommitted(recap)) {
            situation.work = None;
        }
        situation.other_sessions = history.other_sessions(situation.work.as_ref())?;
        let has_edits = |work: &&Work| !work.recap.files.all.is_empty() && !request.is_past;
        if let Some(work) = situation.work.as_ref().filter(has_edits) {
            situation.shared_files = conflicts::shared_by(store, &here.places, &work.session)?;
        }
    }
    Ok(())
}

/// `hookctl` if PATH leads to it, and otherwise where it is.
fn program() -> String {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_on_path = std::env::split_paths(&path).any(|folder| folder.join("hookctl").is_file());
    let quoted = |program: &Path| Some(shlex::try_quote(program.to_str()?).ok()?.into_owned());
    let own = (!is_on_path)
        .then(|| quoted(&crate::sys::own_path().filter(|path| path.is_file())?))
        .flatten();
    own.unwrap_or_else(|| "hookctl".into())
}
