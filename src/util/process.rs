//! Running another program with a deadline.

use std::fmt;
use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::{Error, Result};
use crate::sys;

/// A child process that runs in the background. Dropping this kills it.
pub struct Running {
    child: Result<Child>,
    name: String,
    started: Instant,
}

impl Running {
    /// Starts the command. `name` is used in error messages. A failure to start is reported by
    /// [`Self::finish`].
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

    /// Waits for the program and returns its stdout. It is an error if the program fails, or is
    /// still running `deadline` after its start.
    pub fn finish(mut self, deadline: Duration) -> Result<String> {
        let child = self.child.as_mut().map_err(|error| error.clone())?;
        let end = self.started + deadline;
        let late = || Error::new(format!("{} took over {} ms", self.name, deadline.as_millis()));
        let mut output = Vec::new();
        let mut chunk = [0; 8192];
        while let Some(pipe) = &mut child.stdout {
            if !sys::readable_by(&pipe, end)? {
                return Err(late());
            }
            match pipe.read(&mut chunk)? {
                0 => break,
                length => output.extend_from_slice(&chunk[..length]),
            }
        }
        // It has closed its stdout, so it is about to exit.
        let status = sys::retry_until(end, || child.try_wait())?.ok_or_else(late)?;
        if !status.success() {
            return Err(Error::new(format!("{} failed ({status})", self.name))
                .hint("run it yourself to see why"));
        }
        Ok(String::from_utf8_lossy(&output).into_owned())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Do not wait for it to exit: a program blocked on an unresponsive disk does not die at
        // once.
        if let Ok(child) = &mut self.child {
            let _ = child.kill();
        }
    }
}

/// A program's major, minor and patch version.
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
