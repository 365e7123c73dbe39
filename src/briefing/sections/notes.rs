//! Notes: what a person or an agent chose to record, each shown with who it was.

use super::last;
use crate::briefing::Situation;
use crate::briefing::entry::{BriefingEntry, EntryTopic, Priority, Quoting};
use crate::event::{Author, NoteKind};
use crate::recap::KeptNote;
use crate::util::text;

/// The newest archived notes are still shown where there is room.
const ARCHIVED_SHOWN: usize = 6;
/// No briefing has room for more notes of one sort than this.
const CANDIDATES: usize = 150;

/// Rules come first, but past half the budget they leave room for what is under way.
pub fn rules(situation: &Situation, notes: &[&KeptNote], budget: usize) -> Vec<BriefingEntry> {
    let mut size = 0;
    let rule = |kept: &&KeptNote| {
        size += kept.note.text.chars().count() + 30;
        entry(situation, kept, if size <= budget / 2 { 97 } else { 89 })
    };
    notes.iter().filter(|kept| kept.note.kind == NoteKind::Rule).map(rule).collect()
}

pub fn open_items(situation: &Situation, notes: &[&KeptNote]) -> Vec<BriefingEntry> {
    let (blockers, others): (Vec<_>, Vec<_>) = notes
        .iter()
        .copied()
        .filter(|kept| kept.note.kind.is_work())
        .partition(|kept| kept.note.kind == NoteKind::Blocker);
    let mut entries = newest_first(situation, &blockers, (5, 90, 71));
    entries.extend(newest_first(situation, &others, (8, 80, 52)));
    entries
}

pub fn knowledge(
    situation: &Situation,
    current: &[&KeptNote],
    archived: &[&KeptNote],
) -> Vec<BriefingEntry> {
    let (folded, shown) = archived.split_at(archived.len().saturating_sub(ARCHIVED_SHOWN));
    let is_knowledge =
        |kept: &&KeptNote| !kept.note.kind.is_work() && kept.note.kind != NoteKind::Rule;
    let current: Vec<_> = current.iter().copied().filter(is_knowledge).collect();
    let mut entries = newest_first(situation, shown, (0, 0, 50));
    entries.extend(newest_first(situation, &current, (8, 77, 56)));
    if let (Some(oldest), Some(newest)) = (folded.first(), folded.last()) {
        let (from, to) = (situation.day(oldest.mark.time), situation.day(newest.mark.time));
        let count = text::count(folded.len(), "archived note");
        entries.push(BriefingEntry::line(
            EntryTopic::Session,
            65,
            format!("- {count}, {from} to {to}: `hookctl notes`"),
        ));
    }
    entries
}

pub fn added_while_away(situation: &Situation, notes: &[&KeptNote]) -> Vec<BriefingEntry> {
    let Some(work) = &situation.work else { return Vec::new() };
    let is_new = |kept: &&KeptNote| kept.mark > work.recap.last && kept.note.kind != NoteKind::Rule;
    newest_first(situation, &notes.iter().copied().filter(is_new).collect::<Vec<_>>(), (5, 80, 50))
}

/// In order, with the newest `count` at the higher priority.
fn newest_first(
    situation: &Situation,
    notes: &[&KeptNote],
    (count, priority, rest): (usize, Priority, Priority),
) -> Vec<BriefingEntry> {
    let notes = &notes[notes.len().saturating_sub(CANDIDATES)..];
    notes
        .iter()
        .zip(last(count, notes.len(), priority, rest))
        .map(|(kept, priority)| entry(situation, kept, priority))
        .collect()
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
        text.extend((!items.is_empty()).then(|| format!("\n{label}: {}", items.join(", "))));
    }
    let by = match note.author {
        Author::User => "",
        Author::Agent => " by the agent",
        Author::Imported => ", imported",
    };
    let close = format!(
        " ({}{by}, {} #{})",
        note.kind.name(),
        situation.day(kept.mark.time),
        kept.mark.seq
    );
    // What came from a file, and is older than the work in hand, must not crowd out the user's words.
    let is_dusty = note.author == Author::Imported
        && situation.work.as_ref().is_some_and(|work| kept.mark.time < work.session.first);
    let priority =
        if is_dusty && note.kind != NoteKind::Rule { priority.min(35) } else { priority };
    // Part of a rule can say the opposite of the whole.
    let lead = if note.kind == NoteKind::Rule { note.text.len() } else { 300 };
    BriefingEntry::excerpt(
        topic,
        Quoting::Inline,
        ("- ", &close),
        &text,
        (priority, lead, priority.min(54)),
    )
}
