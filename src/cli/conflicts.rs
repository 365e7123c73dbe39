use super::filters;
use super::output::{Table, local_time, say_json, short_id};
use crate::inspect::conflicts::{self, Conflict, SessionEdit};
use crate::project::Selection;
use crate::util::Result;

/// List the files that two sessions changed at the same time, or with no commit between
///
/// A session that is still open counts as working. A session never conflicts with one that it continues through
/// /clear or a fork.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl conflicts
  hookctl conflicts --since 2d --json")]
pub struct Args {
    #[command(flatten)]
    scope: Selection,
    /// Only the newest N; 0 for all [default: 50, or all with --json]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let all = conflicts::among(&store, &args.scope.filter(&context, &store)?)?;
    let limit = filters::limit(args.limit.unwrap_or(if args.json { 0 } else { 50 }));
    let mut newest = all.iter().skip(limit.map_or(0, |limit| all.len().saturating_sub(limit)));
    if args.json {
        return say_json(newest);
    }
    let mut table = Table::new(&["TIME", "EARLIER", "LATER", "WHY", "FILE"]);
    newest.try_for_each(|conflict| table.row(row(conflict)))?;
    table.finish(&args.scope.empty_message(&store, "conflicts")?)
}

fn row(conflict: &Conflict) -> Vec<String> {
    let side = |edit: &SessionEdit| format!("{} #{}", short_id(&edit.session_id), edit.seq);
    let why = match (conflict.overlapping, &conflict.same_commit) {
        (true, Some(_)) => "overlap, no commit",
        (true, None) => "overlap",
        (false, _) => "no commit",
    };
    let Conflict { earlier, later, path, .. } = conflict;
    vec![local_time(later.time), side(earlier), side(later), why.into(), path.clone()]
}
