use anstyle::{AnsiColor, Style};

use super::filters::{self, Filters};
use super::output::{self, Output};
use crate::config::Paths;
use crate::host;
use crate::inspect::matches::{Marks, MatchList};
use crate::project::{Context, EventJson, PlaceLookup};
use crate::search::{self, Hit, Hits, Query};
use crate::store::{Filter, Store};
use crate::util::{Result, STDERR_ONLY, text};

const MAX_WIDTH: usize = 220;

/// Find prompts, answers, notes, commands, errors, paths and summaries; best first
///
/// Give up to three keywords, which must all occur, or a question, or paste an error. "Double quotes"
/// keep words together, and a word that ends in * is a beginning. Any part of a breadcrumb finds its
/// events.
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  hookctl search retry backoff
  hookctl search 'what did we decide about the retry limit?'
  hookctl search '"bounded queue"' --kind prompt_submitted --all
  hookctl search src/upload.rs --since 3d
  hookctl search --semantic login bug
  hookctl search g_9e41b07 --json
  hookctl search -- --no-verify"#)]
pub struct Args {
    /// The words to look for
    #[arg(required_unless_present = "embed_all")]
    query: Vec<String>,
    /// Also find prompts, answers and notes by meaning; needs `./install.sh --semantic`
    #[arg(long)]
    semantic: bool,
    /// Embed everything for --semantic now, rather than a little with each search
    #[arg(long)]
    embed_all: bool,
    #[command(flatten)]
    filters: Filters,
    /// Only the best N; 0 for all
    #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Print whole events as JSON Lines
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let query = Query::parse(&args.query.join(" "));
    let query = query.asked_by_agent(&store, host::session_id().as_deref())?;
    let filter =
        Filter { limit: filters::limit(args.limit), ..args.filters.filter(&context, &store)? };
    let Context { paths, config, .. } = &context;
    if args.embed_all {
        let count = search::semantic::embed_all(paths, &config.semantic, &store, &filter)?;
        if args.query.is_empty() {
            return output::say(format!("--semantic covers {}.", text::count(count, "event")));
        }
    }
    let hits = if args.semantic || args.embed_all {
        search::semantic::hits(paths, &config.semantic, &store, &query, &filter)?
    } else {
        search::hits(paths, &store, &query, &filter)?
    };
    for caveat in &hits.caveats {
        tracing::warn!(target: STDERR_ONLY, "{caveat}");
    }
    match hits.best() {
        best if args.json => print_json(&store, best),
        [] => output::say(args.filters.scope.empty_message(&store, "events")?),
        _ => print_matches(paths, &store, &hits, &query, args.filters.scope.all),
    }
}

fn print_json(store: &Store, hits: &[Hit]) -> Result<()> {
    let mut places = PlaceLookup::new(store);
    let mut output = Output::new();
    for Hit { event, .. } in hits {
        output.json(&EventJson::new(event, &mut places)?)?;
    }
    output.flush()
}

fn print_matches(
    paths: &Paths,
    store: &Store,
    hits: &Hits,
    query: &Query,
    with_folder: bool,
) -> Result<()> {
    let marks = |style: Style| {
        let style = if output::has_colour() { style } else { Style::new() };
        Marks(style.to_string(), format!("{style:#}"))
    };
    let list = MatchList {
        paths,
        store,
        query,
        hits,
        with_folder,
        width: output::max_width().map_or(MAX_WIDTH, |width| width.min(MAX_WIDTH)),
        title_marks: marks(Style::new().bold()),
        match_marks: marks(AnsiColor::Yellow.on_default().bold()),
    };
    let mut output = Output::new();
    output.styled_line(list.text(hits.best())?)?;
    output.flush()
}
