//! Reads V1, with long or short keys, and writes it with long keys.

use serde_json::{Value, json};

use super::*;
use crate::exchange::formats::time;

pub fn read(top: &Field) -> Ctx {
    Ctx {
        version: CtxLayout::V1,
        project: top.any(&["project", "p"]).text(),
        created: top.any(&["created", "c"]).time(),
        updated: top.any(&["updated", "u"]).time(),
        sessions: top.any(&["sessions", "s"]).items().iter().map(session).collect(),
        extra: top.others(&["v", "project", "p", "created", "c", "updated", "u", "sessions", "s"]),
    }
}

/// Looks up each field by its long or short name, and also returns the remaining keys.
fn fields<'a, const N: usize>(of: &Field<'a>, names: [[&str; 2]; N]) -> ([Field<'a>; N], Extra) {
    if of.value.is_null() {
        of.expected("a map");
    }
    (names.map(|names| of.any(&names)), of.others(names.as_flattened()))
}

fn session(field: &Field) -> CtxSession {
    let ([id, start, end, goal, state, decisions, files, patterns, blockers, next, kv], extra) =
        fields(
            field,
            [
                ["id", "i"],
                ["start", "st"],
                ["end", "e"],
                ["goal", "g"],
                ["state", "state"],
                ["decisions", "d"],
                ["files", "f"],
                ["patterns", "p"],
                ["blockers", "b"],
                ["next", "n"],
                ["kv", "k"],
            ],
        );
    let pattern = |(name, field): &(&str, Field)| (name.to_string(), field.text());
    CtxSession {
        id: id.text(),
        start: start.time(),
        end: end.time(),
        goal: goal.text(),
        state: State::read(&state).unwrap_or_default(),
        decisions: decisions.items().iter().map(decision).collect(),
        files: files.entries().iter().map(|(path, field)| file(path, field)).collect(),
        patterns: patterns.entries().iter().map(pattern).collect(),
        blockers: blockers.items().iter().map(blocker).collect(),
        next: next.texts(),
        kv: kv.others(&[]),
        extra,
    }
}

fn decision(field: &Field) -> Decision {
    let ([id, what, why, alternatives, impact], extra) =
        fields(field, [["id", "i"], ["what", "w"], ["why", "y"], ["alt", "a"], ["impact", "imp"]]);
    Decision {
        id: id.text(),
        what: what.text(),
        why: why.text(),
        alternatives: alternatives.texts(),
        impact: impact.texts(),
        extra,
    }
}

fn file(path: &str, field: &Field) -> CtxFileEntry {
    let ([action, role, deps, status], extra) =
        fields(field, [["action", "a"], ["role", "r"], ["deps", "d"], ["status", "s"]]);
    CtxFileEntry {
        path: path.to_owned(),
        action: FileAction::read(&action).unwrap_or(FileAction::Modified),
        role: role.text(),
        deps: deps.texts(),
        status: FileStatus::read(&status).unwrap_or_default(),
        extra,
    }
}

fn blocker(field: &Field) -> Blocker {
    let ([id, description, status], extra) =
        fields(field, [["id", "i"], ["desc", "d"], ["status", "s"]]);
    let status = BlockerStatus::read(&status).unwrap_or_default();
    Blocker { id: id.text(), description: description.text(), status, extra }
}

pub fn document(ctx: &Ctx) -> Value {
    let known = json!({
        "v": "1.0",
        "project": ctx.project,
        "created": ctx.created.map(time::write).unwrap_or_default(),
        "updated": ctx.updated.map(time::write).unwrap_or_default(),
        "sessions": ctx.sessions.iter().map(session_value).collect::<Value>(),
    });
    with_extra(known, &ctx.extra)
}

pub fn session_value(session: &CtxSession) -> Value {
    let decisions = session.decisions.iter().map(|each| {
        let Decision { id, what, why, alternatives, impact, extra } = each;
        let known =
            json!({"id": id, "what": what, "why": why, "alt": alternatives, "impact": impact});
        with_extra(known, extra)
    });
    let files = session.files.iter().map(|CtxFileEntry { path, action, role, deps, status, extra }| {
        let known =
            json!({"action": action.name(), "role": role, "deps": deps, "status": status.name()});
        (path.as_str(), with_extra(known, extra))
    });
    let blockers = session.blockers.iter().map(|Blocker { id, description, status, extra }| {
        with_extra(json!({"id": id, "desc": description, "status": status.name()}), extra)
    });
    let known = json!({
        "id": session.id,
        "start": session.start.map(time::write),
        "end": session.end.map(time::write),
        "goal": session.goal,
        "state": session.state.name(),
        "decisions": decisions.collect::<Value>(),
        "files": files.collect::<Value>(),
        "patterns": session.patterns.iter().cloned().collect::<Value>(),
        "blockers": blockers.collect::<Value>(),
        "next": session.next,
        "kv": session.kv,
    });
    with_extra(known, &session.extra)
}

/// Adds the entries of `extra` whose keys are not in `known` yet.
pub fn with_extra(mut known: Value, extra: &Extra) -> Value {
    if let Value::Object(entries) = &mut known {
        for (key, value) in extra {
            entries.entry(key).or_insert_with(|| value.clone());
        }
    }
    known
}
