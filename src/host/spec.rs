//! The table of what differs between hosts. Each host's folder fills in one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Fields, TranscriptSpec};
use crate::event::Body;
use crate::util::{Result, Version};

pub struct HostSpec {
    /// As stored in events, and as the value of `--host`.
    pub name: &'static str,
    /// The name shown to users.
    pub title: &'static str,

    /// The payload's field that names the turn.
    pub prompt_id_field: &'static str,
    /// Translates a payload. `None` for an event that `protocol` translates for all hosts.
    pub body: fn(event: &str, payload: &mut Fields) -> Option<Body>,
    pub context_cap: ContextCap,
    /// Some versions send a subagent's compaction as if it were the main thread's.
    pub has_unmarked_compactions: bool,
    /// Where its transcripts are, below the user's folder.
    pub transcript_folders: &'static [&'static str],
    /// Whether an absolute path is a plan or a memory file that the host has the agent write.
    pub is_own_file: fn(&Path) -> bool,
    /// How hooks read its transcripts.
    pub transcripts: TranscriptSpec,

    /// The host's own process, from a hook's environment.
    pub process_id: fn() -> Option<u32>,
    /// Whether no person is at the session, from a hook's environment.
    pub is_unattended: fn() -> bool,
    /// The folder that the session started in, from a hook's environment.
    pub project_folder: fn() -> Option<PathBuf>,
    /// Puts a folder on the PATH of the agent's shell. False if the host offers no way to.
    pub extend_agent_path: fn(&Path) -> Result<bool>,

    /// The folder of the user's own settings.
    pub user_folder: fn() -> Result<PathBuf>,
    /// The folder of a project's settings.
    pub folder_name: &'static str,
    /// The file in those folders that holds the hooks.
    pub settings_file: &'static str,
    /// A project's settings that are not committed, if the host has those.
    pub local_settings_file: Option<&'static str>,
    /// The file that lists the user's MCP servers. A host without one gets no extras at all.
    pub mcp_file: Option<fn() -> Result<PathBuf>>,
    /// The program whose `--version` decides which events can be registered.
    pub versioned_program: Option<&'static str>,
    /// The release that brought each event.
    pub events_since: &'static [(&'static str, Version)],
    /// The release from which an entry can list its arguments, and so run with no shell.
    pub arguments_since: Option<Version>,
    /// The tools whose start is hooked, if not those of `hooks/hooks.json`.
    pub started_tools: Option<&'static str>,
    /// The events of `hooks/hooks.json` that no release has.
    pub missing_events: &'static [&'static str],
    /// Where the user must approve new hooks before they run.
    pub approval_command: Option<&'static str>,

    pub resume: ResumeSpec,
}

/// How to start a host on an earlier session.
pub struct ResumeSpec {
    pub program: &'static str,
    /// The argument before the session's id.
    pub argument: &'static str,
    /// The transcripts that the host still has, by session. `None` if its folder is not found.
    pub transcripts: fn() -> Option<HashMap<String, PathBuf>>,
    /// The folder from which the host finds a transcript. `place` is where the session last worked.
    pub folder: fn(transcript: &Path, place: &Path) -> PathBuf,
    /// The arguments that start a new session which is told this text.
    pub briefed: fn(&str) -> Vec<String>,
}

/// The longest briefing that a host passes to the model without cutting it.
#[derive(Debug, Clone, Copy)]
pub struct ContextCap {
    pub size: usize,
    /// Measures a text in the unit that the host counts in.
    pub measure: fn(&str) -> usize,
}
