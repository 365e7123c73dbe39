//! Running git with a deadline and without optional locks.

use std::process::Command;
use std::time::Duration;

use super::Checkout;
use crate::util::{Result, Running};

impl Checkout {
    /// A git command for this checkout. It ignores variables that point at another repository.
    pub fn git(&self) -> Command {
        let mut git = Command::new("git");
        git.arg("--no-optional-locks").arg("-C").arg(&self.root);
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
            if std::env::var_os(variable).is_some() {
                git.env_remove(variable);
            }
        }
        git
    }

    pub fn start(&self, args: &[&str]) -> Running {
        let mut git = self.git();
        Running::start(git.args(args), format!("`git {}`", args.first().unwrap_or(&"")))
    }

    pub fn run(&self, args: &[&str], deadline: Duration) -> Result<String> {
        self.start(args).finish(deadline)
    }
}
