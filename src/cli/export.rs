use super::{export_events, export_sessions};
use crate::util::error::Result;

/// Write what was recorded in a format that other tools read
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Format {
    Delta(export_sessions::DeltaArgs),
    SessionCtx(export_sessions::CtxArgs),
    Events(export_events::Args),
}

pub fn run(args: Args) -> Result<()> {
    match args.format {
        Format::Delta(args) => export_sessions::delta(args),
        Format::SessionCtx(args) => export_sessions::session_ctx(args),
        Format::Events(args) => export_events::run(args),
    }
}
