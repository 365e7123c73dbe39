//! The commands that worked, each without its pipes and redirections.

use serde::{Deserialize, Serialize};

use super::{EventRef, EventText, push_bounded, take_where};
use crate::command::shell::{self, Connector, Simple};
use crate::event::{CheckRun, Command};

/// A longer command was written for one occasion.
const MAX_COMMAND_BYTES: usize = 160;
/// Programs that only look around or move files. Nobody needs reminding how to run them.
const COMMON_PROGRAMS: &str = "ls cat head tail grep rg find fd sed awk wc echo printf pwd which type test [ git gh mkdir rmdir \
    rm mv cp touch chmod sleep kill pkill ps lsof diff tree file stat jq sort date true for case hookctl cd export \
    set source . exit read xargs ln du env mktemp nl";
/// With these a command only asks about the program, or runs a script written for the occasion.
const ONE_OFF_FLAGS: [&str; 5] = ["-h", "--version", "-c", "-e", "-"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Worked {
    /// The most recently run is last. Each has its successes since it last failed.
    all: Vec<(EventText, u32)>,
}

impl Worked {
    /// The most recent first.
    pub fn recent(&self) -> impl Iterator<Item = &EventText> {
        self.all.iter().rev().map(|(line, _)| line)
    }

    /// Those that succeeded twice, or passed as a check. The most recent first.
    pub fn proven(&self) -> impl Iterator<Item = &EventText> {
        self.all.iter().rev().filter(|(_, proof)| *proof >= 2).map(|(line, _)| line)
    }

    pub(super) fn follow(&mut self, command: &Command, mark: EventRef) {
        let Some(code) = command.exit_code else { return };
        let has_failed = code != 0
            || command.hidden_failure.is_some()
            || command.checks.iter().any(|run| !run.passed);
        let has_passed = !command.checks.is_empty() && !has_failed;
        let steps = shell::parse(&command.command);
        let mut folder = command.folder.as_deref();
        let mut setup = String::new();
        for (at, step) in steps.iter().enumerate() {
            // The steps after it may not work without it.
            if ["export", "source", "."].contains(&step.words[0].as_str()) {
                setup += &format!("{} && ", step.typed.join(" "));
            }
            if step.words[0] == "cd" {
                // The host reports the folder that the line ended in, which this may only repeat.
                let is_known = |to: &&str| folder.is_some_and(|known| known.ends_with(to));
                folder = step.typed.get(1).copied().filter(|to| !is_known(to)).or(folder);
            }
            if !is_notable(step) || (at > 0 && steps[at - 1].then == Connector::Pipe) {
                continue;
            }
            let words = [&step.env[..], &step.typed].concat().join(" ");
            let text = match folder {
                Some(folder) => format!("cd {folder} && {setup}{words}"),
                None => format!("{setup}{words}"),
            };
            // A pipe or `;` hides the exit code. Then only the output can tell.
            let shows_code = steps[at..steps.len() - 1].iter().all(|s| s.then == Connector::And);
            let is_check = |run: &CheckRun| run.rerun.contains(&words);
            // In a line that failed, a step is to blame only if it is the only one or the check.
            let is_alone = steps.iter().filter(|step| is_notable(step)).count() == 1;
            let works = match command.checks.iter().find(|run| is_check(run)) {
                Some(run) => run.passed,
                None if has_failed && !is_alone => continue,
                None => !has_failed && (has_passed || shows_code || !complains(&command.output)),
            };
            let known = take_where(&mut self.all, |(line, _)| line.text == text);
            if works && !text.contains(['$', '\n', '`']) {
                let proof = known.map_or(0, |(_, proof)| proof) + 1 + u32::from(has_passed);
                push_bounded(&mut self.all, (EventText { mark, text }, proof), 60);
            }
        }
    }

    pub(super) fn prepend(&mut self, mut earlier: Self) {
        earlier.all.retain(|(old, _)| self.recent().all(|line| line.text != old.text));
        self.all.splice(..0, earlier.all);
    }
}

fn is_notable(step: &Simple) -> bool {
    let bytes: usize = step.env.iter().chain(&step.typed).map(|word| word.len() + 1).sum();
    let is_bare_program = step.words.len() == 1 && !step.words[0].contains('/');
    let is_interpreter =
        is_bare_program && ["python", "python3", "node", "sh", "bash"].contains(&step.typed[0]);
    bytes <= MAX_COMMAND_BYTES
        && !COMMON_PROGRAMS.split(' ').any(|name| shell::runs(&step.words, name))
        && !step.words.iter().take(3).any(|word| ONE_OFF_FLAGS.contains(&word.as_str()))
        && !step.words.iter().any(|word| word == "--help")
        && !is_interpreter
}

/// Whether an output has a word of failure, other than in a count of none.
fn complains(output: &str) -> bool {
    let lower = output.to_lowercase();
    ["error", "fail", "not found", "no such", "denied", "unknown", "panic", "fatal", "cannot"]
        .iter()
        .flat_map(|word| lower.match_indices(word))
        .any(|(at, _)| !lower[..at].ends_with(" 0 ") && !lower[..at].ends_with("\n0 "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(runs: &[(&str, &str, i32)]) -> Vec<String> {
        let mut worked = Worked::default();
        for &(line, output, code) in runs {
            let (command, output) = (line.into(), output.into());
            let command = Command { command, output, exit_code: Some(code), ..Command::default() };
            worked.follow(&command, EventRef::default());
        }
        worked.recent().map(|line| line.text.clone()).collect()
    }

    #[test]
    fn a_line_is_split_into_the_commands_worth_knowing() {
        let line = "git pull && cd web && PORT=1 just seed 2>&1 | tail -3";
        assert_eq!(after(&[(line, "seeded", 0)]), ["cd web && PORT=1 just seed"]);
    }

    #[test]
    fn a_command_keeps_the_steps_that_set_its_environment() {
        let line = "export DB=test && . .venv/bin/activate && just seed";
        assert_eq!(after(&[(line, "seeded", 0)]), [line]);
    }

    #[test]
    fn a_failure_removes_a_command_even_behind_a_pipe() {
        assert!(after(&[("just seed", "", 0), ("just seed", "", 1)]).is_empty());
        assert!(after(&[("just seed", "", 0), ("just seed | tail", "Error: no db", 0)]).is_empty());
    }
}
