use super::{export_events, export_sessions};
use crate::util::Result;

/// Write what was recorded in a format that other tools read
#[derive(clap::Subcommand)]
pub enum Args {
    Delta(export_sessions::DeltaArgs),
    SessionCtx(export_sessions::CtxArgs),
    Events(export_events::Args),
}

pub fn run(args: Args) -> Result<()> {
    match args {
        Args::Delta(args) => export_sessions::delta(args),
        Args::SessionCtx(args) => export_sessions::session_ctx(args),
        Args::Events(args) => export_events::run(args),
    }
}
