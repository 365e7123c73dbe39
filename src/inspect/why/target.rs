//! From what was typed to a project, and a path as the log has it or a commit.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};

use crate::git::Revision;
use crate::project::{Context, CurrentProject};
use crate::store::Store;
use crate::util::{Error, ErrorKind, IoContext, Result, STDERR_ONLY, text};

/// Of a longer range of commits, only the newest are traced.
const MAX_COMMITS: usize = 50;

pub struct WhyTarget {
    pub(super) here: CurrentProject,
    pub(super) subject: Subject,
}

/// A path is relative to the top of the place, if it is inside.
pub(super) enum Subject {
    File {
        path: String,
        exists: bool,
    },
    Lines {
        path: String,
        lines: RangeInclusive<u32>,
        first_line: String,
    },
    /// The newest first.
    Commits(Vec<Revision>),
    /// A hash that git does not know here, as after a rebase. The log may.
    LoggedCommit(String),
}

impl Subject {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::File { path, .. } | Self::Lines { path, .. } => Some(path),
            Self::Commits(_) | Self::LoggedCommit(_) => None,
        }
    }
}

impl WhyTarget {
    /// A relative path starts at `folder`. The file need not exist any more, unless a line is named.
    /// A name that is both a file's and a commit's means the file.
    pub fn parse(context: &Context, store: &Store, folder: &Path, typed: &str) -> Result<Self> {
        let (name, lines) = if folder.join(typed).exists() { (typed, None) } else { split(typed) };
        let mut here = CurrentProject::at(context, store, folder)?;
        let mut file = resolve(&folder.join(name));
        // Briefings and listings give paths from the top.
        if !file.exists() && here.root().join(name).exists() {
            file = resolve(&here.root().join(name));
        }
        if !file.exists()
            && lines.is_none()
            && let Some(subject) = commits(&here, typed)
        {
            return Ok(Self { here, subject });
        }
        if file.is_dir() {
            let error = Error::new(format!("{} is a folder", file.display()));
            return Err(error.hint("name a file, or try `hookctl search`"));
        }
        let owner = CurrentProject::at(context, store, file.parent().unwrap_or(&file))?;
        if owner.id != here.id && (!owner.places.is_empty() || owner.location.checkout.is_some()) {
            here = owner;
        }
        let path = file.strip_prefix(here.root()).unwrap_or(&file).to_string_lossy().into_owned();
        let subject = match lines {
            Some(lines) => existing_lines(&file, path, lines)?,
            None => Subject::File { path, exists: file.exists() },
        };
        Ok(Self { here, subject })
    }
}

/// Anything that git takes as a commit, or as a range of them.
fn commits(here: &CurrentProject, typed: &str) -> Option<Subject> {
    let git = here.location.checkout.as_ref().filter(|_| !typed.starts_with('-'));
    let limit = if typed.contains("..") { MAX_COMMITS + 1 } else { 1 };
    let Some(mut commits) = git.and_then(|git| git.revisions(typed, None, limit).ok()) else {
        let is_hash =
            (7..=64).contains(&typed.len()) && typed.bytes().all(|c| c.is_ascii_hexdigit());
        return is_hash.then(|| Subject::LoggedCommit(typed.into()));
    };
    if commits.len() > MAX_COMMITS {
        tracing::warn!(target: STDERR_ONLY, "only the newest {MAX_COMMITS} commits are traced");
        commits.truncate(MAX_COMMITS);
    }
    Some(Subject::Commits(commits))
}

/// Takes `:LINE` or `:FIRST-LAST` off the end. A column after the line, as compilers print it, is
/// ignored.
fn split(typed: &str) -> (&str, Option<RangeInclusive<u32>>) {
    fn numbers(text: &str) -> Option<(&str, RangeInclusive<u32>)> {
        let (name, digits) = text.rsplit_once(':')?;
        let (first, last) = digits.split_once(['-', ',']).unwrap_or((digits, digits));
        Some((name, first.parse().ok()?..=last.parse().ok()?))
    }
    match numbers(typed).map(|last| numbers(last.0).unwrap_or(last)) {
        Some((name, lines)) => (name, Some(lines)),
        None => (typed, None),
    }
}

/// Resolves links in the path's folder, as was done for the place's own path.
fn resolve(path: &Path) -> PathBuf {
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    if let Some((folder, name)) = folder.zip(path.file_name()) {
        return folder.join(name);
    }
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

/// A range may reach beyond the file's end, but must not begin there.
fn existing_lines(file: &Path, path: String, lines: RangeInclusive<u32>) -> Result<Subject> {
    let (first, last) = lines.into_inner();
    if first == 0 {
        return Err(Error::of(ErrorKind::Usage, "there is no line 0").hint("lines count from 1"));
    }
    if last < first {
        let error = Error::of(ErrorKind::Usage, format!("line {last} is before line {first}"));
        return Err(error.hint("give the first line first"));
    }
    let content = read(file)?;
    let count = u32::try_from(content.lines().count()).unwrap_or(u32::MAX);
    let first_line = content.lines().nth(first as usize - 1).ok_or_else(|| {
        let lines = text::count(count, "line");
        Error::new(format!("{} has only {lines}", file.display())).hint("check the line's number")
    })?;
    Ok(Subject::Lines { path, lines: first..=last.min(count), first_line: first_line.into() })
}

pub(super) fn read(file: &Path) -> Result<String> {
    if file.exists() && !file.is_file() {
        return Err(Error::new(format!("{} has no lines", file.display())).hint("name a text file"));
    }
    Ok(String::from_utf8_lossy(&fs::read(file).cannot("read", file)?).into_owned())
}
