//! The JSON form of events, for scripts. These field names are a public interface.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::event::{Event, EventId, PlaceId, ProjectId, Seq};
use crate::store::{KnownPlace, Store};
use crate::util::{Result, Time, rfc3339};

/// Looks up places in the store, and caches the answers.
pub struct PlaceLookup<'a> {
    store: &'a Store,
    seen: HashMap<PlaceId, Option<KnownPlace>>,
}

impl<'a> PlaceLookup<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, seen: HashMap::new() }
    }

    fn get(&mut self, id: PlaceId) -> Result<Option<&KnownPlace>> {
        if !self.seen.contains_key(&id) {
            self.seen.insert(id, self.store.place(id)?);
        }
        Ok(self.seen[&id].as_ref())
    }

    pub fn project(&mut self, id: PlaceId) -> Result<ProjectId> {
        Ok(self.get(id)?.map_or(ProjectId(id.0), |known| known.project))
    }

    /// The folder's name, for people.
    pub fn name(&mut self, id: PlaceId) -> Result<String> {
        Ok(self.get(id)?.map(|known| known.evidence.name().to_owned()).unwrap_or_default())
    }
}

#[derive(Serialize)]
pub struct EventJson<'a> {
    seq: Seq,
    id: EventId,
    #[serde(serialize_with = "rfc3339")]
    time: Time,
    kind: &'a str,
    project: ProjectId,
    session_id: Option<&'a str>,
    agent_id: Option<&'a str>,
    cycle: u32,
    breadcrumb: String,
    summary: String,
    /// An empty object if the event was erased.
    data: &'a RawValue,
}

impl<'a> EventJson<'a> {
    pub fn new(event: &'a Event, places: &mut PlaceLookup) -> Result<Self> {
        Ok(Self {
            seq: event.seq,
            id: event.header.id,
            time: event.header.time,
            kind: event.kind.name(),
            project: places.project(event.place)?,
            session_id: event.header.session_id.as_deref(),
            agent_id: event.header.agent_id.as_deref(),
            cycle: event.cycle,
            breadcrumb: event.breadcrumb().to_string(),
            summary: event.summary(),
            data: event.data.as_deref().map_or_else(|| serde_json::from_str("{}"), Ok)?,
        })
    }
}
