//! Writing V2. Rows are only ever added, and shared only when every field is equal, so no index
//! in a file changes its meaning.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::*;

/// The tables of a V2 file.
#[derive(Default)]
pub struct Tables {
    meta: Extra,
    strings: Table,
    sessions: Vec<Value>,
    decisions: Table,
    files: Table,
    patterns: Table,
    blockers: Table,
}

#[derive(Default)]
struct Table {
    rows: Vec<Value>,
    positions: HashMap<String, usize>,
}

impl Table {
    fn from_rows(rows: Vec<Value>) -> Self {
        let positions = rows.iter().map(Value::to_string).zip(0..).collect();
        Self { rows, positions }
    }

    /// The index of an equal row, which is appended if there is none.
    fn intern(&mut self, row: Value) -> usize {
        *self.positions.entry(row.to_string()).or_insert_with(|| {
            self.rows.push(row);
            self.rows.len() - 1
        })
    }
}

impl Tables {
    pub fn of(ctx: &Ctx) -> Self {
        let mut tables = Self::default();
        ctx.sessions.iter().enumerate().for_each(|(at, session)| tables.put(at, session));
        tables
    }

    /// Loads the tables, unchanged, from a file that [`read`] has accepted.
    pub fn parse(text: &str) -> Self {
        let tables = Reading::of(&field::json(text).unwrap_or_default(), |top| {
            let rows = |name| top.get(name).value.as_array().cloned().unwrap_or_default();
            let table = |name| Table::from_rows(rows(name));
            Self {
                meta: top.get("meta").others(&["p", "c", "u"]),
                strings: table("strings"),
                sessions: rows("sessions"),
                decisions: table("decisions"),
                files: table("files"),
                patterns: table("patterns"),
                blockers: table("blockers"),
            }
        });
        tables.value
    }

    /// Replaces the session at this position, or adds it after the last. Strings are added in the
    /// reference converter's order.
    pub fn put(&mut self, at: usize, session: &CtxSession) {
        let Self { strings, decisions, files, patterns, blockers, .. } = self;
        let mut text = |text: &String| strings.intern(text.as_str().into());
        let mut lists: [Vec<usize>; 4] = Default::default();
        for each in &session.decisions {
            let [id, what, why] = [&each.id, &each.what, &each.why].map(&mut text);
            let [alternatives, impact]: [Value; 2] =
                [&each.alternatives, &each.impact].map(|list| list.iter().map(&mut text).collect());
            lists[0].push(decisions.intern(json!([id, what, why, alternatives, impact])));
        }
        for each in &session.files {
            let [path, role] = [&each.path, &each.role].map(&mut text);
            let deps: Value = each.deps.iter().map(&mut text).collect();
            let row = json!([path, each.action as u8, role, deps, each.status as u8]);
            lists[1].push(files.intern(row));
        }
        for (name, description) in &session.patterns {
            lists[2].push(patterns.intern(json!([text(name), text(description)])));
        }
        for each in &session.blockers {
            let row = json!([text(&each.id), text(&each.description), each.status as u8]);
            lists[3].push(blockers.intern(row));
        }
        let next: Value = session.next.iter().map(&mut text).collect();
        let [id, goal] = [&session.id, &session.goal].map(&mut text);
        let mut row = vec![id.into(), seconds(session.start), seconds(session.end), goal.into()];
        row.push((session.state as u8).into());
        row.extend(lists.map(Value::from));
        row.push(next);
        if !session.kv.is_empty() {
            row.push(session.kv.clone().into());
        }
        match self.sessions.get_mut(at) {
            Some(old) => *old = row.into(),
            None => self.sessions.push(row.into()),
        }
    }

    /// Replaces with a placeholder each chosen string that no session of `ctx` uses, so that no
    /// index moves. Returns whether anything changed.
    pub fn erase_unused(&mut self, ctx: &Ctx, is_chosen: impl Fn(&str) -> bool) -> bool {
        let is_chosen = |text: &Value| text.as_str().is_some_and(&is_chosen);
        if !self.strings.rows.iter().any(is_chosen) {
            return false;
        }
        let used: HashSet<_> = Self::of(ctx).strings.positions.into_keys().collect();
        let mut rows = self.strings.rows.clone();
        for (at, text) in rows.iter_mut().enumerate() {
            if is_chosen(text) && !used.contains(&text.to_string()) {
                *text = format!("(erased {at})").into();
            }
        }
        std::mem::replace(&mut self.strings, Table::from_rows(rows)).rows != self.strings.rows
    }

    /// Renders the file. The project, times and unknown keys come from `ctx`.
    pub fn write(&self, ctx: &Ctx) -> String {
        let meta = json!({"p": ctx.project, "c": seconds(ctx.created), "u": seconds(ctx.updated)});
        let known = json!({
            "v": "2.0",
            "meta": v1::with_extra(meta, &self.meta),
            "strings": self.strings.rows,
            "sessions": self.sessions,
            "decisions": self.decisions.rows,
            "files": self.files.rows,
            "patterns": self.patterns.rows,
            "blockers": self.blockers.rows,
        });
        v1::with_extra(known, &ctx.extra).to_string()
    }
}

fn seconds(time: Option<Time>) -> Value {
    time.map(|time| time.timestamp()).into()
}
