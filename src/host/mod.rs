//! A host's wire format, turned into events. Only this module knows any tool's name.

pub mod claude;
mod codex;
mod protocol;
mod spec;
mod tools;
mod wire;

use std::fmt;
use std::path::{Path, PathBuf};

pub use protocol::reply;
pub use spec::{ContextCap, HostSpec};
pub use wire::{Fields, parse_json};

use crate::event::{Action, Body, Draft, Identity, Origin, Place, Raw};
use crate::util::error::{Error, Result};
use crate::util::time::Time;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    /// Claude Code
    #[default]
    Claude,
    /// Codex CLI
    Codex,
}

/// One hook call, in words that belong to no host.
#[derive(Debug, Clone)]
pub struct HostEvent {
    pub host: Host,
    pub session_id: String,
    pub agent_id: Option<String>,
    pub prompt_id: Option<String>,
    pub cwd: Option<PathBuf>,
    /// What the host's transcript would know it by, too.
    pub key: Option<String>,
    pub body: Body,
    pub raw: Raw,
    /// Set if the host takes context in reply.
    pub opening: Option<BriefingPoint>,
}

/// A moment at which a conversation can be briefed.
#[derive(Debug, Clone, PartialEq)]
pub enum BriefingPoint {
    /// With the host's `source`.
    Session(String),
    Subagent,
}

impl Host {
    pub const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    pub fn spec(self) -> &'static HostSpec {
        match self {
            Self::Claude => &claude::SPEC,
            Self::Codex => &codex::SPEC,
        }
    }

    /// The host that an event's header names.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|host| host.name() == name)
    }

    pub fn name(self) -> &'static str {
        self.spec().name
    }

    pub fn process_id(self) -> Option<u32> {
        (self.spec().process_id)()
    }

    pub fn project_folder(self) -> Option<PathBuf> {
        (self.spec().project_folder)()
    }

    /// Whose payload it is, if it was given as this host's. `None` for Cursor's, which runs the
    /// hooks in Claude Code's settings and is not recorded.
    pub fn detect(self, payload: &Fields) -> Option<Self> {
        let has = |field| payload.0.contains_key(field);
        if has("cursor_version") || (has("conversation_id") && !has("session_id")) {
            return None;
        }
        Some(if codex::has_sent(payload) { Self::Codex } else { self })
    }

    /// `event` stands in for a payload that does not name its own.
    pub fn translate(self, mut payload: Fields, event: Option<&str>) -> Result<HostEvent> {
        let session_id = payload.id("session_id").ok_or_else(|| {
            Error::new("the payload has no session_id")
                .hint("`hookctl hook` is for the host to call")
        })?;
        let event = payload.text("hook_event_name").or(event.map(str::to_owned));
        Ok(protocol::read(self, session_id, &event.unwrap_or_default(), payload))
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spec().title)
    }
}

/// The session whose agent runs this command. With one host inside the other, both sets of
/// variables are there; Codex is far more often the inner one.
pub fn session_id() -> Option<String> {
    codex::session_id().or_else(claude::session_id)
}

/// Whether an agent, not a person, is running this command.
pub fn is_agent() -> bool {
    codex::session_id().is_some() || claude::is_agent()
}

impl HostEvent {
    /// Adds what the payload does not say: where a command ran, and the branch.
    pub fn add_location(&mut self, cwd: Option<&Path>, branch: Option<&str>) {
        match &mut self.body {
            Body::SessionStarted(start) => start.branch = branch.map(Into::into),
            Body::TurnEnded(turn) => turn.branch = branch.map(Into::into),
            other => {
                let action = other.tool_call_mut().map(|call| &mut call.action);
                if let Some(Action::Command(command)) = action {
                    command.folder = cwd.map(|cwd| cwd.to_string_lossy().into_owned());
                }
            }
        }
    }

    pub fn into_draft(self, origin: Origin, time: Time, place: Place) -> Draft {
        let identity = Identity {
            host: self.host.name(),
            session_id: Some(&self.session_id),
            agent_id: self.agent_id.as_deref(),
            key: self.key.as_deref(),
        };
        let mut draft = Draft::new(identity, origin, time, place, self.body, self.raw);
        draft.header.prompt_id = self.prompt_id;
        draft
    }
}
