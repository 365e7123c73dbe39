//! Keeps each project's lessons in the cache. The folds of its sessions are one large file, which
//! is read only when there are new events. A start and a prompt each read a small file of results.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::Lessons;
use super::reminders::Reminders;
use super::session::SessionLessons;
use crate::event::{EventId, Kind, Lane, PlaceId, ProjectId, Seq};
use crate::project::Context;
use crate::recap::EventRef;
use crate::store::{Cache, Filter, Store};
use crate::util::{Result, Time};

/// Only the newest sessions count. This bounds the files, and lets old habits fade.
const KEPT_SESSIONS: usize = 150;
/// One hook folds about this many events, and leaves older sessions to the next.
const EVENTS_PER_HOOK: usize = 10_000;
/// Of a very long session's tool calls, only the latest are read.
const CALLS_PER_SESSION: usize = 2_000;
/// Once this many events of other projects have come, the results are saved again, so that the
/// next start need not look through them.
const WORTH_SKIPPING: Seq = 2_000;

const WORDS: [Kind; 3] = [Kind::PromptSubmitted, Kind::UserRemarked, Kind::TurnEnded];
const CALLS: [Kind; 2] = [Kind::ToolUsed, Kind::ToolFailed];
const LANES: [Lane; 4] = [Lane::Talk, Lane::Work, Lane::Edit, Lane::Check];

/// A value, and the state of the log that it was made from.
#[derive(Serialize, Deserialize)]
struct Saved<T> {
    seen: Seq,
    /// Shows whether the store is still the same one.
    seen_id: Option<EventId>,
    places: Vec<PlaceId>,
    /// A clock that was set back since then has changed the events' order.
    clock_steps: usize,
    /// False while some sessions are still unread.
    is_whole: bool,
    value: T,
}

#[derive(Default, Serialize, Deserialize)]
struct Folds {
    /// Newest first.
    sessions: Vec<SessionLessons>,
    /// The sessions that there was no time for yet, oldest first.
    unread: Vec<String>,
}

/// One project's memory.
pub struct Memory<'a> {
    context: &'a Context,
    store: &'a Store,
    project: ProjectId,
    places: Vec<PlaceId>,
}

impl<'a> Memory<'a> {
    pub fn of(context: &'a Context, store: &'a Store, project: ProjectId) -> Result<Self> {
        Ok(Self { context, store, project, places: store.places_of(project)? })
    }

    /// What a briefing can tell. Tool calls that worked wait for the end of their turn, so that a
    /// busy session beside this one does not slow every start.
    pub fn lessons(&self) -> Result<Lessons> {
        if let Some(saved) = self.read::<Lessons>("lessons")?.filter(|saved| saved.is_whole) {
            let kinds = [WORDS.as_slice(), &[Kind::ToolFailed]].concat();
            let newest = self.store.last_seq()?;
            if self.store.find(&self.since(saved.seen, kinds))?.is_empty() {
                if newest - saved.seen > WORTH_SKIPPING {
                    self.write("lessons", &saved.value, newest, true)?;
                }
                return Ok(saved.value);
            }
        }
        Ok(self.update(EVENTS_PER_HOOK)?.for_briefings())
    }

    /// The lessons as they stood at a time in the past. Nothing is cached.
    pub fn lessons_at(&self, until: Time) -> Result<Lessons> {
        let mut folds = self.unread(Some(until))?;
        self.read_unread(&mut folds, self.store.last_seq()?, Some(until), usize::MAX)?;
        Ok(Lessons::of(&folds.sessions).for_briefings())
    }

    /// Every lesson and candidate, however long the reading takes.
    pub fn everything(&self) -> Result<Lessons> {
        self.update(usize::MAX)
    }

    fn update(&self, budget: usize) -> Result<Lessons> {
        let seen = self.store.last_seq()?;
        let mut folds = match self.read::<Folds>("sessions")? {
            Some(saved) => self.catch_up(saved, seen)?,
            None => self.unread(None)?,
        };
        self.read_unread(&mut folds, seen, None, budget)?;
        let (lessons, is_whole) = (Lessons::of(&folds.sessions), folds.unread.is_empty());
        if !folds.sessions.is_empty() {
            self.write("sessions", &folds, seen, is_whole)?;
            self.write("lessons", &lessons.clone().for_briefings(), seen, is_whole)?;
            Reminders::of(&folds.sessions).save(self.context, self.store, self.project, seen)?;
        }
        Ok(lessons)
    }

    fn catch_up(&self, saved: Saved<Folds>, seen: Seq) -> Result<Folds> {
        let mut new =
            self.store.find(&self.since(saved.seen, [WORDS.as_slice(), &CALLS].concat()))?;
        new.retain(|&seq| seq <= seen);
        if new.len() > EVENTS_PER_HOOK {
            return self.unread(None);
        }
        let mut folds = saved.value;
        for batch in new.chunks(256) {
            for event in self.store.fetch(batch)? {
                let Some(id) =
                    event.header.session_id.as_ref().filter(|id| !folds.unread.contains(id))
                else {
                    continue;
                };
                let known = folds.sessions.iter().position(|session| session.id == *id);
                let session = known.map(|at| &mut folds.sessions[at]);
                match session.filter(|session| session.last <= EventRef::of(&event)) {
                    Some(session) => session.fold_in(&event),
                    // A session that is new here, or has got an earlier event, is read whole.
                    None => {
                        folds.sessions.retain(|session| session.id != *id);
                        folds.unread.push(id.clone());
                    }
                }
            }
        }
        Ok(folds)
    }

    /// Folds with nothing read yet.
    fn unread(&self, until: Option<Time>) -> Result<Folds> {
        let newest = self.store.newest_sessions(Some(&self.places), KEPT_SESSIONS, |session| {
            session.has_work()
                && !session.unattended
                && until.is_none_or(|until| session.first <= until)
        })?;
        Ok(Folds {
            sessions: Vec::new(),
            unread: newest.into_iter().rev().map(|each| each.id).collect(),
        })
    }

    /// Folds unread sessions, newest first, until `budget` events have been read.
    fn read_unread(
        &self,
        folds: &mut Folds,
        seen: Seq,
        until: Option<Time>,
        mut budget: usize,
    ) -> Result<()> {
        let withdrawn = self.store.withdrawn()?;
        while let Some(id) = folds.unread.pop_if(|_| budget > 0) {
            // A script's prompts recur by nature, and its runs would push out a person's sessions.
            if self.store.session(&id)?.is_none_or(|session| session.unattended) {
                continue;
            }
            let filter = |kinds: &[Kind], limit| Filter {
                kinds: kinds.to_vec(),
                lanes: LANES.to_vec(),
                until,
                limit,
                ..Filter::session(&id)
            };
            let mut events = self.store.list(&filter(&WORDS, None))?;
            events.extend(self.store.list(&filter(&CALLS, Some(CALLS_PER_SESSION)))?);
            events.retain(|event| event.seq <= seen && !withdrawn.covers(event));
            events.sort_by_key(EventRef::of);
            let mut session = SessionLessons::new(&id);
            events.iter().for_each(|event| session.fold_in(event));
            budget = budget.saturating_sub(events.len());
            folds.sessions.push(session);
        }
        folds.sessions.sort_by_key(|session| Reverse(session.last));
        folds.sessions.truncate(KEPT_SESSIONS);
        Ok(())
    }

    fn since(&self, seen: Seq, kinds: Vec<Kind>) -> Filter {
        Filter { kinds, after: Some(seen), ..Filter::lanes_in(&self.places, &LANES) }
    }

    fn cache(&self, name: &str) -> Cache {
        Cache::new(&self.context.paths, "memory", format_args!("{}.{name}", self.project))
    }

    fn read<T: serde::de::DeserializeOwned>(&self, name: &str) -> Result<Option<Saved<T>>> {
        let Some(saved) = self.cache(name).read::<Saved<T>>() else { return Ok(None) };
        let is_valid = saved.places == self.places
            && saved.clock_steps == self.store.clock_steps()?
            && saved.seen_id == self.id_of(saved.seen)?
            && !self.store.has_forgotten_since(saved.seen)?;
        Ok(is_valid.then_some(saved))
    }

    fn write(&self, name: &str, value: &impl Serialize, seen: Seq, is_whole: bool) -> Result<()> {
        let saved = Saved {
            seen,
            seen_id: self.id_of(seen)?,
            places: self.places.clone(),
            clock_steps: self.store.clock_steps()?,
            is_whole,
            value,
        };
        self.cache(name).write(&saved, self.store, seen)
    }

    fn id_of(&self, seq: Seq) -> Result<Option<EventId>> {
        Ok(self.store.event(seq)?.map(|event| event.header.id))
    }
}

/// Brings up to date the projects that got events after `seen`, so that no start has to.
pub fn update_after(context: &Context, store: &Store, seen: Seq) -> Result<()> {
    let projects: HashSet<_> = store.all_places()?.iter().map(|place| place.project).collect();
    for project in projects {
        let memory = Memory::of(context, store, project)?;
        let newest = Filter { limit: Some(1), ..Filter::lanes_in(&memory.places, &[Lane::Talk]) };
        if store.find(&newest)?.iter().any(|&seq| seq > seen) {
            memory.everything()?;
        }
    }
    Ok(())
}
