use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, assert_lacks};

/// Each conflict's path, whether the sessions overlap, and whether no commit lies between.
fn listed(sandbox: &Sandbox) -> Value {
    let brief =
        |each: &Value| json!([each["path"], each["overlapping"], each["same_commit"].is_string()]);
    sandbox.json_lines(&["conflicts", "--json"]).iter().map(brief).collect()
}

#[test]
fn one_session_after_another_conflicts_only_without_a_commit_between() {
    let sandbox = Sandbox::with_repository();
    sandbox.edit("one", "committed.rs", "a", "b");
    sandbox.sh("git commit -q --allow-empty -m Next");
    sandbox.edit("one", "left.rs", "a", "b");
    for path in ["committed.rs", "left.rs", "own.rs", "own.rs"] {
        sandbox.edit("two", path, "b", "c");
    }
    assert_eq!(listed(&sandbox), json!([["left.rs", false, true]]));
    assert_has(&sandbox.out(&["conflicts"]), &["one #", "two #", "no commit", "left.rs"]);
}

#[test]
fn sessions_side_by_side_conflict_once_a_file_also_across_worktrees() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git worktree add -q ../tree");
    let tree = sandbox.root.join("tree");
    for round in ["1", "2"] {
        sandbox.edit("one", "shared.rs", "a", round);
        let input = json!({"file_path": tree.join("shared.rs")});
        let call =
            json!({"tool_name": "Edit", "tool_input": input, "tool_use_id": round, "cwd": tree});
        sandbox.send("two", "PostToolUse", call);
    }
    assert_eq!(listed(&sandbox), json!([["shared.rs", true, false]]));
}

#[test]
fn a_lineage_does_not_conflict_with_itself() {
    let sandbox = Sandbox::with_repository();
    sandbox.edit("one", "a.rs", "a", "b");
    sandbox.send("one", "SessionEnd", json!({"reason": "clear"}));
    sandbox.start("two", "clear");
    sandbox.edit("two", "a.rs", "b", "c");
    assert_has(&sandbox.out(&["conflicts"]), &["No conflicts"]);
}

#[test]
fn a_briefing_warns_only_of_its_own_uncommitted_files() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("touch ours.rs theirs.rs");
    sandbox.prompt("one", "Rework the parser");
    sandbox.edit("one", "ours.rs", "a", "b");
    for (session, path) in [("two", "ours.rs"), ("two", "theirs.rs"), ("three", "theirs.rs")] {
        sandbox.edit(session, path, "b", "c");
    }
    let briefing = sandbox.compact("one");
    assert_has(&briefing, &["## Warnings", "Another session also changed ours.rs (session two,"]);
    assert_lacks(&briefing, &["theirs.rs (session"]);
    sandbox.sh("git add .; git commit -qm Settle");
    assert_lacks(&sandbox.compact("one"), &["also changed"]);
}

#[test]
fn an_idle_session_conflicts_for_as_long_as_it_is_open() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git worktree add -q ../tree");
    let tree = sandbox.root.join("tree");
    for (session, file) in [("ended", "a.rs"), ("open", "b.rs")] {
        sandbox.start(session, "startup");
        sandbox.edit(session, file, "a", "b");
    }
    sandbox.send("ended", "SessionEnd", json!({"reason": "other"}));
    for file in ["a.rs", "b.rs"] {
        let input = json!({"file_path": tree.join(file)});
        let call =
            json!({"tool_name": "Edit", "tool_input": input, "tool_use_id": file, "cwd": tree});
        sandbox.send("late", "PostToolUse", call);
    }
    assert_eq!(listed(&sandbox), json!([["b.rs", true, false]]));
    assert_has(&sandbox.out(&["conflicts", "--session", "open"]), &["b.rs"]);
    assert_has(&sandbox.out(&["conflicts", "--session", "ended"]), &["No conflicts"]);
}
