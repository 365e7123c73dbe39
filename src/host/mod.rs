//! A host's wire format, turned into events. Only this module knows any tool's name.

pub mod claude;
mod codex;
mod command;
mod protocol;
mod tools;
mod wire;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

pub use wire::{Fields, parse_json};

use crate::error::{Error, Result};
use crate::event::{Action, Body, Draft, Identity, Origin, Place, Raw, Time};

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
pub struct Happening {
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
    pub opening: Option<Opening>,
}

/// A moment at which a conversation can be briefed.
#[derive(Debug, Clone, PartialEq)]
pub enum Opening {
    /// With the host's `source`.
    Session(String),
    Subagent,
}

/// The most context that a host passes on whole.
#[derive(Debug, Clone, Copy)]
pub struct ContextCap {
    pub size: usize,
    pub measure: fn(&str) -> usize,
}

impl Host {
    /// Whose payload it is, if it was given as this host's. `None` for Cursor's, which runs the
    /// hooks in Claude Code's settings and is not recorded.
    pub fn behind(self, payload: &Fields) -> Option<Self> {
        let has = |field| payload.0.contains_key(field);
        if has("cursor_version") || (has("conversation_id") && !has("session_id")) {
            return None;
        }
        Some(if codex::has_sent(payload) { Self::Codex } else { self })
    }

    /// `event` stands in for a payload that does not name its own.
    pub fn translate(self, mut payload: Fields, event: Option<&str>) -> Result<Happening> {
        let session_id = payload.id("session_id").ok_or_else(|| {
            Error::new("the payload has no session_id")
                .hint("`hookctl hook` is for the host to call")
        })?;
        let event = payload.text("hook_event_name").or(event.map(str::to_owned));
        let dialect = match self {
            Self::Claude => claude::DIALECT,
            Self::Codex => codex::DIALECT,
        };
        Ok(dialect.read(session_id, &event.unwrap_or_default(), payload))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }

    pub fn context_cap(self) -> ContextCap {
        match self {
            Self::Claude => {
                ContextCap { size: 10_000, measure: |text| text.encode_utf16().count() }
            }
            Self::Codex => ContextCap { size: 10_000, measure: str::len },
        }
    }

    /// The host's process. Codex tells nothing through the environment, and when it runs inside
    /// Claude Code, what it inherits is not about it.
    pub fn process_id(self) -> Option<u32> {
        claude::process_id().filter(|_| self == Self::Claude)
    }

    /// The folder that the session started in.
    pub fn project_folder(self) -> Option<PathBuf> {
        claude::project_folder().filter(|_| self == Self::Claude)
    }

    /// Puts `folder` on the PATH of the agent's shell. False if the host offers no way to.
    pub fn extend_agent_path(self, folder: &Path) -> Result<bool> {
        Ok(self == Self::Claude && claude::extend_agent_path(folder)?)
    }

    /// What to print: `context` for the model, `message` for the user. Nothing if both are empty.
    pub fn reply(self, opening: &Opening, context: &str, message: &str) -> Option<Value> {
        let event = match opening {
            Opening::Session(_) => "SessionStart",
            Opening::Subagent => "SubagentStart",
        };
        let mut reply = Map::new();
        if !context.is_empty() {
            let output = serde_json::json!({"hookEventName": event, "additionalContext": context});
            reply.insert("hookSpecificOutput".into(), output);
        }
        if !message.is_empty() {
            reply.insert("systemMessage".into(), message.into());
        }
        (!reply.is_empty()).then(|| reply.into())
    }

    /// What to print at a start or a prompt for the user alone.
    pub fn message(self, message: &str) -> Value {
        serde_json::json!({"systemMessage": message})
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

impl Happening {
    /// Adds what the payload does not say: where a command ran, and the branch.
    pub fn situate(&mut self, cwd: Option<&Path>, branch: Option<&str>) {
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
