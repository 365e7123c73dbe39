//! Running another program with a deadline.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::{Error, Result, text};
use crate::sys::{self, FileExt};

/// How much of a failed program's stderr is read, and how much of that is told.
const STDERR_BYTES: usize = 4096;
const REASON_CHARS: usize = 300;

/// A child process that runs in the background. Dropping this kills it.
pub struct Running {
    child: Result<Child>,
    /// A file, because a pipe that nobody reads would stop a talkative program.
    stderr: Option<File>,
    name: String,
    started: Instant,
}

impl Running {
    /// Starts the command. `name` is used in error messages. A failure to start is reported by
    /// [`Self::finish`].
    pub fn start(command: &mut Command, name: String) -> Self {
        let stderr = tempfile::tempfile().ok();
        let theirs = stderr.as_ref().and_then(|file| file.try_clone().ok());
        command.stderr(theirs.map_or_else(Stdio::null, Stdio::from));
        let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
        let child = child.map_err(|cause| {
            let program = command.get_program().display();
            Error::new(format!("cannot run {program}: {cause}"))
                .hint(format!("install {program}, or put it on PATH"))
        });
        Self { child, stderr, name, started: Instant::now() }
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
            return Err(match self.reason() {
                Some(reason) => Error::new(format!("{} failed: {reason}", self.name)),
                None => Error::new(format!("{} failed ({status})", self.name))
                    .hint("run it yourself to see why"),
            });
        }
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    /// What the program said on stderr, as one line.
    fn reason(&self) -> Option<String> {
        let mut said = [0; STDERR_BYTES];
        let length = self.stderr.as_ref()?.read_at(&mut said, 0).ok()?;
        let said = String::from_utf8_lossy(&said[..length]);
        // Git's warnings come before the line that says why it stopped.
        let said = said.split_once("fatal: ").map_or(&*said, |(_, cause)| cause);
        Some(text::one_line(said, REASON_CHARS)).filter(|reason| !reason.is_empty())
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
