//! The session, turn and place of a rollout's row, and the events built from them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::event::Body;
use crate::host::{Fields, Host, TimedEvent, protocol};
use crate::util::Time;

/// What all events of one row have in common. Earlier rows set most of it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RowContext {
    pub session: String,
    pub agent: Option<String>,
    pub turn: Option<String>,
    pub cwd: String,
    pub branch: Option<String>,
    pub time: Time,
}

impl RowContext {
    /// Translates the payload of the hook `event`, made of this context and `fields`. If that gives
    /// the event no key, it gets `key`.
    pub fn hook(&self, event: &str, key: &str, fields: Value) -> TimedEvent {
        let mut payload = Fields::from(fields);
        let cwd = Some(&self.cwd).filter(|cwd| !cwd.is_empty());
        for (name, id) in
            [("turn_id", self.turn.as_ref()), ("agent_id", self.agent.as_ref()), ("cwd", cwd)]
        {
            payload.0.extend(id.map(|id| (name.to_owned(), id.as_str().into())));
        }
        let mut host_event = protocol::read(Host::Codex, self.session.clone(), event, payload);
        host_event.key.get_or_insert_with(|| key.to_owned());
        host_event.add_location(cwd.map(AsRef::as_ref), self.branch.as_deref());
        TimedEvent { time: self.time, host_event, is_blocked: false }
    }

    /// Builds an event for something that no hook payload can express.
    pub fn event(&self, key: &str, body: Body) -> TimedEvent {
        let mut timed = self.hook("", key, Value::Null);
        timed.host_event.body = body;
        timed
    }

    /// A key within this turn. Rows have no ids, and a fork copies them to other lines.
    pub fn key(&self, what: &str) -> String {
        match &self.turn {
            Some(turn) => format!("{turn} {what}"),
            None => format!("{} {what}", self.time.timestamp_millis()),
        }
    }
}
