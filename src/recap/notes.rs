//! A project's notes and handoffs, which last beyond the session that made them.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;

use super::EventRef;
use crate::event::{
    Body, Event, EventId, Handoff, Note, NoteKind, Place, PlaceId, Resolution, Seq,
};
use crate::store::Store;
use crate::util::{Result, Time};

/// A note is archived once it is this much older than the latest work, or this many are newer.
const ARCHIVE_AGE: TimeDelta = TimeDelta::hours(48);
const ARCHIVE_COUNT: usize = 50;

#[derive(Debug, Clone, Default)]
pub struct ProjectState {
    /// Oldest first.
    pub notes: Vec<KeptNote>,
    /// Kept apart from the notes, because a sync can bring a resolution before its note.
    resolutions: HashMap<EventId, (EventRef, Resolution)>,
    /// The events, other than notes, whose lines someone has closed with `resolve`.
    pub closed: HashSet<Seq>,
    /// The events that notes were made from.
    pub sources: HashSet<Seq>,
    /// Oldest first.
    pub handoffs: Vec<KeptHandoff>,
}

#[derive(Debug, Clone)]
pub struct KeptNote {
    pub id: EventId,
    pub mark: EventRef,
    pub session_id: Option<String>,
    pub note: Note,
    /// It holds in every project.
    pub is_global: bool,
}

#[derive(Debug, Clone)]
pub struct KeptHandoff {
    pub mark: EventRef,
    pub session_id: Option<String>,
    pub place: PlaceId,
    pub head: Option<String>,
    pub handoff: Handoff,
}

impl ProjectState {
    /// Takes the project's events in `Lane::Note`, oldest first.
    pub fn fold_in(&mut self, event: &Event) {
        let mark = EventRef::of(event);
        match event.body() {
            Some(Body::NoteAdded(note)) => {
                let (id, session_id) = (event.header.id, event.header.session_id.clone());
                let is_global = event.place == Place::all_projects().id();
                self.notes.push(KeptNote { id, mark, session_id, note, is_global });
            }
            Some(Body::NoteResolved(resolution)) => {
                self.resolutions.insert(resolution.note_id, (mark, resolution));
            }
            Some(Body::HandoffMarked(handoff)) => {
                let head = event.header.head.clone();
                let (session_id, place) = (event.header.session_id.clone(), event.place);
                self.handoffs.push(KeptHandoff { mark, session_id, place, head, handoff });
            }
            _ => {}
        }
    }

    /// Fills in `closed` and `sources`. Events name each other by id, and briefings by number.
    pub(super) fn look_up_numbers(&mut self, store: &Store) -> Result<()> {
        let notes: HashSet<_> = self.notes.iter().map(|kept| kept.id).collect();
        for &id in self.resolutions.keys().filter(|id| !notes.contains(id)) {
            self.closed.extend(store.seq_of(id)?);
        }
        for id in self.notes.iter().filter_map(|kept| kept.note.source_event) {
            self.sources.extend(store.seq_of(id)?);
        }
        Ok(())
    }

    /// The newest note that is about this project alone.
    pub fn last_own_note(&self) -> Option<&KeptNote> {
        self.notes.iter().rfind(|kept| !kept.is_global)
    }

    pub fn handoff_of(&self, session: &str) -> Option<&KeptHandoff> {
        self.handoffs.iter().rfind(|kept| kept.session_id.as_deref() == Some(session))
    }

    pub fn resolution(&self, note: &KeptNote) -> Option<&(EventRef, Resolution)> {
        self.resolutions.get(&note.id)
    }

    /// The unresolved notes, oldest first. Of identical notes only the newest is returned.
    pub fn open(&self) -> Vec<&KeptNote> {
        let mut seen = HashSet::new();
        let open = self.notes.iter().rev().filter(|kept| self.resolution(kept).is_none());
        let mut distinct: Vec<_> =
            open.filter(|kept| seen.insert((kept.note.kind.name(), &kept.note.text))).collect();
        distinct.reverse();
        distinct
    }

    /// The open notes, as current and archived. Age counts up to the `latest` work rather than to
    /// now, so that the first start after a weekend is still told Friday's notes. Rules and open
    /// items are never archived; a handoff archives decisions and keeps what can be reused.
    pub fn by_age(&self, latest: Time) -> (Vec<&KeptNote>, Vec<&KeptNote>) {
        let open = self.open();
        let newest = open.iter().rfind(|kept| !kept.is_global);
        let latest = newest.map_or(latest, |newest| newest.mark.corrected_time().max(latest));
        let crowded_out = open.len().checked_sub(ARCHIVE_COUNT + 1).map(|at| open[at].mark);
        let handoff = self.handoffs.iter().map(|kept| kept.mark).max();
        open.into_iter().partition(|kept| {
            let is_old = latest - kept.mark.time > ARCHIVE_AGE || Some(kept.mark) <= crowded_out;
            match kept.note.kind {
                NoteKind::Rule | NoteKind::Blocker | NoteKind::Question | NoteKind::Next => true,
                NoteKind::Decision => !is_old && Some(kept.mark) > handoff,
                NoteKind::Insight | NoteKind::Gotcha | NoteKind::Pattern => !is_old,
            }
        })
    }
}
