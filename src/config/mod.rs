//! The user's settings. There is no per-project file: a cloned repository must not steer hookctl.

mod paths;
mod salvage;

use serde::Deserialize;

pub use paths::{Paths, env_text, home};

use crate::event::StartSource;
use crate::util::{Error, IoContext, Result, files, text_file};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub store: StoreConfig,
    pub redact: RedactConfig,
    pub semantic: SemanticConfig,
    pub exclude: ExcludeConfig,
    pub briefing: Budgets,
    pub memory: MemoryConfig,
    pub export: ExportConfig,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StoreConfig {
    /// Unset, a new store gets WAL and an existing one keeps the mode it has.
    pub journal_mode: Option<JournalMode>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JournalMode {
    Wal,
    /// A rollback journal: slower, but safe on a network file system.
    Delete,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RedactConfig {
    /// Regular expressions for secrets that the built-in table does not know.
    pub patterns: Vec<String>,
}

/// What not to record or sync. Entries are folders or globs. `~` is the home folder, and an entry
/// that is not absolute matches at any depth.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExcludeConfig {
    /// Nothing that happens in these is recorded.
    pub projects: Vec<String>,
    /// For a tool call that touches one of these, only the tool's name is recorded.
    pub paths: Vec<String>,
    /// These are recorded, but `sync` does not send them. An entry may also name a remote.
    pub sync: Vec<String>,
    /// Set if the config may have exclusions that could not be read. Nothing is recorded then.
    #[serde(skip)]
    pub is_unknown: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MemoryConfig {
    /// Add a line in mid-session when something is named that an earlier session dealt with.
    pub reminders: bool,
}

impl Default for MemoryConfig {
    fn default() -> Self {
        Self { reminders: true }
    }
}

/// What is exported automatically when a session ends.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExportConfig {
    pub deltas: DeltaHome,
    pub session_ctx: CtxVersion,
}

/// Where session deltas are written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DeltaHome {
    Off,
    #[default]
    Data,
    Repository,
}

/// Which version of the session-ctx format is written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CtxVersion {
    #[default]
    Off,
    V1,
    V2,
}

/// The most characters that a briefing may take, by what started the session.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budgets {
    pub compact: usize,
    pub startup: usize,
    pub clear: usize,
    pub resume: usize,
    pub subagent: usize,
}

impl Default for Budgets {
    fn default() -> Self {
        Self { compact: 8_000, startup: 6_000, clear: 2_000, resume: 1_500, subagent: 1_500 }
    }
}

impl Budgets {
    pub fn of(&self, source: StartSource) -> usize {
        match source {
            StartSource::Startup => self.startup,
            StartSource::Compact => self.compact,
            StartSource::Clear => self.clear,
            StartSource::Resume | StartSource::Fork => self.resume,
            StartSource::Subagent => self.subagent,
        }
    }
}

pub fn hooks_are_disabled() -> bool {
    env_text("HOOKCTL_DISABLE").is_some_and(|value| value != "0")
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SemanticConfig {
    /// A name on Hugging Face, or a folder's path that begins with `/` or `~/`.
    pub model: String,
    /// How long one search may spend on embedding what has no embedding yet.
    pub seconds: u64,
}

impl Default for SemanticConfig {
    fn default() -> Self {
        Self { model: "sentence-transformers/all-MiniLM-L6-v2".into(), seconds: 7 }
    }
}

impl Config {
    /// Reads the config file. A missing file gives the defaults.
    pub fn load(paths: &Paths) -> Result<Self> {
        let path = &paths.config;
        let bytes = match std::fs::read(path) {
            // If a parent is not a folder, opening the store reports that.
            Err(error) if error.kind() == std::io::ErrorKind::NotADirectory => None,
            other => files::if_present(other).cannot("read", path)?,
        };
        let Some(bytes) = bytes else { return Ok(Self::default()) };
        let text = text_file::decode(&bytes);
        text_file::check_readable(&text).map_err(|error| error.in_file(path))?;
        toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or("");
            let line = before.matches('\n').count() + 1;
            Error::new(format!("{}:{line}: {}", path.display(), error.message().trim()))
                .hint("correct or remove that line")
        })
    }
}
