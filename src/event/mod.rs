//! The event types. Everything else that hookctl knows is derived from events. No I/O happens here.

mod body;
mod breadcrumb;
mod erasure;
mod fields;
mod id;
mod kind;
mod order;
mod phrase;
mod place;
mod start_source;
mod summary;
mod tool;

use chrono::SubsecRound;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

pub use body::*;
pub use breadcrumb::Breadcrumb;
pub use erasure::*;
pub use fields::FieldClass;
pub use id::{EventId, PlaceId, ProjectId, copy_suffix, digest, export_owner_id};
pub use kind::{Body, Kind, Lane};
pub use order::{ClockStep, Correction, EventRef};
pub use phrase::HashedPhrase;
pub use place::{Place, group_places};
pub use start_source::StartSource;
pub use tool::*;

use crate::util::Time;

/// An event's short number in this store.
pub type Seq = i64;
/// The host's fields that a [`Body`] has no name for.
pub type Raw = Map<String, Value>;

/// An event's metadata: who caused it, when, and how it arrived. It holds no free text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub id: EventId,
    pub time: Time,
    /// `claude`, `codex`, `hookctl` itself, or the tool whose file was imported.
    pub host: String,
    pub origin: Origin,
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    pub prompt_id: Option<String>,
    /// The abbreviated commit that was checked out.
    pub head: Option<String>,
    /// A hash of the content, to detect a second delivery. Set only if the event has no
    /// [`Identity::key`].
    pub fingerprint: Option<i64>,
}

/// How an event reached the log. The numbers are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Hook = 0,
    Command = 1,
    Import = 2,
}

/// An event that is not stored yet, and so has no place id or sequence number.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Draft {
    pub header: Header,
    pub place: Place,
    /// Set if another tool's log gave the cycle. Otherwise the project's current cycle applies.
    pub cycle: Option<u32>,
    pub body: Body,
    pub raw: Raw,
}

/// What an event's id is derived from.
#[derive(Debug, Clone, Copy)]
pub struct Identity<'a> {
    pub host: &'a str,
    pub session_id: Option<&'a str>,
    pub agent_id: Option<&'a str>,
    /// The deduplication key, which is the same from a hook and from a transcript. Without one, the
    /// id is derived from the content and the time.
    pub key: Option<&'a str>,
}

impl Draft {
    pub fn new(
        identity: Identity,
        origin: Origin,
        time: Time,
        place: Place,
        body: Body,
        raw: Raw,
    ) -> Self {
        let time = time.trunc_subsecs(6);
        let fingerprint = identity.key.is_none().then(|| id::fingerprint(&body, &raw));
        let own_key = fingerprint.map(|hash| format!("{hash} {}", time.timestamp_micros()));
        let key = own_key.as_deref().or(identity.key);
        let header = Header {
            id: EventId::derive(Identity { key, ..identity }, &body.kind()),
            time,
            host: identity.host.to_owned(),
            origin,
            session_id: identity.session_id.map(str::to_owned),
            agent_id: identity.agent_id.map(str::to_owned),
            prompt_id: None,
            head: None,
            fingerprint,
        };
        Self { header, place, cycle: None, body, raw }
    }

    /// An event of hookctl's own, such as a note.
    pub fn own(session_id: Option<&str>, time: Time, place: Place, body: Body) -> Self {
        let identity = Identity { host: "hookctl", session_id, agent_id: None, key: None };
        Self::new(identity, Origin::Command, time, place, body, Raw::new())
    }

    /// Converts to the stored form. `seq` is 0 until the store assigns it.
    pub fn into_event(self, place: PlaceId, cycle: u32) -> serde_json::Result<Event> {
        let mut data = self.body.data()?;
        if let (Value::Object(data), false) = (&mut data, self.raw.is_empty()) {
            data.insert("raw".into(), Value::Object(self.raw));
        }
        Ok(Event {
            seq: 0,
            kind: self.body.kind(),
            lane: self.body.lane(self.header.agent_id.is_none()),
            header: self.header,
            place,
            cycle,
            correction: Correction::default(),
            data: Some(serde_json::value::to_raw_value(&data)?),
        })
    }
}

/// An event as the store holds it.
#[derive(Debug, Clone)]
pub struct Event {
    pub seq: Seq,
    pub header: Header,
    pub kind: Kind,
    pub lane: Lane,
    pub place: PlaceId,
    pub cycle: u32,
    /// Where the store sorts it, if not by its time. It is worked out on reading.
    pub correction: Correction,
    /// A JSON object; `None` once it has been erased.
    pub data: Option<Box<RawValue>>,
}

impl Event {
    /// Parses `data`. `None` if that was erased, or comes from a version with other kinds.
    pub fn body(&self) -> Option<Body> {
        let mut json = serde_json::Deserializer::from_str(self.data.as_ref()?.get());
        Body::parse(&self.kind, &mut json)
    }

    pub fn is_main_thread(&self) -> bool {
        self.header.agent_id.is_none()
    }

    pub fn summary(&self) -> String {
        match (&self.data, self.body()) {
            (None, _) => "(erased)".into(),
            (_, None) => String::new(),
            (_, Some(body)) => body.summary(),
        }
    }

    pub fn breadcrumb(&self) -> Breadcrumb {
        let Header { session_id, head, prompt_id, time, .. } = &self.header;
        Breadcrumb::new(
            session_id.as_deref(),
            self.cycle,
            head.as_deref(),
            prompt_id.as_deref(),
            *time,
        )
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
