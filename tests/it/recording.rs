//! What the hook stores for the real client's payloads.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::*;

fn recordings() -> Vec<String> {
    let files =
        fs::read_dir(fixture("recordings")).unwrap().map(|entry| entry.unwrap().file_name());
    files.filter_map(|name| Some(name.to_str()?.strip_suffix(".jsonl")?.to_owned())).collect()
}

fn is_main_compaction(payload: &&Value) -> bool {
    payload["source"] == "compact" && payload.get("agent_id").is_none()
}

fn last_cycle(sandbox: &Sandbox) -> u64 {
    sandbox.events(&[]).last().unwrap()["cycle"].as_u64().unwrap()
}

#[test]
fn each_payload_delivered_twice_is_one_event_and_one_briefing_in_the_right_cycle() {
    for name in recordings() {
        let sandbox = Sandbox::new();
        let payloads = sandbox.recording(&name);
        for payload in &payloads {
            sandbox.hook(payload);
            let again = feed(&mut sandbox.hookctl(&["hook"]), payload.to_string().as_bytes());
            assert_eq!((&*again.stdout, &*again.stderr), ("", ""), "{name}: {payload}");
        }
        let events = sandbox.events(&[]);
        assert_eq!(events.len(), payloads.len(), "{name}");
        let compactions = payloads.iter().filter(is_main_compaction).count();
        assert_eq!(events.last().unwrap()["cycle"], 1 + compactions, "{name}");
        assert!(
            events.iter().all(|event| event["project"] == events[0]["project"])
                || name == "worktree"
        );
    }
}

#[test]
fn an_older_clients_unmarked_subagent_compaction_is_told_by_the_hint() {
    let sandbox = Sandbox::new();
    for mut payload in sandbox.recording("subagent-compacts") {
        if matches!(
            payload["hook_event_name"].as_str(),
            Some("PreCompact" | "SessionStart" | "PostCompact")
        ) {
            payload.as_object_mut().unwrap().remove("agent_id");
        }
        sandbox.hook(&payload);
        sandbox.hook(&payload);
    }
    assert_eq!(last_cycle(&sandbox), 1);
    let detected = sandbox.events(&["--kind", "compaction_detected"]);
    assert_eq!(detected.len(), 1);
    assert_eq!(detected[0]["agent_id"], "a0f7b7a7cd54f60f2");
}

#[test]
fn a_compaction_beside_a_background_subagent_is_the_main_threads() {
    let sandbox = Sandbox::new();
    let payloads = sandbox.recording("subagent-background");
    let until = payloads.iter().position(|payload| payload["hook_event_name"] == "SubagentStop");
    for payload in
        payloads[..until.unwrap()].iter().filter(|payload| payload["hook_event_name"] != "Stop")
    {
        sandbox.hook(payload);
    }
    sandbox.compact(payloads[0]["session_id"].as_str().unwrap());
    assert_eq!(last_cycle(&sandbox), 2);
}

#[test]
fn delegations_name_their_parent_type_and_task_and_the_summariser_is_none() {
    let sandbox = Sandbox::new();
    let payloads = sandbox.replay("subagent-compacts");
    let delegations = sandbox.events(&["--kind", "delegation_started,delegation_completed"]);
    assert_eq!(delegations.len(), 2);
    for event in &delegations {
        assert_eq!(event["data"]["parent_session"], payloads[0]["session_id"]);
        assert_eq!(event["data"]["subagent_type"], "general-purpose");
        assert_eq!(event["data"]["task_description"], "Search");
    }
}

#[test]
fn subagents_started_together_get_a_task_each_and_say_that_it_is_a_guess() {
    let sandbox = Sandbox::new();
    for task in ["first", "second"] {
        let input = json!({"description": task, "subagent_type": "Explore"});
        sandbox.send(
            "s",
            "PreToolUse",
            json!({"tool_name": "Agent", "tool_input": input, "tool_use_id": task}),
        );
    }
    for agent in ["a1", "a2"] {
        sandbox.send("s", "SubagentStart", json!({"agent_id": agent, "agent_type": "Explore"}));
    }
    let started = sandbox.events(&["--kind", "delegation_started"]);
    let seen = started
        .iter()
        .map(|event| json!([event["data"]["task_description"], event["data"]["uncertain"]]));
    assert_eq!(Value::from_iter(seen), json!([["first", true], ["second", true]]));
}

#[test]
fn sessions_are_linked_across_branch_and_clear() {
    let sandbox = Sandbox::new();
    sandbox.replay("interactive");
    let starts = sandbox.events(&["--kind", "session_started"]);
    assert_eq!(starts[1]["data"]["continues"], starts[0]["session_id"]);
    assert_eq!(starts[2]["data"]["continues"], starts[1]["session_id"]);
}

#[test]
fn the_process_id_links_a_clear_to_its_own_terminal() {
    let sandbox = Sandbox::new();
    let send = |pid: &str, session, event, fields| {
        let payload = sandbox.payload(session, event, fields).to_string();
        feed(sandbox.hookctl(&["hook"]).env("CLAUDE_PID", pid), payload.as_bytes()).ok();
    };
    send("100", "left", "SessionEnd", json!({"reason": "clear"}));
    send("200", "right", "SessionEnd", json!({"reason": "clear"}));
    send("100", "left-again", "SessionStart", json!({"source": "clear"}));
    assert_eq!(sandbox.events(&["--session", "left-again"])[0]["data"]["continues"], "left");
}

#[test]
fn unknown_events_and_fields_are_kept_but_file_bodies_are_not() {
    let sandbox = Sandbox::new();
    sandbox.send("s", "Teleported", json!({"to": {"planet": "Mars"}}));
    sandbox.send("s", "Stop", json!({"mood": "calm"}));
    sandbox.replay("edits");
    let events = sandbox.events(&[]);
    assert_eq!(events[0]["kind"], "hook_received");
    assert_eq!(
        events[0]["data"],
        json!({"event": "Teleported", "raw": {"to": {"planet": "Mars"}}})
    );
    assert_eq!(events[1]["data"]["raw"]["mood"], "calm");
    assert_lacks(&Value::from(events).to_string(), &["x = 1", "a + b", "print(2)"]);
}

#[test]
fn recording_starts_no_process() {
    let sandbox = Sandbox::new();
    let payloads = sandbox.recording("workday");
    write(sandbox.root.join("bin/git"), "#!/bin/sh\necho \"$*\" >> \"$HOME/started\"\n");
    sandbox.sh("chmod +x ../bin/git");
    let send = |payload: &Value| {
        let mut hook = sandbox.hookctl(&["hook"]);
        feed(hook.env("PATH", sandbox.root.join("bin")), payload.to_string().as_bytes()).ok()
    };
    let (starts, others): (Vec<_>, Vec<_>) =
        payloads.iter().partition(|payload| payload["hook_event_name"] == "SessionStart");
    others.into_iter().for_each(|payload| _ = send(payload));
    assert!(!sandbox.home.join("started").exists());
    send(starts[0]);
    assert_has(
        &fs::read_to_string(sandbox.home.join("started")).unwrap(),
        &["--no-optional-locks"],
    );
}

#[test]
fn the_log_refuses_updates_and_deletes() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Hello.");
    let db = rusqlite::Connection::open(sandbox.data.join("events.db")).unwrap();
    for sql in [
        "UPDATE events SET cycle=9",
        "DELETE FROM events",
        "UPDATE texts SET data=''",
        "DELETE FROM texts",
    ] {
        assert_has(&db.execute(sql, []).unwrap_err().to_string(), &["append-only"]);
    }
}

#[test]
fn older_clients_payloads_are_recorded_without_a_warning() {
    let Some(folder) = sample("samples/hook-logs") else { return };
    for file in fs::read_dir(folder).unwrap() {
        let sandbox = Sandbox::new();
        let mut payloads = parse_lines(&fs::read_to_string(file.unwrap().path()).unwrap());
        for payload in &payloads {
            let ran = feed(&mut sandbox.hookctl(&["hook"]), payload.to_string().as_bytes());
            assert_eq!((ran.code, &*ran.stderr), (Some(0), ""));
        }
        payloads.retain(|payload| payload["hook_event_name"] == "UserPromptSubmit");
        assert_eq!(sandbox.events(&["--kind", "prompt_submitted"]).len(), payloads.len());
    }
}

#[test]
fn a_compaction_beside_a_subagent_that_nobody_waits_for_is_the_main_threads() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Wake the auditor again.");
    sandbox.send("s", "SubagentStart", json!({"agent_id": "a", "agent_type": "Explore"}));
    sandbox.send(
        "s",
        "PostToolUse",
        json!({"agent_id": "a", "tool_name": "Read", "tool_use_id": "1"}),
    );
    sandbox.compact("s");
    assert_eq!(last_cycle(&sandbox), 2);
}
