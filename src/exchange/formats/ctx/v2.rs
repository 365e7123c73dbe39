//! Reads V2, in which sessions hold indices of rows, and rows hold indices of strings.

use std::cell::Cell;
use std::ops::RangeInclusive;

use super::*;

/// Limits the memory used once indices are resolved. A small file could otherwise refer to one huge
/// string many times.
const MAX_EXPANDED_BYTES: usize = 512 << 20;
const ITEM_BYTES: usize = 64;
const KNOWN_KEYS: [&str; 8] =
    ["v", "meta", "strings", "sessions", "decisions", "files", "patterns", "blockers"];

/// A table's rows, each with its size in memory.
type Rows<T> = Vec<(usize, T)>;

struct CtxReader {
    strings: Rows<String>,
    expanded: Cell<usize>,
}

pub fn read(top: &Field) -> Ctx {
    let strings = top.get("strings").texts().into_iter().map(|text| (text.len(), text)).collect();
    let reader = CtxReader { strings, expanded: Cell::new(0) };
    let text = |row: &Field, at| reader.lookup(&row.at(at), &reader.strings, "strings");
    let texts = |row: &Field, at| reader.lookup_all(&row.at(at), &reader.strings, "strings");
    let decisions = reader.table(&top.get("decisions"), 5..=5, |row| Decision {
        id: text(row, 0),
        what: text(row, 1),
        why: text(row, 2),
        alternatives: texts(row, 3),
        impact: texts(row, 4),
        extra: Extra::new(),
    });
    let files = reader.table(&top.get("files"), 5..=5, |row| CtxFileEntry {
        path: text(row, 0),
        action: FileAction::read(&row.at(1)).unwrap_or(FileAction::Modified),
        role: text(row, 2),
        deps: texts(row, 3),
        status: FileStatus::read(&row.at(4)).unwrap_or_default(),
        extra: Extra::new(),
    });
    let patterns = reader.table(&top.get("patterns"), 2..=2, |row| (text(row, 0), text(row, 1)));
    let blockers = reader.table(&top.get("blockers"), 3..=3, |row| Blocker {
        id: text(row, 0),
        description: text(row, 1),
        status: BlockerStatus::read(&row.at(2)).unwrap_or_default(),
        extra: Extra::new(),
    });
    let sessions = reader.table(&top.get("sessions"), 10..=11, |row| CtxSession {
        id: text(row, 0),
        start: row.at(1).time(),
        end: row.at(2).time(),
        goal: text(row, 3),
        state: State::read(&row.at(4)).unwrap_or_default(),
        decisions: reader.lookup_all(&row.at(5), &decisions, "decisions"),
        files: reader.lookup_all(&row.at(6), &files, "files"),
        patterns: reader.lookup_all(&row.at(7), &patterns, "patterns"),
        blockers: reader.lookup_all(&row.at(8), &blockers, "blockers"),
        next: texts(row, 9),
        kv: row.at(10).others(&[]),
        extra: Extra::new(),
    });
    if reader.expanded.get() > MAX_EXPANDED_BYTES {
        top.error("its indices expand to too much");
    }
    let meta = top.get("meta");
    if !meta.value.is_object() {
        meta.expected("a map");
    }
    Ctx {
        version: CtxLayout::V2,
        project: meta.get("p").text(),
        created: meta.get("c").time(),
        updated: meta.get("u").time(),
        sessions: sessions.into_iter().map(|(_, session)| session).collect(),
        extra: top.others(&KNOWN_KEYS),
    }
}

impl CtxReader {
    fn table<T: Default>(
        &self,
        rows: &Field,
        width: RangeInclusive<usize>,
        read: impl Fn(&Field) -> T,
    ) -> Rows<T> {
        let read = |row: &Field| {
            if !row.value.as_array().is_some_and(|cells| width.contains(&cells.len())) {
                let widths: Vec<_> = width.clone().map(|width| width.to_string()).collect();
                row.expected(format!("a row of {} positions", widths.join(" or ")));
                return Default::default();
            }
            let before = self.expanded.get();
            let value = read(row);
            (self.expanded.get() - before, value)
        };
        rows.items().iter().map(read).collect()
    }

    fn lookup<T: Clone + Default>(&self, field: &Field, table: &Rows<T>, name: &str) -> T {
        let Some((size, row)) = index(field, table.len()).and_then(|at| table.get(at)) else {
            field.expected(format!("an index into {name}, which has {}", table.len()));
            return T::default();
        };
        self.expanded.set(self.expanded.get().saturating_add(size + ITEM_BYTES));
        if self.expanded.get() > MAX_EXPANDED_BYTES { T::default() } else { row.clone() }
    }

    fn lookup_all<T: Clone + Default>(&self, list: &Field, table: &Rows<T>, name: &str) -> Vec<T> {
        list.items().iter().map(|field| self.lookup(field, table, name)).collect()
    }
}
