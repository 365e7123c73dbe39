use super::filters;
use super::output::say;
use crate::inspect::work::report;
use crate::project::Selection;
use crate::util::Result;

/// Print what was asked, decided and done, as Markdown for a stand-up or a pull request
///
/// It covers the last seven days, or all the work of the branch or session that you name.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl report --since yesterday
  hookctl report --branch retry-uploads
  hookctl report --all --since 2026-03-02 --until 2026-03-08")]
pub struct Args {
    #[command(flatten)]
    scope: Selection,
    /// At most about N lines; 0 for all
    #[arg(long, short = 'n', value_name = "N", default_value_t = report::DEFAULT_LINES)]
    limit: usize,
}

pub fn run(Args { scope, limit }: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let filter = scope.filter(&context, &store)?;
    let max_lines = filters::limit(limit).unwrap_or(usize::MAX);
    let things = if scope.is_narrowed() { "sessions" } else { "sessions of the last seven days" };
    match report::page(&context, &store, &scope, &filter, max_lines)? {
        Some(page) => say(page),
        None => say(scope.empty_message(&store, things)?),
    }
}
