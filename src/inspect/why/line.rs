//! From a line to the edit that wrote it: git names the commit, and the log the edits that went
//! into that commit.

use super::{LineEvidence, MAX_COMMIT_LOOKBACK, RecordedEdit, Tracer};
use crate::event::{Change, Event, FileChange};
use crate::git::{Blame, Checkout, Revision};
use crate::search;
use crate::util::Result;

type Traced = (Option<Revision>, Vec<(LineEvidence, Event)>);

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
    pub(super) fn trace_line(&self, path: &str, line: u32) -> Result<Traced> {
        let uncommitted = Blame { sha: None, path: path.into(), line };
        let (blame, commit, window) = match self.checkout_for(path) {
            Some(git) => ask_git(git, uncommitted)?,
            None => (uncommitted, None, CommitWindow::default()),
        };
        let mut edits = Vec::new();
        for edit in self.edits(&blame.path)? {
            let edit = edit?;
            // What is not committed can only have been edited in this worktree.
            if window.includes(&edit.event)
                && (commit.is_some() || edit.event.place == self.here.id)
            {
                edits.push(edit);
            }
        }
        if edits.iter().any(|edit| window.has_head(&edit.event)) {
            edits.retain(|edit| window.has_head(&edit.event) || edit.event.header.head.is_none());
        }
        edits.sort_by_key(|edit| std::cmp::Reverse((edit.event.header.time, edit.event.seq)));
        let changes: Vec<_> = edits.iter().map(|RecordedEdit { change, .. }| change).collect();
        let (evidence, chosen) = authors(&changes, blame.line);
        let mut found: Vec<_> =
            chosen.iter().map(|&at| (evidence, edits[at].event.clone())).collect();
        if let Some(commit) = commit.as_ref().filter(|_| found.is_empty()) {
            let paths = &self.context.paths;
            let made = search::commits_of(paths, self.store, &self.here.places, &commit.sha)?;
            found.extend(self.store.fetch(&made)?.pop().map(|event| (LineEvidence::Commit, event)));
        }
        Ok((commit, found))
    }
}

fn ask_git(git: &Checkout, uncommitted: Blame) -> Result<(Blame, Option<Revision>, CommitWindow)> {
    let is_untracked =
        || git.revisions("HEAD", Some(&uncommitted.path), 1).is_ok_and(|all| all.is_empty());
    let blame = match git.blame(&uncommitted.path, uncommitted.line) {
        Ok(blame) => blame,
        // `git blame` fails on a file that was never committed.
        Err(_) if is_untracked() => return Ok((uncommitted, None, CommitWindow::default())),
        Err(error) => return Err(error),
    };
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
    Ok((blame, commit, CommitWindow { heads, other_heads, since, until }))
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

/// Which of a file's edits, given newest first, can have written a line. The log has the lines
/// that each edit left but not how many it replaced, so a later edit further up leaves doubt.
fn authors(edits: &[&FileChange], line: u32) -> (LineEvidence, Vec<usize>) {
    let (mut possible, mut has_moved) = (Vec::new(), false);
    for (at, edit) in edits.iter().enumerate() {
        let is_whole = edit.change == Change::Created;
        let covers = edit.lines.iter().any(|&(first, last)| (first..=last).contains(&line));
        if covers && !has_moved || is_whole && possible.is_empty() {
            return (LineEvidence::Line, vec![at]);
        }
        if edit.change != Change::Deleted && (has_moved || is_whole || edit.lines.is_empty()) {
            possible.push(at);
        }
        if edit.change != Change::Modified {
            break;
        }
        has_moved |= edit.lines.first().is_none_or(|&(first, _)| first < line);
    }
    (LineEvidence::File, possible)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_is_certain_only_while_nothing_has_moved_the_line() {
        let edit =
            |lines: &[(u32, u32)]| FileChange { lines: lines.into(), ..FileChange::default() };
        let (above, on, below, unknown) =
            (edit(&[(1, 2)]), edit(&[(9, 11)]), edit(&[(30, 31)]), edit(&[]));
        let created = FileChange { change: Change::Created, ..FileChange::default() };
        assert_eq!(authors(&[&below, &on, &above], 10), (LineEvidence::Line, vec![1]));
        assert_eq!(authors(&[&above, &created], 10), (LineEvidence::Line, vec![1]));
        assert_eq!(authors(&[&above, &on, &created, &on], 10), (LineEvidence::File, vec![1, 2]));
        assert_eq!(authors(&[&unknown, &on], 10), (LineEvidence::File, vec![0, 1]));
        assert_eq!(authors(&[&below, &above], 10), (LineEvidence::File, vec![]));
    }
}
