use super::filters;
use super::output::{Table, local_time, say_json, short_id};
use crate::event::Lane;
use crate::inspect::cycles::{self, Compacted};
use crate::project::Selection;
use crate::store::Filter;
use crate::util::Result;
use crate::util::text::count;

const LOSSES_SHOWN: usize = 6;

/// List the compactions, and what each summary no longer mentions
///
/// Under each stand the sentences of yours and the edited files that the client's summary lacks,
/// judged by shared words.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl cycles
  hookctl cycles --session 7c01 --json | jq .lost_sentences")]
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
    let among = args.scope.filter(&context, &store)?;
    let limit = filters::limit(args.limit.unwrap_or(if args.json { 0 } else { 10 }));
    let events = store.list(&Filter { lanes: vec![Lane::Cycle], limit, ..among })?;
    let compactions = cycles::describe(&store, &events)?;
    if args.json {
        return say_json(&compactions);
    }
    let mut table =
        Table::new(&["CYCLE", "TIME", "SESSION", "TRIGGER", "AFTER", "SUMMARY", "NOT MENTIONED"]);
    for compaction in &compactions {
        table.row(row(compaction))?;
        compaction.losses().take(LOSSES_SHOWN).for_each(|loss| table.detail(&loss));
        if let more @ 1.. = compaction.losses().skip(LOSSES_SHOWN).count() {
            table.detail(&format!("and {more} more: `hookctl show {}`", compaction.seq));
        }
    }
    table.finish(&args.scope.empty_message(&store, "compactions")?)
}

fn row(compaction: &Compacted) -> Vec<String> {
    let lost = compaction.lost_sentences.as_ref().zip(compaction.lost_files.as_ref());
    let cells = [
        Some(compaction.cycle.to_string()),
        Some(local_time(compaction.time)),
        compaction.session_id.as_deref().map(short_id),
        compaction.trigger.clone(),
        compaction.lasted_seconds.map(format_duration),
        compaction.summary_chars.map(|chars| count(chars, "char")),
        lost.map(|(said, files)| {
            format!("{}, {}", count(said.len(), "sentence"), count(files.len(), "file"))
        }),
    ];
    cells.into_iter().map(|cell| cell.unwrap_or_else(|| "-".into())).collect()
}

fn format_duration(seconds: i64) -> String {
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => format!("{}m", seconds / 60),
        _ => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
    }
}
