//! A test fails until a later run of it passes, whichever session makes that run.

use chrono::TimeDelta;

use super::Failures;
use crate::event::{Event, Kind, Lane, PlaceId};
use crate::store::{Filter, Session, Store, ThreadPosition};
use crate::util::{Result, Time};

/// How many recent runs are read to take over other sessions' failures.
const RECENT_RUNS: usize = 20;
/// How many later runs are read to see whether this session's failures were fixed.
const LATER_RUNS: usize = 400;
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
    /// Updates `failures` to what still fails in the session's worktree after these runs.
    pub fn apply(&self, store: &Store, session: &Session, failures: &mut Failures) -> Result<()> {
        // Work from another machine is carried on here, so the runs of both places are one series.
        let (home, adopt) = (self.adopted_in.unwrap_or(session.place), self.adopted_in.is_some());
        let carried = failures.failing.iter_mut().filter(|failed| failed.place == session.place);
        carried.for_each(|failed| failed.place = home);
        let runs = |since, limit| {
            let checks = Filter::lanes_in(&[session.place, home], &[Lane::Check]);
            store.find(&Filter { since, until: self.until, limit: Some(limit), ..checks })
        };
        let mut seqs = Vec::new();
        if adopt && self.last > Some(session.last - MAX_RUN_AGE) {
            seqs = runs(Some(session.last - MAX_RUN_AGE), RECENT_RUNS)?;
        }
        let oldest = failures.failing.iter().map(|failed| failed.mark.corrected_time()).min();
        if oldest.is_some() && self.last >= oldest {
            let later = runs(oldest, LATER_RUNS)?;
            seqs = if later.len() > seqs.len() { later } else { seqs };
        }
        for event in store.fetch(&seqs)? {
            let (mut after, event) = (failures.clone(), Event { place: home, ..event });
            after.fold_in_other_session(&event, adopt);
            if after != *failures && !ran_on_stashed_work(store, &event)? {
                *failures = after;
            }
        }
        // What fails in a subagent's own worktree says nothing of this one.
        failures.failing.retain(|failed| failed.place == home);
        Ok(())
    }
}

fn ran_on_stashed_work(store: &Store, run: &Event) -> Result<bool> {
    let Some(point) = ThreadPosition::of(run) else { return Ok(false) };
    let point = ThreadPosition { agent: run.header.agent_id.as_deref(), ..point };
    let calls = store.before(point, &[Kind::ToolUsed, Kind::ToolFailed], MAX_STASH_LOOKBACK)?;
    Ok(Failures::is_stashed_after(calls.iter().rev(), run.header.time))
}
