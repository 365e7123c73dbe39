//! The session, time and place of a transcript row, and the events built from them.

use std::rc::Rc;

use serde_json::Value;

use crate::event::Body;
pub use crate::host::{EventQueue, TimedEvent};
use crate::host::{Fields, Host, protocol};
use crate::util::Time;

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
        TimedEvent { time: self.time, host_event, is_blocked: false }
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
