//! The clock, and times as people type them.

use chrono::{
    DateTime, Days, Local, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, SubsecRound,
    TimeDelta, Utc,
};
use serde::Serializer;

pub type Time = DateTime<Utc>;

/// The current time, cut to microseconds, which is the precision of the store.
pub fn now() -> Time {
    let now = Utc::now().trunc_subsecs(6);
    #[cfg(test)]
    let now = now + SKEW.get();
    now
}

#[cfg(test)]
thread_local! {
    /// How far a test's clock is ahead.
    pub static SKEW: std::cell::Cell<TimeDelta> = const { std::cell::Cell::new(TimeDelta::zero()) };
}

/// Serialises a time as RFC 3339. It always has microseconds, so that times sort as text.
pub fn rfc3339<S: Serializer>(time: &Time, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&time.to_rfc3339_opts(SecondsFormat::Micros, true))
}

const FORMS: &str =
    "use 30m, 2h, 3d, 1w, today, yesterday, 2026-03-01, \"2026-03-01 14:30\" or RFC 3339";

/// Parses the start of a period. A date without a time means the first moment of that day.
pub fn start(text: &str) -> Result<Time, String> {
    parse(text, NaiveTime::MIN).ok_or_else(|| FORMS.into())
}

/// Parses the end of a period. A date without a time means the last moment of that day.
pub fn end(text: &str) -> Result<Time, String> {
    parse(text, NaiveTime::MIN - TimeDelta::microseconds(1)).ok_or_else(|| FORMS.into())
}

fn parse(text: &str, time_of_day: NaiveTime) -> Option<Time> {
    let text = text.trim();
    if let Ok(exact) = DateTime::parse_from_rfc3339(text) {
        return Some(exact.to_utc());
    }
    let today = Local::now().date_naive();
    let local = match text.to_lowercase().as_str() {
        "now" => return Some(now()),
        "today" => today.and_time(time_of_day),
        "yesterday" => today.checked_sub_days(Days::new(1))?.and_time(time_of_day),
        lower => match span(lower) {
            Some(span) => return now().checked_sub_signed(span),
            None => calendar(&lower.replace('t', " "), today, time_of_day)?,
        },
    };
    // A time that the change to summer time skips means the hour after it.
    let zoned = |time: NaiveDateTime| time.and_local_timezone(Local).earliest();
    Some(zoned(local).or_else(|| zoned(local.checked_add_signed(TimeDelta::hours(1))?))?.to_utc())
}

fn span(text: &str) -> Option<TimeDelta> {
    let text = text.trim_end_matches("ago").trim();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let seconds: i64 = match unit.trim() {
        "s" | "sec" | "second" | "seconds" => 1,
        "m" | "min" | "minute" | "minutes" => 60,
        "h" | "hour" | "hours" => 3600,
        "d" | "day" | "days" => 86_400,
        "w" | "week" | "weeks" => 604_800,
        _ => return None,
    };
    TimeDelta::try_seconds(seconds.checked_mul(number.parse().ok()?)?)
}

fn calendar(text: &str, today: NaiveDate, time_of_day: NaiveTime) -> Option<NaiveDateTime> {
    let clock = |text: &str| text.parse::<NaiveTime>().ok();
    match text.split_once(' ') {
        Some((day, time)) => Some(day.parse::<NaiveDate>().ok()?.and_time(clock(time)?)),
        None if text.contains(':') => Some(today.and_time(clock(text)?)),
        None => Some(text.parse::<NaiveDate>().ok()?.and_time(time_of_day)),
    }
}
