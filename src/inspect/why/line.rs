//! From a line to the edit that wrote it: git names the commit, and the log the edits that went
//! into that commit.

use super::{COMMITS, Inquiry, LineEvidence, RecordedEdit};
use crate::event::{Change, Event, FileChange};
use crate::git::{Blame, Checkout, Revision};
use crate::search;
use crate::util::error::Result;

type Traced = (Option<Revision>, Vec<(LineEvidence, Event)>);

/// What lies between a file's previous commit and the state that is asked about.
#[derive(Default)]
struct Stretch {
    /// The commits that can have been checked out meanwhile.
    heads: Vec<String>,
    /// Commits known to be from before or after.
    other_heads: Vec<String>,
    /// In seconds, for edits whose HEAD is unknown or was rewritten.
    since: Option<i64>,
    until: Option<i64>,
}

impl Inquiry<'_> {
    pub(super) fn trace_line(&self, path: &str, line: u32) -> Result<Traced> {
        let git = self
            .here
            .location
            .checkout
            .as_ref()
            .filter(|_| self.here.location.head.commit.is_some());
        let uncommitted = Blame { sha: None, path: path.into(), line };
        let (blame, commit, stretch) = match git.filter(|_| !path.starts_with('/')) {
            Some(git) => ask_git(git, uncommitted)?,
            None => (uncommitted, None, Stretch::default()),
        };
        let mut edits = Vec::new();
        for edit in self.edits(&blame.path)? {
            let edit = edit?;
            // What is not committed can only have been edited in this worktree.
            if stretch.holds(&edit.event) && (commit.is_some() || edit.event.place == self.here.id)
            {
                edits.push(edit);
            }
        }
        if edits.iter().any(|edit| stretch.has_head(&edit.event)) {
            edits.retain(|edit| stretch.has_head(&edit.event) || edit.event.header.head.is_none());
        }
        edits.sort_by_key(|edit| std::cmp::Reverse((edit.event.header.time, edit.event.seq)));
        let changes: Vec<_> = edits.iter().map(|RecordedEdit { change, .. }| change).collect();
        let (evidence, chosen) = authors(&changes, blame.line);
        let mut found: Vec<_> =
            chosen.iter().map(|&at| (evidence, edits[at].event.clone())).collect();
        if let (true, Some(commit)) = (found.is_empty(), &commit) {
            let made = search::commits_of(
                &self.context.paths,
                self.store,
                &self.here.places,
                &commit.sha,
            )?;
            found.extend(self.store.fetch(&made)?.pop().map(|event| (LineEvidence::Commit, event)));
        }
        Ok((commit, found))
    }
}

fn ask_git(git: &Checkout, uncommitted: Blame) -> Result<(Blame, Option<Revision>, Stretch)> {
    let blame = match git.blame(&uncommitted.path, uncommitted.line) {
        Ok(blame) => blame,
        // Git blames no line of a file that it has never seen.
        Err(_)
            if git
                .revisions("HEAD", Some(&uncommitted.path), 1)
                .is_ok_and(|all| all.is_empty()) =>
        {
            return Ok((uncommitted, None, Stretch::default()));
        }
        Err(error) => return Err(error),
    };
    let start = blame.sha.as_deref().unwrap_or("HEAD");
    let own = usize::from(blame.sha.is_some());
    let mut ancestry = git.revisions(start, None, COMMITS)?;
    let previous = git.revisions(start, Some(&blame.path), own + 1)?.into_iter().nth(own);
    let commit = ancestry.drain(..own.min(ancestry.len())).next();
    let mut heads: Vec<_> = ancestry.into_iter().map(|each| each.sha).collect();
    let is_previous = |sha: &String| previous.as_ref().is_some_and(|previous| previous.sha == *sha);
    let mut other_heads =
        heads.split_off(heads.iter().position(is_previous).map_or(heads.len(), |at| at + 1));
    other_heads.extend(commit.as_ref().map(|commit| commit.sha.clone()));
    let since = previous.map(|previous| previous.authored);
    let until = commit.as_ref().map(|commit| commit.committed);
    Ok((blame, commit, Stretch { heads, other_heads, since, until }))
}

impl Stretch {
    fn has_head(&self, edit: &Event) -> bool {
        edit.header.head.as_ref().is_some_and(|head| self.heads.contains(head))
    }

    fn holds(&self, edit: &Event) -> bool {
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
