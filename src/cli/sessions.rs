use serde::Serialize;

use super::filters;
use super::output::{self, Output, Table, local_time, short_id};
use crate::event::ProjectId;
use crate::inspect::profiles::Profiles;
use crate::inspect::sessions::SessionQuery;
use crate::project::{PlaceLookup, Selection};
use crate::recap::{Profile, WorkType, title};
use crate::store::{Session, Store};
use crate::util::{Result, Time, rfc3339, text};

/// On a narrower terminal the title gets the room of the counts, and of long names.
const MIN_WIDTH_FOR_COUNTS: usize = 130;

/// List the sessions that have work in them, oldest first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl sessions
  hookctl sessions --type troubleshooting --topic uploads
  hookctl sessions --branch main --since 3d
  hookctl sessions --all --json")]
pub struct Args {
    #[command(flatten)]
    scope: Selection,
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
    branch: Option<&'a str>,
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
    let filter = args.scope.filter(&context, &store)?;
    let limit = filters::limit(args.limit.unwrap_or(if args.json { 0 } else { 20 }));
    let limit = limit.unwrap_or(usize::MAX);
    let Args { work_type, topic, json: with_profiles, .. } = args;
    let mut profiles = Profiles::new(&context, &store)?;
    let query = SessionQuery { filter, work_type, topic, limit, with_profiles };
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
            branch: session.branch(),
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

fn print_table(store: &Store, sessions: &[(Session, Profile)], scope: &Selection) -> Result<()> {
    let mut places = PlaceLookup::new(store);
    let has_folders = scope.all || sessions.windows(2).any(|two| two[0].0.place != two[1].0.place);
    let has_counts = output::max_width().is_none_or(|width| width >= MIN_WIDTH_FOR_COUNTS);
    let is_shown = [true, true, has_folders, true, has_counts, has_counts, true];
    let headings = ["SESSION", "LAST EVENT", "FOLDER", "BRANCH", "PROMPTS", "EDITS", "TITLE"];
    let mut table = Table::new(&shown(headings, is_shown));
    let (folder_limit, branch_limit) = if has_counts { (24, 32) } else { (10, 18) };
    for (session, _) in sessions {
        let cells = [
            short_id(&session.id),
            local_time(session.last),
            text::one_line(&places.name(session.place)?, folder_limit),
            text::one_line(session.branch().unwrap_or("-"), branch_limit),
            session.prompts.to_string(),
            session.edits.to_string(),
            title::of(store, session)?,
        ];
        table.row(shown(cells, is_shown))?;
    }
    table.finish(&scope.empty_message(store, "sessions")?)
}

fn shown<T, const N: usize>(cells: [T; N], is_shown: [bool; N]) -> Vec<T> {
    cells
        .into_iter()
        .zip(is_shown)
        .filter_map(|(cell, is_shown)| is_shown.then_some(cell))
        .collect()
}
