//! Decides what an output and an exit code prove about each step of a command line.

use super::program::Program;
use super::report::RunnerReport;
use super::runners::{ALL, LINT, PathArguments, Runner};
use super::selection::Selection;
use super::steps::{self, Step, View};
use super::{Ending, exit_code, wording};
use crate::event::CheckRun;

/// A step that runs a check.
pub struct Check<'a> {
    /// The step's position in the command line.
    pub index: usize,
    pub step: &'a Step,
    pub program: &'a Program,
    pub view: View,
    /// The commands that a package manager said its script runs.
    script: Vec<Step>,
    pub runs: Vec<CheckRun>,
    /// A runner's output was found for this step, even if it says that no test ran.
    has_report: bool,
    /// The runner's last summary counted failures.
    ends_failing: bool,
    /// The command was wrong, and checked nothing.
    never_started: bool,
}

/// The results of all checks among `steps`.
pub fn runs(steps: &[Step], output: &str, ending: Ending) -> Vec<CheckRun> {
    let length = output.lines().count();
    let checks = steps.iter().enumerate().filter_map(|(index, step)| {
        let program = step.program.as_ref()?;
        let view = match step.view {
            // Hosts trim blank lines off the ends.
            View::Head(limit) | View::Tail(limit) if length + 2 < limit => View::Whole,
            view => view,
        };
        let script = script(program, output).map(steps::of).unwrap_or_default();
        Some(Check {
            index,
            step,
            program,
            view,
            script,
            runs: Vec::new(),
            has_report: false,
            ends_failing: false,
            never_started: false,
        })
    });
    let mut checks: Vec<Check> = checks.take(16).collect();
    for runner in ALL {
        if checks.iter().any(|check| check.may_run(runner)) {
            share(runner, &(runner.scan)(output), &mut checks);
        }
    }
    exit_code::apply(ending, steps, &mut checks, output);
    for check in &mut checks {
        // Passes come first, so that no run clears a failure that the same step has just found.
        check.runs.sort_by_key(|run| (!run.passed, run.build || run.failures.is_empty()));
    }
    checks.into_iter().flat_map(|check| check.runs).collect()
}

/// The command that a package manager says it ran. npm and pnpm print `> name@1.0.0 task` and then
/// `> command`; yarn and bun print `$ command`, and mise `[task] $ command`.
fn script<'a>(program: &Program, output: &'a str) -> Option<&'a str> {
    let task = program.task.as_deref()?;
    if program.tool() == "mise" {
        let echo = format!("[{task}] $ ");
        return output
            .lines()
            .find_map(|line| line.strip_prefix(&echo))
            .filter(|line| !line.ends_with('…') && program.args.is_empty());
    }
    if program.name.starts_with("yarn ") || program.name.starts_with("bun ") {
        let mut echoes = output.lines().filter_map(|line| line.strip_prefix("$ "));
        return echoes.next().filter(|_| echoes.next().is_none());
    }
    let mut echoes = output.lines().filter_map(|line| line.strip_prefix("> "));
    echoes.find(|line| line.split(' ').nth(1).unwrap_or(line) == task)?;
    echoes.next()
}

impl Check<'_> {
    /// Whether this step could have printed `runner`'s output.
    fn may_run(&self, runner: &Runner) -> bool {
        let wraps =
            self.program.task.is_some() || self.program.runner.is_none() && self.program.tests;
        let is_own = |own: &Runner| own.toolchain() == runner.name;
        self.view != View::Hidden
            && self.program.runner.map_or(wraps && runner.parent.is_none(), is_own)
    }

    fn run(&self, runner: &str, passed: bool, build: bool) -> CheckRun {
        let runs_it =
            |step: &&Step| step.program.as_ref().is_some_and(|inner| inner.name == runner);
        let script = self.script.iter().find(runs_it).map(Step::rerun);
        CheckRun {
            runner: runner.into(),
            rerun: self.step.rerun(),
            passed,
            build,
            script,
            ..CheckRun::default()
        }
    }

    /// The test run that `report` describes, attributed to this step.
    fn tests(&self, runner: &Runner, report: &RunnerReport, passed: bool) -> CheckRun {
        let (failures, suites) = report.failures.iter().filter(|_| !passed).cloned().unzip();
        let mut run = CheckRun { failures, suites, ..self.run(runner.name, passed, false) };
        run.failed = if passed { 0 } else { report.failed.max(run.failures.len()) };
        // Go's report counts packages, not tests.
        if runner.paths != PathArguments::Packages {
            run.total = report.passed.saturating_add(report.failed);
        }
        run.partial = report.partial
            || report.summary_passed.is_none()
            || run.failed > run.failures.len()
            || (runner.is_cut)(self.view, passed);
        if run.partial || !passed || Selection::of(&run).is_some_and(|chosen| chosen.is_narrow()) {
            run.seen.clone_from(&report.seen);
        }
        run
    }

    /// Whether this step's arguments select the report's first failure.
    fn selects(&self, runner: &Runner, report: &RunnerReport) -> bool {
        let (name, suite) = report.failures.first().cloned().unwrap_or_default();
        let chosen = Selection::of(&self.run(runner.name, false, false));
        chosen.is_some_and(|chosen| chosen.selects(&name, &suite))
    }

    /// The build tools and linters that this step's script runs, followed by its own name.
    fn names(&self) -> Vec<&str> {
        let inner = self.script.iter().filter_map(|step| step.program.as_ref());
        let tools = inner.filter(|program| program.task.is_none() && !program.tests);
        tools.chain([self.program]).map(|program| program.name.as_str()).collect()
    }

    /// Whether the output said nothing about this step.
    pub fn is_unreported(&self) -> bool {
        self.runs.is_empty() && !self.has_report
    }

    pub fn has_failed(&self) -> bool {
        self.runs.iter().any(|run| !run.passed)
    }

    /// Whether the command was wrong, or its runner found no test to run.
    pub fn ran_nothing(&self) -> bool {
        self.never_started || self.has_report && self.runs.iter().all(|run| run.build)
    }

    /// Records that the command was wrong.
    pub fn forget_results(&mut self) {
        self.runs.clear();
        self.never_started = true;
    }

    /// Records that the step's own exit code was 0. Failures in its output were then printed by a
    /// test, unless the runner's last summary counts them: a script can swallow the code.
    pub fn exited_with_zero(&mut self) {
        if self.is_unreported() || self.has_failed() && !self.ends_failing {
            self.infer_pass();
        }
    }

    /// Records a failure that no runner's scanner found.
    pub fn infer_failure(&mut self, output: &str) {
        self.runs.retain(|run| !run.build);
        let mut run = self.run(&self.program.name, false, !self.program.tests);
        run.failures = wording::names(output, self.program.tests);
        if let [only] = &self.script[..] {
            run.script = only.program.is_some().then(|| only.rerun());
        }
        self.runs.push(CheckRun { partial: true, ..run });
    }

    /// Records a pass of this step and of each tool in its script.
    pub fn infer_pass(&mut self) {
        let is_build = |name: &str| !self.program.tests || name != self.program.name;
        let runs = self.names().into_iter().map(|name| self.run(name, true, is_build(name)));
        self.runs = runs.collect();
    }
}

/// Divides a runner's report among the steps that may have printed it. A command line has only one
/// output, so the report does not say which step printed what.
///
/// Take `cargo build && cargo test parser; cargo test lexer`, whose output names one failure,
/// `lexer::eof`:
///
/// 1. All three steps run cargo, so all are candidates. A wrapper such as `make test` would be
///    one only if no step ran cargo directly.
/// 2. The failure goes to the first test step whose arguments select it: `cargo test lexer`. The
///    run is marked partial, because two steps ran tests and their results are mixed.
/// 3. `cargo test parser` gets no passing test run, because the report has a failure.
/// 4. Tests ran, so the code compiled. Both steps before the failing one get a passing build.
///
/// Build errors would go to the step that [`broken_step`] picks.
fn share(runner: &Runner, report: &RunnerReport, checks: &mut [Check]) {
    if report.is_empty() {
        return;
    }
    let mut candidates: Vec<_> = checks.iter_mut().filter(|check| check.may_run(runner)).collect();
    if candidates.iter().any(|check| check.program.runner.is_some()) {
        candidates.retain(|check| check.program.runner.is_some());
    }
    let has_tests = report.has_failing_tests() || report.summary_passed.is_some();
    let testers: Vec<_> = candidates
        .iter()
        .filter(|check| check.program.tests)
        .map(|check| &check.step.command)
        .collect();
    let (alone, several, none) = (candidates.len() == 1, testers.len() > 1, testers.is_empty());
    // If the same command ran several times, its last result counts.
    let repeated = several && testers.windows(2).all(|pair| pair[0] == pair[1]);
    let failing = report.has_failing_tests() && !(repeated && report.summary_passed == Some(true));
    let tested =
        |check: &Check| has_tests && (check.program.tests || none && check.program.task.is_some());
    // The failures go to the first test step that selects them, or else to the first test step.
    let owner = candidates.iter().position(|check| tested(check) && check.selects(runner, report));
    let owner =
        owner.or_else(|| candidates.iter().position(|check| tested(check))).filter(|_| failing);
    let broken = broken_step(runner, report, &candidates, has_tests);
    for (position, check) in candidates.into_iter().enumerate() {
        let own = check.program.runner.unwrap_or(runner);
        let is_broken = broken.is_some_and(|(at, _)| at == position);
        check.has_report |= tested(check);
        check.ends_failing |=
            is_broken || owner == Some(position) && report.summary_passed != Some(true);
        if owner == Some(position) {
            let run = check.tests(runner, report, false);
            check.runs.push(CheckRun { partial: run.partial || several, ..run });
        } else if tested(check) && !failing && !is_broken && (runner.passed)(report, check.view) {
            check.runs.push(check.tests(runner, report, true));
        }
        let reached = owner.is_none_or(|owner| position < owner);
        let shown = alone || reached && matches!(check.view, View::Whole | View::Tail(_));
        let compiled = own.compiles && report.built.unwrap_or(has_tests) && shown;
        if let Some((_, name)) = broken.filter(|_| is_broken) {
            let (failures, suites) = report.errors.iter().cloned().unzip();
            check.runs.push(CheckRun { failures, suites, ..check.run(name, false, true) });
        } else if compiled && check.runs.is_empty() && check.program.task.is_none() {
            check.runs.push(check.run(own.name, true, true));
        }
    }
}

/// The position of the step whose build failed, and the name of the compiler or linter that
/// reported the errors. `None` if no build failed.
fn broken_step(
    runner: &Runner,
    report: &RunnerReport,
    checks: &[&mut Check],
    has_tests: bool,
) -> Option<(usize, &'static str)> {
    if report.built != Some(false) {
        return None;
    }
    let lints = report.errors.iter().any(|(_, suite)| suite == LINT);
    let linter = ALL.iter().find(|other| other.parent == Some(runner.name)).map(|other| other.name);
    let linting = checks.iter().position(|check| Some(&*check.program.name) == linter);
    let builds = |check: &Check| check.program.runner.is_none_or(|own| own.compiles);
    let first =
        checks.iter().position(|check| builds(check) && !(has_tests && check.program.tests));
    let first = first.or_else(|| checks.iter().position(|check| builds(check)))?;
    Some(match (linting, linter) {
        (Some(at), Some(linter)) if lints || report.errors.is_empty() => (at, linter),
        (None, Some(linter)) if lints && checks[first].program.task.is_some() => (first, linter),
        _ => (first, runner.name),
    })
}
