//! Reads test and build results out of a command's output. No I/O.

mod clears;
mod exit_code;
pub mod gates;
mod path;
mod program;
mod related;
mod report;
mod runners;
mod selection;
mod steps;
#[cfg(test)]
mod tests;
mod verdict;
mod wording;

pub use clears::clears;
pub(super) use path::{below, join};
pub(super) use program::{listed, without_launchers};
pub use related::replaces;
pub(super) use steps::of as steps;

use std::borrow::Cow;

use crate::event::CheckRun;

/// What the host says about how a command line ended.
#[derive(Clone, Copy)]
pub struct Ending {
    /// The whole line's exit code, where the host reports one.
    pub code: Option<i32>,
    /// The host saw a run fail whose code the line hides, as a pipe does.
    pub hides_failure: bool,
}

impl From<Option<i32>> for Ending {
    fn from(code: Option<i32>) -> Self {
        Self { code, hides_failure: false }
    }
}

/// The checks that a shell command made, in order; none for any other command.
pub fn read(command: &str, output: &str, ending: impl Into<Ending>) -> Vec<CheckRun> {
    let (steps, ending) = (steps::of(command), ending.into());
    let may_be_gate = command.contains("commit") || command.contains(gates::CI);
    if !may_be_gate && steps.iter().all(|step| step.program.is_none()) {
        return Vec::new();
    }
    let output = crate::util::text::printable(output);
    let output = without_half_lines(&output);
    let mut runs = verdict::runs(&steps, &output, ending);
    if runs.iter().all(|run| run.passed) {
        runs.extend(gates::refused_commit(&steps, &output, ending.code));
    }
    runs.extend(gates::pull_request(&steps, &output));
    runs
}

/// Drops the lines on both sides of a host's `... [N characters truncated] ...`. The cut may lie
/// inside them, and half of a test's name would never be seen to pass.
fn without_half_lines(output: &str) -> Cow<'_, str> {
    let Some((before, after)) = output.split_once(" characters truncated] ...\n\n") else {
        return output.into();
    };
    let Some((before, count)) = before.rsplit_once("\n\n... [") else { return output.into() };
    let before = before.rsplit_once('\n').map_or("", |(whole, _)| whole);
    let after = after.split_once('\n').map_or("", |(_, whole)| whole);
    format!("{before}\n... [{count} characters truncated] ...\n{after}").into()
}

/// Whether a command line starts a check of the same kind as `run`, whatever came of it.
pub fn may_repeat(command: &str, run: &CheckRun) -> bool {
    let programs = |line| steps::of(line).into_iter().filter_map(|step| step.program);
    programs(&run.rerun).any(|then| programs(command).any(|now| now.purpose() == then.purpose()))
}

/// Whether an anchored run took place in a temporary folder outside the worktree.
pub fn is_in_scratch_folder(run: &CheckRun) -> bool {
    super::effects::is_scratch(&steps::split_cd(&run.rerun).0)
}

/// Rewrites a run's command and file names to be relative to `root`, the top of the worktree.
/// `folder` is the shell's working directory.
///
/// Runs can be compared only after this, since it turns `cd /project && make test` into `make
/// test`.
pub fn anchor(run: &mut CheckRun, root: &str, folder: &str) {
    let root = root.trim_end_matches('/');
    let (entered, command) = steps::split_cd(&run.rerun);
    let working_dir = path::join(root, folder);
    // The host reports the folder after the command, so its own `cd` may have happened already.
    let has_moved = working_dir.ends_with(&format!("/{entered}")) || entered.starts_with("..");
    let whole = if has_moved { working_dir } else { path::join(&working_dir, &entered) };
    let folder = path::below(&whole, root).unwrap_or(&whole);
    let prefix = format!("{whole}/");
    run.rerun = steps::with_cd(folder, &command.replace(&format!(" {prefix}"), " ./"));
    for name in run.failures.iter_mut().chain(&mut run.suites) {
        if let Some(relative) = name.strip_prefix(&prefix) {
            *name = relative.to_owned();
        }
    }
}
