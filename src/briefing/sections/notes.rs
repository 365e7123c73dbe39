//! Notes: what a person or an agent chose to record, each shown with who it was.

use crate::briefing::Situation;
use crate::briefing::entry::{BriefingEntry, EntryTopic, Quoting};
use crate::event::{Author, NoteKind};
use crate::language::priority::{self, NOTE_TAIL_CAP, OLD_IMPORT_CAP, Priority, Split};
use crate::recap::KeptNote;
use crate::util::text;

/// The newest archived notes are still shown where there is room.
const ARCHIVED_SHOWN: usize = 6;
/// No briefing has room for more notes of one sort than this.
const MAX_NOTES_PER_LIST: usize = 150;

/// Rules come first, but past half the budget they leave room for what is under way.
pub fn rules(situation: &Situation, notes: &[&KeptNote], budget: usize) -> Vec<BriefingEntry> {
    let mut size = 0;
    let rule = |kept: &&KeptNote| {
        size += kept.note.text.chars().count() + 30;
        entry(
            situation,
            kept,
            if size <= budget / 2 { priority::RULE } else { priority::OVERFLOWING_RULE },
        )
    };
    notes.iter().filter(|kept| kept.note.kind == NoteKind::Rule).map(rule).collect()
}

pub fn open_items(situation: &Situation, notes: &[&KeptNote]) -> Vec<BriefingEntry> {
    let (blockers, others): (Vec<_>, Vec<_>) = notes
        .iter()
        .copied()
        .filter(|kept| kept.note.kind.is_work())
        .partition(|kept| kept.note.kind == NoteKind::Blocker);
    let mut entries = favour_newest(situation, &blockers, priority::BLOCKERS);
    entries.extend(favour_newest(situation, &others, priority::OPEN_NOTES));
    entries
}

/// Decisions, insights, gotchas and patterns, and one line for the older archived notes.
pub fn knowledge(
    situation: &Situation,
    current: &[&KeptNote],
    archived: &[&KeptNote],
) -> Vec<BriefingEntry> {
    let (folded, shown) = archived.split_at(archived.len().saturating_sub(ARCHIVED_SHOWN));
    let is_knowledge =
        |kept: &&KeptNote| !kept.note.kind.is_work() && kept.note.kind != NoteKind::Rule;
    let current: Vec<_> = current.iter().copied().filter(is_knowledge).collect();
    let mut entries = favour_newest(situation, shown, priority::ARCHIVED_NOTES);
    entries.extend(favour_newest(situation, &current, priority::KNOWLEDGE_NOTES));
    if let (Some(oldest), Some(newest)) = (folded.first(), folded.last()) {
        let (from, to) = (situation.day(oldest.mark.time), situation.day(newest.mark.time));
        let count = text::count(folded.len(), "archived note");
        let line = format!("- {count}, {from} to {to}: `hookctl notes`");
        entries.push(BriefingEntry::line(EntryTopic::Session, priority::ARCHIVE_POINTER, line));
    }
    entries
}

pub fn added_while_away(situation: &Situation, notes: &[&KeptNote]) -> Vec<BriefingEntry> {
    let Some(work) = &situation.work else { return Vec::new() };
    let is_new = |kept: &&KeptNote| kept.mark > work.recap.last && kept.note.kind != NoteKind::Rule;
    let new: Vec<_> = notes.iter().copied().filter(is_new).collect();
    favour_newest(situation, &new, priority::NEW_NOTES)
}

/// In order, with the newest `count` at the higher priority.
fn favour_newest(situation: &Situation, notes: &[&KeptNote], split: Split) -> Vec<BriefingEntry> {
    let notes = &notes[notes.len().saturating_sub(MAX_NOTES_PER_LIST)..];
    let ranked = notes.iter().zip(split.last(notes.len()));
    ranked.map(|(kept, priority)| entry(situation, kept, priority)).collect()
}

fn entry(situation: &Situation, kept: &KeptNote, priority: Priority) -> BriefingEntry {
    let note = &kept.note;
    let topic = match note.kind {
        NoteKind::Rule => EntryTopic::Rule,
        NoteKind::Decision => EntryTopic::Decision,
        NoteKind::Blocker => EntryTopic::Blocker,
        NoteKind::Question => EntryTopic::Question,
        NoteKind::Next => EntryTopic::Next,
        NoteKind::Insight | NoteKind::Gotcha | NoteKind::Pattern => EntryTopic::Finding,
    };
    let mut text = note.text.clone();
    text.extend(note.why.iter().map(|why| format!("\nWhy: {why}")));
    for (label, items) in [("Instead of", &note.alternatives), ("Files", &note.files)] {
        if !items.is_empty() {
            text += &format!("\n{label}: {}", items.join(", "));
        }
    }
    let by = match note.author {
        Author::User => "",
        Author::Agent => " by the agent",
        Author::Imported => ", imported",
    };
    let scope = if kept.is_global { " for all projects" } else { "" };
    let day = situation.day(kept.mark.time);
    let close = format!(" ({}{scope}{by}, {day} #{})", note.kind.name(), kept.mark.seq);
    // An imported note from before this session must not crowd out the user's words.
    let is_old_import = note.author == Author::Imported
        && situation.work.as_ref().is_some_and(|work| kept.mark < work.session.began_at);
    let priority = if is_old_import && note.kind != NoteKind::Rule {
        priority.min(OLD_IMPORT_CAP)
    } else {
        priority
    };
    // Part of a rule can say the opposite of the whole.
    let size = if note.kind == NoteKind::Rule { note.text.len() } else { 300 };
    let split = Split { size, high: priority, low: priority.min(NOTE_TAIL_CAP) };
    BriefingEntry::excerpt(topic, Quoting::Inline("- ", &close), &text, split)
}
