//! The briefing that a start would get. Like a start it catches up with transcripts, but
//! records no start.

use super::{BriefingRequest, GitQuery, gather};
use crate::briefing::{self, Briefing, Limit, Situation};
use crate::event::StartSource;
use crate::host::{self, Host};
use crate::import::TailReader;
use crate::project::{Context, CurrentProject, DiskLocation, lookup};
use crate::recap::WorkType;
use crate::store::Store;
use crate::util::{Result, Time, time};

#[derive(Debug, Clone, Default)]
pub struct PreviewRequest {
    /// Any unique prefix of a session's id.
    pub session: Option<String>,
    pub source: StartSource,
    pub budget: Option<usize>,
    pub at: Option<Time>,
    pub template: Option<WorkType>,
}

pub fn preview(
    context: &Context,
    store: Result<&Store>,
    asked: &PreviewRequest,
) -> Result<(Situation, Briefing)> {
    let (here, session) = match &store {
        Ok(store) => {
            crate::record::read_spool(context, store)?;
            project_and_session(context, store, asked)?
        }
        Err(_) => {
            (CurrentProject::unrecorded(DiskLocation::at(&std::env::current_dir()?, "")), None)
        }
    };
    if let Ok(store) = store {
        let reader = TailReader::new(context, store);
        session.iter().for_each(|session| reader.read_session(session, None));
        reader.read_recent(here.id, session.as_deref());
    }
    let now = time::now();
    let request = BriefingRequest {
        source: asked.source,
        session: session.as_deref(),
        agent: None,
        now: asked.at.unwrap_or(now),
        is_past: asked.at.is_some_and(|at| at < now),
        pid: Host::default().process_id(),
    };
    let git = GitQuery::start(context, &here.location);
    let mut situation = gather(context, store.as_ref().ok().copied(), &here, &request, git);
    if let Err(error) = store {
        tracing::warn!("{error}");
        situation.faults.push(error.to_string());
    }
    let budget = asked.budget.unwrap_or(context.config.briefing.of(situation.source));
    let limit = Limit { budget, cap: Host::default().spec().context_cap };
    let briefing = briefing::compose(&situation, limit, asked.template);
    Ok((situation, briefing))
}

fn project_and_session(
    context: &Context,
    store: &Store,
    asked: &PreviewRequest,
) -> Result<(CurrentProject, Option<String>)> {
    let here = CurrentProject::current(context, store)?;
    match (&asked.session, asked.source) {
        (Some(prefix), _) => {
            let session = lookup::session(store, prefix)?;
            let here = if session.place == here.id {
                here
            } else {
                CurrentProject::known(context, store, session.place)?
            };
            Ok((here, Some(session.id)))
        }
        // A fresh start has no session yet.
        (None, StartSource::Startup | StartSource::Subagent) => Ok((here, host::session_id())),
        (None, _) => {
            let session = lookup::current_session(store, &here, None)?;
            Ok((here, session.map(|session| session.id)))
        }
    }
}
