use serde::Serialize;

use super::filters::{self, Scope};
use super::output::{Output, Table, local_time, short_id};
use crate::error::Result;
use crate::event::{ProjectId, Time};
use crate::ops::Context;
use crate::ops::listing::{Places, rfc3339};
use crate::store::{Session, Store};

/// List the sessions that have work in them, oldest first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl sessions
  hookctl sessions --all --json")]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
    /// Only the newest N; 0 for all [default: 20, or all with --json]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct SessionJson<'a> {
    session_id: &'a str,
    project: ProjectId,
    host: &'a str,
    #[serde(serialize_with = "rfc3339")]
    started: Time,
    #[serde(serialize_with = "rfc3339")]
    last_event: Time,
    end_reason: Option<&'a str>,
    continues: Option<&'a str>,
    prompts: u32,
    tool_calls: u32,
    edits: u32,
    compactions: u32,
    title: String,
}

pub fn run(args: Args) -> Result<()> {
    let context = Context::load()?;
    let store = context.store()?;
    let places = args.scope.places(&context, &store)?;
    let limit = filters::limit(args.limit.unwrap_or(if args.json { 0 } else { 20 }));
    let mut sessions =
        store.newest_sessions(places.as_deref(), limit.unwrap_or(usize::MAX), Session::has_work)?;
    sessions.reverse();
    if args.json {
        print_json(&store, &sessions)
    } else {
        print_table(&store, &sessions, &args.scope)
    }
}

fn print_json(store: &Store, sessions: &[Session]) -> Result<()> {
    let mut places = Places::new(store);
    let mut output = Output::new();
    for session in sessions {
        output.json(&SessionJson {
            session_id: &session.id,
            project: places.project(session.place)?,
            host: &session.host,
            started: session.first,
            last_event: session.last,
            end_reason: session.ended.as_deref(),
            continues: session.continues.as_deref(),
            prompts: session.prompts,
            tool_calls: session.tool_calls,
            edits: session.edits,
            compactions: session.compactions,
            title: store.session_title(session)?,
        })?;
    }
    output.flush()
}

fn print_table(store: &Store, sessions: &[Session], scope: &Scope) -> Result<()> {
    let mut places = Places::new(store);
    let mut table =
        Table::new(&["SESSION", "LAST EVENT", "FOLDER", "PROMPTS", "EDITS", "FIRST PROMPT"]);
    for session in sessions {
        table.row(vec![
            short_id(&session.id),
            local_time(session.last),
            places.name(session.place)?,
            session.prompts.to_string(),
            session.edits.to_string(),
            store.session_title(session)?,
        ])?;
    }
    table.finish(&scope.nothing(store, "sessions")?)
}
