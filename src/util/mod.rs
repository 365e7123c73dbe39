//! Small tools that know nothing of events.

mod error;
pub mod files;
pub mod lines;
mod process;
pub mod progress;
pub mod text;
pub mod text_file;
pub mod time;

pub use error::{Error, ErrorKind, IoContext, Result};
pub use files::Care;
pub use process::{Running, Version};
pub use time::{Time, rfc3339};

/// The `tracing` target of a warning that concerns only whoever typed the command, and so stays
/// out of the diagnostic log.
pub const STDERR_ONLY: &str = "hookctl::stderr_only";
