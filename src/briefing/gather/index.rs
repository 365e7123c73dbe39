//! The index of sessions: the few others that bear on the one that is starting.

use std::cmp::Reverse;

use super::history::SessionFinder;
use crate::briefing::{OtherSession, Work};
use crate::event::StartSource;
use crate::recap::title;
use crate::store::Session;
use crate::util::Result;

const MAX_ON_BRANCH: usize = 5;
const MAX_LIVE: usize = 4;

impl SessionFinder<'_> {
    /// Newest first. `work` is what the briefing tells in full.
    pub fn other_sessions(&self, work: Option<&Work>) -> Result<Vec<OtherSession>> {
        let is_told = |session: &Session| work.is_some_and(|work| work.includes(&session.id));
        let is_other = |session: &&Session| Some(session.id.as_str()) != self.request.session;
        let is_live = |session: &Session| self.is_live(session, is_told(session));
        let recent = self.recent.iter().filter(is_other);
        let mut chosen: Vec<&Session> = Vec::new();
        for in_this_folder in [true, false] {
            let there = recent.clone().filter(|it| (it.place == self.here.id) == in_this_folder);
            chosen.extend(there.filter(|session| is_live(session)).take(MAX_LIVE));
        }
        // On the trunk a shared branch means little, so only what came after the told work counts.
        let is_later =
            |session: &Session| work.is_some_and(|it| session.last_at > it.session.last_at);
        let shares_topic = |it: &Session| self.topic_branch().is_some_and(|name| it.was_on(name));
        let bears = |session: &&Session| {
            shares_topic(session)
                || self.is_on_branch(session) && (is_later(session) || session.account.is_some())
        };
        let is_startup = self.request.source == StartSource::Startup;
        let pool = if is_startup { &self.on_branch } else { &self.recent };
        let untold = pool.iter().filter(is_other).filter(|session| !is_told(session));
        chosen.extend(untold.filter(bears).take(MAX_ON_BRANCH));
        // A script may have changed files since. One run stands for all.
        let run = self.last_unattended.iter().filter(|run| run.edits > 0 && is_later(run));
        chosen.extend(run.filter(is_other).filter(|run| run.place == self.here.id));
        // With nothing to tell in full, the work before gets a line.
        let before = (is_startup && work.is_none())
            .then(|| {
                self.on_branch
                    .first()
                    .filter(|it| shares_topic(it))
                    .or(self.last_here())
                    .or(self.recent.first())
            })
            .flatten();
        chosen.extend(before.filter(is_other));
        chosen.sort_by_key(|session| Reverse((session.last_at, &session.id)));
        chosen.dedup_by_key(|session| session.id.clone());
        let entry = |session: &Session| {
            let is_merged = match session.branch().filter(|_| before == Some(session)) {
                Some(branch) => self.is_merged(branch, session, &self.recap(&session.id)?)?,
                None => false,
            };
            Ok(OtherSession {
                title: title::of(self.store, session)?,
                elsewhere: self.elsewhere(session.place),
                is_live: is_live(session),
                is_merged,
                is_unrelated: before == Some(session)
                    && !is_live(session)
                    && !self.is_on_branch(session)
                    && !shares_topic(session),
                is_told: is_told(session),
                session: session.clone(),
            })
        };
        chosen.into_iter().map(entry).collect()
    }
}
