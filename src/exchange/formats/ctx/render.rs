//! A recorded session as a session-ctx session.

use super::*;
use crate::event::{Change, NoteKind};
use crate::exchange::formats::SessionRecord;
use crate::recap::FileTouch;

const GOAL: usize = 200;

impl CtxSession {
    /// Without an id, which its file gives it.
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
        let session = Self {
            start: Some(start),
            end: has_ended.then_some(last),
            goal: record.goal(GOAL),
            state,
            decisions: decisions(record),
            files: record
                .recap
                .files
                .all
                .iter()
                .map(|touch| file(record, touch, is_unfinished))
                .collect(),
            patterns: patterns(record),
            blockers: blockers(record),
            next: if (version, state) == (CtxLayout::V2, State::Completed) {
                Vec::new()
            } else {
                next
            },
            kv: record
                .recap
                .branch
                .iter()
                .map(|name| ("branch".into(), record.line(name).into()))
                .collect(),
            ..Self::default()
        };
        session.sealed(&record.session.id)
    }
}

/// Ids hold the events' numbers, so they run through the whole file and `hookctl show` takes them.
fn decisions(record: &SessionRecord) -> Vec<Decision> {
    let list = |texts: &[String]| texts.iter().map(|text| record.whole(text)).collect();
    let noted = record
        .notes
        .iter()
        .filter(|(kept, resolution)| kept.note.kind == NoteKind::Decision && resolution.is_none());
    let noted = noted.map(|(kept, _)| Decision {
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
    let is_followed = record.recap.commands.commits.iter().any(|commit| commit.mark >= touch.mark);
    CtxFileEntry {
        path: record.whole(&touch.path),
        action: match touch.change {
            Change::Created => FileAction::Created,
            Change::Modified => FileAction::Modified,
            Change::Deleted => FileAction::Deleted,
        },
        status: if is_unfinished && !is_followed {
            FileStatus::Partial
        } else {
            FileStatus::Complete
        },
        ..CtxFileEntry::default()
    }
}

/// The format has no other place for what is worth knowing.
fn patterns(record: &SessionRecord) -> Vec<(String, String)> {
    use NoteKind::*;
    let open =
        record.notes.iter().filter(|(_, resolution)| resolution.is_none()).map(|(kept, _)| kept);
    open.filter(|kept| matches!(kept.note.kind, Pattern | Rule | Insight | Gotcha))
        .map(|kept| {
            (format!("{}_{}", kept.note.kind.name(), kept.mark.seq), record.whole(&kept.note.text))
        })
        .collect()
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
