use anstyle::Style;

use super::filters;
use super::output::{self, Output, say, say_json};
use crate::inspect::work::status;
use crate::project::Selection;
use crate::util::Result;

const INDENT: &str = "  ";
const MAX_WIDTH: usize = 160;

/// Where was I: each branch with recent work, what is open, and how to resume
///
/// Recent means within two weeks of the latest work, unless --since says otherwise.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl status
  hookctl status --all --since 3d
  hookctl status --json | jq -r .resume")]
pub struct Args {
    #[command(flatten)]
    scope: Selection,
    /// Only the newest N; 0 for all [default: 10, or all with --json]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let filter = args.scope.filter(&context, &store)?;
    let limit = filters::limit(args.limit.unwrap_or(if args.json { 0 } else { 10 }));
    let status =
        status::gather(&context, &store, &args.scope, &filter, limit.unwrap_or(usize::MAX))?;
    if args.json {
        return say_json(&status.branches);
    }
    if status.branches.is_empty() {
        return say(args.scope.empty_message(&store, "sessions")?);
    }
    let bold = if output::has_colour() { Style::new().bold() } else { Style::new() };
    let width = output::max_width().unwrap_or(MAX_WIDTH).saturating_sub(INDENT.len()).max(20);
    let mut output = Output::new();
    for (number, branch) in status.branches.iter().enumerate() {
        let gap = if number == 0 { "" } else { "\n" };
        let heading = branch.heading(args.scope.all || status.has_several_folders());
        output.styled_line(format!("{gap}{bold}{heading}{bold:#}"))?;
        branch.lines(width).iter().try_for_each(|line| output.line(format!("{INDENT}{line}")))?;
    }
    if status.omitted > 0 {
        output.line(format!("\nAnd {} more: `--limit 0` lists all.", status.omitted))?;
    }
    output.flush()
}
