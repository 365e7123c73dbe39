//! Puts events in order although clocks jump. Times are stored as they were read, and a
//! `clock_set_back` event says that all that is stored before it also happened before it.
//!
//! ```text
//! #1  12:00  prompt
//! #2  12:05  prompt
//! #3  11:30  clock_set_back  from 12:05, to 11:30
//! #4  11:30  prompt
//! ```
//!
//! Here #1 and #2 sort just before 11:30, in their own order. A log without such events is simply
//! in the order of its times.

use std::collections::HashMap;
use std::sync::Arc;

use super::row::{self, SELECT_EVENTS};
use super::{Store, Writer};
use crate::event::{
    Body, ClockStep, Correction, Event, EventRef, Kind, Lane, Origin, PlaceId, Seq,
};
use crate::util::{Result, Time, time};

/// A hook reads the clock when it starts, so its event may be stored after one that is up to this
/// many microseconds younger.
const MAX_HOOK_DELAY: i64 = 10_000_000;

/// How many microseconds after the last hook before a step a transcript may still have an event.
const MAX_SILENCE: i64 = 3_600_000_000;

/// A hook's event, as the id of its turn, its time and its number.
type Anchor = (Option<String>, Time, Seq);

/// What a store has read about its clock steps, kept until the log may have gained one.
#[derive(Default)]
pub(super) struct ClockCache {
    steps: Option<Arc<Steps>>,
    /// For each session, its hooks' events in sorted order.
    anchors: HashMap<String, Vec<Anchor>>,
}

/// Each step with its event's number, in the order stored.
#[derive(Default)]
struct Steps {
    all: Vec<(Seq, ClockStep)>,
    /// The earliest `to` of each step and those after it. No earlier time is moved.
    floors: Vec<i64>,
}

impl Steps {
    fn new(all: Vec<(Seq, ClockStep)>) -> Self {
        let mut floors: Vec<_> = all.iter().map(|(_, step)| step.to).collect();
        for at in (1..floors.len()).rev() {
            floors[at - 1] = floors[at - 1].min(floors[at]);
        }
        Self { all, floors }
    }

    /// The correction of an event with this time that was stored as number `seq`. Each step also
    /// moves times up to `slack` after its `from`.
    fn correction(&self, time: Time, seq: Seq, slack: i64) -> Correction {
        let before = self.all.partition_point(|(at, _)| *at <= seq);
        let own = time.timestamp_micros();
        let mut micros = own;
        for ((_, step), floor) in self.all.iter().zip(&self.floors).skip(before) {
            if micros < *floor {
                break;
            }
            if (step.to..=step.from.saturating_add(slack)).contains(&micros) {
                micros = step.to.saturating_sub(1);
            }
        }
        let steps_before = if micros == own { 0 } else { before as u32 };
        Correction { earlier_by: own.saturating_sub(micros), steps_before }
    }
}

impl Store {
    fn steps(&self) -> Result<Arc<Steps>> {
        if let Some(steps) = &self.clock.borrow().steps {
            return Ok(steps.clone());
        }
        let sql = format!(
            "{SELECT_EVENTS} WHERE seq IN (SELECT seq FROM events INDEXED BY events_by_place \
             WHERE place IN (SELECT id FROM places) AND lane=? AND kind=?)"
        );
        let events = self.query_all(&sql, (Lane::Place, Kind::ClockSetBack.name()), row::event)?;
        let step = |event: &Event| match event.body()? {
            Body::ClockSetBack(step) => Some((event.seq, step)),
            _ => None,
        };
        let mut all: Vec<_> = events.iter().filter_map(step).collect();
        all.sort_by_key(|(seq, _)| *seq);
        Ok(self.clock.borrow_mut().steps.insert(Arc::new(Steps::new(all))).clone())
    }

    /// How many clock steps the log has. An [`EventRef`] that was saved before the latest is out of
    /// date.
    pub fn clock_steps(&self) -> Result<usize> {
        Ok(self.steps()?.all.len())
    }

    /// Makes the next reader look for clock steps again.
    pub(super) fn reset_clock(&self) {
        self.clock.take();
    }

    /// For this reader only, sorts all events with a lower number before this one.
    pub(super) fn assume_latest(&self, time: Time, seq: Seq) -> Result<()> {
        let step = ClockStep { from: i64::MAX, to: time.timestamp_micros() };
        let all = self.steps()?.all.iter().copied().chain([(seq, step)]).collect();
        self.clock.borrow_mut().steps = Some(Arc::new(Steps::new(all)));
        Ok(())
    }

    /// Where the event with this time and number sorts.
    pub fn locate(&self, time: Time, seq: Seq) -> Result<EventRef> {
        let steps = self.steps()?;
        let correction = steps.correction(time, seq, 0);
        let is_in_doubt = steps.all.first().is_some_and(|(first, _)| *first < seq)
            && steps.correction(time, 0, MAX_SILENCE) != correction;
        let correction = match is_in_doubt.then(|| self.anchor_of(time, seq)).transpose()? {
            Some(Some(anchor)) => steps.correction(time, anchor, MAX_SILENCE),
            _ => correction,
        };
        Ok(EventRef { time, seq, correction })
    }

    pub(super) fn corrected(&self, mut event: Event) -> Result<Event> {
        event.correction = self.locate(event.header.time, event.seq)?.correction;
        Ok(event)
    }

    /// An event from a transcript is stored late, so its number does not tell which side of a step
    /// it is on. This is the number of the hook's event that it follows in its turn, which does.
    fn anchor_of(&self, time: Time, seq: Seq) -> Result<Option<Seq>> {
        let sql = "SELECT session,prompt FROM events WHERE seq=? AND origin=? AND session NOTNULL";
        let turn: Option<(String, Option<String>)> =
            self.query_one(sql, (seq, Origin::Import), |row| row.try_into())?;
        let Some((session, prompt)) = turn else { return Ok(None) };
        let known = &mut self.clock.borrow_mut().anchors;
        if !known.contains_key(&session) {
            let sql = "SELECT prompt,time,seq FROM events WHERE session=? AND origin=?";
            let read = |row: &rusqlite::Row| Ok((row.get(0)?, row::time(row, 1)?, row.get(2)?));
            let mut anchors = self.query_all(sql, (&session, Origin::Hook), read)?;
            anchors.sort();
            known.insert(session.clone(), anchors);
        }
        let anchors = &known[&session];
        let after = anchors.partition_point(|(turn, at, _)| (turn, *at) <= (&prompt, time));
        // Failing that, it precedes its turn's first hook.
        let nearest = anchors[..after].last().into_iter().chain(anchors.get(after));
        Ok(nearest.into_iter().find(|(turn, ..)| *turn == prompt).map(|(.., anchor)| *anchor))
    }

    /// The latest `limit` of some rows, the latest first. `read` gives up to a number of them, in
    /// descending order of their times, with `None` for each that is not wanted.
    pub(super) fn latest_of<T>(
        &self,
        limit: usize,
        mut read: impl FnMut(usize) -> Result<Vec<(EventRef, Option<T>)>>,
    ) -> Result<Vec<T>> {
        let is_plain = self.clock_steps()? == 0;
        let mut wanted = limit.saturating_add((!is_plain).into());
        loop {
            let mut rows = read(wanted)?;
            let unread = rows.last().filter(|_| rows.len() >= wanted).map(|(at, _)| at.time);
            rows.retain(|(_, row)| row.is_some());
            if !is_plain {
                rows.sort_by_key(|(at, _)| std::cmp::Reverse(*at));
            }
            rows.truncate(limit);
            // A correction only moves a row back, so none that is unread sorts after its own time.
            let is_settled =
                |(at, _): &(EventRef, _)| is_plain || Some(at.corrected_time()) > unread;
            if unread.is_none() || rows.len() == limit && rows.last().is_none_or(is_settled) {
                return Ok(rows.into_iter().filter_map(|(_, row)| row).collect());
            }
            wanted = wanted.saturating_mul(8);
        }
    }

    /// The latest time of an event in these lanes of each place.
    pub fn latest_times(&self, lanes: &[Lane]) -> Result<Vec<(PlaceId, i64)>> {
        let lanes = row::number_list(lanes.iter().map(|&lane| lane as i64));
        let sql = format!(
            "SELECT id,ifnull((SELECT time FROM events INDEXED BY events_by_place \
             WHERE place=places.id AND lane IN ({lanes}) ORDER BY time DESC LIMIT 1),0) FROM places"
        );
        self.query_all(&sql, [], |row| row.try_into())
    }
}

impl Writer<'_> {
    /// The step to record before an event that has just happened here at `time`, if that event
    /// would otherwise sort before something that the log holds already.
    pub fn clock_step_before(&self, time: Time) -> Option<ClockStep> {
        let (latest, time) = (self.latest_time.get(), time.timestamp_micros());
        let is_behind = time < latest
            && (time::now().timestamp_micros() < latest || time + MAX_HOOK_DELAY < latest);
        // The margin is for hooks that began earlier, and are yet to be stored.
        is_behind.then_some(ClockStep { from: latest, to: time - MAX_HOOK_DELAY })
    }

    /// Notes that the log now holds no event that sorts later than `time`.
    pub fn clock_stepped_to(&self, time: Time) {
        self.latest_time.set(time.timestamp_micros());
    }
}
