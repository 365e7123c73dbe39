//! Running git with a deadline and without optional locks.

use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::Checkout;
use crate::error::{Error, Result};
use crate::platform;

/// Git, working while we do something else. Dropping it stops it.
pub struct Running {
    child: Result<Child>,
    name: String,
    started: Instant,
}

impl Checkout {
    /// Git for this checkout, whatever repository the environment points at.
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

impl Running {
    /// Any program will do. `name` is what errors call it.
    pub fn start(command: &mut Command, name: String) -> Self {
        let child =
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let child = child.map_err(|cause| {
            let program = command.get_program().display();
            Error::new(format!("cannot run {program}: {cause}"))
                .hint(format!("install {program}, or put it on PATH"))
        });
        Self { child, name, started: Instant::now() }
    }

    /// Git's output, if it succeeds within `deadline` of its start.
    pub fn finish(mut self, deadline: Duration) -> Result<String> {
        let child = self.child.as_mut().map_err(|error| error.clone())?;
        let end = self.started + deadline;
        let late = || Error::new(format!("{} took over {} ms", self.name, deadline.as_millis()));
        let mut output = Vec::new();
        let mut chunk = [0; 8192];
        while let Some(pipe) = &mut child.stdout {
            if !platform::readable_by(&pipe, end)? {
                return Err(late());
            }
            match pipe.read(&mut chunk)? {
                0 => break,
                length => output.extend_from_slice(&chunk[..length]),
            }
        }
        // Git has closed its output, so it is almost gone.
        let status = platform::retry_until(end, || child.try_wait())?.ok_or_else(late)?;
        if !status.success() {
            return Err(Error::new(format!("{} failed ({status})", self.name))
                .hint("run it yourself to see why"));
        }
        Ok(String::from_utf8_lossy(&output).into_owned())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // No wait: a git stuck on a dead disk cannot even be killed at once.
        if let Ok(child) = &mut self.child {
            let _ = child.kill();
        }
    }
}
