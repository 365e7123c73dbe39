//! One line for the client's status bar. It runs after every reply, so it goes around clap, adds
//! nothing to the log, and prints nothing rather than fail.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::input::{self, Input};
use crate::host;
use crate::project::{Context, CurrentProject, lookup};
use crate::recap::other_runs::OtherRuns;
use crate::recap::{Recap, load};
use crate::store::{Session, Store};
use crate::util::{Error, Result, STDERR_ONLY, text};

const LOCK_TIMEOUT: Duration = Duration::from_millis(90);

#[derive(Default, Deserialize)]
struct StatusInput {
    session_id: Option<String>,
    cwd: Option<PathBuf>,
}

pub fn main() {
    std::panic::set_hook(Box::new(|panic| {
        tracing::warn!("this is a bug in hookctl: {panic}");
        std::process::exit(0);
    }));
    match line() {
        // A failed write is ignored: it means that the client has stopped reading.
        Ok(line) => _ = writeln!(io::stdout(), "{line}"),
        Err(error) => tracing::warn!("there is no status line: {error}"),
    }
}

fn line() -> Result<String> {
    let status = read();
    let (context, warnings) = Context::load_despite_errors()?;
    warnings.iter().for_each(|text| tracing::warn!(target: STDERR_ONLY, "{text}"));
    let status = status?;
    if !context.paths.database().exists() {
        return Ok(describe(1, &Recap::default()));
    }
    let store = Store::open(&context.paths, &context.config.store, LOCK_TIMEOUT)?;
    let known = status.session_id.as_deref().map(|id| store.session(id)).transpose()?.flatten();
    if let Some(session) = known {
        return of_session(&context, &store, &session);
    }
    let here = match &status.cwd {
        Some(folder) => CurrentProject::at(&context, &store, folder)?,
        None => CurrentProject::current(&context, &store)?,
    };
    if status.session_id.is_none()
        && let Some(session) = lookup::current_session(&store, &here, None)?
    {
        return of_session(&context, &store, &session);
    }
    Ok(describe(here.cycle, &Recap::default()))
}

/// Reads the client's status from stdin. In a terminal there is none, so it does not wait.
fn read() -> Result<StatusInput> {
    if io::stdin().is_terminal() {
        return Ok(StatusInput::default());
    }
    match input::read()? {
        Input::Whole(bytes) | Input::Late(bytes) if bytes.trim_ascii().is_empty() => {
            Ok(StatusInput::default())
        }
        Input::Whole(bytes) | Input::Late(bytes) => host::parse_json(&bytes).map_err(|cause| {
            Error::new(format!("stdin is not the client's status: {cause}"))
                .hint("send one JSON object with a session_id")
        }),
        Input::Refused { reason, .. } => Err(Error::new(reason)),
    }
}

fn of_session(context: &Context, store: &Store, session: &Session) -> Result<String> {
    let cycle = store.place(session.place)?.map_or(1, |place| place.cycle);
    let mut recap = load::load(context, store, &session.id)?;
    OtherRuns::update(store, session, &mut recap.failures)?;
    Ok(describe(cycle, &recap))
}

fn describe(cycle: u32, recap: &Recap) -> String {
    let (builds, tests): (Vec<_>, Vec<_>) =
        recap.failures.failing().partition(|failed| failed.run.build);
    let tests = tests.iter().map(|failed| failed.count()).sum();
    let counts = [
        (recap.tasks.open().count(), "open task"),
        (tests, "failing test"),
        (builds.len(), "failing build"),
    ];
    let parts = counts.into_iter().filter(|(number, _)| *number > 0);
    let mut line = parts.fold(format!("cycle {cycle}"), |line, (number, noun)| {
        format!("{line} · {}", text::count(number, noun))
    });
    if let last_seen @ 1.. = recap.failures.count_last_seen() {
        line += &format!(" · {} last seen failing", text::count(last_seen, "check"));
    }
    line
}
