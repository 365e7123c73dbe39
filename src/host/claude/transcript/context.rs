//! The session, time and place of a transcript row, and the events built from them.

use std::collections::VecDeque;
use std::rc::Rc;

use serde_json::Value;

use crate::event::{Body, EventId, Identity};
use crate::host::{Fields, Host, HostEvent, protocol};
use crate::util::Time;

/// An event read from a transcript, with the time of its row.
#[derive(Debug)]
pub struct TimedEvent {
    pub time: Time,
    pub host_event: HostEvent,
}

impl TimedEvent {
    /// The id that the event will have in the log.
    pub fn id(&self) -> EventId {
        let HostEvent { host, session_id, agent_id, key, body, .. } = &self.host_event;
        let (agent_id, key) = (agent_id.as_deref(), key.as_deref());
        EventId::derive(
            Identity { host: host.name(), session_id: Some(session_id), agent_id, key },
            &body.kind(),
        )
    }
}

/// Events that have been read and wait to be handed to the importer, oldest first.
pub type EventQueue = VecDeque<TimedEvent>;

/// What all events of one row have in common. A row that omits a value inherits the last one.
#[derive(Debug, Clone, Default)]
pub struct RowContext {
    pub session: Rc<str>,
    pub agent: Option<Rc<str>>,
    pub prompt_id: Option<Rc<str>>,
    pub cwd: Option<Rc<str>>,
    pub branch: Option<Rc<str>>,
    pub time: Time,
    /// The row's uuid. It is the deduplication key of an event whose payload provides none.
    pub row: Rc<str>,
}

impl RowContext {
    /// Builds the payload of the hook `event` from this context and `fields`, and translates it.
    pub fn hook<'a>(
        &self,
        event: &str,
        fields: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> TimedEvent {
        let ids = [("prompt_id", &self.prompt_id), ("agent_id", &self.agent), ("cwd", &self.cwd)];
        let ids = ids.into_iter().filter_map(|(name, id)| Some((name, id.as_deref()?.into())));
        let fields = fields.into_iter().filter(|(_, value)| !value.is_null()).chain(ids);
        let payload = Fields(fields.map(|(name, value)| (name.to_owned(), value)).collect());
        let mut host_event = protocol::read(Host::Claude, self.session.to_string(), event, payload);
        host_event.key.get_or_insert_with(|| self.row.to_string());
        let cwd = host_event.cwd.clone();
        host_event.add_location(cwd.as_deref(), self.branch.as_deref());
        TimedEvent { time: self.time, host_event }
    }

    /// Builds an event directly, for something that no hook payload can express.
    pub fn event(&self, body: Body) -> TimedEvent {
        let mut timed = self.hook("", []);
        timed.host_event.body = body;
        timed
    }
}

/// Replaces `known` with the row's value, unless that is missing or empty.
pub fn update(known: &mut Option<Rc<str>>, said: Option<&str>) {
    if let Some(said) = said.filter(|said| !said.is_empty() && Some(*said) != known.as_deref()) {
        *known = Some(said.into());
    }
}
