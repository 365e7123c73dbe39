//! The branches that each session worked on, kept in its row of the `sessions` table.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Filter, Session, Store};
use crate::event::{Body, Event, Kind, PlaceId};
use crate::util::{Result, Time};

/// The kinds of event that name a branch.
const KINDS: [Kind; 2] = [Kind::SessionStarted, Kind::TurnEnded];
/// Every hook call rewrites its session's row, so the row must stay small.
const MAX_BRANCHES: usize = 12;

/// A branch, and the end of the session's last turn on it. Without a time, the session only
/// started there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Visit(String, #[serde(with = "chrono::serde::ts_microseconds_option")] Option<Time>);

/// The branches on which a session ended a turn, the latest last. The branch that it started on
/// counts only until then, because the first turn often makes a branch for the work.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Branches(Vec<Visit>);

impl Branches {
    pub(super) fn fold_in(&mut self, event: &Event, is_latest: bool) {
        // A subagent may have a worktree of its own.
        if !KINDS.contains(&event.kind) || !event.is_main_thread() {
            return;
        }
        match event.body() {
            Some(Body::SessionStarted(start)) if self.0.is_empty() => {
                self.0.extend(start.branch.map(|name| Visit(name, None)));
            }
            Some(Body::TurnEnded(turn)) => {
                let Some(name) = turn.branch else { return };
                if is_latest {
                    // The clock may have been set back since the other visits.
                    self.0.iter_mut().for_each(|it| it.1 = it.1.min(Some(event.header.time)));
                }
                let known = self.0.iter().find(|visit| visit.0 == name).and_then(|visit| visit.1);
                self.0.retain(|visit| visit.0 != name && visit.1.is_some());
                self.0.push(Visit(name, known.max(Some(event.header.time))));
                // Imports and syncs deliver events out of order.
                self.0.sort_by_key(|visit| visit.1);
                self.0.drain(..self.0.len().saturating_sub(MAX_BRANCHES));
            }
            _ => {}
        }
    }
}

impl Session {
    /// The branch that it last worked on. `None` outside git, or if HEAD was always detached.
    pub fn branch(&self) -> Option<&str> {
        self.branch_names().next_back()
    }

    /// Every branch that it worked on, the latest last.
    pub fn branch_names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.visits().iter().map(|visit| visit.0.as_str())
    }

    pub fn was_on(&self, branch: &str) -> bool {
        self.branch_names().any(|name| name == branch)
    }

    /// The end of its last turn on `branch`, if it went on to another branch afterwards.
    pub fn left(&self, branch: &str) -> Option<Time> {
        let (_, earlier) = self.visits().split_last()?;
        earlier.iter().find(|visit| visit.0 == branch)?.1
    }

    fn visits(&self) -> &[Visit] {
        self.branches.as_ref().map_or(&[], |branches| &branches.0)
    }
}

impl Store {
    /// Reads the session's branches from its events, if its row was written by a version that did
    /// not keep them.
    pub(super) fn with_branches(&self, mut session: Session) -> Result<Session> {
        if session.branches.is_none() {
            let branches = session.branches.insert(Branches::default());
            let filter = Filter { kinds: KINDS.into(), ..Filter::session(&session.id) };
            self.list(&filter)?.iter().for_each(|event| branches.fold_in(event, true));
            self.recount_prompts(&mut session)?;
        }
        Ok(session)
    }

    /// Stores the branches of such rows, so that the next reader need not read their events.
    pub(super) fn save_branches(&self, ids: &[String]) {
        if ids.is_empty() || !self.db.is_autocommit() {
            return;
        }
        // In batches, because hooks wait for the lock.
        let saved = ids.chunks(16).try_for_each(|batch| {
            self.write(|writer| {
                batch.iter().try_for_each(|id| match writer.stored_session(id)? {
                    Some(session) => writer.save_session(&session),
                    None => Ok(()),
                })
            })
        });
        if let Err(error) = saved {
            tracing::debug!("the sessions' branches were not saved: {error}");
        }
    }

    /// The ids of the sessions that worked on `branch`, for [`Filter::sessions`]. `places` is
    /// `None` for all.
    pub fn sessions_on_branch(
        &self,
        places: Option<&[PlaceId]>,
        branch: &str,
    ) -> Result<BTreeSet<String>> {
        let sessions = self.newest_sessions(places, usize::MAX, |each| each.was_on(branch))?;
        Ok(sessions.into_iter().map(|session| session.id).collect())
    }
}

impl Filter {
    /// Keeps only the events of sessions that worked on `branch`, if one is given. Set `places`
    /// first.
    pub fn on_branch(mut self, store: &Store, branch: Option<&str>) -> Result<Self> {
        if let Some(branch) = branch {
            self.sessions = Some(store.sessions_on_branch(self.places.as_deref(), branch)?);
        }
        Ok(self)
    }
}
