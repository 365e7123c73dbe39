//! Sessions share a worktree, so one session's runs and edits bear on another's failures.

use std::collections::HashMap;

use chrono::TimeDelta;

use super::Failures;
use crate::event::{Event, EventRef, Lane, PlaceId};
use crate::store::{Filter, Session, Store};
use crate::util::{Result, Time};

/// How many recent runs are read to take over other sessions' failures.
const RECENT_RUNS: usize = 20;
/// How many later runs are read to see whether this session's failures were fixed.
const LATER_RUNS: usize = 400;
/// How many of the latest events are read to see whether anything has changed since a failure.
const LATEST_EVENTS: usize = 20;
const MAX_RUN_AGE: TimeDelta = TimeDelta::days(7);

/// Selects the test runs of other sessions that update one session's failures.
pub struct OtherRuns {
    /// The time of the latest event of any other session in the project.
    pub last: Option<Time>,
    pub until: Option<Time>,
    /// The place where the work continues. If set, other sessions' failures are added too.
    pub adopted_in: Option<PlaceId>,
}

impl OtherRuns {
    /// Updates the failures of a session that is under way, as its own briefing would.
    pub fn update(store: &Store, session: &Session, failures: &mut Failures) -> Result<()> {
        if failures.open.is_empty() {
            return Ok(());
        }
        let other = store.newest_sessions(Some(&[session.place]), 1, |it| it.id != session.id)?;
        let last = other.first().map(|other| other.last);
        Self { last, until: None, adopted_in: None }.apply(store, session, failures)
    }

    /// Updates `failures` to what still fails in the session's worktree after these runs.
    pub fn apply(&self, store: &Store, session: &Session, failures: &mut Failures) -> Result<()> {
        // Work from another machine is carried on here, so the runs of both places are one series.
        let (home, adopt) = (self.adopted_in.unwrap_or(session.place), self.adopted_in.is_some());
        let carried = failures.open.iter_mut().filter(|failed| failed.place == session.place);
        carried.for_each(|failed| failed.place = home);
        let latest = |lanes: &[Lane], since, limit| {
            let filter = Filter::lanes_in(&[session.place, home], lanes);
            store.find(&Filter { since, until: self.until, limit: Some(limit), ..filter })
        };
        let runs = |since, limit| latest(&[Lane::Check], since, limit);
        let mut seqs = Vec::new();
        if adopt && self.last > Some(session.last - MAX_RUN_AGE) {
            seqs = runs(Some(session.last - MAX_RUN_AGE), RECENT_RUNS)?;
        }
        let oldest = failures.open.iter().map(|failed| failed.mark.corrected_time()).min();
        if oldest.is_some() && self.last >= oldest {
            let later = runs(oldest, LATER_RUNS)?;
            seqs = if later.len() > seqs.len() { later } else { seqs };
        }
        let mut stashes = Stashes::default();
        for event in store.fetch(&seqs)? {
            let (mut after, event) = (failures.clone(), Event { place: home, ..event });
            let id = event.header.session_id.as_deref().filter(|id| *id != session.id);
            if let Some(other) = id.map(|id| store.session(id)).transpose()?.flatten() {
                // A run on another branch tested other code.
                let is_apart = |name| !session.was_on(name);
                if other.branch().and(session.branch()).is_some()
                    && other.branch_names().all(is_apart)
                {
                    continue;
                }
                other.branch().into_iter().for_each(|branch| after.return_to(branch));
            }
            after.fold_in_other_session(&event, adopt);
            if after != *failures && !stashes.cover(store, &event)? {
                *failures = after;
            }
        }
        // What fails in a subagent's own worktree says nothing of this one.
        failures.open.retain(|failed| failed.place == home);
        let oldest = failures.open.iter().map(|failed| failed.mark.corrected_time()).min();
        if oldest.is_some() && (adopt || self.last >= oldest) {
            let mut seqs = latest(&[Lane::Edit], oldest, LATEST_EVENTS)?;
            seqs.extend(latest(&[Lane::Check], oldest, LATEST_EVENTS)?);
            seqs.extend(latest(&[Lane::Work, Lane::Talk], oldest, LATEST_EVENTS)?);
            for event in store.fetch(&seqs)? {
                if let Some(body) = event.body() {
                    failures.follow_changes(&body, &Event { place: home, ..event });
                }
            }
        }
        Ok(())
    }
}

/// The recent commands that name `stash`, by session. Each session's are looked up once.
#[derive(Default)]
struct Stashes(HashMap<String, Vec<Event>>);

impl Stashes {
    /// Whether a run was made while its session's work was stashed.
    fn cover(&mut self, store: &Store, run: &Event) -> Result<bool> {
        let Some(session) = &run.header.session_id else { return Ok(false) };
        if !self.0.contains_key(session) {
            self.0.insert(session.clone(), store.calls_naming(session, "stash")?);
        }
        let is_before = |call: &&Event| {
            let agent = &call.header.agent_id;
            EventRef::of(call) < EventRef::of(run)
                && (agent.is_none() || *agent == run.header.agent_id)
        };
        Ok(Failures::is_stashed_after(self.0[session].iter().filter(is_before), run.header.time))
    }
}
