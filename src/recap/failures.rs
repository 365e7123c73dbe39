//! Tests and builds that fail. A failure is kept until a later run shows that it is gone.

use serde::{Deserialize, Serialize};

use super::{EventRef, EventText, push_bounded, take_where};
use crate::command::checks;
use crate::event::{Action, CheckRun, Command, Event, FORGOTTEN, PlaceId};
use crate::util::Time;

/// For this long after `git stash`, runs are taken to be of other code, and are ignored.
const STASH_TIMEOUT: chrono::TimeDelta = chrono::TimeDelta::minutes(10);
const KEPT_RUNS: usize = 24;
const KEPT_FIXES: usize = 60;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Failures {
    /// Oldest first.
    pub failing: Vec<FailedRun>,
    /// Tests that failed and then passed.
    pub fixed: Vec<EventText>,
    /// When the work was put aside with `git stash`, until it is back.
    stashed: Option<EventRef>,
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

    fn is_failing(&self) -> bool {
        self.has_unnamed || !self.names.is_empty()
    }
}

impl Failures {
    pub fn count(&self) -> usize {
        self.failing.iter().map(FailedRun::count).sum()
    }

    /// Takes in the runs of another session's event. They close failures, and open new ones only
    /// if `adopt` is set.
    pub fn fold_in_other_session(&mut self, event: &Event, adopt: bool) {
        let Some(command) = command_of(event) else { return };
        for run in &command.checks {
            if adopt {
                self.observe(run, EventRef::of(event), event.place);
            } else {
                self.clear(run, EventRef::of(event), event.place);
            }
        }
    }

    /// Whether the work was stashed at `time`, judging by the calls before it, oldest first.
    pub fn is_stashed_after<'a>(calls: impl Iterator<Item = &'a Event>, time: Time) -> bool {
        let mut state = Self::default();
        for (command, mark) in
            calls.filter_map(|call| Some((command_of(call)?, EventRef::of(call))))
        {
            state.follow_stash(&command, mark);
        }
        state.is_stashed(time)
    }

    fn is_stashed(&self, time: Time) -> bool {
        self.stashed.is_some_and(|since| time - since.time < STASH_TIMEOUT)
    }

    /// Takes in a command's runs, unless the work is stashed: then they tested other code.
    pub(super) fn follow_command(&mut self, command: &Command, mark: EventRef, place: PlaceId) {
        if !self.is_stashed(mark.time) {
            command.checks.iter().for_each(|run| self.observe(run, mark, place));
        }
        self.follow_stash(command, mark);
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
    pub(super) fn observe(&mut self, run: &CheckRun, mark: EventRef, place: PlaceId) {
        let is_earlier = |old: &FailedRun| old.place == place && old.mark <= mark;
        let repeats = |old: &&FailedRun| {
            let has_all = run.failures.iter().all(|name| old.names.contains(name));
            is_earlier(old) && has_all && (!run.failures.is_empty() || old.run.rerun == run.rerun)
        };
        let since = self.failing.iter().find(repeats).map_or(mark, |old| old.since);
        self.clear(run, mark, place);
        // A name that `forget` erased can never match a later pass, so it would fail for ever.
        if run.passed
            || run.rerun.contains(FORGOTTEN)
            || run.failures.iter().any(|name| name.contains(FORGOTTEN))
        {
            return;
        }
        self.fixed.retain(|fix| !run.failures.contains(&fix.text));
        // A failure that is seen again is listed only under the newer run.
        for old in self.failing.iter_mut().filter(|old| is_earlier(old)) {
            old.has_unnamed &= old.run.rerun != run.rerun;
            old.names.retain(|name| old.run.runner != run.runner || !run.failures.contains(name));
        }
        self.failing.retain(FailedRun::is_failing);
        let has_unnamed = run.failures.is_empty() || run.failed > run.failures.len();
        let names = run.failures.clone();
        let failed = FailedRun { run: run.clone(), names, has_unnamed, place, mark, since };
        push_bounded(&mut self.failing, failed, KEPT_RUNS);
    }

    fn clear(&mut self, later: &CheckRun, mark: EventRef, place: PlaceId) {
        let mut fixed = Vec::new();
        for old in self.failing.iter_mut().filter(|old| old.place == place && old.mark <= mark) {
            old.has_unnamed = old.has_unnamed && !checks::clears(later, &old.run, None);
            let gone = old.names.extract_if(.., |name| checks::clears(later, &old.run, Some(name)));
            fixed.extend(gone.filter(|_| !old.run.build));
        }
        self.failing.retain(FailedRun::is_failing);
        for text in fixed {
            take_where(&mut self.fixed, |fix| fix.text == text);
            push_bounded(&mut self.fixed, EventText { mark, text }, KEPT_FIXES);
        }
    }

    /// Adds an earlier session's failures. The caller must then apply the runs that came later.
    pub(super) fn prepend(&mut self, earlier: Self) {
        self.failing.splice(..0, earlier.failing);
        self.fixed.splice(..0, earlier.fixed);
    }
}

fn command_of(event: &Event) -> Option<Command> {
    match &mut event.body()?.tool_call_mut()?.action {
        Action::Command(command) => Some(std::mem::take(command)),
        _ => None,
    }
}
