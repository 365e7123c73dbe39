//! Translates a host's payloads into events. Only this module knows any tool's name.

mod authorship;
pub mod claude;
pub mod codex;
mod foreign;
mod instructions;
mod leftovers;
mod protocol;
mod spec;
mod tools;
mod transcripts;
mod wire;

use std::fmt;
use std::path::{Path, PathBuf};

pub use authorship::{Message, Voice};
pub use instructions::instruction_files;
pub use leftovers::prompt_digest;
pub use protocol::{reminder_reply, reply};
pub use spec::{ContextCap, HostSpec, ResumeSpec};
pub use transcripts::{
    EventQueue, Opening, ReadFrom, TimedEvent, TranscriptParser, TranscriptSpec,
};
pub use wire::{Fields, parse_json};

use crate::event::{Action, Body, Draft, Identity, Origin, Place, Raw};
use crate::util::{Error, Result, Time};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    /// Claude Code
    #[default]
    Claude,
    /// Codex CLI
    Codex,
}

/// One hook call, in a form that is the same for every host.
#[derive(Debug, Clone)]
pub struct HostEvent {
    pub host: Host,
    pub session_id: String,
    pub agent_id: Option<String>,
    pub prompt_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// The deduplication key, which is the same whether a hook or a transcript reports the event.
    pub key: Option<String>,
    pub body: Body,
    /// The payload's fields that were not translated.
    pub raw: Raw,
    /// Set if the host accepts a briefing in reply to this call.
    pub briefing_point: Option<BriefingPoint>,
}

/// A moment at which a conversation can be briefed.
#[derive(Debug, Clone, PartialEq)]
pub enum BriefingPoint {
    /// A session's start, with the payload's `source`, such as "startup" or "compact".
    Session(String),
    Subagent,
}

impl Host {
    pub const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    /// The table of this host's particulars.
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

    /// The id of the host's process, if the hook's environment gives it.
    pub fn process_id(self) -> Option<u32> {
        (self.spec().process_id)()
    }

    /// The folder that the session started in, if the hook's environment gives it.
    pub fn project_folder(self) -> Option<PathBuf> {
        (self.spec().project_folder)()
    }

    /// The folders in which it keeps transcripts, whether they exist or not.
    pub fn transcript_folders(self) -> Result<Vec<PathBuf>> {
        let home = (self.spec().user_folder)()?;
        Ok(self.spec().transcript_folders.iter().map(|name| home.join(name)).collect())
    }

    /// The host that really sent a payload; `self` is the one that `--host` named. `None` for
    /// a host that is not recorded.
    pub fn detect(self, payload: &Fields) -> Option<Self> {
        if foreign::is_foreign(payload) {
            return None;
        }
        Some(if codex::is_codex_payload(payload) { Self::Codex } else { self })
    }

    /// Translates a hook's payload. `event` is used if the payload has no `hook_event_name`.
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

/// Whether a stored path is a host's own file, such as a plan, so that editing it is no work on the
/// project. A path inside the project is stored as a relative one, and never is.
pub fn is_hosts_own(path: &str) -> bool {
    let path = Path::new(path);
    path.is_absolute() && Host::ALL.iter().any(|host| (host.spec().is_own_file)(path))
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

    /// Makes the draft to record, which gives the event its id.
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
