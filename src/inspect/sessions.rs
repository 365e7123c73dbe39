//! Chooses sessions to list.

use chrono::TimeDelta;

use super::profiles::Profiles;
use crate::event::Event;
use crate::project::{Context, selected_sessions};
use crate::recap::{Profile, WorkType};
use crate::search::{self, Query};
use crate::store::{Filter, Session, Store};
use crate::sys;
use crate::util::{Result, Time, time};

/// A session that has not ended counts as running for this long after its last event. Process ids
/// are reused, so even a known process that still exists is trusted only for a while.
const IDLE_TIMEOUT: TimeDelta = TimeDelta::minutes(20);
const IDLE_TIMEOUT_WITH_PROCESS: TimeDelta = TimeDelta::hours(8);

/// Which sessions are wanted, of those that have work in them.
pub struct SessionQuery {
    pub filter: Filter,
    pub work_type: Option<WorkType>,
    pub topic: Option<String>,
    pub limit: usize,
    /// A profile takes a fold of the session, so it is left blank unless it is needed.
    pub with_profiles: bool,
}

impl SessionQuery {
    /// The newest sessions that match, oldest first.
    pub fn run(&self, store: &Store, profiles: &mut Profiles) -> Result<Vec<(Session, Profile)>> {
        let is_filtered = self.work_type.is_some() || self.topic.is_some();
        let fetch_limit = if is_filtered { usize::MAX } else { self.limit };
        let mut sessions = Vec::new();
        for session in selected_sessions(store, &self.filter, fetch_limit, |_| true)? {
            let needs_profile = is_filtered || self.with_profiles;
            let profile = if needs_profile { profiles.of(&session)? } else { Profile::default() };
            if self.work_type.is_none_or(|wanted| wanted == profile.work_type)
                && self.topic.as_ref().is_none_or(|topic| profile.is_about(topic))
            {
                sessions.push((session, profile));
            }
            if sessions.len() == self.limit {
                break;
            }
        }
        profiles.save()?;
        sessions.reverse();
        Ok(sessions)
    }
}

/// A session that a person may want to go back to.
pub struct Candidate {
    pub session: Session,
    /// Its best match, if it was searched for.
    pub found: Option<Event>,
}

/// The sessions that match the query best, or without one the newest.
pub fn candidates(
    context: &Context,
    store: &Store,
    filter: &Filter,
    query: Option<&Query>,
    limit: usize,
) -> Result<Vec<Candidate>> {
    let Some(query) = query else {
        let newest = selected_sessions(store, filter, limit, |_| true)?;
        return Ok(newest.into_iter().map(|session| Candidate { session, found: None }).collect());
    };
    let filter = Filter { limit: Some(limit), ..filter.clone() };
    let hits = search::sessions(&context.paths, store, query, &filter)?.into_iter();
    Ok(hits.map(|hit| Candidate { session: hit.session, found: Some(hit.event) }).collect())
}

/// Whether a session seems to be running on this machine.
pub fn is_live(context: &Context, store: &Store, session: &Session) -> Result<bool> {
    if !seems_running(session, time::now()) {
        return Ok(false);
    }
    let machine = context.machine()?;
    Ok(store.place(session.place)?.is_some_and(|known| known.evidence.machine == machine))
}

/// Whether a session of this machine has not ended, and shows signs of life.
pub fn seems_running(session: &Session, now: Time) -> bool {
    let silence = now - session.last_at.corrected_time();
    match session.pid {
        _ if session.ended.is_some() => false,
        Some(pid) => silence < IDLE_TIMEOUT_WITH_PROCESS && sys::process_exists(pid),
        // A transcript does not show whether its session has ended.
        None => session.hooked && silence < IDLE_TIMEOUT,
    }
}
