//! Which commits changed a file, and which last changed one of its lines.

use std::time::Duration;

use super::Checkout;
use crate::util::{Error, Result, text};

const DEADLINE: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, PartialEq)]
pub struct Revision {
    /// Seven hex digits, like the parent's.
    pub sha: String,
    pub parent: Option<String>,
    /// In seconds since 1970. A rebase keeps `authored` and changes `committed`.
    pub authored: i64,
    pub committed: i64,
    pub subject: String,
}

/// Where a line comes from.
#[derive(Debug, Clone, PartialEq)]
pub struct Blame {
    /// The full hash. `None` if the line is not committed yet.
    pub sha: Option<String>,
    /// The file's name and the line's number in that commit.
    pub path: String,
    pub line: u32,
}

impl Checkout {
    /// Up to `limit` commits from `start` backwards; with a path, those that changed it.
    pub fn revisions(
        &self,
        start: &str,
        path: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Revision>> {
        let (limit, path) = (format!("-{limit}"), path.map(|path| format!(":(literal){path}")));
        let format = "--format=%H%x00%P%x00%at%x00%ct%x00%s";
        let mut args =
            vec!["log", &limit, "--no-show-signature", "--encoding=UTF-8", format, start, "--"];
        args.extend(path.as_deref());
        Ok(self.run(&args, DEADLINE)?.lines().filter_map(revision).collect())
    }

    /// Finds the commit that last changed a line, ignoring changes of white space.
    pub fn blame(&self, path: &str, line: u32) -> Result<Blame> {
        let range = format!("-L{line},{line}");
        let blame = |more: &[&str]| {
            self.run(
                &[&["blame", "--porcelain", "-w", &range], more, &["--", path]].concat(),
                DEADLINE,
            )
        };
        // A global `blame.ignoreRevsFile` stops git in every repository that has no such file.
        let output = blame(&[]).or_else(|error| {
            let output = blame(&["--no-ignore-revs-file"])?;
            tracing::warn!("blame.ignoreRevsFile is passed over: {error}");
            Ok::<_, Error>(output)
        })?;
        parse_blame(&output, path).ok_or_else(|| Error::new("`git blame` named no commit"))
    }
}

fn revision(line: &str) -> Option<Revision> {
    let mut fields = line.split('\0');
    Some(Revision {
        sha: text::prefix(fields.next()?, 7).into(),
        parent: fields.next()?.get(..7).map(Into::into),
        authored: fields.next()?.parse().ok()?,
        committed: fields.next()?.parse().ok()?,
        subject: fields.next()?.into(),
    })
}

fn parse_blame(output: &str, requested_path: &str) -> Option<Blame> {
    let mut first = output.lines().next()?.split(' ');
    let sha = Some(first.next()?).filter(|sha| sha.bytes().any(|digit| digit != b'0'));
    let path = output.lines().find_map(|line| line.strip_prefix("filename "));
    // Git quotes an unusual name, which then is most likely the one that was asked about.
    let path = path.filter(|path| !path.starts_with('"')).unwrap_or(requested_path);
    Some(Blame { sha: sha.map(Into::into), path: path.into(), line: first.next()?.parse().ok()? })
}
