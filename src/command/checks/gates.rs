//! Checks that others run on the agent's work: a commit's hooks, and a pull request's CI.

use super::steps::Step;
use super::wording;
use crate::command::git;
use crate::event::CheckRun;

/// The runner of a commit that a hook refused. Any later commit closes it.
pub const COMMIT: &str = "git commit";
/// The runner of a pull request's checks.
pub const CI: &str = "gh pr checks";
/// Git's own reasons for not committing, which no hook gave.
const OWN_REFUSALS: [&str; 6] = [
    "nothing to commit",
    "nothing added to commit",
    "no changes added to commit",
    "fatal: ",
    "error: pathspec",
    "usage: git",
];

/// The commit that a hook refused.
pub fn refused_commit(steps: &[Step], output: &str, code: Option<i32>) -> Option<CheckRun> {
    let is_commit = |step: &Step| git::verb(&step.words).is_some_and(|(verb, _)| verb == "commit");
    let at = steps.iter().rposition(is_commit)?;
    let names_hook = ["pre-commit", "commit-msg", "hook id", "husky", "lefthook"]
        .iter()
        .any(|word| output.contains(word));
    let only_git = steps[..at].iter().all(|step| step.harmless || git::verb(&step.words).is_some());
    let has_failed = code.is_some_and(|code| code != 0 && code < 124)
        || steps[at].piped && names_hook && output.to_lowercase().contains("failed");
    let is_refused = has_failed
        && (names_hook || only_git && at + 1 == steps.len() && !output.contains("hint: "))
        && git::printed_commit(output).is_none()
        && !OWN_REFUSALS.iter().any(|reason| output.contains(reason));
    is_refused.then(|| CheckRun {
        runner: COMMIT.into(),
        rerun: super::steps::with_cd(&steps[at].folder, COMMIT),
        build: true,
        failures: wording::names(output, false),
        ..CheckRun::default()
    })
}

/// Whether the hooks of a commit that went through ran a failed check again, as their `output`
/// echoes it. For a failure that `is_unnamed`, a check of the same tool and kind is enough.
pub fn hook_repeated(output: &str, failed: &CheckRun, is_unnamed: bool) -> bool {
    let mut echoes =
        output.lines().filter_map(|line| line.strip_prefix("$ ").or(line.strip_prefix("> ")));
    echoes.any(|echo| {
        let is_same_tool = echo.split(' ').next() == Some(failed.runner.as_str());
        echo == failed.rerun
            || failed.script.as_deref() == Some(echo)
            || is_unnamed && is_same_tool && super::may_repeat(echo, failed)
    })
}

/// The table that `gh pr checks` prints: a name, a state and more, separated by tabs.
pub fn pull_request(steps: &[Step], output: &str) -> Option<CheckRun> {
    let lists_checks = |step: &&Step| step.words.iter().take(3).eq(CI.split(' '));
    let step = steps.iter().rfind(lists_checks)?;
    let mut run =
        CheckRun { runner: CI.into(), rerun: step.rerun(), build: true, ..CheckRun::default() };
    for (name, rest) in output.lines().filter_map(|line| line.split_once('\t')) {
        let state = rest.split('\t').next().unwrap_or(rest);
        if matches!(state, "fail" | "pass" | "pending" | "skipping") {
            // `--watch` prints the table again and again.
            run.failures.retain(|known| known != name);
            run.seen.retain(|known| known != name);
            if state == "fail" { &mut run.failures } else { &mut run.seen }.push(name.to_owned());
        }
    }
    run.passed = run.failures.is_empty();
    run.partial = output.contains("\tpending\t");
    (!run.passed || !run.seen.is_empty()).then_some(run)
}
