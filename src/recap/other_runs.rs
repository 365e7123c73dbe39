//! Sessions share a worktree, so one session's runs and edits bear on another's failures.

use chrono::TimeDelta;

use super::Failures;
use crate::event::{Event, Kind, Lane, PlaceId};
use crate::store::{Filter, Session, Store, ThreadPosition};
use crate::util::{Result, Time};

/// How many recent runs are read to take over other sessions' failures.
const RECENT_RUNS: usize = 20;
/// How many later runs are read to see whether this session's failures were fixed.
const LATER_RUNS: usize = 400;
/// How many of the latest events are read to see whether anything has changed since a failure.
const LATEST_EVENTS: usize = 20;
const MAX_RUN_AGE: TimeDelta = TimeDelta::days(7);
/// How many calls before a run may have stashed the work.
const MAX_STASH_LOOKBACK: u32 = 8;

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
            if after != *failures && !ran_on_stashed_work(store, &event)? {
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

fn ran_on_stashed_work(store: &Store, run: &Event) -> Result<bool> {
    let Some(point) = ThreadPosition::of(run) else { return Ok(false) };
    let point = ThreadPosition { agent: run.header.agent_id.as_deref(), ..point };
    let calls = store.before(point, &[Kind::ToolUsed, Kind::ToolFailed], MAX_STASH_LOOKBACK)?;
    Ok(Failures::is_stashed_after(calls.iter().rev(), run.header.time))
}
