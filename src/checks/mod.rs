//! Reads test and build results out of a command's output. No I/O.

use crate::event::CheckRun;

/// The test and build runs that a shell command made, in order; none for any other command.
/// `exit_code` is the whole command line's, where the host reports one.
pub fn read(_command: &str, _output: &str, _exit_code: Option<i32>) -> Vec<CheckRun> {
    Vec::new()
}

/// Whether `later` shows that a failure of `earlier` is gone. `failure` is one of
/// `earlier.failures`, or `None` when that run failed without naming any.
pub fn clears(_later: &CheckRun, _earlier: &CheckRun, _failure: Option<&str>) -> bool {
    false
}
