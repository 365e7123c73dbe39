//! A recorded session as a session-ctx session.

use super::*;
use crate::event::{Change, NoteKind};
use crate::exchange::formats::SessionRecord;
use crate::recap::{FileTouch, KeptNote};

const MAX_GOAL_LENGTH: usize = 200;

impl CtxSession {
    /// Renders and seals a recorded session. The id is left empty for the file to assign.
    pub fn of(record: &SessionRecord, version: CtxLayout) -> Self {
        let [start, last] = record.span();
        let has_ended = record.session.ended.is_some();
        let state = match record.open_notes(&[NoteKind::Blocker]).next() {
            Some(_) => State::Blocked,
            None if has_ended => State::Completed,
            None => State::InProgress,
        };
        let next = record.next_steps();
        let is_unfinished = !next.is_empty() || record.failures().next().is_some();
        let files = record.recap.files.all.iter();
        let branch = record.recap.branch.iter();
        let omits_next = (version, state) == (CtxLayout::V2, State::Completed);
        let session = Self {
            start: Some(start),
            end: has_ended.then_some(last),
            goal: record.goal(MAX_GOAL_LENGTH),
            state,
            decisions: decisions(record),
            files: files.map(|touch| file(record, touch, is_unfinished)).collect(),
            patterns: patterns(record),
            blockers: blockers(record),
            next: if omits_next { Vec::new() } else { next },
            kv: branch.map(|name| ("branch".into(), record.line(name).into())).collect(),
            ..Self::default()
        };
        session.sealed(&record.session.id)
    }
}

/// Each id contains its event's number, so it is unique in the file and `hookctl show` accepts it.
fn decisions(record: &SessionRecord) -> Vec<Decision> {
    let list = |texts: &[String]| texts.iter().map(|text| record.whole(text)).collect();
    let noted = record.open_notes(&[NoteKind::Decision]).map(|kept| Decision {
        id: format!("d{}", kept.mark.seq),
        what: record.whole(&kept.note.text),
        why: record.whole(kept.note.why.as_deref().unwrap_or_default()),
        alternatives: list(&kept.note.alternatives),
        impact: list(&kept.note.files),
        extra: Extra::new(),
    });
    let chosen = record.recap.requests.answers.iter().zip(record.choices()).enumerate();
    let chosen = chosen.map(|(at, ((mark, _), what))| Decision {
        id: format!("d{}.{at}", mark.seq),
        what,
        ..Decision::default()
    });
    noted.chain(chosen).collect()
}

/// Partial if work was left open and no commit followed the file's last change.
fn file(record: &SessionRecord, touch: &FileTouch, is_unfinished: bool) -> CtxFileEntry {
    let mut commits = record.recap.commands.commits.iter();
    let is_partial = is_unfinished && !commits.any(|commit| commit.mark >= touch.mark);
    CtxFileEntry {
        path: record.whole(&touch.path),
        action: match touch.change {
            Change::Created => FileAction::Created,
            Change::Modified => FileAction::Modified,
            Change::Deleted => FileAction::Deleted,
        },
        status: if is_partial { FileStatus::Partial } else { FileStatus::Complete },
        ..CtxFileEntry::default()
    }
}

/// Rules, insights and gotchas are written as patterns too, as the format has no field for them.
fn patterns(record: &SessionRecord) -> Vec<(String, String)> {
    use NoteKind::*;
    let pattern = |KeptNote { note, mark, .. }: &KeptNote| {
        (format!("{}_{}", note.kind.name(), mark.seq), record.whole(&note.text))
    };
    record.open_notes(&[Pattern, Rule, Insight, Gotcha]).map(pattern).collect()
}

fn blockers(record: &SessionRecord) -> Vec<Blocker> {
    let noted = record.notes.iter().filter(|(kept, _)| kept.note.kind == NoteKind::Blocker);
    let noted = noted.map(|(kept, resolution)| Blocker {
        id: format!("b{}", kept.mark.seq),
        description: record.whole(&kept.note.text),
        status: match resolution {
            None => BlockerStatus::Open,
            Some(resolution) if resolution.wontfix => BlockerStatus::Wontfix,
            Some(_) => BlockerStatus::Resolved,
        },
        extra: Extra::new(),
    });
    noted.collect()
}
