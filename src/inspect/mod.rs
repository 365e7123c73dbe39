//! Answers about the past, for the command line, MCP and the timeline to render.

pub mod conflicts;
pub mod cycles;
pub mod profiles;
mod reference;
pub mod report;
pub mod sessions;
pub mod show;
pub mod why;
