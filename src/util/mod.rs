//! Small tools that know nothing of events.

pub mod error;
pub mod files;
pub mod lines;
pub mod process;
pub mod progress;
pub mod text;
pub mod text_file;
pub mod time;

/// The `tracing` target of a warning that concerns only whoever typed the command, and so stays
/// out of the diagnostic log.
pub const STDERR_ONLY: &str = "hookctl::stderr_only";
