use serde_json::json;

use super::*;
use crate::exchange::formats::history::NoteOutcome;

fn parsed(text: &str) -> Ctx {
    let reading = read(text);
    assert_eq!(reading.faults, []);
    reading.value
}

/// Its second session reuses every key of the first, with other content.
fn two_sessions() -> Ctx {
    let session = |id, what, file, blocker| {
        json!({
            "id": id, "start": "2026-01-02T09:00:00", "goal": "ship 語", "state": "Completed",
            "decisions": [{"id": "d1", "what": what}],
            "files": {"a.rs": {"action": "modified", "status": file}},
            "patterns": {"errors": "one type"},
            "blockers": [{"id": "b1", "desc": "no key", "status": blocker}],
            "next": [format!("after {id}")],
        })
    };
    let sessions =
        [session("s1", "sqlite", "partial", "open"), session("s2", "wal", "complete", "resolved")];
    parsed(&json!({"v": "1.0", "project": "p", "sessions": sessions, "owner": "x"}).to_string())
}

#[test]
fn rows_are_shared_only_when_equal() {
    let ctx = two_sessions();
    let v2 = ctx.write(CtxLayout::V2);
    assert_eq!(parsed(&v2).write(CtxLayout::V1), ctx.write(CtxLayout::V1));
    let tables: Value = serde_json::from_str(&v2).unwrap();
    let rows = ["decisions", "files", "patterns", "blockers"]
        .map(|name| tables[name].as_array().unwrap().len());
    assert_eq!(rows, [2, 2, 1, 2]);
}

#[test]
fn changing_a_session_moves_no_row_and_erasing_leaves_no_text() {
    let mut ctx = two_sessions();
    let before = ctx.write(CtxLayout::V2);
    ctx.sessions[0].decisions[0].what = "postgres".into();
    ctx.sessions[0].patterns[0].1 = "two types".into();
    let mut tables = Tables::parse(&before);
    tables.put(0, &ctx.sessions[0]);
    let [old, new] =
        [&before, &tables.write(&ctx)].map(|text| serde_json::from_str::<Value>(text).unwrap());
    for name in ["strings", "decisions", "files", "patterns", "blockers"] {
        assert!(new[name].as_array().unwrap().starts_with(old[name].as_array().unwrap()));
    }
    tables.erase_unused(&ctx, |_| true);
    assert!(!tables.write(&ctx).contains("sqlite"));
    assert_eq!(parsed(&tables.write(&ctx)).sessions, ctx.sessions);
}

#[test]
fn every_bad_index_and_code_is_reported_where_it_is() {
    let text = r#"{"v":"2.0","meta":{},"strings":["a"],"files":[[0,9,0,[],0]],"patterns":[[0]],
        "sessions":[[0,"soon",null,1,0,[0],[0],[],[],[-1]]]}"#;
    let keys: Vec<_> = read(text).faults.into_iter().map(|fault| fault.key).collect();
    let wanted = [
        "files[0][1]",
        "patterns[0]",
        "sessions[0][1]",
        "sessions[0][3]",
        "sessions[0][5][0]",
        "sessions[0][9][0]",
    ];
    assert_eq!(keys, wanted);
}

#[test]
fn the_last_word_on_a_blocker_or_next_step_counts() {
    let histories = two_sessions().histories();
    let items = |at: usize| -> Vec<_> {
        histories[at].items.iter().map(|item| (item.note.text.as_str(), item.outcome)).collect()
    };
    assert_eq!(
        items(0),
        [
            ("sqlite", NoteOutcome::Open),
            ("errors: one type", NoteOutcome::Open),
            ("no key", NoteOutcome::Resolved)
        ]
    );
    assert_eq!(items(1), [("wal", NoteOutcome::Open), ("after s2", NoteOutcome::Open)]);
    assert_eq!(histories[0].summary.open, ["after s1"]);
}

#[test]
fn a_seal_survives_conversion_but_not_a_change() {
    let mut ctx = two_sessions();
    ctx.sessions[0] = ctx.sessions[0].clone().sealed("abc");
    let mut session = parsed(&ctx.write(CtxLayout::V2)).sessions.remove(0);
    assert!(session.seal().unwrap().is_intact);
    session.next.clear();
    assert!(!session.seal().unwrap().is_intact);
}
