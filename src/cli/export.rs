use crate::error::Result;

/// Write what was recorded in a format that other tools read
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Format {}

pub fn run(args: Args) -> Result<()> {
    match args.format {}
}
