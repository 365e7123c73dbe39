//! The one line that hookctl may add in mid-session. It needs exact evidence: a prompt or a failed
//! command names the very test, error, pull request, ticket or branch of an earlier session.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::commands::{self, Stumble};
use super::recipes::Runs;
use super::session::{SessionLessons, typed_words};
use super::subjects::{self, What};
use crate::event::{Action, Body, Event, Kind, Lane, ProjectId, Seq};
use crate::project::Context;
use crate::recap::{EventRef, load};
use crate::store::{Cache, Store};
use crate::util::{Result, text};

const MAX_CHARS: usize = 300;
/// Every prompt that holds a name reads the file, so it stays small.
const KEPT: usize = 200;

/// What last happened to each thing.
#[derive(Serialize, Deserialize)]
pub struct Reminders(Vec<Reminder>);

#[derive(Serialize, Deserialize)]
struct Reminder {
    /// The hash of a name, or of an error with its command.
    key: u64,
    session: String,
    mark: EventRef,
    text: String,
}

impl Reminders {
    /// `sessions` are newest first.
    pub fn of(sessions: &[SessionLessons]) -> Self {
        let (mut all, mut keys, runs) = (Vec::new(), HashSet::new(), Runs::of(sessions));
        let mut add = |key: u64, session: &SessionLessons, mark, text: String| {
            if keys.insert(key) {
                all.push(Reminder { key, session: session.id.clone(), mark, text });
            }
        };
        // Of several fixes for one error, the one that worked most often is told.
        let mut stumbles = Vec::new();
        let mut times = HashMap::<_, usize>::new();
        for session in sessions {
            for stumble in session.commands.stumbles.iter().rev() {
                *times.entry((&stumble.failed, &stumble.fix)).or_default() += 1;
                stumbles.extend((!runs.outdate(stumble, session)).then_some((session, stumble)));
            }
        }
        stumbles.sort_by_key(|(_, stumble)| Reverse(times[&(&stumble.failed, &stumble.fix)]));
        for (session, Stumble { failed, complaints, fix, mark }) in
            stumbles.into_iter().take(KEPT / 2)
        {
            for complaint in complaints {
                let text = format!("`{failed}` failed with this error; then `{fix}` worked");
                add(error_key(failed, complaint), session, *mark, text);
            }
        }
        for session in sessions {
            for subject in &session.subjects.settled {
                let name = &subject.name;
                let text = match &subject.what {
                    What::Fixed(files) => {
                        format!("{name} failed, and passed after edits to {}", files.join(", "))
                    }
                    What::Answered(gist) => {
                        format!("{name} came up, and the agent ended: \"{gist}\"")
                    }
                    What::WorkedOn(gist) => format!("the last edits on {name} ended: \"{gist}\""),
                };
                add(xxh3_64(name.as_bytes()), session, subject.mark, text);
            }
        }
        all.truncate(KEPT);
        Self(all)
    }

    pub fn save(
        &self,
        context: &Context,
        store: &Store,
        project: ProjectId,
        seen: Seq,
    ) -> Result<()> {
        cache(context, project).write(self, store, seen)
    }
}

fn cache(context: &Context, project: ProjectId) -> Cache {
    Cache::new(&context.paths, "memory", format_args!("{project}.reminders"))
}

fn error_key(step: &str, complaint: &str) -> u64 {
    xxh3_64(format!("{step}\n{}", commands::signature(complaint)).as_bytes())
}

/// The line for an event that was just recorded, if one is due. It only reads what was saved
/// before. `branch` is checked out, so the briefing has told of it already.
pub fn reminder(
    context: &Context,
    store: &Store,
    event: &Event,
    branch: Option<&str>,
) -> Result<Option<String>> {
    let may_name = matches!(event.kind, Kind::PromptSubmitted | Kind::ToolFailed)
        || event.kind == Kind::ToolUsed && event.lane == Lane::Check;
    if !may_name || !context.config.memory.reminders || !event.is_main_thread() {
        return Ok(None);
    }
    let keys = event.body().map(|body| keys_in(&body, branch)).unwrap_or_default();
    let Some(id) = event.header.session_id.as_deref().filter(|_| !keys.is_empty()) else {
        return Ok(None);
    };
    let Some(place) = store.place(event.place)? else { return Ok(None) };
    let Some(Reminders(mut due)) = cache(context, place.project).read() else { return Ok(None) };
    due.retain(|each| each.session != id && keys.contains(&each.key));
    if due.is_empty() {
        return Ok(None);
    }
    // Only a compaction makes the agent forget a line that it was given.
    let cycle = store.session(id)?.map_or(0, |session| session.compactions);
    let record =
        Cache::new(&context.paths, "reminded", format_args!("{:016x}", xxh3_64(id.as_bytes())));
    let told = record.read::<(u32, Vec<u64>)>().filter(|(then, _)| *then == cycle);
    let mut told = told.map(|(_, keys)| keys).unwrap_or_default();
    let notes = load::project_state(store, &store.places_of(place.project)?, None)?;
    let is_new =
        |each: &&Reminder| !told.contains(&each.key) && !notes.closed.contains(&each.mark.seq);
    let Some(found) = due.iter().find(is_new) else { return Ok(None) };
    told.extend(due.iter().filter(|each| each.mark == found.mark).map(|each| each.key));
    record.write(&(cycle, told), store, event.seq)?;
    let day = found.mark.time.with_timezone(&chrono::Local).format("%-d %b");
    let open = format!("hookctl: in another session, on {day}, ");
    let close = format!(" (`hookctl show {}`)", found.mark.seq);
    let room = MAX_CHARS - open.len() - close.len();
    Ok(Some(format!("{open}{}{close}", text::prefix(&text::one_line(&found.text, room), room))))
}

fn keys_in(body: &Body, branch: Option<&str>) -> Vec<u64> {
    let hash = |name: &String| xxh3_64(name.as_bytes());
    match body.tool_call().map(|call| &call.action) {
        Some(Action::Command(command)) if commands::has_failed(command) => {
            let tests =
                command.checks.iter().filter(|run| !run.build).flat_map(|run| &run.failures);
            let mut keys: Vec<_> = tests.map(hash).collect();
            let complaints = commands::complaints(&command.output);
            for step in commands::steps(&command.command).0 {
                keys.extend(complaints.iter().map(|complaint| error_key(&step, complaint)));
            }
            keys
        }
        Some(_) => Vec::new(),
        None => {
            let names =
                subjects::names_in(text::head(&typed_words(body).unwrap_or_default(), 4096));
            names.iter().filter(|name| Some(name.as_str()) != branch).map(hash).collect()
        }
    }
}
