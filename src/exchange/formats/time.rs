//! Parses the many spellings of a time found in other tools' files. No zone means UTC.

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, SecondsFormat, TimeDelta};

use crate::util::Time;

/// Numeric dates with the year last, such as `01/02/2026`, are left out as ambiguous.
const DATE_FORMATS: [&str; 9] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y%m%d",
    "%d %B %Y",
    "%d-%B-%Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%A, %d %B %Y",
];
const TIME_FORMATS: [&str; 5] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M", "%H%M%S%.f"];

pub fn parse(text: &str) -> Option<Time> {
    let text = text.trim();
    let exact = DateTime::parse_from_rfc3339(text).or_else(|_| DateTime::parse_from_rfc2822(text));
    let time = exact.ok().map(|time| time.to_utc());
    let time = time.or_else(|| DATE_FORMATS.iter().find_map(|day| calendar(text, day)));
    time.or_else(|| from_epoch(text.parse().ok()?)).filter(is_writable)
}

/// Unix seconds, or milliseconds if seconds would lie thousands of years ahead.
fn from_epoch(number: f64) -> Option<Time> {
    let micros = if number.abs() < 1e11 { number * 1e6 } else { number * 1e3 };
    DateTime::from_timestamp_micros(micros.is_finite().then(|| micros.round() as i64)?)
}

fn is_writable(time: &Time) -> bool {
    (1900..=9999).contains(&time.year())
}

fn calendar(text: &str, form: &str) -> Option<Time> {
    let (day, rest) = NaiveDate::parse_and_remainder(text, form).ok()?;
    let day = Some(day.and_time(NaiveTime::MIN).and_utc()).filter(is_writable)?;
    if rest.is_empty() {
        return Some(day);
    }
    let rest = rest.strip_prefix(['T', 't', ' ', ',', '_'])?.trim_start();
    TIME_FORMATS.iter().find_map(|form| {
        let (clock, zone) = NaiveTime::parse_and_remainder(rest, form).ok()?;
        Some(day + (clock - NaiveTime::MIN) - offset(zone.trim())?)
    })
}

fn offset(zone: &str) -> Option<TimeDelta> {
    if ["", "z", "utc", "gmt"].iter().any(|name| name.eq_ignore_ascii_case(zone)) {
        return Some(TimeDelta::zero());
    }
    let midnight = DateTime::parse_from_str(&format!("2000-01-01 00:00 {zone}"), "%F %R %#z");
    Some(TimeDelta::seconds(midnight.ok()?.offset().local_minus_utc().into()))
}

pub fn write(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_the_same_moment() {
        for spelling in [
            "2026-02-22T15:30:00Z",
            "2026-02-22t15:30:00.000z",
            "2026-02-22 15:30",
            "2026-02-22T16:30:00+0100",
            "2026-02-22 10:30:00 -05",
            "2026/2/22 3:30 PM",
            "20260222T153000Z",
            "22 Feb 2026 15:30:00 UTC",
            "February 22, 2026 15:30",
            "Sun, 22 Feb 2026 15:30:00 GMT",
            "1771774200",
            "1771774200000",
        ] {
            assert_eq!(
                parse(spelling).map(write).as_deref(),
                Some("2026-02-22T15:30:00Z"),
                "{spelling}"
            );
        }
    }

    #[test]
    fn what_is_ambiguous_or_impossible_is_refused() {
        for text in
            ["01/02/2026 15:30", "01/02/26", "2026-02-30", "2026-02-22 15:30 EST", "1e300", "nan"]
        {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
