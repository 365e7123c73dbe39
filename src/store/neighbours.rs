//! What a session recorded just before and just after a point.

use super::{Store, row};
use crate::event::{Event, EventRef, Kind, Seq};
use crate::util::{Result, Time};

/// A point in a session.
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
        let (all, at) = (self.outline(point, kinds)?, self.locate(point.time, point.seq)?);
        self.fetch_first(all.iter().rev().filter(|other| **other < at), limit)
    }

    /// Up to `limit` events of these kinds after `point`, the nearest first.
    pub fn after(&self, point: ThreadPosition, kinds: &[Kind], limit: u32) -> Result<Vec<Event>> {
        let (all, at) = (self.outline(point, kinds)?, self.locate(point.time, point.seq)?);
        self.fetch_first(all.iter().filter(|other| **other > at), limit)
    }

    /// A session's finished calls that have this word anywhere in them, in order.
    pub fn calls_naming(&self, session: &str, word: &str) -> Result<Vec<Event>> {
        let sql = "SELECT seq FROM events JOIN texts USING(seq) \
                   WHERE session=? AND kind IN (?,?) AND instr(data,?)";
        let values = (session, Kind::ToolUsed.name(), Kind::ToolFailed.name(), word);
        let mut calls = self.fetch(&self.query_all(sql, values, |row| row.get(0))?)?;
        calls.sort_by_key(EventRef::of);
        Ok(calls)
    }

    /// The thread's events of these kinds, in order. All are needed to find the nearest, because an
    /// event from a transcript may be stored long after its neighbours.
    fn outline(&self, point: ThreadPosition, kinds: &[Kind]) -> Result<Vec<EventRef>> {
        let names: Vec<_> = kinds.iter().map(Kind::name).collect();
        let names = format!(" {} ", names.join(" "));
        let sql = "SELECT time,seq FROM events \
                   WHERE session=? AND (agent IS NULL OR agent=?) AND instr(?,' '||kind||' ')";
        let read = |row: &rusqlite::Row| Ok((row::time(row, 0)?, row.get(1)?));
        let rows = self.query_all(sql, (point.session, point.agent, names), read)?;
        let mut all: Vec<_> =
            rows.into_iter().map(|(time, seq)| self.locate(time, seq)).collect::<Result<_>>()?;
        all.sort();
        Ok(all)
    }

    fn fetch_first<'a>(
        &self,
        refs: impl Iterator<Item = &'a EventRef>,
        limit: u32,
    ) -> Result<Vec<Event>> {
        self.fetch(&refs.take(limit as usize).map(|at| at.seq).collect::<Vec<_>>())
    }
}
