//! Listings: the events that match a filter, in the order in which they happened.

use std::collections::BTreeSet;

use rusqlite::params_from_iter;
use rusqlite::types::Value;

use super::Store;
use super::row::{self, SELECT_EVENTS, number_list, place_list};
use crate::event::{Event, EventRef, Kind, Lane, PlaceId, Seq};
use crate::util::{Result, Time};

/// Events are fetched this many at a time, and no read stays open in between: a reader paused in
/// a pager would otherwise stop the WAL from being reset.
const BATCH: usize = 256;

/// Selects events. An event must meet every condition that is set.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// `None` for every place.
    pub places: Option<Vec<PlaceId>>,
    pub session: Option<String>,
    /// Only the events of these sessions: see [`Filter::on_branch`].
    pub sessions: Option<BTreeSet<String>>,
    /// Empty for every kind.
    pub kinds: Vec<Kind>,
    /// If empty, the lanes of `kinds`; if that is empty too, every lane but [`Lane::Place`].
    pub lanes: Vec<Lane>,
    pub cycle: Option<u32>,
    pub since: Option<Time>,
    pub until: Option<Time>,
    /// Only this event and those that happened after it. Unlike `since`, it allows for clocks that
    /// were wrong.
    pub from: Option<EventRef>,
    /// Only events that happened before this one.
    pub before: Option<EventRef>,
    /// Only events stored after this one.
    pub after: Option<Seq>,
    /// Keep only this many events, the newest ones.
    pub limit: Option<usize>,
}

impl Filter {
    /// Selects the events of one session.
    pub fn session(id: &str) -> Self {
        Self { session: Some(id.to_owned()), ..Self::default() }
    }

    /// Selects the events of these lanes in these places.
    pub fn lanes_in(places: &[PlaceId], lanes: &[Lane]) -> Self {
        Self { places: Some(places.to_vec()), lanes: lanes.to_vec(), ..Self::default() }
    }

    /// Whether an event matches, ignoring `limit`. For events that were not found by this filter's
    /// query, such as search results.
    pub fn admits(&self, event: &Event) -> bool {
        let header = &event.header;
        self.places.as_ref().is_none_or(|places| places.contains(&event.place))
            && (self.session.is_none() || self.session == header.session_id)
            && self
                .sessions
                .as_ref()
                .is_none_or(|ids| header.session_id.as_ref().is_some_and(|id| ids.contains(id)))
            && (self.kinds.is_empty() || self.kinds.contains(&event.kind))
            && self.wanted_lanes().contains(&event.lane)
            && self.cycle.is_none_or(|cycle| cycle == event.cycle)
            && self.since.is_none_or(|since| header.time >= since)
            && self.until.is_none_or(|until| header.time <= until)
            && self.after.is_none_or(|after| event.seq > after)
            && self.spans(EventRef::of(event))
    }

    fn spans(&self, at: EventRef) -> bool {
        self.from.is_none_or(|from| at >= from) && self.before.is_none_or(|before| at < before)
    }

    fn wanted_lanes(&self) -> Vec<Lane> {
        match (self.lanes.as_slice(), self.kinds.as_slice()) {
            ([], []) => Lane::ALL.into_iter().filter(|&lane| lane != Lane::Place).collect(),
            ([], kinds) => kinds.iter().flat_map(Kind::lanes).collect(),
            (lanes, _) => lanes.to_vec(),
        }
    }

    /// The query and its parameters. It names its index, because `ANALYZE` is never run and the
    /// query planner has no statistics to choose by.
    pub(super) fn sql(&self, limit: usize) -> (String, Vec<Value>) {
        let mut terms = Vec::new();
        let index = match (&self.session, self.after) {
            (Some(_), _) => "INDEXED BY events_by_session",
            _ if self.sessions.is_some() => "INDEXED BY events_by_session",
            (None, Some(_)) => "NOT INDEXED",
            (None, None) => "INDEXED BY events_by_place",
        };
        match &self.places {
            Some(places) => terms.push(format!("place IN ({})", place_list(places))),
            None if self.session.is_none() => terms.push("place IN (SELECT id FROM places)".into()),
            None => {}
        }
        let lanes = self.wanted_lanes().into_iter().map(|lane| lane as i64);
        terms.push(format!("lane IN ({})", number_list(lanes)));
        let mut values: Vec<Value> = Vec::new();
        if !self.kinds.is_empty() {
            terms.push(format!("kind IN ({})", vec!["?"; self.kinds.len()].join(",")));
            values.extend(self.kinds.iter().map(|kind| kind.name().to_owned().into()));
        }
        let micros = |time: Time| Value::from(time.timestamp_micros());
        let as_json = |ids| Value::from(serde_json::json!(ids).to_string());
        let optional = [
            ("session IN (SELECT value FROM json_each(?))", self.sessions.as_ref().map(as_json)),
            ("session=?", self.session.clone().map(Value::from)),
            ("cycle=?", self.cycle.map(Value::from)),
            ("time>=?", self.since.max(self.from.map(|from| from.corrected_time())).map(micros)),
            ("time<=?", self.until.map(micros)),
            ("seq>?", self.after.map(Value::from)),
        ];
        for (term, value) in optional {
            if let Some(value) = value {
                terms.push(term.to_owned());
                values.push(value);
            }
        }
        let limit = i64::try_from(limit).unwrap_or(-1);
        let terms = terms.join(" AND ");
        let order = "ORDER BY time DESC, seq DESC";
        (format!("SELECT seq,time FROM events {index} WHERE {terms} {order} LIMIT {limit}"), values)
    }
}

impl Store {
    /// The matching events' numbers, oldest first.
    pub fn find(&self, filter: &Filter) -> Result<Vec<Seq>> {
        if filter.places.as_ref().is_some_and(Vec::is_empty) {
            return Ok(Vec::new());
        }
        let mut seqs = self.latest_of(filter.limit.unwrap_or(usize::MAX), |limit| {
            let pending = &self.pending.borrow().events;
            let pending = pending.iter().filter(|event| filter.admits(event));
            let mut rows: Vec<_> = pending.map(|it| (it.seq, it.header.time, true)).collect();
            let (sql, values) = filter.sql(limit);
            let read = |row: &rusqlite::Row| Ok((row.get(0)?, row::time(row, 1)?));
            let (stored, end) =
                (self.query_all(&sql, params_from_iter(values), read)?, self.first_pending());
            rows.extend(stored.into_iter().map(|(seq, time)| (seq, time, seq < end)));
            let located = |(seq, time, is_visible)| {
                let at = self.locate(time, seq)?;
                Ok((at, (is_visible && filter.spans(at)).then_some(seq)))
            };
            rows.into_iter().map(located).collect()
        })?;
        seqs.reverse();
        Ok(seqs)
    }

    /// Visits the matching events, oldest first.
    pub fn each(&self, filter: &Filter, mut visit: impl FnMut(Event) -> Result<()>) -> Result<()> {
        for batch in self.find(filter)?.chunks(BATCH) {
            self.fetch(batch)?.into_iter().try_for_each(&mut visit)?;
        }
        Ok(())
    }

    /// Loads the matching events, oldest first.
    pub fn list(&self, filter: &Filter) -> Result<Vec<Event>> {
        self.fetch(&self.find(filter)?)
    }

    /// Loads the events with these numbers, in the order given.
    pub fn fetch(&self, seqs: &[Seq]) -> Result<Vec<Event>> {
        if seqs.is_empty() {
            return Ok(Vec::new());
        }
        let _reading = self.snapshot()?;
        let mut query = self.db.prepare_cached(&format!("{SELECT_EVENTS} WHERE seq=?"))?;
        let read = |&seq| match self.pending_event(seq) {
            Some(event) => self.corrected(event),
            None => self.corrected(query.query_row([seq], row::event)?),
        };
        seqs.iter().map(read).collect()
    }
}
