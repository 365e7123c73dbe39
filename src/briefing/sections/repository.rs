//! What git says now, and the files that the work touched.

use super::first;
use crate::briefing::entry::{BriefingEntry, EntryTopic, SPARE};
use crate::briefing::{GitState, Situation};
use crate::event::Change;
use crate::util::text;

const UNCOMMITTED_SHOWN: usize = 30;
const EDITED_SHOWN: usize = 60;

pub fn state(situation: &Situation) -> Vec<BriefingEntry> {
    let mut entries: Vec<_> = situation.git.iter().map(head).collect();
    let mut listed = Vec::new();
    if let Some(status) = situation.status() {
        // The work's own files first, and by name where git lists only their new folder.
        listed = situation.files_in_hand();
        let others: Vec<_> = status
            .uncommitted
            .iter()
            .map(String::as_str)
            .filter(|path| !listed.contains(path))
            .collect();
        let ours = listed.iter().copied().zip(first(6, 81, 59));
        let paths =
            ours.chain(others.into_iter().zip(first(6_usize.saturating_sub(listed.len()), 71, 44)));
        let paths = paths.enumerate().map(|(at, (path, priority))| {
            (path, if at < UNCOMMITTED_SHOWN.max(listed.len()) { priority } else { SPARE })
        });
        entries.push(
            BriefingEntry::list(EntryTopic::Repository, "Uncommitted: ", paths, "")
                .without_spare_parts(),
        );
    }
    let touched = situation.recap().into_iter().flat_map(|recap| recap.files.all.iter().rev());
    let edited = touched
        .filter(|touch| touch.change != Change::Deleted && !listed.contains(&touch.path.as_str()));
    let priorities = first(8, 57, 51).take(EDITED_SHOWN).chain(std::iter::repeat(SPARE));
    let open =
        if listed.is_empty() { "Edited along the way: " } else { "Also edited along the way: " };
    let edited = edited.map(|touch| &touch.path).zip(priorities);
    entries
        .push(BriefingEntry::list(EntryTopic::Repository, open, edited, "").without_spare_parts());
    entries
}

/// For a conversation that is intact: git's state only if that has moved, with the new commits.
pub fn changes(situation: &Situation) -> Vec<BriefingEntry> {
    let left_at = situation.recap().and_then(|recap| recap.head.as_ref());
    let Some((git, left_at)) = situation.git.as_ref().zip(left_at) else { return Vec::new() };
    if git.head.commit.as_ref() == Some(left_at) {
        return Vec::new();
    }
    let new = git.log.iter().position(|commit| commit.commit == *left_at).unwrap_or(0);
    let subjects =
        git.log[..new].iter().map(|commit| format!("\"{}\"", text::one_line(&commit.subject, 100)));
    vec![
        head(git),
        BriefingEntry::list(
            EntryTopic::Repository,
            "New commits: ",
            subjects.zip(first(3, 75, 50)),
            "",
        ),
    ]
}

fn head(git: &GitState) -> BriefingEntry {
    let branch = git.head.branch.as_deref().unwrap_or("Detached HEAD");
    let subject = git
        .log
        .first()
        .map(|commit| format!(" \"{}\"", text::one_line(&commit.subject, 120)))
        .unwrap_or_default();
    let commit = git
        .head
        .commit
        .as_ref()
        .map_or(", with no commits".into(), |commit| format!(" at {commit}{subject}"));
    let is_clean = git.status.as_ref().is_some_and(|status| status.uncommitted.is_empty());
    BriefingEntry::line(
        EntryTopic::Repository,
        82,
        format!("{branch}{commit}.{}", if is_clean { " Nothing is uncommitted." } else { "" }),
    )
}
