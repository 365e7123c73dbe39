use std::time::Duration;

use super::filters::{self, Filters};
use super::output::{EVENT_COLUMNS, Output, Table, event_row};
use crate::event::Seq;
use crate::project::{EventJson, PlaceLookup};
use crate::record;
use crate::store::{Filter, Store};
use crate::util::Result;

const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// List the log, oldest first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl events --since 2h
  hookctl events --kind prompt_submitted --limit 0
  hookctl events --session 7c01 --json | jq .summary
  hookctl events --follow")]
pub struct Args {
    #[command(flatten)]
    filters: Filters,
    /// Only the newest N; 0 for all
    #[arg(long, short = 'n', value_name = "N", default_value_t = 50)]
    limit: usize,
    /// Keep printing events as they arrive
    #[arg(long, short)]
    follow: bool,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let mut table = Table::new(&EVENT_COLUMNS);
    let mut seen = store.last_seq()?;
    let filter =
        Filter { limit: filters::limit(args.limit), ..args.filters.filter(&context, &store)? };
    print(&store, &filter, seen, args.json, &mut table)?;
    if !args.follow {
        if !args.json && table.is_empty() {
            table.finish(&args.filters.scope.empty_message(&store, "events")?)?;
        }
        return Ok(());
    }
    loop {
        std::thread::sleep(POLL_INTERVAL);
        record::catch_up(&context, &store);
        let newest = store.last_seq()?;
        if newest > seen {
            // Rebuild the filter, as the project may have gained a place.
            let filter = Filter { after: Some(seen), ..args.filters.filter(&context, &store)? };
            print(&store, &filter, newest, args.json, &mut table)?;
            seen = newest;
        }
    }
}

/// Events after `newest` are left for the next round, so that none is printed twice.
fn print(store: &Store, filter: &Filter, newest: Seq, json: bool, table: &mut Table) -> Result<()> {
    let mut output = Output::new();
    let mut places = PlaceLookup::new(store);
    store.each(filter, |event| {
        if event.seq > newest {
            return Ok(());
        }
        if json {
            output.json(&EventJson::new(&event, &mut places)?)
        } else {
            table.row(event_row(&event))
        }
    })?;
    output.flush()?;
    table.flush()
}
