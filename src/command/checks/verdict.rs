//! Decides what an output and an exit code prove about each step of a command line.

use super::exit_code;
use super::program::Program;
use super::report::RunnerReport;
use super::runners::{ALL, LINT, PathArguments, Runner};
use super::selection::Selection;
use super::steps::{self, Step, View};
use crate::event::CheckRun;

/// A step that runs a check.
pub struct Check<'a> {
    pub index: usize,
    pub step: &'a Step,
    pub program: &'a Program,
    pub view: View,
    /// The commands that a package manager said its script runs.
    script: Vec<Step>,
    pub runs: Vec<CheckRun>,
    /// A runner's own words were found, even if they say that nothing ran.
    pub heard: bool,
}

pub fn runs(steps: &[Step], output: &str, exit_code: Option<i32>) -> Vec<CheckRun> {
    let length = output.lines().count();
    let checks = steps.iter().enumerate().filter_map(|(index, step)| {
        let program = step.program.as_ref()?;
        let view = match step.view {
            // Hosts trim blank lines off the ends.
            View::Head(limit) | View::Tail(limit) if length + 2 < limit => View::Whole,
            view => view,
        };
        let script = script(program, output).map(steps::of).unwrap_or_default();
        Some(Check { index, step, program, view, script, runs: Vec::new(), heard: false })
    });
    let mut checks: Vec<Check> = checks.take(16).collect();
    for runner in ALL {
        if checks.iter().any(|check| check.may_run(runner)) {
            share(runner, &(runner.scan)(output), &mut checks);
        }
    }
    if let Some(code) = exit_code {
        exit_code::apply(code, steps, &mut checks, output);
    }
    for check in &mut checks {
        // So that no run clears what another of the same step has just found.
        check.runs.sort_by_key(|run| (!run.passed, run.build || run.failures.is_empty()));
    }
    checks.into_iter().flat_map(|check| check.runs).collect()
}

/// npm and pnpm print `> name@1.0.0 task`, then `> command`; yarn and bun print `$ command`.
fn script<'a>(program: &Program, output: &'a str) -> Option<&'a str> {
    let task = program.task.as_deref()?;
    if program.name.starts_with("yarn ") || program.name.starts_with("bun ") {
        let mut echoes = output.lines().filter_map(|line| line.strip_prefix("$ "));
        return echoes.next().filter(|_| echoes.next().is_none());
    }
    let mut echoes = output.lines().filter_map(|line| line.strip_prefix("> "));
    echoes.find(|line| line.split(' ').nth(1).unwrap_or(line) == task)?;
    echoes.next()
}

impl Check<'_> {
    fn may_run(&self, runner: &Runner) -> bool {
        let wraps =
            self.program.task.is_some() || self.program.runner.is_none() && self.program.tests;
        self.view != View::Hidden
            && self.program.runner.map_or(wraps && runner.name == runner.toolchain, |own| {
                own.toolchain == runner.name
            })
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

    fn tests(&self, runner: &Runner, report: &RunnerReport, passed: bool) -> CheckRun {
        let (failures, suites) = report.failures.iter().filter(|_| !passed).cloned().unzip();
        let mut run = CheckRun { failures, suites, ..self.run(runner.name, passed, false) };
        run.failed = if passed { 0 } else { report.failed.max(run.failures.len()) };
        run.total = if runner.paths == PathArguments::Packages {
            0
        } else {
            report.passed.saturating_add(report.failed)
        };
        run.partial = report.partial
            || report.ended_well.is_none()
            || run.failed > run.failures.len()
            || (runner.is_cut)(self.view, passed);
        if run.partial || !passed || Selection::of(&run).is_some_and(|chosen| chosen.is_narrow()) {
            run.seen.clone_from(&report.seen);
        }
        run
    }

    fn selects(&self, runner: &Runner, report: &RunnerReport) -> bool {
        let (name, suite) = report.failures.first().cloned().unwrap_or_default();
        let chosen = Selection::of(&self.run(runner.name, false, false));
        chosen.is_some_and(|chosen| chosen.selects(&name, &suite))
    }

    /// The tools that this step is known to run, or else its own name.
    fn names(&self) -> Vec<&str> {
        let inner = self.script.iter().filter_map(|step| step.program.as_ref());
        let tools = inner.filter(|program| program.task.is_none() && !program.tests);
        tools.chain([self.program]).map(|program| program.name.as_str()).collect()
    }

    pub fn fail_silently(&mut self) {
        self.runs.retain(|run| !run.build);
        let run = self.run(&self.program.name, false, !self.program.tests);
        self.runs.push(CheckRun { partial: true, ..run });
    }

    pub fn pass_silently(&mut self) {
        let runs = self
            .names()
            .into_iter()
            .map(|name| self.run(name, true, !self.program.tests || name != self.program.name));
        self.runs = runs.collect();
    }
}

/// Gives a runner's report to the steps that may have printed it.
fn share(runner: &Runner, report: &RunnerReport, checks: &mut [Check]) {
    if report.is_empty() {
        return;
    }
    let mut mine: Vec<_> = checks.iter_mut().filter(|check| check.may_run(runner)).collect();
    if mine.iter().any(|check| check.program.runner.is_some()) {
        mine.retain(|check| check.program.runner.is_some());
    }
    let has_tests = report.has_failing_tests() || report.ended_well.is_some();
    let testers: Vec<_> =
        mine.iter().filter(|check| check.program.tests).map(|check| &check.step.command).collect();
    let (alone, several, none) = (mine.len() == 1, testers.len() > 1, testers.is_empty());
    // Of one command run twice, the second time counts.
    let repeated = several && testers.windows(2).all(|pair| pair[0] == pair[1]);
    let failing = report.has_failing_tests() && !(repeated && report.ended_well == Some(true));
    let tested =
        |check: &Check| has_tests && (check.program.tests || none && check.program.task.is_some());
    // Of several steps, the failures are the first's that selects them.
    let owner = mine.iter().position(|check| tested(check) && check.selects(runner, report));
    let owner = owner.or_else(|| mine.iter().position(|check| tested(check))).filter(|_| failing);
    let broken = broken_step(runner, report, &mine, has_tests);
    for (position, check) in mine.into_iter().enumerate() {
        let own = check.program.runner.unwrap_or(runner);
        let is_broken = broken.is_some_and(|(at, _)| at == position);
        check.heard |= tested(check);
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

/// Which step a failed build belongs to, and whose errors those are: the compiler's or the linter's.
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
    let linter = ALL
        .iter()
        .find(|other| other.toolchain == runner.name && other.name != runner.name)
        .map(|linter| linter.name);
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
