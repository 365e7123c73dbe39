//! Conversions between events and SQL rows.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, Type, ValueRef};
use rusqlite::{Row, ToSql};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::event::{Correction, Event, EventId, Header, Kind, Lane, Origin, PlaceId, ProjectId};
use crate::util::Time;

/// Begins every query whose rows go to [`event`].
pub const SELECT_EVENTS: &str = "SELECT seq,id,time,kind,lane,host,origin,place,session,agent,\
    prompt,head,cycle,fingerprint,data FROM events LEFT JOIN texts USING(seq)";

/// Reads an event from a row of [`SELECT_EVENTS`].
pub fn event(row: &Row) -> rusqlite::Result<Event> {
    let data = row.get::<_, Option<String>>(14)?.map(RawValue::from_string).transpose();
    Ok(Event {
        seq: row.get(0)?,
        header: Header {
            id: row.get(1)?,
            time: time(row, 2)?,
            host: row.get(5)?,
            origin: row.get(6)?,
            session_id: row.get(8)?,
            agent_id: row.get(9)?,
            prompt_id: row.get(10)?,
            head: row.get(11)?,
            fingerprint: row.get(13)?,
        },
        kind: Kind::named(row.get_ref(3)?.as_str()?),
        lane: row.get(4)?,
        place: row.get(7)?,
        cycle: row.get(12)?,
        correction: Correction::default(),
        data: data.map_err(|error| not_json(14, error))?,
    })
}

/// Reads a column that holds a time.
pub fn time(row: &Row, column: usize) -> rusqlite::Result<Time> {
    Ok(Time::from_timestamp_micros(row.get(column)?).unwrap_or_default())
}

/// Parses a column that holds JSON.
pub fn json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|error| not_json(column, error))
}

fn not_json(column: usize, error: serde_json::Error) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
}

/// Joins numbers with commas, for an SQL `IN (…)`.
pub fn number_list(numbers: impl IntoIterator<Item = i64>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(",")
}

/// Joins place ids with commas, for an SQL `IN (…)`.
pub fn place_list(places: &[PlaceId]) -> String {
    number_list(places.iter().map(|place| place.0.cast_signed()))
}

macro_rules! stored_as_integer {
    ($type:ty, $to:expr, $from:expr) => {
        impl ToSql for $type {
            fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
                let to: fn($type) -> i64 = $to;
                to(*self).to_sql(target)
            }
        }

        impl FromSql for $type {
            fn column_result(value: ValueRef) -> FromSqlResult<Self> {
                let from: fn(i64) -> Option<$type> = $from;
                let number = value.as_i64()?;
                from(number).ok_or(FromSqlError::OutOfRange(number))
            }
        }
    };
}

stored_as_integer!(PlaceId, |id| id.0.cast_signed(), |n| Some(PlaceId(n.cast_unsigned())));
stored_as_integer!(ProjectId, |id| id.0.cast_signed(), |n| Some(ProjectId(n.cast_unsigned())));
stored_as_integer!(Lane, |lane| lane as i64, |n| Lane::ALL
    .into_iter()
    .find(|&lane| lane as i64 == n));
stored_as_integer!(Origin, |origin| origin as i64, |n| {
    [Origin::Hook, Origin::Command, Origin::Import].into_iter().find(|&origin| origin as i64 == n)
});

impl ToSql for EventId {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        self.0.to_be_bytes().to_sql(target)
    }
}

impl FromSql for EventId {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        FromSql::column_result(value).map(|bytes| Self(u128::from_be_bytes(bytes)))
    }
}
