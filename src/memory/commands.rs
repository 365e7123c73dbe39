//! What one session's shell commands teach: which ones work, and what got it past an error.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::push_bounded;
use crate::command::shell::{self, Connector};
use crate::event::Command;
use crate::recap::EventRef;
use crate::util::text;

/// Nobody will type a longer command again.
const MAX_STEP_BYTES: usize = 100;
/// A command that comes later than this after an error is no longer an answer to it.
const FIX_WITHIN: u8 = 6;
/// A test command that printed more than this got as far as its tests, even if the host cut off
/// the part that names them.
const MAX_REFUSAL_BYTES: usize = 1500;
/// Programs and git's verbs that only look or move around. They fix nothing.
const LOOKING: &str = "cd ls cat head tail grep rg find fd sed awk wc echo printf pwd which type test [ sleep ps \
    lsof diff tree file stat jq sort uniq cut tr tee xargs date true status log show hookctl";
/// Programs that every agent knows how to run.
const EVERYDAY: &str = "git gh mkdir rm mv cp touch chmod kill pkill for export source curl open";
/// Words by which a line of output says what is wrong.
const COMPLAINTS: [&str; 19] = [
    "error",
    "fatal",
    "fail",
    "not found",
    "no such",
    "no module",
    "unknown",
    "invalid",
    "cannot",
    "can't",
    "could not",
    "denied",
    "refus",
    "missing",
    "not set",
    "required",
    "rejected",
    "×",
    "✗",
];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Commands {
    /// The most recently run is last.
    pub runs: Vec<Run>,
    pub stumbles: Vec<Stumble>,
    unanswered: Vec<Unanswered>,
}

/// A command, and how it last ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    pub line: String,
    pub mark: EventRef,
    pub has_worked: bool,
    pub outcome: Outcome,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Worked,
    /// It ran, and found fault with the code.
    FoundFaults,
    Broke,
}

/// An error, and the command that got past it with no file edited in between.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stumble {
    pub failed: String,
    /// The lines of its output that say what is wrong.
    pub complaints: Vec<String>,
    pub fix: String,
    /// The fix's event.
    pub mark: EventRef,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Unanswered {
    steps: Vec<String>,
    complaints: Vec<String>,
    /// The latest other command that has worked since.
    between: Option<(String, EventRef)>,
    commands_since: u8,
}

impl Commands {
    /// After an edit, a command that works proves nothing about the commands before it.
    pub fn note_edit(&mut self) {
        self.unanswered.clear();
    }

    pub fn fold_in(&mut self, command: &Command, mark: EventRef) {
        let (steps, is_exit_code_theirs) = steps(&command.command);
        let has_failed = has_failed(command);
        let has_worked = !has_failed && command.exit_code == Some(0);
        for check in &command.checks {
            let outcome = match (check.passed, check.failures.is_empty() && check.failed == 0) {
                (true, _) => Outcome::Worked,
                (false, false) => Outcome::FoundFaults,
                (false, true) if is_unrunnable(command) => Outcome::Broke,
                (false, true) => Outcome::FoundFaults,
            };
            self.note_run(&check.rerun, outcome, mark);
        }
        // A command that ran in a subfolder may not work from the top.
        if is_exit_code_theirs && command.folder.is_none() && !command.command.contains("cd ") {
            let is_check = |step: &&String| command.checks.iter().any(|run| run.rerun == **step);
            for step in steps.iter().filter(|step| !is_check(step)) {
                if has_worked {
                    self.note_run(step, Outcome::Worked, mark);
                } else if has_failed && steps.len() == 1 && is_unrunnable(command) {
                    self.note_run(step, Outcome::Broke, mark);
                }
            }
        }
        if steps.is_empty() {
            return;
        }
        self.unanswered.iter_mut().for_each(|error| error.commands_since += 1);
        self.unanswered.retain(|error| error.commands_since <= FIX_WITHIN);
        // A failing test is work in progress, and a narrower run that passes is no fix.
        let is_long = command.output.len() > MAX_REFUSAL_BYTES;
        let ran_tests = command
            .checks
            .iter()
            .any(|run| !run.build && (is_long || run.failures.len() + run.failed + run.total > 0));
        if has_failed && !ran_tests {
            let complaints = complaints(&command.output);
            if !complaints.is_empty() {
                self.unanswered.retain(|error| error.steps != steps);
                self.unanswered.push(Unanswered {
                    steps,
                    complaints,
                    between: None,
                    commands_since: 0,
                });
            }
        } else if has_worked {
            for error in std::mem::take(&mut self.unanswered) {
                self.answer(error, &steps, command, mark);
            }
        }
    }

    /// Closes an error if `worked` is the failed command again, or a variant of it.
    fn answer(
        &mut self,
        mut error: Unanswered,
        worked: &[String],
        command: &Command,
        mark: EventRef,
    ) {
        // A pipe can hide that the same error came again.
        if complaints(&command.output).iter().any(|line| error.complaints.contains(line)) {
            return self.unanswered.push(error);
        }
        let new = worked.iter().filter(|step| !error.steps.contains(step));
        let gone = error.steps.iter().filter(|step| !worked.contains(step));
        let pairs = new.clone().flat_map(|fix| error.steps.iter().map(move |failed| (failed, fix)));
        let variant = pairs
            .filter(|(failed, fix)| is_variant(failed, fix))
            .min_by_key(|(failed, fix)| changes(failed, fix).len());
        let found = match (variant, error.steps.as_slice()) {
            (Some((failed, fix)), _) => Some((failed.clone(), fix.clone(), mark)),
            (None, [failed]) if gone.count() == 0 => {
                let before = worked.iter().take_while(|&step| step != failed).last();
                let fix = before.map(|step| (step.clone(), mark)).or(error.between);
                fix.map(|(fix, mark)| (failed.clone(), fix, mark))
            }
            (None, steps) if steps.iter().all(|step| worked.contains(step)) => None,
            _ => {
                error.between =
                    new.clone().next_back().map(|step| (step.clone(), mark)).or(error.between);
                return self.unanswered.push(error);
            }
        };
        if let Some((failed, fix, mark)) = found {
            let stumble = Stumble { failed, complaints: error.complaints, fix, mark };
            push_bounded(&mut self.stumbles, stumble, 8);
        }
    }

    fn note_run(&mut self, line: &str, outcome: Outcome, mark: EventRef) {
        if line.len() > MAX_STEP_BYTES {
            return;
        }
        let known =
            self.runs.iter().position(|run| run.line == line).map(|at| self.runs.remove(at));
        let has_worked = outcome == Outcome::Worked || known.is_some_and(|run| run.has_worked);
        push_bounded(&mut self.runs, Run { line: line.into(), mark, has_worked, outcome }, 24);
    }
}

pub fn has_failed(command: &Command) -> bool {
    command.exit_code.is_some_and(|code| code != 0) || command.checks.iter().any(|run| !run.passed)
}

/// Whether the program, script or target is not there, by the shell's code or the first complaint.
fn is_unrunnable(command: &Command) -> bool {
    let causes =
        ["not found", "no such", "unknown", "unrecognized", "missing script", "no rule", "no task"];
    let says_so = |line: &str| causes.iter().any(|cause| line.to_lowercase().contains(cause));
    matches!(command.exit_code, Some(126 | 127)) || command.output.lines().take(5).any(says_so)
}

/// The short commands of a line that do something, and whether a zero exit code vouches for all.
pub fn steps(line: &str) -> (Vec<String>, bool) {
    let simples = shell::parse(line);
    let joints = &simples[..simples.len().saturating_sub(1)];
    let is_chained = joints.iter().all(|simple| simple.then == Connector::And);
    let typed = simples.iter().filter(|simple| !simple.typed.is_empty());
    let steps = typed.map(|simple| [simple.env.as_slice(), &simple.typed].concat().join(" "));
    let is_worth_keeping = |step: &String| {
        let first = step.split(' ').next().unwrap_or_default();
        let is_git_looking =
            step.split(' ').any(|word| word == "git") && names(step, "status log diff show", 5);
        let is_looking = names(first, LOOKING, 1) || is_git_looking;
        step.len() <= MAX_STEP_BYTES && !step.contains('\n') && !is_looking
    };
    (steps.filter(is_worth_keeping).collect(), is_chained && !line.contains("<<"))
}

/// Whether every agent knows the command, even behind a wrapper such as `sudo`.
pub fn is_everyday(step: &str) -> bool {
    names(step, EVERYDAY, 2) || names(step, "ls cat grep find", 2)
}

/// Whether one of the first `count` words is in the list.
fn names(step: &str, list: &str, count: usize) -> bool {
    step.split(' ').take(count).any(|word| list.split_ascii_whitespace().any(|name| name == word))
}

fn words(step: &str) -> BTreeSet<&str> {
    step.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

/// Whether two commands try the same thing: they share half of their words, or one has just
/// another program in front of the same arguments.
fn is_variant(failed: &str, fix: &str) -> bool {
    let (one, other) = (words(failed), words(fix));
    let (tried, worked): (Vec<_>, Vec<_>) = (failed.split(' ').collect(), fix.split(' ').collect());
    // `make test` does not stand in for `make build`.
    let is_other_job = tried.len() == worked.len()
        && tried.len() > 1
        && tried[..tried.len() - 1] == worked[..worked.len() - 1]
        && !one.is_subset(&other);
    let same_arguments =
        tried.len() > 1 && worked.ends_with(&tried[1..]) || worked.ends_with(&tried);
    !is_other_job
        && (same_arguments || one.intersection(&other).count() * 2 >= one.union(&other).count())
}

/// The words that only one of two commands has.
pub fn changes<'a>(failed: &'a str, fix: &'a str) -> Vec<&'a str> {
    words(failed).symmetric_difference(&words(fix)).copied().collect()
}

/// The first lines of an output that say what is wrong, rather than only that something is.
pub fn complaints(output: &str) -> Vec<String> {
    let mut found = Vec::new();
    for line in text::printable(output).lines().map(str::trim) {
        let lower = line.to_lowercase();
        let is_beside_the_point =
            ["exit code", "exit status", "exited with", "task failed", "warning"]
                .iter()
                .any(|words| lower.contains(words));
        let telling = lower.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
        let is_complaint =
            COMPLAINTS.iter().any(|word| lower.contains(word)) && telling.count() > 2;
        let line = text::one_line(line.trim_start_matches(['×', '✗', ' ']), 90);
        if is_complaint && !is_beside_the_point && !line.starts_with('$') && !found.contains(&line)
        {
            found.push(line);
        }
        if found.len() == 3 {
            break;
        }
    }
    found
}

/// A complaint without its numbers and folders, which differ from one time to the next.
pub fn signature(complaint: &str) -> String {
    let words = complaint.split_whitespace().map(|word| word.rsplit('/').next().unwrap_or(word));
    words.flat_map(str::chars).filter(|c| c.is_alphabetic()).collect()
}
