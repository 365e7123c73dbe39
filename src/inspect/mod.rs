//! Answers about the past, for the command line, MCP and the timeline to render.

pub mod conflicts;
pub mod conversation;
pub mod cycles;
pub mod markdown;
pub mod matches;
pub mod profiles;
mod reference;
pub mod report;
pub mod resume;
pub mod sessions;
pub mod show;
pub mod stranded;
pub mod why;
pub mod work;

use serde_json::Value;

use crate::event::Event;
use crate::project::{EventJson, PlaceLookup};
use crate::store::Store;
use crate::util::Result;

/// Returns a function that converts events to the JSON that `events --json` prints.
fn event_to_json(store: &Store) -> impl FnMut(&Event) -> Result<Value> {
    let mut places = PlaceLookup::new(store);
    move |event| Ok(serde_json::to_value(EventJson::new(event, &mut places)?)?)
}
