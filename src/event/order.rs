//! The order of events. It is that of their times, unless the log says that a clock was wrong.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::{Event, Seq, is_default};
use crate::util::Time;

/// Records that the log held later times than the clock showed: the clock was set back, or another
/// machine's is ahead. Whatever was stored by then happened before `to`, whatever its time says.
/// Both are in microseconds since 1970.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClockStep {
    /// The latest time in the log.
    pub from: i64,
    pub to: i64,
}

/// How the [`ClockStep`]s after an event move it. The default leaves it at its own time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Correction {
    /// By how many microseconds it sorts earlier than its time.
    pub earlier_by: i64,
    /// How many steps came before it. A step moves many events to one moment, and this keeps those
    /// that were timed by different clocks in order.
    pub steps_before: u32,
}

/// An event's time and number. It sorts in the order in which events happened, so compare these
/// rather than times.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EventRef {
    #[serde(rename = "t", with = "chrono::serde::ts_microseconds")]
    pub time: Time,
    #[serde(rename = "n")]
    pub seq: Seq,
    #[serde(rename = "c", default, skip_serializing_if = "is_default")]
    pub correction: Correction,
}

impl EventRef {
    pub fn of(event: &Event) -> Self {
        Self { time: event.header.time, seq: event.seq, correction: event.correction }
    }

    /// A reference that sorts by its own time.
    pub fn new(time: Time, seq: Seq) -> Self {
        Self { time, seq, correction: Correction::default() }
    }

    /// The time by which it sorts. It is never later than its own.
    pub fn corrected_time(&self) -> Time {
        Time::from_timestamp_micros(self.corrected_micros()).unwrap_or(self.time)
    }

    fn corrected_micros(&self) -> i64 {
        self.time.timestamp_micros().saturating_sub(self.correction.earlier_by)
    }
}

impl Ord for EventRef {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |it: &Self| (it.corrected_micros(), it.correction.steps_before, it.time, it.seq);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for EventRef {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
