//! Asks git for its state, in the background and with a deadline.

use std::path::Path;
use std::time::Duration;

use crate::briefing::GitState;
use crate::git::{LogEntry, Status};
use crate::project::{Context, DiskLocation};
use crate::recap::Recap;
use crate::store::{Cache, Store};
use crate::util::{Result, Running};

const DEADLINE: Duration = Duration::from_millis(1000);

/// Git commands that run in the background. The default runs none.
#[derive(Default)]
pub struct GitQuery(Option<Asked>);

struct Asked {
    state: GitState,
    /// `None` once it has been waited for.
    status: Option<Running>,
    status_output: Result<String>,
    /// `None` if there are no commits, or they are known from last time.
    log: Option<Running>,
    saved_log: Cache,
}

impl Asked {
    fn wait_for_status(&mut self) {
        if let Some(running) = self.status.take() {
            self.status_output = running.finish(DEADLINE);
        }
    }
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
            Asked { state, status: Some(status), status_output: Ok(String::new()), log, saved_log }
        }))
    }

    /// Whether any file that this work edited is uncommitted. It waits for git.
    pub(super) fn has_uncommitted(&mut self, recap: &Recap) -> bool {
        let Some(asked) = &mut self.0 else { return false };
        asked.wait_for_status();
        let status = Status::parse(asked.status_output.as_deref().unwrap_or_default());
        recap.files.all.iter().any(|file| status.is_uncommitted(&file.path))
    }

    /// Waits for git, up to the deadline. Adds at most one entry to `faults`.
    pub(super) fn finish(
        self,
        context: &Context,
        store: Option<&Store>,
        root: &Path,
        faults: &mut Vec<String>,
    ) -> Option<GitState> {
        let mut asked = self.0?;
        asked.wait_for_status();
        let Asked { mut state, status_output, log, saved_log, .. } = asked;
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
        let status = status_output.map(|output| {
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
