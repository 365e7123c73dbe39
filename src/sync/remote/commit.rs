//! Builds a commit by streaming files to `git fast-import`, so that a backlog of any size can be
//! sent without holding it in memory.

use std::io::Write;
use std::process::{Child, Stdio};

use super::Branch;
use super::scratch::Scratch;
use crate::util::{Result, Time};

const NEXT: &str = "refs/next";

pub struct CommitBuilder<'a> {
    scratch: &'a Scratch,
    /// The commands that start the commit. They are sent with the first file.
    opening: String,
    git: Option<Child>,
}

impl<'a> CommitBuilder<'a> {
    pub fn new(branch: &'a Branch, parent: Option<&str>, machine: &str, time: Time) -> Self {
        let message = format!("Add events from {machine}\n");
        let from = parent.map(|parent| format!("from {parent}\n")).unwrap_or_default();
        let committer = format!("hookctl <hookctl@localhost> {} +0000", time.timestamp());
        let opening = format!(
            "commit {NEXT}\ncommitter {committer}\ndata {}\n{message}{from}",
            message.len()
        );
        Self { scratch: &branch.scratch, opening, git: None }
    }

    pub fn add(&mut self, path: &str, content: &[u8]) -> Result<()> {
        if self.git.is_none() {
            let args = ["fast-import", "--quiet", "--done"];
            self.git = Some(self.scratch.start(&args, Stdio::piped())?);
        }
        let opening = std::mem::take(&mut self.opening);
        self.send(format!("{opening}M 100644 inline {path}\ndata {}\n", content.len()).as_bytes())?;
        self.send(content)
    }

    /// Completes the commit and returns its id. `None` if no file was added.
    pub fn finish(mut self) -> Result<Option<String>> {
        self.send(b"\ndone\n")?;
        let Some(git) = self.git else { return Ok(None) };
        self.scratch.finish(git)?;
        self.scratch.resolve(NEXT).map(Some)
    }

    /// Writes to git's stdin. A broken pipe is reported as git's failure, unlike one on our stdout,
    /// which only means that the reader has seen enough.
    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        let input = self.git.as_mut().and_then(|git| git.stdin.as_mut());
        let sent = input.map_or(Ok(()), |input| input.write_all(bytes));
        sent.map_err(|cause| self.scratch.git_error(&cause.to_string()))
    }
}
