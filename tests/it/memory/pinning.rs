use super::*;
use crate::sandbox::feed;

#[test]
fn words_from_three_sessions_get_one_tip_whose_command_pins_them() {
    let sandbox = Sandbox::new();
    let start = || {
        let payload = sandbox.payload(&unique(), "SessionStart", json!({"source": "startup"}));
        let reply = feed(&mut sandbox.hookctl(&["hook"]), payload.to_string().as_bytes()).ok();
        parse_lines(&reply)[0]["systemMessage"].as_str().unwrap().to_owned()
    };
    for _ in 0..3 {
        assert_lacks(&start(), &["--from"]);
        session(&sandbox, &["Why is the logo blue? Don't add code comments."]);
    }
    let tip = start();
    assert_has(&tip, &["\"Don't add code comments.\" in 3 sessions"]);
    session(&sandbox, &["Don't add code comments."]);
    assert_lacks(&start(), &["--from"]);

    let command: Vec<_> = tip.split('`').nth(1).unwrap().split(' ').skip(1).collect();
    sandbox.out(&command);
    let note = &sandbox.json_lines(&["notes", "--json"])[0];
    assert_eq!(note["text"], "Don't add code comments.");
    assert_has(
        &sandbox.out(&["show", note["source_event"].as_str().unwrap()]),
        &["Why is the logo blue?"],
    );
    assert_eq!(said(&sandbox), "");
    assert_has(&sandbox.out(&["notes", "--suggest"]), &["Nothing to suggest"]);
}

#[test]
fn a_bad_source_is_refused_with_a_remedy() {
    let sandbox = Sandbox::new();
    sandbox.start("s", "startup");
    assert_has(&sandbox.run(&["note", "rule", "--from", "999"]).failed(1), &["--suggest"]);
    assert_has(
        &sandbox.run(&["note", "rule", "--from", "2"]).failed(1),
        &["no words", "give the note's text"],
    );
    assert_has(&sandbox.run(&["note", "next", "--global", "x"]).failed(64), &["only a rule"]);
}

#[test]
fn a_global_rule_holds_in_other_projects_until_it_is_resolved() {
    let sandbox = Sandbox::with_repository();
    let seq =
        number(&sandbox.out(&["note", "rule", "--global", "Answer in British English."]), "Pinned");
    sandbox.out(&["note", "rule", "Sort the imports."]);
    let other = sandbox.home.join("other");
    std::fs::create_dir_all(&other).unwrap();
    let start =
        || sandbox.send(&unique(), "SessionStart", json!({"source": "startup", "cwd": other}));
    assert_has(&start(), &["British English. (rule for all projects, "]);
    assert_lacks(&start(), &["imports"]);
    sandbox.out(&["resolve", &seq]);
    assert_lacks(&start(), &["British"]);
}

#[test]
fn resolve_closes_a_quotation_a_failure_and_a_task() {
    let sandbox = Sandbox::new();
    session(&sandbox, &["Never log passwords."]);
    sandbox.prompt("s", "Mend the totals.");
    sandbox.tool(
        "s",
        "TaskCreate",
        json!({"subject": "Port the exporter"}),
        json!({"task": {"id": "1"}}),
    );
    fail(
        &sandbox,
        "s",
        "go test ./...",
        "--- FAIL: TestRoundsOnce (0.00s)\nFAIL\nFAIL\tshop\t0.1s",
    );
    let elsewhere = || {
        let line = feed(&mut sandbox.hookctl(&["statusline"]), br#"{"session_id": "s"}"#).ok();
        let json = sandbox.out(&["brief", "--source", "compact", "--session", "s", "--json"]);
        [line, sandbox.out(&["status"]), json]
    };
    for (output, task) in elsewhere().iter().zip(["open task", "exporter", "exporter"]) {
        assert_has(output, &[task, "failing"]);
    }
    let mut briefing = sandbox.compact("s");
    for words in ["passwords", "Port the exporter", "TestRoundsOnce"] {
        let seq = number(&briefing, words);
        assert_has(&sandbox.out(&["resolve", &seq]), &["Resolved"]);
        assert_has(&sandbox.out(&["resolve", &seq]), &["Already"]);
        briefing = sandbox.compact("s");
        assert_lacks(&briefing, &[words]);
    }
    assert_has(&briefing, &["Mend the totals."]);
    for output in elsewhere() {
        assert_lacks(&output, &["open task", "exporter", "failing", "TestRoundsOnce"]);
    }
    session(&sandbox, &["Never log passwords."]);
    assert_eq!(said(&sandbox), "");
}

#[test]
fn install_and_doctor_say_what_the_sandbox_must_allow() {
    let sandbox = Sandbox::new();
    let settings = sandbox.home.join(".claude/settings.json");
    for (rules, is_advised) in [
        (json!({"enabled": true}), true),
        (json!({"enabled": false}), false),
        (json!({"enabled": true, "filesystem": {"allowWrite": [sandbox.data]}}), false),
        (json!({"enabled": true, "excludedCommands": ["hookctl *"]}), false),
    ] {
        write(&settings, json!({"sandbox": rules}).to_string());
        for command in ["install", "doctor"] {
            let said = sandbox.run(&[command]).stdout;
            assert_eq!(
                said.contains("sandbox.filesystem.allowWrite"),
                is_advised,
                "{rules}: {said}"
            );
        }
    }
}
