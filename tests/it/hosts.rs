//! Hosts other than Claude Code.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, assert_lacks, feed, unique};

fn codex(sandbox: &Sandbox, event: &str, fields: Value) -> String {
    let payload = sandbox.payload("x", event, fields).to_string();
    feed(&mut sandbox.hookctl(&["hook", "--host", "codex"]), payload.as_bytes()).context()
}

fn data(sandbox: &Sandbox, kind: &str) -> Vec<Value> {
    sandbox.events(&["--kind", kind]).iter().map(|event| event["data"].clone()).collect()
}

#[test]
fn codex_is_recognised_without_its_flag_and_its_patches_name_their_files() {
    let sandbox = Sandbox::with_repository();
    let payloads = sandbox.replay("codex");
    let session = &sandbox.json_lines(&["sessions", "--json"])[0];
    assert_eq!((&session["host"], &session["compactions"]), (&json!("codex"), &json!(1)));
    let used = data(&sandbox, "tool_used");
    let files = used.iter().filter_map(|call| call["files"].as_array()).flatten();
    let changes: Vec<_> =
        files.map(|file| format!("{} {}", file["change"], file["path"])).collect();
    assert_eq!(
        changes.join(", ").replace('"', ""),
        "created a.txt, modified app.txt, deleted old.txt, deleted m.txt, created sub/n.txt, created b.txt"
    );
    assert!(used.iter().all(|call| call["exit_code"].is_null()));
    let turn = &payloads[1]["turn_id"].as_str().unwrap()[..8];
    let all = sandbox.out(&["events", "--json", "--limit", "0"]);
    assert_has(&all, &[&format!("/p_{turn}/")]);
    assert_lacks(&all, &["Begin Patch"]);
}

#[test]
fn late_compact_starts_only_brief() {
    let sandbox = Sandbox::new();
    codex(&sandbox, "UserPromptSubmit", json!({"prompt": "Never touch the vendor folder."}));
    for event in ["PreCompact", "PostCompact"].repeat(3) {
        assert_eq!(codex(&sandbox, event, json!({"trigger": "auto", "turn_id": "t"})), "");
    }
    let briefings = [(); 3].map(|()| codex(&sandbox, "SessionStart", json!({"source": "compact"})));
    assert_has(&briefings[0], &["Never touch the vendor folder.", "/c_4/"]);
    assert_eq!(data(&sandbox, "compaction_detected").len(), 3);
}

#[test]
fn no_result_is_claimed_that_the_output_does_not_show() {
    let sandbox = Sandbox::new();
    for (tool, command, response) in [
        ("Bash", "git commit -qm 'Add a'", ""),
        ("Bash", "cargo build -q", ""),
        ("Bash", "go test ./...", "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tapp\t0.1s\n"),
        ("apply_patch", "*** Delete File: a", "Exit code: 1\nFailed to delete a"),
    ] {
        let call = json!({
            "tool_name": tool, "tool_input": {"command": command}, "tool_response": response,
            "tool_use_id": unique()
        });
        codex(&sandbox, "PostToolUse", call);
    }
    let used = data(&sandbox, "tool_used");
    assert!(used.len() == 3 && used[0]["commit"].is_null() && used[1]["checks"].is_null());
    assert_eq!(used[2]["checks"][0]["failures"], json!(["TestA"]));
}

#[test]
fn work_begun_in_one_host_is_briefed_in_the_other_within_its_cap() {
    let sandbox = Sandbox::with_repository();
    sandbox.config("[briefing]\nstartup = 10000\n");
    let request = format!("Translate the manual. {}", "이 문장을 번역해 주세요. ".repeat(400));
    sandbox.prompt("claude", &request);
    sandbox.edit("claude", "README.md", "one", "two");
    let briefing = codex(&sandbox, "SessionStart", json!({"source": "startup"}));
    assert_has(&briefing, &["Translate the manual.", "README.md"]);
    assert!(briefing.len() <= 10_000, "{} bytes", briefing.len());

    codex(&sandbox, "UserPromptSubmit", json!({"prompt": "Add a glossary.", "turn_id": "t"}));
    let patch = json!({"command": "*** Add File: glossary.md\n+a"});
    codex(&sandbox, "PostToolUse", json!({"tool_name": "apply_patch", "tool_input": patch}));
    codex(&sandbox, "SessionEnd", json!({"reason": "other"}));
    assert_has(&sandbox.start("later", "startup"), &["Add a glossary.", "glossary.md"]);
}

#[test]
fn what_codex_inherits_from_claude_code_is_not_taken_for_its_own() {
    let sandbox = Sandbox::new();
    let script = sandbox.root.join("env.sh");
    let inherited = |args: &[&str]| {
        let mut command = sandbox.hookctl(args);
        command.envs([("CLAUDE_PID", "77"), ("CLAUDE_CODE_SESSION_ID", "outer")]);
        command.envs([("CLAUDE_PROJECT_DIR", &sandbox.root), ("CLAUDE_ENV_FILE", &script)]);
        command
    };
    let start = sandbox.payload("x", "SessionStart", json!({"source": "startup"})).to_string();
    feed(&mut inherited(&["hook", "--host", "codex"]), start.as_bytes()).ok();
    assert!(data(&sandbox, "session_started")[0]["pid"].is_null() && !script.exists());
    assert_eq!(data(&sandbox, "place_observed")[0]["path"], json!(sandbox.project));
    let breadcrumb = feed(inherited(&["breadcrumb"]).env("CODEX_SESSION_ID", "x"), b"").ok();
    assert!(breadcrumb.starts_with("s_x/"), "{breadcrumb}");
}

#[test]
fn other_hosts_payloads_are_passed_over_in_silence() {
    let sandbox = Sandbox::new();
    for payload in [
        json!({"conversation_id": "c", "hook_event_name": "beforeSubmitPrompt", "prompt": "hi"}),
        json!({"session_id": "c", "cursor_version": "2.4", "hook_event_name": "sessionStart"}),
        json!({"sessionId": "c", "timestamp": 1_700_000_000_000_u64, "toolName": "bash"}),
        json!({"session_id": "c", "timestamp": "2026-01-01T00:00:00Z", "hook_event_name": "Stop"}),
        json!({
            "session_id": "c", "hook_event_name": "PostToolUse", "tool_name": "Read",
            "tool_input": {"path": "a"}, "tool_result": {"text_result_for_llm": "plum"}
        }),
    ] {
        let ran = feed(&mut sandbox.hookctl(&["hook"]), payload.to_string().as_bytes());
        assert_eq!((ran.code, ran.stdout + &ran.stderr), (Some(0), String::new()));
    }
    assert!(sandbox.events(&[]).is_empty() && !sandbox.data.join("hookctl.log").exists());
}

#[test]
fn a_known_host_may_add_fields_but_an_answer_of_unknown_shape_is_not_kept() {
    let sandbox = Sandbox::new();
    let call = json!({
        "prompt_id": "p", "timestamp": "2026-01-01T00:00:00Z", "tool_name": "View",
        "tool_input": {}, "tool_result": {"shown": "plum"}, "tool_response": {"lines": ["plum"]}
    });
    sandbox.send("s", "PostToolUse", call);
    assert_eq!(data(&sandbox, "tool_used").len(), 1);
    assert_lacks(&sandbox.out(&["export", "events"]), &["plum"]);
}
