//! Finds the session that a briefing describes, and those that it continues.

use std::collections::HashMap;
use std::path::Path;

use chrono::TimeDelta;

use super::{BriefingRequest, merged};
use crate::briefing::Work;
use crate::event::{Place, PlaceId, StartSource};
use crate::inspect;
use crate::project::{Context, CurrentProject};
use crate::recap::other_runs::OtherRuns;
use crate::recap::{ProjectState, Recap, Request, load};
use crate::store::{Session, Store};
use crate::util::Result;

const RECENT_SESSIONS: usize = 12;
/// A session's end can be recorded just after its successor's start.
const MAX_END_DELAY: TimeDelta = TimeDelta::seconds(2);
const MAX_LINEAGE_DEPTH: usize = 64;

pub struct SessionFinder<'a> {
    context: &'a Context,
    pub(super) store: &'a Store,
    pub(super) here: &'a CurrentProject,
    pub(super) request: &'a BriefingRequest<'a>,
    pub(super) project: &'a ProjectState,
    /// The project's other places.
    places: HashMap<PlaceId, Place>,
    /// The project's newest sessions with work in them that a person attended.
    pub(super) recent: Vec<Session>,
    /// At a fresh start, such sessions of this branch.
    pub(super) on_branch: Vec<Session>,
    pub(super) last_unattended: Option<Session>,
}

impl<'a> SessionFinder<'a> {
    pub fn new(
        context: &'a Context,
        store: &'a Store,
        here: &'a CurrentProject,
        request: &'a BriefingRequest,
        project: &'a ProjectState,
    ) -> Result<Self> {
        let mut places = HashMap::new();
        for &id in here.places.iter().filter(|&&id| id != here.id) {
            places.extend(store.place(id)?.map(|known| (id, known.evidence)));
        }
        let (recent, on_branch, last_unattended) = Default::default();
        let mut finder = Self {
            context,
            store,
            here,
            request,
            project,
            places,
            recent,
            on_branch,
            last_unattended,
        };
        let mut last_unattended = None;
        finder.recent = finder.newest(&here.places, RECENT_SESSIONS, |session| {
            if session.unattended && session.has_work() && last_unattended.is_none() {
                last_unattended = Some(session.clone());
            }
            session.has_work() && !session.unattended
        })?;
        finder.last_unattended = last_unattended;
        if request.source == StartSource::Startup {
            finder.on_branch = finder.sessions_on_branch()?;
        }
        Ok(finder)
    }

    pub(super) fn newest(
        &self,
        places: &[PlaceId],
        limit: usize,
        mut wanted: impl FnMut(&Session) -> bool,
    ) -> Result<Vec<Session>> {
        let had_begun =
            |session: &Session| !self.request.is_past || session.first <= self.request.now;
        self.store
            .newest_sessions(Some(places), limit, |session| had_begun(session) && wanted(session))
    }

    /// The session to describe for this kind of start. `own` is the session that is starting.
    pub fn work(&self, own: Option<&Session>, source: StartSource) -> Result<Option<Work>> {
        let continued = own
            .and_then(|own| own.continues.as_deref())
            .map(|id| self.store.session(id))
            .transpose()?
            .flatten();
        let session = match (source, own) {
            (StartSource::Startup, _) => return self.last_work(),
            // A preview names the session that would be cleared or forked.
            (StartSource::Clear | StartSource::Fork, Some(own)) if !own.has_work() => continued,
            _ => own.cloned(),
        };
        session.map(|session| self.with_lineage(session, source)).transpose()
    }

    /// Whether a place is this folder, its counterpart on another machine, or where it was before
    /// it moved. Other worktrees on this machine are not.
    pub(super) fn leads_here(&self, place: PlaceId) -> bool {
        let ours = &self.here.location.place;
        self.places.get(&place).is_none_or(|place| {
            let was_moved =
                || place.repository != ours.repository && !Path::new(&place.path).exists();
            place.machine != ours.machine || place.path == ours.path || was_moved()
        })
    }

    pub(super) fn is_merged(&self, branch: &str, session: &Session, recap: &Recap) -> Result<bool> {
        match self.here.location.checkout.as_ref().filter(|_| !self.request.is_past) {
            Some(checkout) => merged::is_merged(self.store, checkout, branch, (session, recap)),
            None => Ok(false),
        }
    }

    pub(super) fn recap(&self, session: &str) -> Result<Recap> {
        if self.request.is_past {
            return load::load_until(self.store, session, self.request.now);
        }
        load::load(self.context, self.store, session)
    }

    /// The session's recap, merged with those of the sessions that it continues, nearest first.
    ///
    /// For example, the user works in A and runs `/clear`, which starts B. At 14:00 they fork B
    /// into C, and go on using both. When C is compacted:
    ///
    /// 1. C is a fork, so its conversation contains B's. It inherits all of B's recap (requests,
    ///    tasks, files, failures), but only as it stood at 14:00.
    /// 2. B began with `/clear`, which dropped A's work. From A, and from any session before it,
    ///    C inherits only the user's words.
    /// 3. The lineage is `[B, A]`. Last, later test runs of other sessions close C's failures.
    ///
    /// For any `source` but a compaction, step 2 inherits all of A too. A session whose first
    /// prompt is "go on" inherits all of the session just before it, even without a recorded link.
    pub(super) fn with_lineage(&self, session: Session, source: StartSource) -> Result<Work> {
        // What it went on to do on another branch is other work.
        let branch = self.here.location.head.branch.as_deref();
        let left = branch.and_then(|name| session.left(name));
        let mut recap =
            match left.filter(|&left| source == StartSource::Startup && left < self.request.now) {
                Some(left) => load::load_until(self.store, &session.id, left)?,
                None => self.recap(&session.id)?,
            };
        let mut lineage: Vec<String> = Vec::new();
        // A session that opens with "go on" takes up the work that its first briefing told of.
        let takes_up = recap.requests.all.first().is_some_and(Request::is_acknowledgement);
        let mut next = session.continues.clone();
        if takes_up && next.is_none() {
            let is_before = |other: &Session| {
                other.last_at < session.began_at
                    && self.is_real_work(other)
                    && other.unattended == session.unattended
            };
            next = self.newest(&[session.place], 1, is_before)?.pop().map(|other| other.id);
        }
        // After `/clear` the agent has let the work go, and only the user's words carry over.
        let (mut carries_work, mut is_fork) = (true, recap.is_fork);
        while let Some(id) = next.filter(|id| {
            *id != session.id && !lineage.contains(id) && lineage.len() < MAX_LINEAGE_DEPTH
        }) {
            carries_work &=
                is_fork || source != StartSource::Compact || (takes_up && lineage.is_empty());
            // What the origin of a fork did afterwards is another conversation.
            let origin = self.store.session(&id)?;
            let went_on = |origin: &Session| {
                origin.last_at > session.began_at
                    && (origin.last - session.began_at.time).abs() > MAX_END_DELAY
            };
            let earlier = if is_fork && origin.as_ref().is_some_and(went_on) {
                load::load_before(self.store, &id, session.began_at)?
            } else {
                self.recap(&id)?
            };
            is_fork = earlier.is_fork;
            if carries_work {
                recap.inherit(earlier)
            } else {
                recap.inherit_words(earlier.requests)
            }
            next = origin.and_then(|origin| origin.continues);
            lineage.push(id);
        }
        if source != StartSource::Subagent {
            let others = self
                .recent
                .iter()
                .chain(&self.last_unattended)
                .filter(|other| other.id != session.id);
            let runs = OtherRuns {
                last: others.map(|other| other.last).max(),
                until: self.request.is_past.then_some(self.request.now),
                adopted_in: (source == StartSource::Startup).then_some(self.here.id),
            };
            runs.apply(self.store, &session, &mut recap.failures)?;
        }
        Ok(Work {
            elsewhere: self.elsewhere(session.place),
            session,
            recap,
            lineage,
            needs_uncommitted: false,
        })
    }

    /// Whether a session still runs on this machine. The session that the briefing describes has most
    /// likely just crashed, so for it (`needs_process`) recent events are not enough.
    pub(super) fn is_live(&self, session: &Session, needs_process: bool) -> bool {
        let is_evident = session.pid.map_or(!needs_process, |pid| Some(pid) != self.request.pid);
        let runs = is_evident && inspect::sessions::seems_running(session, self.request.now);
        let machine = &self.here.location.place.machine;
        let is_local = self.places.get(&session.place).is_none_or(|it| it.machine == *machine);
        runs && is_local && !self.request.is_past
    }

    /// Words for where a place is, or `None` if it is here.
    pub(super) fn elsewhere(&self, place: PlaceId) -> Option<String> {
        let (theirs, ours) = (self.places.get(&place)?, &self.here.location.place);
        if theirs.machine != ours.machine {
            return Some(format!("on {} in {}", theirs.machine, theirs.path));
        }
        (theirs.path != ours.path).then(|| format!("in {}", theirs.path))
    }
}
