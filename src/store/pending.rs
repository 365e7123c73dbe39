//! Lets a reader see the events that wait in the spool, as if they were stored. The queries that
//! find events and sessions include them; nothing is written.

use super::{Session, Store};
use crate::event::{Event, EventRef, Seq};
use crate::redact::Redacted;
use crate::util::Result;

#[derive(Default)]
pub(super) struct Pending {
    /// In the order of their numbers, which are those that they will most likely get.
    pub events: Vec<Event>,
    /// The sessions of those events, as they will be.
    pub sessions: Vec<Session>,
}

impl Store {
    /// Shows the event to this reader, after all that it has seen so far.
    pub fn add_pending(&self, event: &Redacted<Event>) -> Result<()> {
        let header = &event.header;
        let is_shown = self.pending.borrow().events.iter().any(|it| it.header.id == header.id);
        if is_shown || self.has(header.id)? {
            return Ok(());
        }
        let previous = self.pending.borrow().events.last().map(EventRef::of);
        let seq = previous.map_or_else(|| self.last_seq(), |previous| Ok(previous.seq))? + 1;
        if previous.is_none_or(|previous| previous.time > header.time) {
            self.assume_latest(header.time, seq)?;
        }
        let event = self.as_recorded_now(Event { seq, ..Event::clone(event) })?;
        let known = header.session_id.as_deref().map(|id| self.session(id)).transpose()?.flatten();
        let session = self.session_after(known, &event, seq)?;
        let mut pending = self.pending.borrow_mut();
        if let Some(session) = session {
            pending.sessions.retain(|other| other.id != session.id);
            pending.sessions.push(session);
        }
        pending.events.push(event);
        Ok(())
    }

    /// Whether this reader sees events that are not stored. What it works out must not be saved.
    pub fn has_pending(&self) -> bool {
        !self.pending.borrow().events.is_empty()
    }

    pub(super) fn pending_event(&self, seq: Seq) -> Option<Event> {
        let events = &self.pending.borrow().events;
        events.get(usize::try_from(seq - events.first()?.seq).ok()?).cloned()
    }

    /// The number from which on stored events are hidden, because pending ones have their numbers.
    pub(super) fn first_pending(&self) -> Seq {
        self.pending.borrow().events.first().map_or(Seq::MAX, |event| event.seq)
    }
}
