//! The versions of installed programs, Claude Code above all.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::command::on_path;
use crate::host::Host;
use crate::util::Running;
pub use crate::util::Version;

const DEADLINE: Duration = Duration::from_secs(10);

/// The version of the host on PATH. `None` if it is unknown, or if the host's events do not depend
/// on it.
pub fn host_version(host: Host) -> Option<Version> {
    let program = on_path(Path::new(host.spec().versioned_program?))?;
    let version = version_of(&program);
    if version.is_none() {
        tracing::warn!("`{} --version` gave no version", program.display());
    }
    version
}

/// Runs `program --version`, and finds the version in its output.
pub fn version_of(program: &Path) -> Option<Version> {
    let running =
        Running::start(Command::new(program).arg("--version"), program.display().to_string());
    Version::find(&running.finish(DEADLINE).ok()?)
}
