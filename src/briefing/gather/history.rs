//! Finds the session that a briefing describes, those it continues, and the other recent ones.

use std::collections::HashMap;
use std::path::Path;

use chrono::TimeDelta;

use super::BriefingRequest;
use crate::briefing::{OtherSession, Work};
use crate::event::{Place, PlaceId, StartSource};
use crate::project::{Context, CurrentProject};
use crate::recap::other_runs::OtherRuns;
use crate::recap::{Recap, Request, load};
use crate::store::{Session, Store};
use crate::sys;
use crate::util::Result;

const MAX_OTHER_SESSIONS: usize = 6;
/// A session's end can be recorded just after its successor's start.
const MAX_END_DELAY: TimeDelta = TimeDelta::seconds(2);
const MAX_LINEAGE_DEPTH: usize = 64;
/// A session that has been silent for longer is taken to be over. The longer limit applies if its
/// process is known and still runs.
const IDLE_TIMEOUT: TimeDelta = TimeDelta::minutes(20);
const IDLE_TIMEOUT_WITH_PROCESS: TimeDelta = TimeDelta::hours(8);

pub struct SessionFinder<'a> {
    context: &'a Context,
    store: &'a Store,
    here: &'a CurrentProject,
    request: &'a BriefingRequest<'a>,
    /// The project's other places.
    places: HashMap<PlaceId, Place>,
    /// The project's newest sessions with work in them.
    recent: Vec<Session>,
}

/// Not an empty session, nor a question or two that changed nothing.
fn is_real_work(session: &Session) -> bool {
    let is_long = session.prompts >= 3 || (session.prompts == 2 && session.tool_calls > 0);
    session.edits + session.steps > 0 || (session.compactions > 0 && session.has_work()) || is_long
}

impl<'a> SessionFinder<'a> {
    pub fn new(
        context: &'a Context,
        store: &'a Store,
        here: &'a CurrentProject,
        request: &'a BriefingRequest,
    ) -> Result<Self> {
        let mut places = HashMap::new();
        for &id in here.places.iter().filter(|&&id| id != here.id) {
            places.extend(store.place(id)?.map(|known| (id, known.evidence)));
        }
        let mut history = Self { context, store, here, request, places, recent: Vec::new() };
        history.recent = history.newest(&here.places, 2 * MAX_OTHER_SESSIONS, Session::has_work)?;
        Ok(history)
    }

    fn newest(
        &self,
        places: &[PlaceId],
        limit: usize,
        wanted: impl Fn(&Session) -> bool,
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
            (StartSource::Startup, _) => self.last_real_work()?,
            // A preview names the session that would be cleared or forked.
            (StartSource::Clear | StartSource::Fork, Some(own)) if !own.has_work() => continued,
            _ => own.cloned(),
        };
        session.map(|session| self.with_lineage(session, source)).transpose()
    }

    /// The latest session with real work that can be continued here: one of this place, another
    /// machine, or a checkout that has moved. Other worktrees on this machine keep their own work.
    fn last_real_work(&self) -> Result<Option<Session>> {
        let ours = &self.here.location.place;
        let was_moved =
            |place: &Place| place.repository != ours.repository && !Path::new(&place.path).exists();
        let leads_here = |place: &Place| {
            place.machine != ours.machine || place.path == ours.path || was_moved(place)
        };
        let mut places: Vec<_> =
            self.places.iter().filter(|(_, place)| leads_here(place)).map(|(id, _)| *id).collect();
        places.push(self.here.id);
        let mut candidates = self.recent.iter().filter(|session| places.contains(&session.place));
        // Compare by last work, not last event: closing an idle window must not make it the newest.
        let real = candidates.clone().filter(|session| is_real_work(session));
        let real = match real.min_by_key(|session| std::cmp::Reverse(session.worked_at)) {
            Some(found) => Some(found.clone()),
            None => self.newest(&places, 1, is_real_work)?.pop(),
        };
        let Some(real) = real else {
            // An imported summary has no conversation to tell; the index of sessions lists it.
            return Ok(self
                .newest(&places, 1, |each| each.has_work() && each.account.is_none())?
                .pop());
        };
        let successor = candidates.find(|later| {
            later.continues.as_ref() == Some(&real.id) && later.last_at > real.last_at
        });
        Ok(Some(successor.cloned().unwrap_or(real)))
    }

    fn recap(&self, session: &str) -> Result<Recap> {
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
    fn with_lineage(&self, session: Session, source: StartSource) -> Result<Work> {
        let mut recap = self.recap(&session.id)?;
        let mut lineage: Vec<String> = Vec::new();
        // A session that opens with "go on" takes up the work that its first briefing told of.
        let takes_up = recap.requests.all.first().is_some_and(Request::is_acknowledgement);
        let mut next = session.continues.clone();
        if takes_up && next.is_none() {
            let is_before =
                |other: &Session| other.last_at < session.began_at && is_real_work(other);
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
            let others = self.recent.iter().filter(|other| other.id != session.id);
            let runs = OtherRuns {
                last: others.map(|other| other.last).max(),
                until: self.request.is_past.then_some(self.request.now),
                adopted_in: (source == StartSource::Startup).then_some(self.here.id),
            };
            runs.apply(self.store, &session, &mut recap.failures)?;
        }
        Ok(Work { elsewhere: self.elsewhere(session.place), session, recap, lineage })
    }

    pub fn other_sessions(&self, work: Option<&Work>) -> Result<Vec<OtherSession>> {
        let is_told = |id: &String| {
            work.is_some_and(|work| work.session.id == *id || work.lineage.contains(id))
        };
        let others =
            self.recent.iter().filter(|other| Some(other.id.as_str()) != self.request.session);
        let neighbour = |session: &Session| {
            Ok(OtherSession {
                title: self.store.session_title(session)?,
                elsewhere: self.elsewhere(session.place),
                is_live: self.is_live(session, is_told(&session.id)),
                is_told: is_told(&session.id),
                session: session.clone(),
            })
        };
        others.take(MAX_OTHER_SESSIONS).map(neighbour).collect()
    }

    /// Whether a session still runs in this place. The session that the briefing describes has most
    /// likely just crashed, so for it (`needs_process`) recent events are not enough.
    fn is_live(&self, session: &Session, needs_process: bool) -> bool {
        let silence = self.request.now - session.last_at.corrected_time();
        let runs = match session.pid {
            Some(pid) => {
                Some(pid) != self.request.pid
                    && silence < IDLE_TIMEOUT_WITH_PROCESS
                    && sys::process_exists(pid)
            }
            // A transcript does not show whether its session has ended.
            None => session.hooked && !needs_process && silence < IDLE_TIMEOUT,
        };
        runs && session.ended.is_none() && session.place == self.here.id && !self.request.is_past
    }

    /// Words for where a place is, or `None` if it is here.
    fn elsewhere(&self, place: PlaceId) -> Option<String> {
        let (theirs, ours) = (self.places.get(&place)?, &self.here.location.place);
        if theirs.machine != ours.machine {
            return Some(format!("on {} in {}", theirs.machine, theirs.path));
        }
        (theirs.path != ours.path).then(|| format!("in {}", theirs.path))
    }
}
