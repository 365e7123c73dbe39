//! The versions of installed programs, Claude Code above all.

use std::fmt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::command::on_path;
use crate::diag;
use crate::git::Running;

const DEADLINE: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub [u32; 3]);

impl Version {
    /// The first `1.2.3` in a text.
    pub fn find(text: &str) -> Option<Self> {
        text.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(|word| {
            let parts: Option<Vec<u32>> = word.split('.').map(|part| part.parse().ok()).collect();
            Some(Self(parts?.try_into().ok()?))
        })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

/// The version of the `claude` on PATH.
pub fn claude_version() -> Option<Version> {
    let program = on_path(Path::new("claude"))?;
    let version = version_of(&program);
    if version.is_none() {
        diag::warn(format_args!("`{} --version` gave no version", program.display()));
    }
    version
}

pub fn version_of(program: &Path) -> Option<Version> {
    let running =
        Running::start(Command::new(program).arg("--version"), program.display().to_string());
    Version::find(&running.finish(DEADLINE).ok()?)
}
