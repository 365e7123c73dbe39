//! Which commits changed a file, and which last changed its lines.

use std::ops::RangeInclusive;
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
    /// Its number in the version that was asked about.
    pub asked_line: u32,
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

    /// Finds the commit that last changed each of these lines, ignoring changes of white space.
    pub fn blame(&self, path: &str, lines: &RangeInclusive<u32>) -> Result<Vec<Blame>> {
        self.blame_part(path, &format!("-L{},{}", lines.start(), lines.end()))
    }

    /// The lines of a file that a commit added or changed.
    pub fn lines_changed_by(&self, sha: &str, path: &str) -> Result<Vec<Blame>> {
        let mut lines = self.blame_part(path, &format!("{sha}^!"))?;
        lines.retain(|line| line.sha.as_ref().is_some_and(|own| own.starts_with(sha)));
        Ok(lines)
    }

    fn blame_part(&self, path: &str, part: &str) -> Result<Vec<Blame>> {
        let blame = |more: &[&str]| {
            let args = [&["blame", "--line-porcelain", "-w", part], more, &["--", path]].concat();
            self.run(&args, DEADLINE)
        };
        // A global `blame.ignoreRevsFile` stops git in every repository that has no such file.
        let output = blame(&[]).or_else(|error| {
            let output = blame(&["--no-ignore-revs-file"])?;
            tracing::warn!("blame.ignoreRevsFile is passed over: {error}");
            Ok::<_, Error>(output)
        })?;
        let mut records = vec![Vec::new()];
        for line in output.lines() {
            // The file's own line, after a tab, ends each record.
            match records.last_mut() {
                Some(record) if !line.starts_with('\t') => record.push(line),
                _ => records.push(Vec::new()),
            }
        }
        Ok(records.iter().filter_map(|record| parse_blame(record, path)).collect())
    }

    /// The files that a commit added or changed.
    pub fn files_changed_by(&self, sha: &str) -> Result<Vec<String>> {
        let only_names =
            ["--name-only", "-z", "--format=", "--no-show-signature", "--diff-filter=d"];
        let output = self.run(&[&["show"], &only_names[..], &[sha, "--"]].concat(), DEADLINE)?;
        Ok(output.split('\0').filter(|path| !path.trim().is_empty()).map(Into::into).collect())
    }

    /// A file's text in a commit.
    pub fn file_at(&self, sha: &str, path: &str) -> Result<String> {
        self.run(&["cat-file", "blob", &format!("{sha}:{path}")], DEADLINE)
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

fn parse_blame(record: &[&str], requested_path: &str) -> Option<Blame> {
    let mut first = record.first()?.split(' ');
    let sha = Some(first.next()?).filter(|sha| sha.bytes().any(|digit| digit != b'0'));
    let path = record.iter().find_map(|line| line.strip_prefix("filename "));
    // Git quotes an unusual name, which then is most likely the one that was asked about.
    let path = path.filter(|path| !path.starts_with('"')).unwrap_or(requested_path);
    let (line, asked_line) = (first.next()?.parse().ok()?, first.next()?.parse().ok()?);
    Some(Blame { sha: sha.map(Into::into), path: path.into(), line, asked_line })
}
