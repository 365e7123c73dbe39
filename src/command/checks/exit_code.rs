//! Decides whether each check passed, from the exit code and the host's own flag. Where a pipe hides
//! the code, the output's closing words stand in for it. A runner's report adds the names.

use super::Ending;
use super::steps::{Step, View};
use super::verdict::Check;
use super::wording::{self, Verdict};
use crate::command::shell::Connector;

/// Codes from here up mean timed out, not found or killed, which says nothing about the code.
const FIRST_ABNORMAL_CODE: i32 = 124;

/// Corrects and completes what the runners' reports said about the checks.
pub fn apply(ending: Ending, steps: &[Step], checks: &mut [Check], output: &str) {
    // The exit code covers the last step, and the steps joined to it by `&&`.
    let chained = steps.iter().rev().skip(1).take_while(|step| step.then == Connector::And).count();
    let start = steps.len().saturating_sub(chained + 1);
    let optional =
        |index: usize| steps[..index].last().is_some_and(|step| step.then == Connector::Or);
    let last_reported =
        checks.iter().rfind(|check| !check.is_unreported()).map(|check| check.index);

    let is_only_check = checks.len() == 1;
    let mut hidden = Vec::new();
    for check in checks.iter_mut().filter(|check| !optional(check.index)) {
        let index = check.index;
        let later_step_ran = last_reported.is_some_and(|last| {
            index < last && steps[index..last].iter().all(|step| step.then == Connector::And)
        });
        let has_own_code = !check.step.piped && index >= start && ending.code.is_some();
        if has_own_code && ending.code == Some(0) || !check.step.piped && later_step_ran {
            check.exited_with_zero();
        } else if wording::never_started(output, check) {
            check.forget_results();
        } else if !has_own_code {
            hidden.push(check);
        }
    }
    // Words at the end may come from any other program that ran last.
    let ends_line = |check: &Check| {
        let mut later = steps[check.index + 1..].iter();
        check.step.redirected || later.all(|step| step.harmless || step.program.is_some())
    };
    // A runner can count passes and then fail, as for an unhandled error or too little coverage.
    let may_be_meant = |check: &Check| {
        ends_line(check)
            && (check.is_unreported() || is_only_check && wording::ends_failing(output))
    };
    judge_hidden(hidden, ending, output, &may_be_meant);

    let failed = ending.code.is_some_and(|code| (1..FIRST_ABNORMAL_CODE).contains(&code));
    let is_explained = checks.iter().any(|check| check.index >= start && check.has_failed());
    if !failed || optional(start) || is_explained {
        return;
    }
    let from = last_reported.unwrap_or(0).max(start);
    let suspects: Vec<_> =
        (from..steps.len()).filter(|&at| !steps[at].harmless && !steps[at].piped).collect();
    // Blame a step only if the output names it, or no other could have caused the failure.
    let is_alone = |index| suspects.iter().all(|&at| at == index || Some(at) == last_reported);
    let culprit = checks.iter_mut().filter(|check| suspects.contains(&check.index)).find(|check| {
        wording::blames(output, check)
            || suspects.last() == Some(&check.index) && is_alone(check.index)
    });
    if let Some(check) = culprit.filter(|check| !check.ran_nothing()) {
        check.infer_failure(output);
    }
}

/// Judges the checks whose own exit code is not known. `may_be_meant` says whether words of failure
/// that name no task may be about a check.
fn judge_hidden(
    mut checks: Vec<&mut Check>,
    ending: Ending,
    output: &str,
    may_be_meant: &dyn Fn(&Check) -> bool,
) {
    checks.retain(|check| check.view != View::Hidden || ending.hides_failure);
    let verdict = if ending.hides_failure { Verdict::Failed } else { wording::verdict(output) };
    if verdict != Verdict::Failed {
        // A line that failed may have stopped before these steps.
        let were_reached = ending.code.is_none_or(|code| code == 0);
        for check in checks.into_iter().filter(|check| were_reached && check.is_unreported()) {
            // Without any exit code, silence proves nothing.
            let is_told = ending.code.is_some() || verdict == Verdict::Passed;
            if is_told && wording::ended_well(output, verdict, check) {
                check.infer_pass();
            }
        }
    } else if !checks.iter().any(|check| check.has_failed()) {
        let only = |wanted: &dyn Fn(&Check) -> bool| {
            let mut found = (0..checks.len()).filter(|&at| wanted(checks[at]));
            found.next().filter(|_| found.next().is_none())
        };
        let culprit = only(&|check| wording::blames(output, check))
            .or_else(|| only(&|check| ending.hides_failure && check.program.tests))
            .or_else(|| only(&|check| ending.hides_failure || may_be_meant(check)));
        if let Some(at) = culprit.filter(|&at| !checks[at].ran_nothing()) {
            checks[at].infer_failure(output);
        }
    }
}
