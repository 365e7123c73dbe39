use anstyle::{AnsiColor, Style};

use super::filters::{self, Filters};
use super::output::{self, Output};
use crate::event::Event;
use crate::project::{Context, EventJson, PlaceLookup};
use crate::search::{self, Query};
use crate::store::{Filter, Store};
use crate::util::{Result, STDERR_ONLY, text};

const INDENT: &str = "    ";
const SNIPPET_LIMIT: usize = 200;

/// Find prompts, answers, notes, commands, errors, paths and summaries; best first
///
/// Every word must occur. "Double quotes" keep words together, and a word that ends in * is a
/// beginning. Any part of a breadcrumb finds its events.
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  hookctl search retry backoff
  hookctl search '"bounded queue"' --kind prompt_submitted --all
  hookctl search src/upload.rs --since 3d
  hookctl search --semantic login bug
  hookctl search g_9e41b07 --json
  hookctl search -- --no-verify"#)]
pub struct Args {
    /// The words to look for
    #[arg(required = true)]
    query: Vec<String>,
    /// Also find prompts, answers and notes by meaning; needs `./install.sh --semantic`
    #[arg(long)]
    semantic: bool,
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
    let filter =
        Filter { limit: filters::limit(args.limit), ..args.filters.filter(&context, &store)? };
    let Context { paths, config, .. } = &context;
    let hits = if args.semantic {
        search::semantic::hits(paths, &config.semantic, &store, &query, &filter)?
    } else {
        search::hits(paths, &store, &query, &filter)?
    };
    if let Some(caveat) = hits.caveat() {
        tracing::warn!(target: STDERR_ONLY, "{caveat}");
    }
    match hits.events.as_slice() {
        events if args.json => print_json(&store, events),
        [] => output::say(args.filters.scope.empty_message(&store, "events")?),
        events => print_snippets(&store, events, &query, args.filters.scope.all),
    }
}

fn print_json(store: &Store, events: &[Event]) -> Result<()> {
    let mut places = PlaceLookup::new(store);
    let mut output = Output::new();
    for event in events {
        output.json(&EventJson::new(event, &mut places)?)?;
    }
    output.flush()
}

fn print_snippets(store: &Store, events: &[Event], query: &Query, with_folder: bool) -> Result<()> {
    let (faint, mark) = if output::has_colour() {
        (Style::new().dimmed(), AnsiColor::Yellow.on_default().bold())
    } else {
        Default::default()
    };
    let max_width = output::max_width()
        .map_or(SNIPPET_LIMIT, |max_width| max_width.saturating_sub(INDENT.len()));
    let mut places = PlaceLookup::new(store);
    let mut output = Output::new();
    for event in events {
        let mut heading = search::heading(event);
        if with_folder {
            heading = format!("{heading}  {}", text::one_line(&places.name(event.place)?, 40));
        }
        let snippet = search::snippet(event, query, max_width.clamp(20, SNIPPET_LIMIT));
        let snippet = snippet.marked(&mark.to_string(), &format!("{mark:#}"));
        output.styled_line(format!("{faint}{heading}{faint:#}\n{INDENT}{snippet}"))?;
    }
    output.flush()
}
