//! Asks git for its state, in the background and with a deadline.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use crate::briefing::GitState;
use crate::git::{LogEntry, Running, Status};
use crate::ops::{Context, Spot};
use crate::{diag, files};

const DEADLINE: Duration = Duration::from_millis(1000);

/// The default asks nothing.
#[derive(Default)]
pub struct GitQuery(Option<Asked>);

struct Asked {
    state: GitState,
    status: Running,
    /// `None` if there are no commits, or they are known from last time.
    log: Option<Running>,
    saved_log: PathBuf,
}

impl GitQuery {
    pub fn start(context: &Context, spot: &Spot) -> Self {
        Self(spot.checkout.as_ref().map(|checkout| {
            let status = checkout.start(Status::ARGS);
            let saved_log = context.paths.cache().join(format!("commits/{}.json", spot.place.id()));
            // A commit's history never changes, so the same HEAD needs no second process.
            let saved = fs::read(&saved_log)
                .ok()
                .and_then(|bytes| serde_json::from_slice::<Vec<LogEntry>>(&bytes).ok());
            let saved = saved.filter(|log| {
                log.first().map(|newest| &newest.commit) == spot.head.commit.as_ref()
            });
            let log = (saved.is_none() && spot.head.commit.is_some())
                .then(|| checkout.start(LogEntry::ARGS));
            let state = GitState {
                head: spot.head.clone(),
                status: None,
                log: saved.unwrap_or_default(),
                operation: checkout.operation(),
            };
            Asked { state, status, log, saved_log }
        }))
    }

    /// However much goes wrong, it adds one fault.
    pub(super) fn finish(self, context: &Context, faults: &mut Vec<String>) -> Option<GitState> {
        let Asked { mut state, status, log, saved_log } = self.0?;
        let log = log.map(|log| log.finish(DEADLINE)).transpose();
        if let Ok(Some(output)) = &log {
            state.log = LogEntry::parse_all(output);
            state.log.iter_mut().for_each(|commit| {
                commit.subject = context.redactor.text(&commit.subject).into_owned()
            });
            let saved = files::replace_private(
                &saved_log,
                &serde_json::to_vec(&state.log).unwrap_or_default(),
            );
            saved.unwrap_or_else(|error| {
                diag::debug(format_args!("{}: {error}", saved_log.display()))
            });
        }
        let status =
            status.finish(DEADLINE).map(|output| state.status = Some(Status::parse(&output)));
        faults.extend(
            status.and(log).err().map(|error| format!("Git's state is incomplete: {error}")),
        );
        Some(state)
    }
}
