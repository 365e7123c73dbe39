//! What a command line's exit code proves about the steps whose output said nothing.

use super::steps::{Step, View};
use super::verdict::Check;
use crate::command::shell::Connector;

/// Lower-case text that shows, in a build's output, that it failed or that it succeeded.
const ERROR_WORDS: &[&str] =
    &["error", "fail", "not found", "no such", "cannot", "err!", "***", "✖", "diff in", "go: "];
const SUCCESS_WORDS: &[&str] =
    &["built in", "success", "checks passed", " 0 issues", "no issues", "no fixes applied"];

/// Infers a pass or a failure for the checks whose output did not report one.
pub fn apply(code: i32, steps: &[Step], checks: &mut [Check], output: &str) {
    // The exit code covers the last step, and the steps joined to it by `&&`.
    let start = steps.iter().rev().skip(1).take_while(|step| step.then == Connector::And).count();
    let start = steps.len().saturating_sub(start + 1);
    let optional =
        |index: usize| steps[..index].last().is_some_and(|step| step.then == Connector::Or);
    let last_reported =
        checks.iter().rfind(|check| !check.is_unreported()).map(|check| check.index);
    for check in checks.iter_mut().filter(|check| check.is_unreported()) {
        let index = check.index;
        let later_step_ran = last_reported.is_some_and(|last| {
            index < last && steps[index..last].iter().all(|step| step.then == Connector::And)
        });
        let succeeded = !check.step.piped && (later_step_ran || code == 0 && index >= start);
        let whole_end = matches!(check.view, View::Whole | View::Tail(_));
        let quiet = code == 0 && whole_end && !check.program.tests && looks_clean(output, check);
        if (succeeded || quiet) && !optional(index) {
            check.infer_pass();
        }
    }
    if let Some(check) = checks.last_mut().filter(|check| check.step.piped && check.is_unreported())
        && check.program.task.is_some()
        && last_reported.is_none()
        && says_it_failed(output)
    {
        check.infer_failure();
    }
    // Codes from 124 up mean timed out, not found or killed, which says nothing about the code.
    let failed =
        (1..124).contains(&code) && !output.contains("cd: ") && !output.contains("Missing script");
    let chain = || checks.iter().filter(|check| check.index >= start);
    if !failed || optional(start) || chain().any(|check| check.runs.iter().any(|run| !run.passed)) {
        return;
    }
    // Blame a step only if no other could have caused the failure.
    let from = last_reported.unwrap_or(0).max(start);
    let mut suspects =
        (from..steps.len()).filter(|&index| !steps[index].harmless && !steps[index].piped);
    let (Some(culprit), None) =
        (suspects.next_back(), suspects.find(|&index| Some(index) != last_reported))
    else {
        return;
    };
    let Some(check) = checks.iter_mut().find(|check| check.index == culprit) else { return };
    let nothing_ran = check.has_report && check.runs.iter().all(|run| run.build);
    if !nothing_ran {
        check.infer_failure();
    }
}

/// Whether the output ends with a task runner's own message that its task failed.
fn says_it_failed(output: &str) -> bool {
    let words = [
        "] Error ",
        "ERROR task failed",
        "ELIFECYCLE",
        "error: Recipe `",
        "\" exited with code ",
        "error Command failed with",
    ];
    output.lines().rev().take(5).any(|line| words.iter().any(|word| line.contains(word)))
}

/// Whether the end of a build's output shows that it went well, when a pipe hides the exit code.
fn looks_clean(output: &str, check: &Check) -> bool {
    let is_echo = |line: &&str| line.starts_with("> ") || line.starts_with("$ ");
    let said: String =
        output.lines().filter(|line| !is_echo(line)).map(|line| format!(" {line}")).collect();
    let said = said.to_lowercase().replace(" 0 errors", "").replace("no errors", "");
    let has = |words: &[&str]| words.iter().any(|word| said.contains(word));
    let says_only_errors = matches!(&*check.program.name, "tsc" | "go" | "go vet");
    let silent = check.view == View::Whole && (said.trim().is_empty() || says_only_errors);
    !has(ERROR_WORDS) && (silent || has(SUCCESS_WORDS))
}
