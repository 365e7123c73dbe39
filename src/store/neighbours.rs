//! What a session recorded just before and just after a point.

use super::Store;
use super::row::{self, SELECT_EVENTS};
use crate::event::{Event, Kind, Seq};
use crate::util::{Result, Time};

/// A point in a session. An import may store a subagent's events far from the other events of the
/// same time, so "before" and "after" compare both the event number and the time.
#[derive(Debug, Clone, Copy)]
pub struct ThreadPosition<'a> {
    pub session: &'a str,
    /// A subagent whose events count, besides the main thread's.
    pub agent: Option<&'a str>,
    pub seq: Seq,
    pub time: Time,
}

impl<'a> ThreadPosition<'a> {
    /// The event's position in the main thread of its session. `None` if it has no session.
    pub fn of(event: &'a Event) -> Option<Self> {
        let session = event.header.session_id.as_deref()?;
        Some(Self { session, agent: None, seq: event.seq, time: event.header.time })
    }
}

impl Store {
    /// Up to `limit` events of these kinds before `point`, the nearest first.
    pub fn before(&self, point: ThreadPosition, kinds: &[Kind], limit: u32) -> Result<Vec<Event>> {
        self.neighbours(point, kinds, limit, "seq<? AND time<=? ORDER BY seq DESC")
    }

    /// Up to `limit` events of these kinds after `point`, the nearest first.
    pub fn after(&self, point: ThreadPosition, kinds: &[Kind], limit: u32) -> Result<Vec<Event>> {
        self.neighbours(point, kinds, limit, "seq>? AND time>=? ORDER BY seq")
    }

    fn neighbours(
        &self,
        point: ThreadPosition,
        kinds: &[Kind],
        limit: u32,
        side: &str,
    ) -> Result<Vec<Event>> {
        let names: Vec<_> = kinds.iter().map(Kind::name).collect();
        let names = format!(" {} ", names.join(" "));
        let sql = format!(
            "{SELECT_EVENTS} WHERE session=? AND (agent IS NULL OR agent=?) AND instr(?,' '||kind||' ') \
             AND {side} LIMIT ?"
        );
        let ThreadPosition { session, agent, seq, time } = point;
        let values = (session, agent, names, seq, time.timestamp_micros(), limit);
        self.query_all(&sql, values, row::event)
    }
}
