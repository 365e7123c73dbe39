//! What git says now, and the files that the work touched.

use super::used;
use crate::briefing::entry::{BriefingEntry, EntryTopic};
use crate::briefing::{GitState, Situation};
use crate::event::Change;
use crate::language::priority::{self, OTHER_UNCOMMITTED, SPARE, Split};
use crate::util::text;

const UNCOMMITTED_SHOWN: usize = 30;
const EDITED_SHOWN: usize = 20;

pub fn state(situation: &Situation) -> Vec<BriefingEntry> {
    let mut entries: Vec<_> = situation.git.iter().map(head).collect();
    let mut listed = Vec::new();
    if let Some(status) = situation.status() {
        // The work's own files first, and by name where git lists only their new folder.
        listed = situation.files_in_hand();
        let others = status.uncommitted.iter().map(String::as_str);
        let others = others.filter(|path| !listed.contains(path));
        let ours = listed.iter().copied().zip(priority::OWN_UNCOMMITTED.first());
        let size = OTHER_UNCOMMITTED.size.saturating_sub(listed.len());
        let paths = ours.chain(others.zip(Split { size, ..OTHER_UNCOMMITTED }.first()));
        let paths = paths.enumerate().map(|(at, (path, priority))| {
            (path, if at < UNCOMMITTED_SHOWN.max(listed.len()) { priority } else { SPARE })
        });
        let list = BriefingEntry::list(EntryTopic::Repository, "Uncommitted: ", paths, "");
        entries.push(list.without_spare_parts());
    }
    let touched = situation.recap().into_iter().flat_map(|recap| recap.files.all.iter().rev());
    let edited =
        touched.filter(|touch| touch.change != Change::Deleted).map(|touch| touch.path.as_str());
    let edited: Vec<_> =
        edited.filter(|path| !listed.contains(path) && !used::is_hosts_own(path)).collect();
    let open =
        if listed.is_empty() { "Edited along the way: " } else { "Also edited along the way: " };
    let close = match edited.len().saturating_sub(EDITED_SHOWN) {
        0 => String::new(),
        more => format!(", and {} before", text::count(more, "file")),
    };
    let edited =
        used::by_folder(&edited, EDITED_SHOWN).into_iter().zip(priority::EDITED_FILES.first());
    entries.push(BriefingEntry::list(EntryTopic::Repository, open, edited, close));
    entries
}

/// For a resumed or forked conversation: HEAD and the new commits, but only if HEAD has moved.
pub fn changes(situation: &Situation) -> Vec<BriefingEntry> {
    let left_at = situation.recap().and_then(|recap| recap.head.as_ref());
    let Some((git, left_at)) = situation.git.as_ref().zip(left_at) else { return Vec::new() };
    if git.head.commit.as_ref() == Some(left_at) {
        return Vec::new();
    }
    let new = git.log.iter().position(|commit| commit.commit == *left_at).unwrap_or(0);
    let subjects =
        git.log[..new].iter().map(|commit| format!("\"{}\"", text::one_line(&commit.subject, 100)));
    let subjects = subjects.zip(priority::NEW_COMMITS.first());
    vec![head(git), BriefingEntry::list(EntryTopic::Repository, "New commits: ", subjects, "")]
}

fn head(git: &GitState) -> BriefingEntry {
    let no_branch = if git.head.commit.is_some() { "Detached HEAD" } else { "HEAD is unknown" };
    let branch = git.head.branch.as_deref().unwrap_or(no_branch);
    let subject = git.log.first().map(|commit| text::one_line(&commit.subject, 120));
    let commit = match (&git.head.commit, subject) {
        (Some(commit), Some(subject)) => format!(" at {commit} \"{subject}\""),
        (Some(commit), None) => format!(" at {commit}"),
        (None, _) if git.has_no_commits() => ", with no commits".into(),
        (None, _) => String::new(),
    };
    let is_clean = git.status.as_ref().is_some_and(|status| status.uncommitted.is_empty());
    let line =
        format!("{branch}{commit}.{}", if is_clean { " Nothing is uncommitted." } else { "" });
    BriefingEntry::line(EntryTopic::Repository, priority::GIT_HEAD, line)
}
