use super::export_events;
use crate::error::Result;

/// Write what was recorded in a format that other tools read
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Format {
    Events(export_events::Args),
}

pub fn run(args: Args) -> Result<()> {
    match args.format {
        Format::Events(args) => export_events::run(args),
    }
}
