//! hookctl's own log as JSON Lines: what `export events` writes, and what a sync carries.
//!
//! A line is a line of `events --json` plus the rest of the event's row, so a copy is exact.

use std::io::{self, BufRead, Write};

use chrono::SubsecRound;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::event::{Event, EventId, Header, Kind, Lane, Origin, PlaceId};
use crate::util::lines::Lines;
use crate::util::{Error, Result, Time};

/// Far above the largest event, even with every character escaped.
const MAX_LINE_BYTES: usize = 8 << 20;
/// Far above any id or name that hookctl writes.
const MAX_NAME_BYTES: usize = 1024;

#[derive(Serialize)]
struct Written<'a, L> {
    #[serde(flatten)]
    listed: L,
    host: &'a str,
    origin: Origin,
    prompt_id: Option<&'a str>,
    head: Option<&'a str>,
    /// In hex, as many JSON tools round large numbers.
    fingerprint: Option<String>,
    place: PlaceId,
    lane: Lane,
    erased: bool,
}

/// Writes one line. `listed` is the event as `events --json` shows it.
pub fn write(output: &mut impl Write, event: &Event, listed: impl Serialize) -> Result<()> {
    let header = &event.header;
    let line = Written {
        listed,
        host: &header.host,
        origin: header.origin,
        prompt_id: header.prompt_id.as_deref(),
        head: header.head.as_deref(),
        fingerprint: header.fingerprint.map(|print| format!("{print:016x}")),
        place: event.place,
        lane: event.lane,
        erased: event.data.is_none(),
    };
    serde_json::to_writer(&mut *output, &line)?;
    Ok(output.write_all(b"\n")?)
}

/// `seq`, `project`, `breadcrumb` and `summary` are derived, and so not read.
#[derive(Deserialize)]
#[serde(expecting = "an event")]
struct Read {
    id: EventId,
    time: Time,
    kind: String,
    session_id: Option<String>,
    agent_id: Option<String>,
    cycle: u32,
    data: Box<RawValue>,
    host: String,
    origin: MaybeKnown<Origin>,
    prompt_id: Option<String>,
    head: Option<String>,
    fingerprint: Option<String>,
    place: PlaceId,
    lane: MaybeKnown<Lane>,
    erased: bool,
}

/// An enum value that this version knows, or one that a later version added.
#[derive(Deserialize)]
#[serde(untagged)]
enum MaybeKnown<T> {
    Known(T),
    Unknown(IgnoredAny),
}

/// Each line's number, and its event or what is wrong with it.
pub fn read(source: impl BufRead) -> impl Iterator<Item = io::Result<(u64, Result<Event>)>> {
    let event = |line: Option<String>| parse(&line.ok_or_else(|| Error::new("it is too long"))?);
    Lines::new(source, MAX_LINE_BYTES).map(move |line| line.map(|(at, line)| (at, event(line))))
}

/// Reads one line, or says what is wrong with it. The message never quotes the line's text.
pub fn parse(line: &str) -> Result<Event> {
    let read: Read = serde_json::from_str(line).map_err(|error| explain(&error))?;
    if !read.data.get().starts_with('{') {
        return Err(Error::new("`data` is not an object"));
    }
    // The redactor must be able to read it: no lone surrogate, and not too deep.
    serde_json::from_str::<serde_json::Value>(read.data.get())
        .map_err(|_| Error::new("`data` is nested too deeply, or holds a bad escape or number"))?;
    let ids = [&read.session_id, &read.agent_id, &read.prompt_id, &read.head];
    let is_odd = |name: &String| name.len() > MAX_NAME_BYTES || name.contains(char::is_control);
    if ids.into_iter().flatten().chain([&read.kind, &read.host]).any(is_odd) {
        return Err(Error::new("a name or id is too long, or holds a control character"));
    }
    let kind = Kind::named(&read.kind);
    let lane = match read.lane {
        MaybeKnown::Known(lane) if kind.lanes().contains(&lane) => lane,
        MaybeKnown::Unknown(_) => kind.lanes().first().copied().unwrap_or(Lane::Routine),
        MaybeKnown::Known(_) => return Err(Error::new("its `lane` does not go with its `kind`")),
    };
    let fingerprint = read.fingerprint.map(|hex| u64::from_str_radix(&hex, 16)).transpose();
    let fingerprint = fingerprint.map_err(|_| Error::new("`fingerprint` is not hex"))?;
    let header = Header {
        id: read.id,
        time: read.time.trunc_subsecs(6),
        host: read.host,
        origin: match read.origin {
            MaybeKnown::Known(origin) => origin,
            MaybeKnown::Unknown(_) => Origin::Import,
        },
        session_id: read.session_id,
        agent_id: read.agent_id,
        prompt_id: read.prompt_id,
        head: read.head,
        fingerprint: fingerprint.map(u64::cast_signed),
    };
    let data = (!read.erased).then_some(read.data);
    let (place, cycle, correction) = (read.place, read.cycle, Default::default());
    Ok(Event { seq: 0, header, kind, lane, place, cycle, correction, data })
}

fn explain(error: &serde_json::Error) -> Error {
    let message = error.to_string();
    let missing = message.strip_prefix("missing field ").and_then(|rest| rest.split(' ').next());
    Error::new(match missing {
        Some(field) => format!("it has no {field}"),
        None if error.is_eof() => "it is cut short".into(),
        None if error.is_data() => format!("a wrong value ends at column {}", error.column()),
        None => format!("it is not JSON at column {}", error.column()),
    })
}

/// What the start of a file shows it to be.
#[derive(Debug, PartialEq, Eq)]
pub enum LineFormat {
    Export,
    /// The output of `events --json`, which does not say enough to be imported.
    Listing,
}

/// Detects the format from the start of a file. `None` if it is not a list of events.
pub fn line_format(start: &str) -> Option<LineFormat> {
    #[derive(Deserialize)]
    struct Signature {
        #[serde(rename = "seq")]
        _seq: i64,
        #[serde(rename = "id")]
        _id: EventId,
        #[serde(rename = "breadcrumb")]
        _breadcrumb: String,
        place: Option<PlaceId>,
    }
    match start.lines().find_map(|line| serde_json::from_str::<Signature>(line).ok()) {
        Some(Signature { place: Some(_), .. }) => Some(LineFormat::Export),
        Some(_) => Some(LineFormat::Listing),
        // The first event may be longer than `start`, and then it does not parse.
        None => (start.starts_with("{\"seq\":") && start.contains(",\"breadcrumb\":\"s_"))
            .then_some(LineFormat::Export),
    }
}
