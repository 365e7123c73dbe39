use serde::Serialize;

use super::filters::{self, ProjectScope};
use super::output::{Output, Table, local_time, short_id};
use crate::event::ProjectId;
use crate::inspect::profiles::Profiles;
use crate::inspect::sessions::SessionQuery;
use crate::project::PlaceLookup;
use crate::recap::{Profile, WorkType, title};
use crate::store::{Session, Store};
use crate::util::{Result, Time, rfc3339};

/// List the sessions that have work in them, oldest first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl sessions
  hookctl sessions --type troubleshooting --topic uploads
  hookctl sessions --all --json")]
pub struct Args {
    #[command(flatten)]
    scope: ProjectScope,
    /// Only this kind of work
    #[arg(long = "type", value_name = "TYPE", ignore_case = true)]
    work_type: Option<WorkType>,
    /// Only sessions with these words among their topics and keywords
    #[arg(long, value_name = "WORDS")]
    topic: Option<String>,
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
    work_type: WorkType,
    topics: Vec<String>,
    delta_id: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let places = args.scope.places(&context, &store)?;
    let limit = filters::limit(args.limit.unwrap_or(if args.json { 0 } else { 20 }));
    let limit = limit.unwrap_or(usize::MAX);
    let Args { work_type, topic, json: with_profiles, .. } = args;
    let mut profiles = Profiles::new(&context, &store)?;
    let query = SessionQuery { places, work_type, topic, limit, with_profiles };
    let sessions = query.run(&store, &mut profiles)?;
    if args.json {
        if let Err(error) = profiles.give_ids(sessions.iter().map(|(session, _)| session)) {
            tracing::warn!("some sessions have no delta id yet: {error}");
        }
        return print_json(&store, &profiles, &sessions);
    }
    print_table(&store, &sessions, &args.scope)
}

fn print_json(store: &Store, profiles: &Profiles, sessions: &[(Session, Profile)]) -> Result<()> {
    let mut places = PlaceLookup::new(store);
    let mut output = Output::new();
    for (session, profile) in sessions {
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
            title: title::of(store, session)?,
            work_type: profile.work_type,
            topics: profile.topics.clone(),
            delta_id: profiles.delta_id(session)?,
        })?;
    }
    output.flush()
}

fn print_table(store: &Store, sessions: &[(Session, Profile)], scope: &ProjectScope) -> Result<()> {
    let mut places = PlaceLookup::new(store);
    let mut table = Table::new(&["SESSION", "LAST EVENT", "FOLDER", "PROMPTS", "EDITS", "TITLE"]);
    for (session, _) in sessions {
        table.row(vec![
            short_id(&session.id),
            local_time(session.last),
            places.name(session.place)?,
            session.prompts.to_string(),
            session.edits.to_string(),
            title::of(store, session)?,
        ])?;
    }
    table.finish(&scope.empty_message(store, "sessions")?)
}
