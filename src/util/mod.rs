//! Small tools that know nothing of events.

pub mod error;
pub mod files;
pub mod lines;
pub mod process;
pub mod progress;
pub mod text;
pub mod text_file;
pub mod time;
