//! What a row says of who, when and where, and the payloads made under it.

use std::collections::VecDeque;
use std::rc::Rc;

use serde_json::Value;

use crate::event::Body;
use crate::host::{Fields, Host, HostEvent, protocol};
use crate::util::time::Time;

/// What a hook would have been told, and when.
#[derive(Debug)]
pub struct TimedEvent {
    pub time: Time,
    pub host_event: HostEvent,
}

pub type Moments = VecDeque<TimedEvent>;

#[derive(Debug, Clone, Default)]
pub struct RowContext {
    pub session: Rc<str>,
    pub agent: Option<Rc<str>>,
    pub prompt_id: Option<Rc<str>>,
    pub cwd: Option<Rc<str>>,
    pub branch: Option<Rc<str>>,
    pub time: Time,
    /// The row's uuid: the key of an event that has none in a hook.
    pub row: Rc<str>,
}

impl RowContext {
    /// The hook call `event`, with these fields of its own.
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

    /// Something that no hook is told.
    pub fn unhooked(&self, body: Body) -> TimedEvent {
        let mut moment = self.hook("", []);
        moment.host_event.body = body;
        moment
    }
}

/// Keeps `known` unless the row says otherwise.
pub fn update(known: &mut Option<Rc<str>>, said: Option<&str>) {
    if let Some(said) = said.filter(|said| !said.is_empty() && Some(*said) != known.as_deref()) {
        *known = Some(said.into());
    }
}
