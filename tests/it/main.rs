//! Drives the built binary as a user or a host would. One crate, so that it links once.

mod bad_input;
mod briefing;
mod conflicts;
mod cycles;
mod deltas;
mod export_events;
mod hosts;
mod install;
mod listing;
mod mcp;
mod notes;
mod other_tools;
mod projects;
mod recording;
mod sandbox;
mod search;
mod semantic;
mod session_ctx;
mod show;
mod statusline;
mod sync;
mod synthesis;
mod timeline;
mod transcripts;
mod upkeep;
mod why;
