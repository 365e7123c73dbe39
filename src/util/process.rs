//! Running another program with a deadline.

use std::fmt;
use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::error::{Error, Result};
use crate::sys;

/// A program that works while we do something else. Dropping it stops it.
pub struct Running {
    child: Result<Child>,
    name: String,
    started: Instant,
}

impl Running {
    /// `name` is what errors call it.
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

    /// Its output, if it succeeds within `deadline` of its start.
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
        // It has closed its output, so it is almost gone.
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
        // No wait: a program stuck on a dead disk cannot even be killed at once.
        if let Ok(child) = &mut self.child {
            let _ = child.kill();
        }
    }
}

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
