//! Asks git for its state, in the background and with a deadline.

use std::path::Path;
use std::time::Duration;

use crate::briefing::GitState;
use crate::git::{LogEntry, Status};
use crate::project::{Context, DiskLocation};
use crate::store::{Cache, Store};
use crate::util::Running;

const DEADLINE: Duration = Duration::from_millis(1000);

/// Git commands that run in the background. The default runs none.
#[derive(Default)]
pub struct GitQuery(Option<Asked>);

struct Asked {
    state: GitState,
    status: Running,
    /// `None` if there are no commits, or they are known from last time.
    log: Option<Running>,
    saved_log: Cache,
}

impl GitQuery {
    pub fn start(context: &Context, location: &DiskLocation) -> Self {
        Self(location.checkout.as_ref().map(|checkout| {
            let status = checkout.start(Status::ARGS);
            let saved_log = Cache::new(&context.paths, "commits", location.place.id());
            // A commit's history never changes, so the same HEAD needs no second process.
            let saved = saved_log.read::<Vec<LogEntry>>().filter(|log| {
                log.first().map(|newest| &newest.commit) == location.head.commit.as_ref()
            });
            let log = (saved.is_none() && location.head.commit.is_some())
                .then(|| checkout.start(LogEntry::ARGS));
            let state = GitState {
                head: location.head.clone(),
                status: None,
                log: saved.unwrap_or_default(),
                operation: checkout.operation(),
            };
            Asked { state, status, log, saved_log }
        }))
    }

    /// Waits for git, up to the deadline. Adds at most one entry to `faults`.
    pub(super) fn finish(
        self,
        context: &Context,
        store: Option<&Store>,
        root: &Path,
        faults: &mut Vec<String>,
    ) -> Option<GitState> {
        let Asked { mut state, status, log, saved_log } = self.0?;
        let redact = |text: &mut String| *text = context.redactor.text(text).into_owned();
        let log = log.map(|log| log.finish(DEADLINE)).transpose();
        let fresh = log.as_ref().ok().and_then(Option::as_deref).map(LogEntry::parse_all);
        let is_fresh = fresh.is_some();
        state.log = fresh.unwrap_or(state.log);
        state.log.iter_mut().for_each(|commit| redact(&mut commit.subject));
        // Subjects may hold forgotten text, so they are saved only if the store can say what that is.
        if let Some(store) = store.filter(|_| is_fresh)
            && let (Ok(seen), Ok(forgotten)) = (store.last_seq(), store.forgotten())
        {
            state.log.iter_mut().for_each(|commit| forgotten.mask(&mut commit.subject));
            if let Err(error) = saved_log.write(&state.log, store, seen) {
                tracing::debug!("the commits were not saved: {error}");
            }
        }
        let status = status.finish(DEADLINE).map(|output| {
            let mut status = Status::parse(&output);
            for paths in [&mut status.uncommitted, &mut status.conflicted] {
                paths.retain(|path| !context.redactor.exclusions.has_path(path.as_ref(), root));
                paths.iter_mut().for_each(redact);
            }
            state.status = Some(status);
        });
        let mut fault =
            status.and(log).err().map(|error| format!("Git's state is incomplete: {error}"));
        fault.iter_mut().for_each(redact);
        faults.extend(fault);
        Some(state)
    }
}
