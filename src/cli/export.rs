use super::{export_events, export_sessions};
use crate::util::error::Result;

/// Write what was recorded in a format that other tools read
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    format: ExportFormat,
}

#[derive(clap::Subcommand)]
enum ExportFormat {
    Delta(export_sessions::DeltaArgs),
    SessionCtx(export_sessions::CtxArgs),
    Events(export_events::Args),
}

pub fn run(args: Args) -> Result<()> {
    match args.format {
        ExportFormat::Delta(args) => export_sessions::delta(args),
        ExportFormat::SessionCtx(args) => export_sessions::session_ctx(args),
        ExportFormat::Events(args) => export_events::run(args),
    }
}
