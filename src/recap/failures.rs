//! Checks that failed. Each is failing, passing, or not known any more: it counts as failing only
//! while nothing since could have changed that.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{EventRef, EventText, push_bounded, take_where};
use crate::command::checks::{self, gates};
use crate::event::{Action, Body, CheckRun, Command, Event, FORGOTTEN, PlaceId};
use crate::util::Time;

/// For this long after `git stash`, runs are taken to be of other code, and are ignored.
const STASH_TIMEOUT: chrono::TimeDelta = chrono::TimeDelta::minutes(10);
const KEPT_RUNS: usize = 24;
const KEPT_FIXES: usize = 60;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Failures {
    /// The failed runs that nothing has closed, oldest first. Not all are known to fail still.
    pub open: Vec<FailedRun>,
    /// Tests that failed and then passed.
    pub fixed: Vec<EventText>,
    /// When the work was put aside with `git stash`, until it is back.
    stashed: Option<EventRef>,
    /// The branch that is checked out, if it is known.
    branch: Option<String>,
}

/// A failed run, and which of its failures have not been seen to pass since.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FailedRun {
    pub run: CheckRun,
    /// The tests that it named as failing and that have not passed since.
    pub names: Vec<String>,
    /// It also had failures that its output does not name, and those are not known to be fixed.
    pub has_unnamed: bool,
    pub place: PlaceId,
    pub mark: EventRef,
    /// Since when all of `names` have failed.
    pub since: EventRef,
    /// Nothing that could change its result has happened since.
    pub is_current: bool,
    /// A check of its kind ran later, without showing what became of these failures.
    pub may_have_rerun: bool,
    /// The commit that was checked out.
    head: Option<String>,
    /// Set while the session is on another branch, whose runs say nothing of this one's code.
    left_on: Option<String>,
}

impl FailedRun {
    /// How many remaining failures the runner counted but did not name.
    pub fn unnamed(&self) -> usize {
        if self.has_unnamed { self.run.failed.saturating_sub(self.run.failures.len()) } else { 0 }
    }

    /// How many tests fail, counting a run that names none as one.
    pub fn count(&self) -> usize {
        (self.names.len() + self.unnamed()).max(1)
    }

    /// Its state, in the words that every output uses.
    pub fn state(&self) -> &'static str {
        if self.is_current { "failing" } else { "last seen failing" }
    }

    fn has_failures(&self) -> bool {
        self.has_unnamed || !self.names.is_empty()
    }
}

impl Failures {
    /// The runs that are known to fail still.
    pub fn failing(&self) -> impl DoubleEndedIterator<Item = &FailedRun> {
        self.open.iter().filter(|failed| failed.is_current)
    }

    /// How many checks are known to fail still.
    pub fn count(&self) -> usize {
        self.failing().map(FailedRun::count).sum()
    }

    /// How many checks were last seen failing, but may pass now.
    pub fn count_last_seen(&self) -> usize {
        self.open.iter().filter(|failed| !failed.is_current).map(FailedRun::count).sum()
    }

    /// Takes in one of the session's own events.
    pub(super) fn fold_in(&mut self, body: &Body, event: &Event) {
        self.follow_changes(body, event);
        if event.is_main_thread() {
            self.follow_branch(body);
        }
        let Some(command) = finished_command(body) else { return };
        // While the work is stashed, runs test other code.
        if !self.is_stashed(event.header.time) {
            command.current_checks().iter().for_each(|run| self.observe(run, event));
        }
        self.follow_stash(command, EventRef::of(event));
    }

    /// Takes in the runs of another session's event. They close failures, and open new ones only
    /// if `adopt` is set.
    pub fn fold_in_other_session(&mut self, event: &Event, adopt: bool) {
        let Some(body) = event.body() else { return };
        let Some(command) = finished_command(&body) else { return };
        let is_known = self.open.iter().any(|failed| failed.mark == EventRef::of(event));
        for run in command.current_checks().iter() {
            // Another session's commit or pull request is not this one's work.
            if adopt && !is_known && ![gates::COMMIT, gates::CI].contains(&&*run.runner) {
                self.observe(run, event);
            } else {
                self.clear(run, event);
            }
        }
    }

    /// Notes an event, of any session, that may have changed the result of earlier runs.
    pub(super) fn follow_changes(&mut self, body: &Body, event: &Event) {
        if self.open.is_empty() {
            return;
        }
        let command = finished_command(body);
        let may_change = match (body, command) {
            (_, Some(command)) => command.may_change_files(),
            (Body::ToolUsed(call), _) => matches!(&call.action, Action::Edit { files }
                if files.iter().any(|file| Path::new(&file.path).is_relative())),
            _ => false,
        };
        let head = event.header.head.as_ref();
        self.open.retain_mut(|failed| {
            if failed.place != event.place || failed.mark >= EventRef::of(event) {
                return true;
            }
            let has_moved = command.is_some_and(|command| command.commit.is_some())
                || head.zip(failed.head.as_ref()).is_some_and(|(now, then)| now != then);
            failed.is_current &= !may_change && !has_moved;
            failed.may_have_rerun = failed.may_have_rerun
                || command.is_some_and(|command| checks::may_repeat(&command.command, &failed.run));
            let has_passed_in_hook = command.is_some_and(|command| {
                command.commit.is_some()
                    && gates::hook_repeated(&command.output, &failed.run, failed.names.is_empty())
            });
            !(has_passed_in_hook || has_moved && failed.run.runner == gates::COMMIT)
        });
    }

    /// Sets failures aside when the session switches to another branch, and takes them up again when
    /// it comes back or merges. A new branch that starts from here carries them along.
    fn follow_branch(&mut self, body: &Body) {
        let command = finished_command(body);
        let switch = command.and_then(Command::branch_switch);
        let now = match body {
            Body::SessionStarted(start) => start.branch.clone(),
            Body::TurnEnded(turn) => turn.branch.clone(),
            _ => switch.as_ref().map(|switch| switch.to.clone()),
        };
        let leaves = switch.is_some_and(|switch| !switch.starts_here);
        let merges = command.is_some_and(|command| !command.git_calls("merge").is_empty());
        for failed in &mut self.open {
            if leaves && failed.left_on.is_none() {
                failed.left_on.clone_from(&self.branch);
            }
            failed.left_on.take_if(|left| merges || Some(&*left) == now.as_ref());
        }
        self.branch = now.or(self.branch.take());
    }

    /// Whether the work was stashed at `time`, judging by the calls before it, oldest first.
    pub fn is_stashed_after<'a>(calls: impl Iterator<Item = &'a Event>, time: Time) -> bool {
        let mut state = Self::default();
        for call in calls {
            if let Some(command) = call.body().as_ref().and_then(finished_command) {
                state.follow_stash(command, EventRef::of(call));
            }
        }
        state.is_stashed(time)
    }

    fn is_stashed(&self, time: Time) -> bool {
        self.stashed.is_some_and(|since| time - since.time < STASH_TIMEOUT)
    }

    fn follow_stash(&mut self, command: &Command, mark: EventRef) {
        for words in command.git_calls("stash") {
            match words.first().map_or("push", String::as_str) {
                "pop" | "apply" | "drop" | "clear" => self.stashed = None,
                "list" | "show" => {}
                _ => self.stashed = Some(mark),
            }
        }
    }

    /// Closes the failures that this run shows to be fixed, and adds its own.
    pub(super) fn observe(&mut self, run: &CheckRun, event: &Event) {
        let (mark, place) = (EventRef::of(event), event.place);
        let is_earlier =
            |old: &FailedRun| old.place == place && old.mark <= mark && old.left_on.is_none();
        let repeats = |old: &&FailedRun| {
            let has_all = run.failures.iter().all(|name| old.names.contains(name));
            is_earlier(old) && has_all && (!run.failures.is_empty() || old.run.rerun == run.rerun)
        };
        let since = self.open.iter().find(repeats).map_or(mark, |old| old.since);
        self.clear(run, event);
        // A name that `forget` erased can never match a later pass, so it would fail for ever.
        let is_erased =
            run.failures.iter().chain([&run.rerun]).any(|text| text.contains(FORGOTTEN));
        // A subagent guesses at commands. Its failure counts only if it shows what is wrong.
        let is_guess = !event.is_main_thread() && run.failures.is_empty() && run.failed == 0;
        if run.passed || is_erased || is_guess || checks::is_in_scratch_folder(run) {
            return;
        }
        self.fixed.retain(|fix| !run.failures.contains(&fix.text));
        // A failure that is seen again is listed only under the newer run.
        for old in self.open.iter_mut().filter(|old| is_earlier(old)) {
            old.has_unnamed &= old.run.rerun != run.rerun;
            old.names.retain(|name| !run.failures.contains(name));
        }
        self.open.retain(FailedRun::has_failures);
        let failed = FailedRun {
            run: run.clone(),
            names: run.failures.clone(),
            has_unnamed: run.failures.is_empty() || run.failed > run.failures.len(),
            place,
            mark,
            since,
            is_current: true,
            // CI runs again by itself.
            may_have_rerun: run.runner == gates::CI,
            head: event.header.head.clone(),
            left_on: None,
        };
        push_bounded(&mut self.open, failed, KEPT_RUNS);
    }

    fn clear(&mut self, later: &CheckRun, event: &Event) {
        let mark = EventRef::of(event);
        let mut fixed = Vec::new();
        let is_affected = |old: &&mut FailedRun| {
            old.place == event.place && old.mark < mark && old.left_on.is_none()
        };
        for old in self.open.iter_mut().filter(is_affected) {
            let run = &old.run;
            let gone = old.names.extract_if(.., |name| checks::clears(later, run, Some(name)));
            fixed.extend(gone.filter(|_| !run.build));
            old.names.retain(|name| !checks::replaces(later, run, Some(name)));
            old.has_unnamed = old.has_unnamed
                && !checks::clears(later, run, None)
                && !checks::replaces(later, run, None);
        }
        self.open.retain(FailedRun::has_failures);
        for text in fixed {
            take_where(&mut self.fixed, |fix| fix.text == text);
            push_bounded(&mut self.fixed, EventText { mark, text }, KEPT_FIXES);
        }
    }

    /// Takes up the failures that were left on this branch, for a session that works on it.
    pub(super) fn return_to(&mut self, branch: &str) {
        self.open.iter_mut().for_each(|failed| drop(failed.left_on.take_if(|left| left == branch)));
    }

    /// Adds an earlier session's failures. The caller must then apply the runs that came later.
    pub(super) fn prepend(&mut self, earlier: Self) {
        self.open.splice(..0, earlier.open);
        self.fixed.splice(..0, earlier.fixed);
    }
}

fn finished_command(body: &Body) -> Option<&Command> {
    let (Body::ToolUsed(call) | Body::ToolFailed(call)) = body else { return None };
    match &call.action {
        _ if call.is_rejected() => None,
        // An error without an exit code or a result is a call that was refused, and never ran.
        Action::Command(command) => {
            (call.error.is_none() || call.interrupted || !command.checks.is_empty())
                .then_some(command)
        }
        _ => None,
    }
}
