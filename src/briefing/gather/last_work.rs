//! Which work a fresh start is told: the last on its branch, and in a monorepo in its package.

use std::cmp::Reverse;
use std::path::Path;

use chrono::TimeDelta;

use super::history::SessionFinder;
use crate::briefing::Work;
use crate::event::{Action, Body, Lane, StartSource};
use crate::store::{Filter, Session};
use crate::util::Result;

/// How many of the branch's sessions are enough to choose from.
const MAX_CANDIDATES: usize = 24;
/// How many attended sessions are searched for them. The search goes on to the larger number only
/// while none is found and the branch is known to be older.
const USUAL_LOOKBACK: usize = 60;
const MAX_LOOKBACK: usize = 2000;
/// How many of a session's last edits show which package it worked in.
const EDITS_READ: usize = 40;
/// Work on the trunk that was left for a branch is still in hand for this long.
const TRUNK_INTERRUPTION: TimeDelta = TimeDelta::days(1);
/// A folder with one of these is a package.
const MANIFESTS: [&str; 8] = [
    "Cargo.toml",
    "package.json",
    "go.mod",
    "pyproject.toml",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "mix.exs",
];

impl SessionFinder<'_> {
    /// Not an empty session, nor a question or two that changed nothing.
    pub(super) fn is_real_work(&self, session: &Session) -> bool {
        let is_long = session.prompts >= 3 || (session.prompts == 2 && session.tool_calls > 0);
        session.edits + session.steps > 0
            || (session.compactions > 0 && session.has_work())
            || is_long
            || self.project.handoff_of(&session.id).is_some()
    }

    /// The branch that is checked out, unless it is the trunk, where unrelated work meets.
    pub(super) fn topic_branch(&self) -> Option<&str> {
        let checkout = self.here.location.checkout.as_ref()?;
        self.here.location.head.branch.as_deref().filter(|branch| !checkout.is_trunk(branch))
    }

    /// Whether the session worked on this branch. If either has no branch, the folder decides.
    pub(super) fn is_on_branch(&self, session: &Session) -> bool {
        match (&self.here.location.head.branch, session.branch()) {
            (Some(ours), Some(_)) => session.was_on(ours),
            _ => self.leads_here(session.place),
        }
    }

    /// The newest sessions of this branch that a person attended, from any worktree or machine.
    pub(super) fn sessions_on_branch(&self) -> Result<Vec<Session>> {
        let location = &self.here.location;
        let branch = location.checkout.as_ref().zip(location.head.branch.as_ref());
        let created = branch.and_then(|(checkout, name)| checkout.branch_log(name).created);
        let (mut found, mut seen, mut real) = (Vec::new(), 0, 0);
        self.newest(&self.here.places, 1, |session| {
            if session.unattended || !(session.has_work() || self.is_real_work(session)) {
                return false;
            }
            seen += 1;
            if self.is_on_branch(session) {
                real += usize::from(self.is_real_work(session));
                found.push(session.clone());
            }
            let may_be_older = real == 0 && created.is_some_and(|created| created < session.last);
            real >= MAX_CANDIDATES
                || seen >= if may_be_older { MAX_LOOKBACK } else { USUAL_LOOKBACK }
        })?;
        Ok(found)
    }

    /// The last real work in this folder, on whichever branch.
    pub(super) fn last_here(&self) -> Option<&Session> {
        let here = self.recent.iter().filter(|session| self.leads_here(session.place));
        here.filter(|it| self.is_real_work(it)).min_by_key(|it| Reverse(it.worked_at))
    }

    pub(super) fn last_work(&self) -> Result<Option<Work>> {
        let last_here = self.last_here();
        let Some(session) = self.choose()? else {
            // A new branch may have been made for the changes of the last work here.
            let left = last_here.filter(|session| !self.is_on_branch(session));
            let work = left.map(|it| self.with_lineage(it.clone(), StartSource::Startup));
            return Ok(work.transpose()?.map(|work| Work { needs_uncommitted: true, ..work }));
        };
        let mut work = self.with_lineage(session, StartSource::Startup)?;
        let Some(branch) = &self.here.location.head.branch else { return Ok(Some(work)) };
        if self.is_merged(branch, &work.session, &work.recap)? {
            work.needs_uncommitted = true;
        } else if self.topic_branch().is_none() {
            let worked = work.session.left(branch).unwrap_or(work.session.worked);
            let was_left = last_here.is_some_and(|later| {
                (later.id == work.session.id || later.worked_at > work.session.worked_at)
                    && later.branch().is_some_and(|name| name != branch)
            });
            let committed = work.recap.commands.commits.last().map(|commit| commit.mark);
            let edited = work.recap.files.all.iter().map(|file| file.mark).max();
            work.needs_uncommitted =
                was_left && (committed > edited || self.request.now - worked > TRUNK_INTERRUPTION);
        }
        Ok(Some(work))
    }

    fn choose(&self) -> Result<Option<Session>> {
        let has_branch = self.here.location.head.branch.is_some();
        let last_here = self.last_here();
        let is_available = |session: &&Session| {
            // Work without a branch says nothing of this one, once other work has followed it.
            let is_outdated = has_branch
                && session.branch().is_none()
                && last_here.is_some_and(|later| {
                    later.branch().is_some() && later.worked_at > session.worked_at
                });
            !is_outdated && (session.place == self.here.id || !self.is_live(session, true))
        };
        let available: Vec<_> = self.on_branch.iter().filter(is_available).collect();
        let mut real: Vec<_> =
            available.iter().copied().filter(|it| self.is_real_work(it)).collect();
        // Compare by last work, not last event: closing an idle window must not make it the newest.
        real.sort_by_key(|session| {
            let handoff = self.project.handoff_of(&session.id).map(|kept| kept.mark);
            Reverse(handoff.max(Some(session.worked_at)))
        });
        if real.is_empty() {
            // An imported summary has no conversation to tell; the index of sessions lists it.
            if let Some(small) = available.iter().find(|session| session.account.is_none()) {
                return Ok(Some((*small).clone()));
            }
            // Where only scripts work, each run follows the one before.
            let run = self.last_unattended.clone().filter(|_| self.recent.is_empty());
            return Ok(run.filter(|run| self.is_on_branch(run)));
        }
        let Some(chosen) = self.in_package(&real)? else { return Ok(None) };
        let successor = available.into_iter().find(|later| {
            later.continues.as_ref() == Some(&chosen.id) && later.last_at > chosen.last_at
        });
        Ok(Some(successor.unwrap_or(chosen).clone()))
    }

    /// The first of these sessions that edited the package or subfolder where the start is. Without
    /// one, a mere subfolder gets the first session, and a package the first that edited nothing.
    fn in_package<'s>(&self, sessions: &[&'s Session]) -> Result<Option<&'s Session>> {
        let subfolder = &self.here.location.subfolder;
        if subfolder.as_os_str().is_empty() {
            return Ok(sessions.first().copied());
        }
        let is_package = |folder: &&Path| {
            let path = self.here.root().join(folder);
            folder.parent().is_some() && MANIFESTS.iter().any(|name| path.join(name).exists())
        };
        let package = subfolder.ancestors().find(is_package);
        for &session in sessions.iter().filter(|session| session.edits > 0) {
            if self.has_edited(session, package.unwrap_or(subfolder))? {
                return Ok(Some(session));
            }
        }
        Ok(sessions.iter().copied().find(|session| package.is_none() || session.edits == 0))
    }

    fn has_edited(&self, session: &Session, folder: &Path) -> Result<bool> {
        let (lanes, limit) = (vec![Lane::Edit], Some(EDITS_READ));
        let edits = self.store.list(&Filter { lanes, limit, ..Filter::session(&session.id) })?;
        Ok(edits.iter().any(|event| {
            match event.body().as_ref().and_then(Body::tool_call).map(|call| &call.action) {
                Some(Action::Edit { files }) => {
                    files.iter().any(|file| Path::new(&file.path).starts_with(folder))
                }
                _ => false,
            }
        }))
    }
}
