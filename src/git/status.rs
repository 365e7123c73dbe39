//! `git status` and `git log`: what to ask, and how to read the answer.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Status {
    /// Changed, staged or untracked. An untracked folder is one entry that ends in `/`.
    pub uncommitted: Vec<String>,
    pub conflicted: Vec<String>,
}

impl Status {
    pub const ARGS: &[&str] =
        &["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"];

    pub fn parse(output: &str) -> Self {
        let mut status = Self::default();
        for (code, path) in output.split('\0').filter_map(|entry| entry.split_at_checked(3)) {
            if code.contains('U') || matches!(code, "AA " | "DD ") {
                status.conflicted.push(path.to_owned());
            }
            status.uncommitted.push(path.to_owned());
        }
        status
    }

    pub fn is_uncommitted(&self, path: &str) -> bool {
        let covers =
            |entry: &String| entry == path || entry.ends_with('/') && path.starts_with(entry);
        self.uncommitted.iter().any(covers)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    /// Seven hex digits.
    pub commit: String,
    pub epoch: i64,
    pub subject: String,
}

impl LogEntry {
    /// The last ten commits, newest first.
    pub const ARGS: &[&str] = &[
        "log",
        "-10",
        "--no-show-signature",
        "--encoding=UTF-8",
        "--format=%H %ct %s",
        "HEAD",
        "--",
    ];

    pub fn parse_all(output: &str) -> Vec<Self> {
        let entry = |line: &str| {
            let mut fields = line.splitn(3, ' ');
            let commit = fields.next()?.get(..7)?.to_owned();
            let epoch = fields.next()?.parse().ok()?;
            Some(Self { commit, epoch, subject: fields.next().unwrap_or_default().to_owned() })
        };
        output.lines().filter_map(entry).collect()
    }
}
