//! From lines to the edits that wrote them: git names the commit, and the log the edits that went
//! into that commit.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::authors::Authors;
use super::{Clue, LineEvidence, MAX_COMMIT_LOOKBACK, RecordedEdit, Tracer, target};
use crate::event::{Event, Seq};
use crate::git::{Blame, Checkout, Revision};
use crate::search;
use crate::util::Result;

#[derive(Default)]
pub(super) struct Trace {
    /// The newest first.
    pub commits: Vec<Revision>,
    pub clues: Vec<Clue>,
}

/// The period in which the line can have been written: from the file's previous commit to the
/// blamed commit, or to now if the line is not committed.
#[derive(Default)]
struct CommitWindow {
    /// The commits that can have been checked out meanwhile.
    heads: Vec<String>,
    /// Commits known to be from before or after.
    other_heads: Vec<String>,
    /// In seconds, for edits whose HEAD is unknown or was rewritten.
    since: Option<i64>,
    until: Option<i64>,
}

impl Tracer<'_> {
    /// The commits that last changed these lines, and the edits behind them.
    pub(super) fn trace_lines(&self, path: &str, lines: &RangeInclusive<u32>) -> Result<Trace> {
        let uncommitted = |line| Blame { sha: None, path: path.into(), line, asked_line: line };
        let is_untracked =
            |git: &Checkout| git.revisions("HEAD", Some(path), 1).is_ok_and(|all| all.is_empty());
        let git = self.checkout_for(path);
        let (git, mut blames) = match git.map(|git| git.blame(path, lines)) {
            Some(Ok(blames)) => (git, blames),
            // `git blame` fails on a file that was never committed.
            Some(Err(error)) if !git.is_some_and(is_untracked) => return Err(error),
            _ => (None, lines.clone().map(uncommitted).collect()),
        };
        blames.sort_by(|one, other| (&one.sha, &one.path).cmp(&(&other.sha, &other.path)));
        let mut trace = Trace::default();
        for own in blames.chunk_by(|one, next| (&one.sha, &one.path) == (&next.sha, &next.path)) {
            let (commit, mut clues) = self.trace_version(git, own, path)?;
            if let Some(commit) = commit.as_ref().filter(|_| clues.is_empty()) {
                clues.extend(self.committer(&commit.sha, Some(commit))?);
            }
            trace.commits.extend(commit);
            trace.clues.extend(clues);
        }
        trace.commits.sort_by_key(|commit| Reverse(commit.committed));
        Ok(trace)
    }

    /// The edits behind the lines that these commits changed, and the commands that made them.
    pub(super) fn trace_commits(&self, commits: &[Revision]) -> Result<Trace> {
        let mut clues = Vec::new();
        let Some(git) = &self.here.location.checkout else { return Ok(Trace::default()) };
        for commit in commits {
            for path in git.files_changed_by(&commit.sha)? {
                // Git is asked only about files that the agent has ever edited.
                if self.edits(&path)?.next().is_some() {
                    let lines = git.lines_changed_by(&commit.sha, &path)?;
                    clues.extend(self.trace_version(Some(git), &lines, &path)?.1);
                }
            }
            clues.extend(self.committer(&commit.sha, Some(commit))?);
        }
        Ok(Trace { commits: commits.to_vec(), clues })
    }

    /// The command that made a commit.
    pub(super) fn committer(&self, sha: &str, commit: Option<&Revision>) -> Result<Option<Clue>> {
        let made = search::commits_of(&self.context.paths, self.store, sha)?;
        let clue = |event| Clue::new(LineEvidence::Commit, event, None, commit.cloned());
        Ok(self.store.fetch(&made)?.pop().map(clue))
    }

    /// Traces lines that one commit changed in one file, or that are in no commit.
    fn trace_version(
        &self,
        git: Option<&Checkout>,
        lines: &[Blame],
        asked_path: &str,
    ) -> Result<(Option<Revision>, Vec<Clue>)> {
        let Some(blame) = lines.first() else { return Ok(Default::default()) };
        let (commit, window) = git.map(|git| window(git, blame)).transpose()?.unwrap_or_default();
        let mut edits = Vec::new();
        for edit in self.edits(&blame.path)? {
            let edit = edit?;
            // What is not committed can only have been edited in this worktree.
            if window.includes(&edit.event) && (commit.is_some() || edit.is_in_this_worktree) {
                edits.push(edit);
            }
        }
        if edits.iter().any(|edit| window.has_head(&edit.event)) {
            edits.retain(|edit| window.has_head(&edit.event) || edit.event.header.head.is_none());
        }
        edits.sort_by_key(|edit| Reverse((edit.event.header.time, edit.event.seq)));
        let text = match git.zip(blame.sha.as_ref()) {
            _ if edits.is_empty() => String::new(),
            Some((git, sha)) => git.file_at(sha, &blame.path)?,
            None => target::read(&self.here.root().join(asked_path))?,
        };
        let authors = Authors::new(&text, &edits);
        let mut clues: BTreeMap<(LineEvidence, Seq), Clue> = BTreeMap::new();
        for line in lines {
            let (evidence, chosen) = authors.of(line.line);
            for RecordedEdit { event, .. } in chosen {
                let new = || Clue::new(evidence, event.clone(), Some(asked_path), commit.clone());
                clues
                    .entry((evidence, event.seq))
                    .or_insert_with(new)
                    .lines
                    .insert(line.asked_line);
            }
        }
        Ok((commit, clues.into_values().collect()))
    }
}

/// The commit that a line is blamed on, and the period before it.
fn window(git: &Checkout, blame: &Blame) -> Result<(Option<Revision>, CommitWindow)> {
    let start = blame.sha.as_deref().unwrap_or("HEAD");
    let own = usize::from(blame.sha.is_some());
    let mut ancestry = git.revisions(start, None, MAX_COMMIT_LOOKBACK)?;
    let previous = git.revisions(start, Some(&blame.path), own + 1)?.into_iter().nth(own);
    let commit = ancestry.drain(..own.min(ancestry.len())).next();
    let mut heads: Vec<_> = ancestry.into_iter().map(|each| each.sha).collect();
    let is_previous = |sha: &String| previous.as_ref().is_some_and(|previous| previous.sha == *sha);
    let mut other_heads =
        heads.split_off(heads.iter().position(is_previous).map_or(heads.len(), |at| at + 1));
    other_heads.extend(commit.as_ref().map(|commit| commit.sha.clone()));
    let since = previous.map(|previous| previous.authored);
    let until = commit.as_ref().map(|commit| commit.committed);
    Ok((commit, CommitWindow { heads, other_heads, since, until }))
}

impl CommitWindow {
    fn has_head(&self, edit: &Event) -> bool {
        edit.header.head.as_ref().is_some_and(|head| self.heads.contains(head))
    }

    fn includes(&self, edit: &Event) -> bool {
        let time = edit.header.time.timestamp();
        let is_other =
            edit.header.head.as_ref().is_some_and(|head| self.other_heads.contains(head));
        let is_late_enough = self.has_head(edit) || self.since.is_none_or(|since| time >= since);
        !is_other && is_late_enough && self.until.is_none_or(|until| time <= until)
    }
}
