//! A host's wire format, turned into events. Only this module knows any tool's name.

pub mod claude;
mod command;
mod wire;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

pub use wire::{Fields, parse_json};

use crate::error::Result;
use crate::event::{Action, Body, Draft, Identity, Origin, Place, Raw, Time};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    #[default]
    Claude,
}

/// One hook call, in words that belong to no host.
#[derive(Debug, Clone)]
pub struct Happening {
    pub host: &'static str,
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
    /// `event` stands in for a payload that does not name its own.
    pub fn translate(self, payload: Fields, event: Option<&str>) -> Result<Happening> {
        match self {
            Self::Claude => claude::translate(payload, event),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => claude::NAME,
        }
    }

    pub fn context_cap(self) -> ContextCap {
        match self {
            Self::Claude => {
                ContextCap { size: 10_000, measure: |text| text.encode_utf16().count() }
            }
        }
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
            host: self.host,
            session_id: Some(&self.session_id),
            agent_id: self.agent_id.as_deref(),
            key: self.key.as_deref(),
        };
        let mut draft = Draft::new(identity, origin, time, place, self.body, self.raw);
        draft.header.prompt_id = self.prompt_id;
        draft
    }
}
