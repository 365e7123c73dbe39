//! `export events`, and its import.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::sandbox::*;

fn export(sandbox: &Sandbox) -> String {
    sandbox.out(&["export", "events", "--all"])
}

fn import(sandbox: &Sandbox, content: impl AsRef<[u8]>) -> Ran {
    write(sandbox.root.join("in.jsonl"), content);
    sandbox.run(&["import", "../in.jsonl"])
}

fn small_day() -> Sandbox {
    let sandbox = Sandbox::with_repository();
    sandbox.start("one", "startup");
    sandbox.prompt("one", "Keep the API as it is. 語");
    sandbox.compact("one");
    sandbox
}

#[test]
fn a_store_comes_back_exactly_and_only_once() {
    let (source, copy) = (Sandbox::with_repository(), Sandbox::new());
    for recording in ["subagent-compacts", "clear", "bash-tests"] {
        source.replay(recording);
    }
    source.sh("mkdir ../notes");
    source.out(&["-C", "../notes", "project", "link", "../project"]);
    source.prompt("gone", "Unspeakable");
    source.out(&["forget", "--yes", "--session", "gone"]);
    source.out(&["forget", "--yes", "--match", "test"]);
    source.out(&["prune", "--older-than", "now"]);
    source.prompt("gone", "One more test");
    let lines = export(&source);
    assert_has(&import(&copy, &lines).ok(), &[&format!("{} events added", lines.lines().count())]);
    assert_has(&import(&copy, &lines).ok(), &[": 0 events added"]);
    assert_eq!(export(&copy), lines);
    for listing in ["events", "sessions", "project"] {
        let args = [listing, "--all", "--json"];
        assert_eq!(copy.out(&args), source.out(&args), "{listing}");
    }
    let exported = parse_lines(&lines);
    for listed in source.events(&[]) {
        let line = exported.iter().find(|line| line["id"] == listed["id"]).unwrap();
        assert!(listed.as_object().unwrap().iter().all(|(key, value)| line[key] == *value));
    }
}

/// Payloads of every common kind, with any text, in three sessions and two folders.
fn payloads() -> impl Strategy<Value = Vec<(String, &'static str, Value)>> {
    let text = prop_oneof![
        any::<Vec<char>>().prop_map(String::from_iter),
        Just("password=hunter2hunter2 \"quoted\"\n\u{2028}\0".to_owned()),
        Just("much ".repeat(12_000)),
    ];
    let step = (0..3u8, 0..7u8, text, any::<f64>(), any::<bool>());
    let payload = |(session, kind, text, number, in_subagent): (u8, u8, String, f64, bool)| {
        let (event, mut fields) = match kind {
            0 => ("SessionStart", json!({"source": "startup"})),
            1 => ("SessionStart", json!({"source": "compact"})),
            2 => ("UserPromptSubmit", json!({"prompt": text, "prompt_id": unique()})),
            3 => ("Stop", json!({"last_assistant_message": text, "cwd": "/elsewhere"})),
            4 => ("PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": text}})),
            5 => ("SessionEnd", json!({"reason": "clear"})),
            _ => ("Novel", json!({"number": number, "nested": [{text.clone(): text}]})),
        };
        fields["agent_id"] = json!(in_subagent.then_some("agent"));
        (format!("session-{session}"), event, fields)
    };
    prop::collection::vec(step.prop_map(payload), 1..16)
}

#[test]
fn export_then_import_is_the_identity() {
    let config = Config {
        cases: 8,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    };
    let checked = TestRunner::new(config).run(&payloads(), |payloads| {
        let (source, copy) = (Sandbox::new(), Sandbox::new());
        for (session, event, fields) in payloads {
            source.send(&session, event, fields);
        }
        let lines = export(&source);
        prop_assert_eq!(import(&copy, &lines).stderr, "");
        prop_assert_eq!(export(&copy), lines);
        // Read from the rows as stored, which an export might have misread twice alike.
        let listing = ["events", "--all", "--json", "--limit", "0"];
        prop_assert_eq!(copy.out(&listing), source.out(&listing));
        Ok(())
    });
    checked.unwrap();
}

#[test]
fn later_kinds_and_erased_events_pass_through_and_secrets_do_not() {
    let (source, copy) = (small_day(), Sandbox::new());
    let mut lines = parse_lines(&export(&source));
    (lines[1]["kind"], lines[1]["lane"]) = (json!("mood_noted"), json!("moods"));
    lines[1]["data"] = json!({"mood": "fine", "url": "https://me:hunter2hunter2@example.com/"});
    (lines[2]["erased"], lines[2]["data"]) = (json!(true), json!({}));
    import(&copy, lines.iter().map(|line| format!("{line}\n")).collect::<String>()).ok();
    assert_lacks(&copy.out(&["events", "--all", "--json"]), &["hunter2"]);
    let again = parse_lines(&export(&copy));
    assert_eq!(again[1]["kind"], "mood_noted");
    assert_eq!(again[1]["data"]["mood"], "fine");
    assert_eq!((&again[2]["erased"], &again[2]["summary"]), (&json!(true), &json!("(erased)")));
}

#[test]
fn broken_lines_are_named_and_the_rest_is_taken_in_any_encoding() {
    let whole = export(&small_day());
    let last = whole.lines().last().unwrap();
    let wrong = |field: &str, value: Value| {
        let mut line: Value = serde_json::from_str(last).unwrap();
        line[field] = value;
        line.to_string()
    };
    let broken = [
        last[..40].to_owned(),
        "not json".into(),
        wrong("time", json!("noon")),
        wrong("data", json!([])),
        wrong("lane", json!("place")),
        last.replace("\"data\":{", "\"data\":{\"half\":\"\\ud800\","),
    ];
    let text = format!("\u{feff}{}\n{}", broken.join("\n"), whole.trim_end()).replace('\n', "\r\n");
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let copy = Sandbox::new();
        let ran = import(&copy, bytes);
        assert_has(&ran.stderr, &["in.jsonl:1: skipped", "in.jsonl:6: skipped"]);
        assert_has(&ran.ok(), &["6 broken lines skipped"]);
        assert_eq!(export(&copy), whole);
    }
}

#[test]
fn a_forgotten_project_stays_so_whatever_order_its_lines_come_in() {
    let (first, second) = (small_day(), Sandbox::new());
    second.sh(&format!("git clone -q {} .", first.project.display()));
    second.start("two", "startup");
    second.prompt("two", "Unspeakable");
    first.out(&["forget", "--yes"]);
    let (order, work) = (export(&first), export(&second));
    let both = format!("{work}{order}");
    let backwards: String = both.lines().rev().map(|line| format!("{line}\n")).collect();
    for lines in [format!("{order}{work}"), both, backwards] {
        let copy = Sandbox::new();
        import(&copy, lines).ok();
        assert_eq!(copy.sh("grep -rl Unspeakable ../data || true"), "");
    }
}

#[test]
fn a_listing_is_refused_with_the_remedy() {
    let listing = small_day().out(&["events", "--json"]);
    assert_has(&import(&Sandbox::new(), listing).failed(1), &["in.jsonl", "export events"]);
}

#[test]
fn one_projects_export_joins_its_clone_on_another_machine() {
    let (source, other) = (small_day(), Sandbox::new());
    source.send("two", "UserPromptSubmit", json!({"prompt": "Private", "cwd": source.home}));
    let lines = source.out(&["export", "events"]);
    assert_lacks(&lines, &["Private", source.home.to_str().unwrap()]);
    other.sh(&format!("git clone -q {} .", source.project.display()));
    import(&other, lines).ok();
    assert_has(&other.out(&["events"]), &["Keep the API"]);
    assert_has(&other.out(&["breadcrumb"]), &["/c_2/"]);
}

#[test]
fn a_folder_outside_git_is_one_printed_command_away() {
    let sandbox = Sandbox::new();
    sandbox.prompt("one", "Tidy my notes");
    let lines = export(&sandbox);
    fs::remove_dir_all(&sandbox.data).unwrap();
    let said = import(&sandbox, &lines).ok();
    let (_, command) = said.split_once(": hookctl ").unwrap();
    sandbox.out(&command.split_whitespace().collect::<Vec<_>>());
    assert_has(&sandbox.out(&["events"]), &["Tidy my notes"]);
    assert_lacks(&import(&sandbox, &lines).ok(), &["project link"]);
}

#[test]
fn out_replaces_an_earlier_export_and_nothing_else() {
    let sandbox = small_day();
    for _ in 0..2 {
        assert_has(&sandbox.out(&["export", "events", "--out", "a/log.jsonl"]), &["5 events"]);
    }
    assert_eq!(sandbox.sh("cat a/log.jsonl"), export(&sandbox));
    assert_has(&sandbox.sh("ls -l a/log.jsonl"), &["-rw-------"]);
    let refusal = sandbox.run(&["export", "events", "--out", "README.md"]).failed(1);
    assert_has(&refusal, &["README.md", "other than an export"]);
    assert_eq!(sandbox.sh("cat README.md"), "one\n");
}
