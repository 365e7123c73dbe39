//! Codex's rollouts, imported and read by hooks.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::*;

const SESSION: &str = "019a0000-0000-7000-8000-00000000000a";
const FORK: &str = "019a0001-0000-7000-8000-00000000000b";
const TURN: &str = "019a0000-0001-7000-8000-000000000001";
const LATER_TURN: &str = "019a0001-0001-7000-8000-000000000002";

fn event(kind: &str, fields: Value) -> (&'static str, Value) {
    let mut payload = json!({"type": kind});
    payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    ("event_msg", payload)
}

fn item(kind: &str, fields: Value) -> (&'static str, Value) {
    ("response_item", event(kind, fields).1)
}

fn call(id: &str, name: &str, arguments: Value, output: &str) -> [(&'static str, Value); 2] {
    let arguments = arguments.to_string();
    [
        item("function_call", json!({"call_id": id, "name": name, "arguments": arguments})),
        item("function_call_output", json!({"call_id": id, "output": output})),
    ]
}

/// One turn, as versions without `item_completed` write it.
fn turn(sandbox: &Sandbox) -> Vec<(&'static str, Value)> {
    let injected = json!([{"type": "input_text", "text": "Always write haiku."}]);
    let report = r#"{"status":{"sub":{"completed":"The cause is a stale lock file."}}}"#;
    let mut rows = vec![
        (
            "session_meta",
            json!({"id": SESSION, "source": "cli", "cwd": sandbox.project, "git": {"branch": "main"}}),
        ),
        event("task_started", json!({"turn_id": TURN})),
        item("message", json!({"role": "user", "content": injected})),
        event("user_message", json!({"message": "Make the upload retry."})),
        event("agent_message", json!({"message": "First the tests.", "phase": "commentary"})),
    ];
    let tests = json!({"cmd": "go test ./...", "workdir": sandbox.project.join("api")});
    rows.extend(call(
        "c1",
        "exec_command",
        tests,
        "Process running with session ID 7\nOutput:\n--- FAIL: TestRetry (0.00s)\n",
    ));
    rows.extend(call(
        "c2",
        "write_stdin",
        json!({"session_id": 7}),
        "Process exited with code 1\nOutput:\nFAIL\n",
    ));
    rows.extend(call(
        "c3",
        "spawn_agent",
        json!({"message": "Find the cause"}),
        r#"{"agent_id":"sub"}"#,
    ));
    rows.extend(call("c4", "wait_agent", json!({}), report));
    let added = json!({"retry.go": {"type": "add", "content": "plum\n"}});
    rows.extend([
        event("patch_apply_end", json!({"call_id": "exec-1", "success": true, "changes": added})),
        ("compacted", json!({"message": ""})),
        event("context_compacted", json!({})),
        event("agent_message", json!({"message": "It retries now."})),
        event("task_complete", json!({"turn_id": TURN, "last_agent_message": "It retries now."})),
    ]);
    rows
}

fn save(sandbox: &Sandbox, id: &str, rows: &[(&str, Value)]) -> PathBuf {
    let line = |(second, (kind, payload)): (usize, &(&str, Value))| {
        let time = format!("2026-03-01T09:00:{second:02}Z");
        format!("{}\n", json!({"timestamp": time, "type": kind, "payload": payload}))
    };
    let name = format!(".codex/sessions/2026/03/01/rollout-2026-03-01T09-00-00-{id}.jsonl");
    write(sandbox.home.join(&name), rows.iter().enumerate().map(line).collect::<String>());
    sandbox.home.join(name)
}

fn kinds(sandbox: &Sandbox, session: &str) -> String {
    let events = sandbox.events(&["--session", session]);
    Vec::from_iter(events.iter().map(|event| event["kind"].as_str().unwrap())).join(" ")
}

#[test]
fn import_finds_a_rollout_and_reads_it_once() {
    let sandbox = Sandbox::with_repository();
    save(&sandbox, SESSION, &turn(&sandbox));
    for _ in 0..2 {
        assert_has(&sandbox.out(&["import"]), &["1 rollout"]);
        assert_eq!(
            kinds(&sandbox, SESSION),
            "session_started prompt_submitted agent_remarked tool_started tool_failed tool_used \
             tool_used delegation_completed tool_used compaction_detected turn_ended"
        );
    }
    let failed = &sandbox.events(&["--kind", "tool_failed"])[0]["data"];
    assert_eq!((&failed["exit_code"], &failed["folder"]), (&json!(1), &json!("api")));
    assert_has(&sandbox.start("next", "startup"), &["TestRetry", "retry.go", "stale lock file"]);
    assert_lacks(&sandbox.out(&["export", "events"]), &["haiku", "plum"]);
}

#[test]
fn a_broken_line_is_skipped_counted_and_named() {
    let sandbox = Sandbox::with_repository();
    let path = save(&sandbox, SESSION, &turn(&sandbox));
    let mut lines =
        Vec::from_iter(std::fs::read_to_string(&path).unwrap().lines().map(String::from));
    lines[2].truncate(30);
    write(&path, format!("\u{feff}{}", lines.join("\r\n")));
    let ran = sandbox.run(&["import"]);
    assert_has(&ran.stderr, &[&format!("{}:3", path.display())]);
    assert_has(&ran.ok(), &["1 broken line"]);
    assert!(kinds(&sandbox, SESSION).ends_with("turn_ended"));
}

#[test]
fn a_fork_has_only_its_own_turns_and_a_rollback_withdraws_one() {
    let sandbox = Sandbox::with_repository();
    let original = turn(&sandbox);
    save(&sandbox, SESSION, &original);
    let meta = json!({"id": FORK, "forked_from_id": SESSION, "cwd": sandbox.project});
    let own = [
        event("task_started", json!({"turn_id": LATER_TURN})),
        event("user_message", json!({"message": "Never use the standard library."})),
        event("task_complete", json!({"last_agent_message": "Noted."})),
        event("thread_rolled_back", json!({"num_turns": 1})),
    ];
    save(&sandbox, FORK, &[&[("session_meta", meta)], &original[..], &own].concat());
    sandbox.out(&["import"]);
    assert_eq!(kinds(&sandbox, FORK), "session_started prompt_submitted turn_ended turn_withdrawn");
    assert_eq!(sandbox.events(&["--kind", "compaction_detected"]).len(), 1);
    assert_lacks(&sandbox.start("next", "startup"), &["standard library"]);
}

#[test]
fn a_hook_takes_a_commands_end_from_the_rollout() {
    let sandbox = Sandbox::with_repository();
    let rows = turn(&sandbox);
    // The last row is written after Stop's hook.
    let path = save(&sandbox, SESSION, &rows[..rows.len() - 1]);
    let send = |name: &str, mut fields: Value| {
        (fields["transcript_path"], fields["turn_id"]) = (json!(path), json!(TURN));
        sandbox.send(SESSION, name, fields);
    };
    let tests = json!({"command": "go test ./..."});
    send("UserPromptSubmit", json!({"prompt": "Make the upload retry."}));
    send(
        "PostToolUse",
        json!({"tool_name": "Bash", "tool_use_id": "c1", "tool_input": tests, "tool_response": "FAIL"}),
    );
    send("Stop", json!({"last_assistant_message": "It retries now."}));
    assert_eq!(sandbox.events(&["--kind", "tool_failed"])[0]["data"]["exit_code"], 1);
    let live = kinds(&sandbox, SESSION);
    assert_eq!(live.matches("turn_ended").count(), 1, "{live}");
    save(&sandbox, SESSION, &rows);
    sandbox.out(&["import"]);
    assert_eq!(kinds(&sandbox, SESSION), live);
}
