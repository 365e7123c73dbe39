//! The files and web pages that a session looked at lately. A recap leaves those calls out, as they
//! are the most frequent and only the newest matter.

use crate::event::{Action, Body, Kind, Lane};
use crate::recap::{EventRef, EventText, urls};
use crate::store::{Filter, Store};
use crate::util::{Result, Time};

/// Searches are among them, and a file is often read several times.
const CALLS_READ: usize = 120;
/// They are looked for among this many of the session's events, so that its length costs nothing.
const EVENTS_SEARCHED: u32 = 1500;

/// Both lists are oldest first, and may repeat themselves.
#[derive(Debug, Clone, Default)]
pub struct Lookups {
    pub files: Vec<EventText>,
    pub pages: Vec<EventText>,
}

impl Lookups {
    pub fn read(store: &Store, session: &str, until: Option<Time>) -> Result<Self> {
        let filter = Filter {
            lanes: vec![Lane::Routine],
            kinds: vec![Kind::ToolUsed],
            limit: Some(CALLS_READ),
            until,
            after: store.seq_before_last(session, EVENTS_SEARCHED)?.filter(|_| until.is_none()),
            ..Filter::session(session)
        };
        let mut lookups = Self::default();
        // What a subagent read was never in the main conversation.
        for event in store.list(&filter)?.iter().filter(|event| event.is_main_thread()) {
            let Some(Body::ToolUsed(call)) = event.body() else { continue };
            let mark = EventRef::of(event);
            match call.action {
                Action::Read { path } => lookups.files.push(EventText { mark, text: path }),
                Action::Other { input, .. } => {
                    let url = input["url"].as_str().and_then(|url| urls(url).next());
                    lookups.pages.extend(url.map(|url| EventText { mark, text: url.into() }));
                }
                _ => {}
            }
        }
        Ok(lookups)
    }
}
