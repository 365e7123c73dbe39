//! Reading events by number, id and session.

use std::ops::{ControlFlow, RangeInclusive};

use super::Store;
use super::row::{self, SELECT_EVENTS};
use crate::event::{Event, EventId, Kind, Origin, Seq};
use crate::util::{Result, Time};

/// A read transaction. `None` if the connection was in a transaction already.
pub type Snapshot<'a> = Option<rusqlite::Transaction<'a>>;

impl Store {
    pub fn event(&self, seq: Seq) -> Result<Option<Event>> {
        let stored = || self.query_one(&format!("{SELECT_EVENTS} WHERE seq=?"), [seq], row::event);
        let event = self.pending_event(seq).map_or_else(stored, |event| Ok(Some(event)))?;
        event.map(|event| self.corrected(event)).transpose()
    }

    /// Whether the log contains the event with this id.
    pub fn has(&self, id: EventId) -> Result<bool> {
        Ok(self.db.prepare_cached("SELECT 1 FROM events WHERE id=?")?.exists([id])?)
    }

    /// The number that this store gave to the event with this id.
    pub fn seq_of(&self, id: EventId) -> Result<Option<Seq>> {
        self.query_one("SELECT seq FROM events WHERE id=?", [id], |row| row.get(0))
    }

    pub fn time_of(&self, id: EventId) -> Result<Option<Time>> {
        let micros =
            self.query_one("SELECT time FROM events WHERE id=?", [id], |row| row.get(0))?;
        Ok(micros.and_then(Time::from_timestamp_micros))
    }

    /// The number of the event that a session stored before its last `count`, if it has so many.
    pub fn seq_before_last(&self, session: &str, count: u32) -> Result<Option<Seq>> {
        let sql = "SELECT seq FROM events WHERE session=? ORDER BY seq DESC LIMIT 1 OFFSET ?";
        self.query_one(sql, (session, count), |row| row.get(0))
    }

    /// The event of a session that was stored first.
    pub fn first_of(&self, session: &str) -> Result<Option<Event>> {
        let sql = format!("{SELECT_EVENTS} WHERE session=? ORDER BY seq LIMIT 1");
        self.query_one(&sql, [session], row::event)
    }

    /// A session's events in a range of numbers, in the order they were stored, without the tool
    /// calls that the host gave an id. Those are most of a session, and are known by id alone.
    pub fn without_keyed_calls(
        &self,
        session: &str,
        range: RangeInclusive<Seq>,
    ) -> Result<Vec<Event>> {
        let sql = format!(
            "{SELECT_EVENTS} WHERE session=? AND seq BETWEEN ? AND ? AND (fingerprint IS NOT NULL \
             OR kind NOT IN ('tool_started','tool_used','tool_failed')) ORDER BY seq"
        );
        self.query_all(&sql, (session, range.start(), range.end()), row::event)
    }

    /// Up to two events whose id begins with these hex digits: enough to tell if it is unique.
    pub fn events_with_id_prefix(&self, prefix: &str) -> Result<Vec<Event>> {
        let bound = |digit: &str| {
            let padding = digit.repeat(32usize.checked_sub(prefix.len())?);
            format!("{prefix}{padding}").parse::<EventId>().ok()
        };
        let Some(range) = bound("0").zip(bound("f")) else { return Ok(Vec::new()) };
        let sql = format!("{SELECT_EVENTS} WHERE id BETWEEN ? AND ? LIMIT 2");
        self.query_all(&sql, range, row::event)
    }

    /// The newest event's number, or 0.
    pub fn last_seq(&self) -> Result<Seq> {
        Ok(self.db.query_row("SELECT ifnull(max(seq),0) FROM events", [], |row| row.get(0))?)
    }

    /// Up to `limit` events in the order they were stored, for readers that keep a cursor.
    pub fn events_after(&self, seq: Seq, limit: u32) -> Result<Vec<Event>> {
        let sql = format!("{SELECT_EVENTS} WHERE seq>? ORDER BY seq LIMIT ?");
        let events = self.query_all(&sql, (seq, limit), row::event)?;
        events.into_iter().map(|event| self.corrected(event)).collect()
    }

    pub(super) fn each_stored(&self, visit: impl FnMut(Event) -> Result<()>) -> Result<()> {
        self.each_in(1..=self.last_seq()?, visit)
    }

    /// Visits a range of events in the order they were stored. They are read in batches, so no read
    /// is open while `visit` runs.
    pub fn each_in(
        &self,
        run: RangeInclusive<Seq>,
        mut visit: impl FnMut(Event) -> Result<()>,
    ) -> Result<()> {
        let sql = format!("{SELECT_EVENTS} WHERE seq BETWEEN ? AND ? ORDER BY seq LIMIT 256");
        let (mut next, last) = run.into_inner();
        loop {
            let batch = self.query_all(&sql, (next, last), row::event)?;
            // In a damaged B-tree the numbers may not increase, which would loop for ever.
            let Some(newest) = batch.last().filter(|event| event.seq >= next) else {
                return Ok(());
            };
            next = newest.seq + 1;
            batch.into_iter().try_for_each(&mut visit)?;
        }
    }

    /// The times at which a session was active, in order. Starts, ends, uninterpreted hook calls
    /// and events added by commands do not count as activity.
    pub fn working_times(&self, session: &str) -> Result<Vec<Time>> {
        let sql = "SELECT time FROM events WHERE session=? AND origin<>? \
                   AND kind NOT IN ('session_started','session_ended','hook_received') ORDER BY time";
        let micros = self.query_all(sql, (session, Origin::Command), |row| row.get(0))?;
        Ok(micros.into_iter().filter_map(Time::from_timestamp_micros).collect())
    }

    /// While this lives, all reads share one transaction, rather than a lock and an unlock for each.
    /// Nothing may be written meanwhile.
    pub fn snapshot(&self) -> Result<Snapshot<'_>> {
        Ok(self.db.is_autocommit().then(|| self.db.unchecked_transaction()).transpose()?)
    }

    /// The imported events of these kinds among the last `limit` that a session stored, newest first.
    pub fn lately_imported(
        &self,
        session: &str,
        kinds: [&Kind; 3],
        limit: usize,
    ) -> Result<Vec<Event>> {
        let sql = "SELECT seq FROM (SELECT seq,origin,kind FROM events WHERE session=? \
                   ORDER BY seq DESC LIMIT ?) WHERE origin=? AND kind IN (?,?,?) ORDER BY seq DESC";
        let [a, b, c] = kinds.map(Kind::name);
        let values = (session, limit as i64, Origin::Import, a, b, c);
        self.fetch(&self.query_all(sql, values, |row| row.get(0))?)
    }

    /// Visits a session's events from the last stored backwards, until `visit` has an answer or
    /// `limit` have been seen.
    pub fn look_back<T>(
        &self,
        session: &str,
        limit: usize,
        mut visit: impl FnMut(Event) -> ControlFlow<T>,
    ) -> Result<Option<T>> {
        let sql = format!("{SELECT_EVENTS} WHERE session=? ORDER BY seq DESC");
        let mut query = self.db.prepare_cached(&sql)?;
        for event in query.query_map([session], row::event)?.take(limit) {
            if let ControlFlow::Break(answer) = visit(event?) {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }
}
