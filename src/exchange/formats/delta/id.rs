//! A delta's id: a minute in UTC, written `YYYYMMDD-HHMM`.

use std::fmt::{self, Display};

use chrono::{DateTime, NaiveDateTime};

use crate::util::Time;

const FORM: &str = "%Y%m%d-%H%M";

/// Minutes since 1970.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeltaId(pub i64);

impl DeltaId {
    pub fn at(time: Time) -> Self {
        Self(time.timestamp().div_euclid(60))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let time = NaiveDateTime::parse_from_str(text, FORM).ok()?;
        (text.len() == "YYYYMMDD-HHMM".len()).then(|| Self::at(time.and_utc()))
    }

    /// The id in a name such as `session-delta-20260301-0900.md`.
    pub fn of_file(name: &str) -> Option<Self> {
        Self::parse(name.strip_prefix("session-delta-")?.strip_suffix(".md")?)
    }

    pub fn file_name(self) -> String {
        format!("session-delta-{self}.md")
    }

    pub fn time(self) -> Time {
        DateTime::from_timestamp(self.0.saturating_mul(60), 0).unwrap_or_default()
    }
}

impl Display for DeltaId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.time().format(FORM).fmt(f)
    }
}
