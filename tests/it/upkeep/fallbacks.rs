//! When the store or git fails, the start is briefed from what is left, and the user is told once.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::*;

type Harm = fn(&Sandbox);

struct Told {
    model: String,
    user: String,
    warnings: usize,
}

fn start_by(sandbox: &Sandbox, hook: &mut Command, source: &str) -> Told {
    let payload = sandbox.payload("s", "SessionStart", json!({"source": source}));
    let ran = feed(hook, payload.to_string().as_bytes());
    let warnings = ran.stderr.lines().count();
    let reply: Value = serde_json::from_str(&ran.ok()).unwrap();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let model = text(&reply["hookSpecificOutput"]["additionalContext"]);
    Told { model, user: text(&reply["systemMessage"]), warnings }
}

#[test]
fn with_an_unusable_store_the_briefing_falls_back_on_git_and_says_why() {
    let harms: [(Harm, &str); 4] = [
        (|it| write(it.data.join("events.db"), "no database ".repeat(99)), "doctor --repair"),
        (|it| it.garble_root_of("events"), "doctor --repair"),
        (|it| it.database().pragma_update(None, "user_version", 99).unwrap(), "upgrade hookctl"),
        (|it| drop(it.sh("rm -r ../data; echo > ../data")), "Nothing is being recorded"),
    ];
    for (harm, why) in harms {
        let sandbox = Sandbox::with_repository();
        sandbox.prompt("s", "Make uploads retry.");
        sandbox.checkpoint();
        harm(&sandbox);
        let told = start_by(&sandbox, &mut sandbox.hookctl(&["hook"]), "compact");
        assert_has(&told.model, &["## Repository", "\"Start\"", why]);
        assert_eq!(told.user.matches(why).count(), 1, "{}", told.user);
        // The hooks that follow show the user nothing more.
        assert_eq!(sandbox.prompt_by(&mut sandbox.hookctl(&["hook"]), "s", "go on").ok(), "");
    }
}

#[test]
fn with_no_room_the_user_is_told_at_the_start() {
    let sandbox = Sandbox::with_repository();
    sandbox.prompt("s", "Make uploads retry.");
    let told = start_by(&sandbox, &mut super::disk::with_little_room(&sandbox, 0), "compact");
    assert_eq!(told.user.matches("free some disk space").count(), 1, "{}", told.user);
    assert_has(&told.model, &["Nothing is being recorded"]);
}

#[test]
fn the_user_is_told_when_a_broken_config_stops_all_recording() {
    let sandbox = Sandbox::new();
    sandbox.config("[exclude]\nprojects = ['elsewhere'");
    let told = start_by(&sandbox, &mut sandbox.hookctl(&["hook"]), "startup");
    assert_has(&told.user, &["config.toml:2", "nothing at all is recorded"]);
}

#[test]
fn a_git_that_hangs_or_is_missing_costs_one_warning() {
    let sandbox = Sandbox::with_repository();
    sandbox.prompt("s", "Make uploads retry.");
    let [hanging, missing, pipe] =
        ["hanging", "missing", "pipe"].map(|name| sandbox.root.join(name));
    // It waits for a writer that never comes.
    sandbox.sh("mkfifo ../pipe");
    write(hanging.join("git"), format!("#!/bin/sh\nread -r line < '{}'\n", pipe.display()));
    std::fs::set_permissions(hanging.join("git"), PermissionsExt::from_mode(0o755)).unwrap();
    for (path, source) in [(&hanging, "startup"), (&missing, "resume"), (&hanging, "compact")] {
        let told = start_by(&sandbox, sandbox.hookctl(&["hook"]).env("PATH", path), source);
        assert_eq!((told.warnings, told.model.matches("Git's state").count()), (1, 1), "{source}");
        assert!(source != "compact" || told.model.contains("Make uploads retry."));
        let prompt = sandbox.prompt_by(sandbox.hookctl(&["hook"]).env("PATH", path), "s", "go on");
        assert_eq!(prompt.stderr, "");
    }
}

#[test]
fn a_hook_typed_in_a_terminal_returns() {
    let (_user, terminal) = super::terminal();
    let sandbox = Sandbox::new();
    let ran: Ran = sandbox.hookctl(&["hook"]).stdin(terminal).output().unwrap().into();
    assert_has(&ran.stderr, &["terminal"]);
    assert_eq!(ran.ok(), "");
}

#[test]
fn a_hook_reads_no_transcript() {
    let sandbox = Sandbox::new();
    // Opening it would wait for ever.
    sandbox.sh("mkfifo ../transcript.jsonl");
    let fields =
        json!({"transcript_path": sandbox.root.join("transcript.jsonl"), "source": "compact"});
    for event in ["UserPromptSubmit", "Stop", "PreCompact", "SessionStart", "SessionEnd"] {
        sandbox.send("s", event, fields.clone());
    }
    assert_eq!(sandbox.events(&[]).len(), 5);
}

#[test]
fn wide_characters_across_every_limit_are_stored_and_shown() {
    let sandbox = Sandbox::new();
    for shift in ["", "a", "aa", "aaa"] {
        let text = format!("{shift}{}", "한語👩‍👩‍👧e\u{301}".repeat(2000));
        sandbox.prompt("s", &text);
        sandbox.bash("s", &text, &text);
        sandbox.edit("s", &text, "a", "b");
        sandbox.tool("s", &text, json!({&text: text}), json!(text));
    }
    let shown = [sandbox.out(&["events"]), sandbox.out(&["show", "2"]), sandbox.compact("s")];
    for text in shown {
        assert!(text.contains("한語") && !text.contains('\u{fffd}'), "{text}");
    }
    assert_eq!(sandbox.events(&[]).len(), 18);
}
