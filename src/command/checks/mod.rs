//! Reads test and build results out of a command's output. No I/O.

mod clears;
mod exit_code;
mod path;
mod program;
mod report;
mod runners;
mod selection;
mod steps;
#[cfg(test)]
mod tests;
mod verdict;

pub use clears::clears;

use crate::event::CheckRun;

/// The test and build runs that a shell command made, in order; none for any other command.
/// `exit_code` is the whole command line's, where the host reports one.
pub fn read(command: &str, output: &str, exit_code: Option<i32>) -> Vec<CheckRun> {
    let steps = steps::of(command);
    if steps.iter().all(|step| step.program.is_none()) {
        return Vec::new();
    }
    verdict::runs(&steps, &crate::util::text::printable(output), exit_code)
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
