use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, assert_lacks, feed, parse_lines};

/// Sends everything at once and closes stdin. Returns the replies in the requests' order.
pub fn exchange(server: &mut Command, requests: &[(&str, Value)]) -> Vec<Value> {
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let mut input = format!(
        "{}\n{}\nnot JSON\n",
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
    );
    for (id, (method, params)) in (1..).zip(requests) {
        input += &format!(
            "{}\n",
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        );
    }
    let mut replies = parse_lines(&feed(server, input.as_bytes()).ok());
    replies.sort_by_key(|reply| reply["id"].as_u64());
    assert_eq!(replies.len(), requests.len() + 1);
    assert_eq!(replies.remove(0)["result"]["serverInfo"]["name"], "hookctl");
    replies
}

pub fn call(name: &str, arguments: Value) -> (&'static str, Value) {
    ("tools/call", json!({"name": name, "arguments": arguments}))
}

fn answers(sandbox: &Sandbox, calls: &[(&str, Value)]) -> Vec<String> {
    let text = |reply: &Value| {
        let mark = if reply["result"]["isError"] == true { "ERROR " } else { "" };
        format!("{mark}{}", reply["result"]["content"][0]["text"].as_str().unwrap())
    };
    exchange(&mut sandbox.hookctl(&["mcp"]), calls).iter().map(text).collect()
}

#[test]
fn every_tool_answers_though_stdin_has_closed() {
    let sandbox = Sandbox::with_repository();
    sandbox.prompt("one", "Bound the queue");
    sandbox.edit("one", "queue.rs", "a", "b");
    let answers = answers(
        &sandbox,
        &[
            call("note", json!({"kind": "decision", "text": "Use a ring", "files": ["queue.rs"]})),
            call(
                "search",
                json!({"query": "ring", "kind": "note_added", "since": "1h", "session": null}),
            ),
            call("show", json!({"ref": 2})),
            call("why", json!({"path": "queue.rs"})),
            call("brief", json!({"source": "compact"})),
            call("sessions", json!({})),
            call("resolve", json!({"ref": "#4"})),
        ],
    );
    let wanted = [
        "Noted decision #4",
        "a **ring**",
        "Bound the",
        "Use a ring",
        "Bound the",
        "Bound the",
        "Resolved #4",
    ];
    for (answer, wanted) in answers.iter().zip(wanted) {
        assert_has(answer, &[wanted]);
        assert_lacks(answer, &["ERROR"]);
    }
    let note = &sandbox.events(&["--kind", "note_added"])[0]["data"];
    assert_eq!((&note["author"], &note["files"]), (&json!("agent"), &json!(["queue.rs"])));
}

#[test]
fn the_daily_jobs_take_the_command_lines_filters() {
    let sandbox = Sandbox::with_repository();
    for (session, request) in [("one", "Bound the queue"), ("two", "Retry each upload")] {
        sandbox.sh(&format!("git checkout -qb branch-{session}"));
        sandbox.prompt(session, request);
        sandbox.answer(session, "It is done.");
    }
    let filters = json!({"branch": "branch-one", "since": "1h", "until": "today"});
    let mut calls =
        ["sessions", "status", "report"].map(|name| call(name, filters.clone())).to_vec();
    calls.push(call("show", json!({"ref": "one", "conversation": true})));
    for answer in answers(&sandbox, &calls) {
        assert_has(&answer, &["Bound the queue", "branch-one"]);
        assert_lacks(&answer, &["Retry"]);
    }
    let bad_time = answers(&sandbox, &[call("report", json!({"since": "lately"}))]);
    assert_has(&bad_time[0], &["ERROR", "yesterday"]);
}

#[test]
fn the_catalogue_is_short_and_names_only_what_the_tools_take() {
    let sandbox = Sandbox::new();
    let listed = exchange(&mut sandbox.hookctl(&["mcp"]), &[("tools/list", json!({}))]).remove(0);
    assert!(listed.to_string().len() < 5000);
    let tools = listed["result"]["tools"].as_array().unwrap();
    let names: Vec<_> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    assert_eq!(
        names,
        ["search", "show", "why", "brief", "sessions", "status", "report", "note", "resolve"]
    );
    let wrong: Vec<_> = names.iter().map(|name| call(name, json!({"nonsense": 1}))).collect();
    for (tool, refusal) in tools.iter().zip(answers(&sandbox, &wrong)) {
        let offered = tool["inputSchema"]["properties"].as_object().unwrap();
        assert!(offered.keys().all(|key| refusal.contains(&format!("`{key}`"))), "{refusal}");
        assert_eq!(refusal.matches('`').count(), 2 * (offered.len() + 1), "{refusal}");
    }
}

#[test]
fn answers_come_in_pages_and_mistakes_are_explained() {
    let sandbox = Sandbox::new();
    sandbox.prompt("one", &("A long line of text.\n".repeat(700) + "The end."));
    (0..12).for_each(|number| sandbox.prompt("one", &format!("fig {number}")));
    let search = |page| call("search", json!({"query": "fig", "page": page}));
    let show = |page| call("show", json!({"ref": "2", "page": page}));
    let empty = call("note", json!({"kind": "rule", "text": " "}));
    let answers =
        answers(&sandbox, &[search(1), search(2), search(3), search(0), show(1), show(2), empty]);
    assert_eq!([0, 1].map(|page| answers[page].matches("**fig**").count()), [10, 2]);
    assert_has(&answers[0], &["page=2"]);
    assert_lacks(&answers[1], &["page="]);
    assert_has(&answers[2], &["ERROR", "the last is 2"]);
    assert_has(&answers[3], &["ERROR"]);
    assert!(answers[4].len() < 12_100 && answers[4].ends_with("page=2]"));
    assert_has(&answers[5], &["The end."]);
    assert_has(&answers[6], &["ERROR", "empty"]);
    let unknown = exchange(&mut sandbox.hookctl(&["mcp"]), &[call("nothing", json!({}))]);
    assert_eq!(unknown[0]["error"]["code"], -32602);
    assert_eq!(sandbox.out(&["mcp"]), "");
}

#[test]
fn a_note_lands_in_the_callers_session_after_clear() {
    // The server's parent, a client behind a wrapper, and one too old to tell its process.
    for pid in [std::process::id().to_string(), "1".into(), String::new()] {
        let sandbox = Sandbox::new();
        for (session, event, fields) in [
            ("stale", "SessionStart", json!({"source": "startup"})),
            ("stale", "SessionEnd", json!({"reason": "clear"})),
            ("fresh", "SessionStart", json!({"source": "clear"})),
        ] {
            let payload = sandbox.payload(session, event, fields).to_string();
            feed(sandbox.hookctl(&["hook"]).env("CLAUDE_PID", &pid), payload.as_bytes()).ok();
        }
        sandbox.prompt("neighbour", "Newer, and another client's");
        let mut server = sandbox.hookctl(&["mcp"]);
        let calls = [
            call("note", json!({"kind": "next", "text": "Ship"})),
            call("resolve", json!({"ref": 6})),
        ];
        exchange(server.env("CLAUDE_CODE_SESSION_ID", "stale"), &calls);
        let filed = sandbox.events(&["--kind", "note_added,note_resolved"]);
        assert_eq!(
            filed.iter().map(|event| &event["session_id"]).collect::<Vec<_>>(),
            ["fresh"; 2],
            "{pid}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_that_outlives_an_upgrade_names_the_new_binary() {
    let sandbox = Sandbox::with_repository();
    sandbox.prompt("s", "Bound the queue");
    sandbox.edit("s", "queue.rs", "a", "b");
    let upgrade = r#"cp "$0" ../hookctl; exec 3< ../hookctl; rm ../hookctl; cp "$0" ../hookctl"#;
    let mut server = sandbox.program("sh");
    server.args(["-ec", &format!("{upgrade}; exec /proc/self/fd/3 mcp"), crate::sandbox::BINARY]);
    let briefing = exchange(&mut server, &[call("brief", json!({}))])[0].to_string();
    assert_has(&briefing, &[&format!("{}/hookctl ", sandbox.root.display())]);
    assert_lacks(&briefing, &["(deleted)"]);
}
