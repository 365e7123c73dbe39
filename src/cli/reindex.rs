use super::output::say;
use crate::project::Context;
use crate::upkeep::repair;
use crate::util::Result;

/// Rebuild every table and index that is derived from the events
///
/// It acts on the whole store. The search index is rebuilt by the next search.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl reindex")]
pub struct Args {}

pub fn run(Args {}: Args) -> Result<()> {
    say(repair::reindex(&Context::load()?)?)
}
