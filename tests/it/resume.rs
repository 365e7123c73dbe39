//! `resume` without a terminal. The picker is tested in tmux, under `tests/e2e`.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, assert_lacks, feed, write};

const ID: &str = "7c01d2aa-0000-4000-8000-000000000001";

/// Saves a transcript where the client would for a session that started in `folder`.
fn save_transcript(sandbox: &Sandbox, folder: &std::path::Path) {
    let slug = folder.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let rows = format!("{}\n{}\n", json!({"type": "summary"}), json!({"cwd": folder}));
    write(sandbox.home.join(format!(".claude/projects/{slug}/{ID}.jsonl")), rows);
}

#[test]
fn the_host_starts_in_the_sessions_own_folder_with_the_full_id() {
    let sandbox = Sandbox::with_repository();
    let folder = sandbox.project.join("it's $(here)");
    std::fs::create_dir(&folder).unwrap();
    sandbox.send(ID, "UserPromptSubmit", json!({"prompt": "Bound the queue", "cwd": folder}));
    save_transcript(&sandbox, &folder);
    write(sandbox.root.join("bin/claude"), "#!/bin/sh\necho \"$PWD\" \"$@\"\nexit 7\n");
    sandbox.sh("chmod +x ../bin/claude");
    let path = format!("{}/bin:/usr/bin:/bin", sandbox.root.display());
    let started = feed(sandbox.hookctl(&["resume", "7c01"]).env("PATH", &path), b"");
    let wanted = format!("{} --resume {ID}\n", folder.display());
    assert_eq!((started.code, &started.stdout), (Some(7), &wanted));
    let printed = sandbox.out(&["resume", "7c01", "--print"]);
    assert_eq!(feed(sandbox.program("sh").env("PATH", &path), printed.as_bytes()).stdout, wanted);
    let missing = feed(sandbox.hookctl(&["resume", "7c01"]).env("PATH", &sandbox.home), b"");
    assert_has(&missing.failed(1), &["cannot start claude", "--print"]);
}

#[test]
fn a_codex_session_goes_back_to_codex() {
    let sandbox = Sandbox::new();
    sandbox.send(ID, "UserPromptSubmit", json!({"prompt": "Say \"hi\" twice", "turn_id": "t"}));
    let day = sandbox.home.join(".codex/sessions/2026/03/01");
    std::fs::create_dir_all(&day).unwrap();
    assert_has(&sandbox.run(&["resume", ID]).failed(1), &["Codex no longer has its transcript"]);
    write(day.join(format!("rollout-2026-03-01T09-00-00-{ID}.jsonl")), "");
    assert_has(&sandbox.out(&["resume", ID, "--print"]), &[&format!("&& codex resume {ID}")]);
}

#[test]
fn what_is_gone_is_named_and_a_briefed_session_is_offered() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git worktree add -q ../tree; mkdir -p ~/.claude/projects");
    sandbox.prompt("other", "Tidy the main worktree");
    let tree = sandbox.root.join("tree");
    sandbox.send(ID, "UserPromptSubmit", json!({"prompt": "Bound the queue", "cwd": tree}));
    let refusal = || sandbox.run(&["resume", "7c01", "--print"]).failed(1);
    assert_has(&refusal(), &["no longer has its transcript", "hookctl resume --new 7c01d2aa"]);
    save_transcript(&sandbox, &tree);
    sandbox.sh("git worktree remove ../tree");
    assert_has(&refusal(), &["tree is gone", "--new"]);
    assert_has(&sandbox.out(&["status"]), &["Resume: hookctl resume --new 7c01d2aa"]);
    let new = sandbox.out(&["resume", "--new", "7c01", "--print"]);
    let start = format!("cd {} && claude --append-system-prompt", sandbox.project.display());
    assert_has(&new, &[&start, "Bound the queue"]);
    assert_lacks(&new, &["--resume"]);
}

#[test]
fn words_find_a_session_but_no_host_starts_on_a_guess() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.run(&["resume"]).failed(1), &["Nothing is recorded yet"]);
    sandbox.prompt("one", "Bound the upload queue");
    sandbox.prompt("two", "Retry each upload twice");
    assert_has(&sandbox.out(&["resume", "--print", "queue"]), &["--resume one"]);
    assert_has(&sandbox.out(&["resume", "--print"]), &["--resume two"]);
    assert_has(&sandbox.run(&["resume", "upload"]).failed(1), &["one  Bound", "two  Retry"]);
    assert_has(&sandbox.run(&["resume", "quince"]).failed(1), &["No sessions match"]);
}

#[test]
fn an_id_is_never_passed_as_an_option() {
    let sandbox = Sandbox::new();
    sandbox.prompt("--help", "Bound the queue");
    assert_has(&sandbox.run(&["resume", "--print"]).failed(1), &["cannot be resumed"]);
}
