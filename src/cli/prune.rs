use super::filters::ProjectScope;
use super::output::say;
use crate::upkeep::prune;
use crate::util::{Result, Time, text, time};

/// Drop old tool output, and shrink the store
///
/// Prompts, notes, commands, test results, commits and counts stay, so briefings do not change.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl prune --all
  hookctl prune --older-than 7d --dry-run")]
pub struct Args {
    /// Only output from before this time: 12h, 7d, 2026-03-01, now
    #[arg(long, value_name = "TIME", default_value = "30d", value_parser = time::start)]
    older_than: Time,
    #[command(flatten)]
    scope: ProjectScope,
    /// Say how much would go, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let plan = prune::plan(&store, args.scope.places(&context, &store)?, args.older_than)?;
    let (bytes, events) = (text::size(plan.bytes), text::count(plan.seqs.len(), "event"));
    if args.dry_run {
        return say(format!("This would drop {bytes} of output from {events}."));
    }
    let before = text::size(store.bytes());
    prune::execute(&context, &store, &plan)?;
    let after = text::size(store.bytes());
    say(format!(
        "Dropped {bytes} of output from {events}. The store went from {before} to {after}."
    ))
}
