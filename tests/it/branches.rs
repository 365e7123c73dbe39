//! Which branch a session worked on, and which work a start is told.

use serde_json::json;

use crate::sandbox::*;

/// A session that edits `file` in one turn.
fn work(sandbox: &Sandbox, session: &str, prompt: &str, file: &str) {
    sandbox.start(session, "startup");
    sandbox.prompt(session, prompt);
    sandbox.edit(session, file, "a", "b");
    sandbox.answer(session, "Partly done.");
}

fn prompts_on(sandbox: &Sandbox, branch: &str) -> String {
    sandbox.out(&["events", "--kind", "prompt_submitted", "--branch", branch])
}

#[test]
fn a_session_belongs_to_the_branches_where_its_turns_ended() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git switch -qc base");
    sandbox.start("one", "startup");
    sandbox.prompt("one", "Paint the shed.");
    assert_has(&prompts_on(&sandbox, "base"), &["shed"]);
    sandbox.sh("git switch -qc paint");
    sandbox.answer("one", "Painted.");
    sandbox.sh("git switch -qc fence");
    sandbox.answer("one", "Moved on.");
    work(&sandbox, "two", "Mend the gate.", "gate.rs");

    assert_lacks(&prompts_on(&sandbox, "base"), &["shed", "gate"]);
    assert_has(&prompts_on(&sandbox, "paint"), &["shed"]);
    assert_lacks(&prompts_on(&sandbox, "paint"), &["gate"]);
    assert_has(&prompts_on(&sandbox, "fence"), &["shed", "gate"]);
}

/// A session that works on a new branch, whose change is then committed.
fn work_on_branch(sandbox: &Sandbox, branch: &str, prompt: &str) {
    sandbox.sh(&format!("git switch -qc {branch} main"));
    work(sandbox, branch, prompt, &format!("{branch}.rs"));
    sandbox.send(branch, "SessionEnd", json!({"reason": "other"}));
    sandbox.sh(&format!("echo x > {branch}.rs; git add .; git commit -qm {branch}"));
}

fn on_main() -> Sandbox {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git branch -M main");
    sandbox
}

fn start_in(sandbox: &Sandbox, folder: &str) -> String {
    let fields = json!({"source": "startup", "cwd": sandbox.project.join(folder)});
    sandbox.send(&unique(), "SessionStart", fields)
}

/// The agent's closing message, which only a full account has.
const PAGE: &str = "Partly done.";

#[test]
fn a_start_is_told_its_branch_from_any_worktree_and_no_other() {
    let sandbox = on_main();
    work_on_branch(&sandbox, "shed", "Paint the shed.");
    work_on_branch(&sandbox, "gate", "Mend the gate.");
    sandbox.sh("git worktree add -q ../tree shed");
    let briefing = start_in(&sandbox, "../tree");
    assert_has(&briefing, &["Paint the shed.", PAGE]);
    assert_lacks(&briefing, &["Mend the gate."]);
}

#[test]
fn on_a_new_branch_the_last_work_gets_a_line_unless_its_changes_came_along() {
    let sandbox = on_main();
    work_on_branch(&sandbox, "shed", "Paint the shed.");
    sandbox.sh("git switch -qc fresh main");
    let briefing = start_in(&sandbox, "");
    assert_has(&briefing, &["Paint the shed.", "on shed"]);
    assert_lacks(&briefing, &[PAGE, "merged", "No session log"]);
    sandbox.sh("echo y > shed.rs");
    assert_has(&start_in(&sandbox, ""), &[PAGE]);
}

#[test]
fn merged_work_is_finished() {
    for merge in ["git merge -q shed", "git merge -q --squash shed; git commit -qm Squash"] {
        let sandbox = on_main();
        work_on_branch(&sandbox, "shed", "Paint the shed.");
        assert_has(&start_in(&sandbox, ""), &[PAGE]);
        for step in [&format!("git switch -q main; {merge}"), "git switch -q shed"] {
            sandbox.sh(step);
            let briefing = start_in(&sandbox, "");
            assert_has(&briefing, &["Paint the shed.", "merged"]);
            assert_lacks(&briefing, &[PAGE]);
        }
    }
}

#[test]
fn a_branch_without_commits_is_not_merged() {
    let sandbox = on_main();
    sandbox.sh("git switch -qc shed");
    work(&sandbox, "one", "Paint the shed.", "shed.rs");
    assert_has(&start_in(&sandbox, ""), &[PAGE]);
}

#[test]
fn a_session_live_in_another_worktree_is_marked_with_its_branch() {
    let sandbox = on_main();
    sandbox.sh("git switch -qc shed; git worktree add -q ../tree main");
    work(&sandbox, "one", "Paint the shed.", "shed.rs");
    let briefing = start_in(&sandbox, "../tree");
    assert_has(&briefing, &["live now, on shed"]);
    assert_lacks(&briefing, &[PAGE, "in this folder"]);
}

#[test]
fn unattended_runs_do_not_displace_a_persons_work() {
    let sandbox = on_main();
    work(&sandbox, "person", "Paint the shed.", "shed.rs");
    for run in 0..14 {
        let id = format!("job{run}");
        let start = sandbox.payload(&id, "SessionStart", json!({"source": "startup"}));
        let mut hook = sandbox.hookctl(&["hook"]);
        feed(hook.env("CLAUDE_CODE_SESSION_ATTENDED", "0"), start.to_string().as_bytes()).ok();
        sandbox.prompt(&id, "Refresh the list.");
        sandbox.edit(&id, "list.md", "a", "b");
        sandbox.send(&id, "SessionEnd", json!({"reason": "other"}));
    }
    let briefing = start_in(&sandbox, "");
    assert_has(&briefing, &["Paint the shed.", PAGE, "unattended"]);
    assert_eq!(briefing.matches("Refresh the list.").count(), 1, "{briefing}");
}

#[test]
fn a_start_in_a_package_is_told_that_packages_work() {
    let sandbox = on_main();
    sandbox.sh("mkdir api web cli; touch cli/package.json");
    work(&sandbox, "one", "Limit the orders.", "api/main.py");
    work(&sandbox, "two", "Restyle the button.", "web/main.py");
    let briefing = start_in(&sandbox, "api");
    assert_has(&briefing, &["history of the last work here, on main (session one"]);
    assert_has(&start_in(&sandbox, ""), &["(session two"]);
    assert_lacks(&start_in(&sandbox, "cli"), &[PAGE]);
}

#[test]
fn a_handoff_stays_with_its_session() {
    let sandbox = on_main();
    work_on_branch(&sandbox, "shed", "Paint the shed.");
    work_on_branch(&sandbox, "gate", "Mend the gate.");
    sandbox.sh("git switch -q shed");
    sandbox.out(&["handoff", "The roof is next"]);
    assert_has(&sandbox.out(&["events", "--session", "shed"]), &["The roof is next"]);
    assert_has(&start_in(&sandbox, ""), &["The roof is next"]);
    sandbox.sh("git switch -q gate");
    assert_lacks(&start_in(&sandbox, ""), &["The roof is next"]);
}

#[test]
fn a_start_is_told_where_the_last_session_went_on() {
    let sandbox = on_main();
    sandbox.sh("git switch -qc shed");
    work(&sandbox, "one", "Paint the shed.", "shed.rs");
    sandbox.sh("git switch -qc gate");
    sandbox.prompt("one", "Mend the gate.");
    sandbox.answer("one", "Mended.");
    assert_lacks(&start_in(&sandbox, ""), &["until it moved"]);
    sandbox.sh("git switch -q shed");
    assert_has(&start_in(&sandbox, ""), &["on shed, until it moved to gate"]);
}
