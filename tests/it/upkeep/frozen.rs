//! A store of format 1, as it was written then. Every later version must read it whole.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::*;

/// Later versions may add fields and word summaries differently, but change nothing else.
#[track_caller]
fn assert_still(answers: &[Value], frozen: &str) {
    let frozen = parse_lines(&fs::read_to_string(fixture(frozen)).unwrap());
    assert_eq!(answers.len(), frozen.len());
    for (now, then) in answers.iter().zip(&frozen) {
        for (field, value) in then.as_object().unwrap() {
            let is_same = &now[field] == value;
            // An event whose data can no longer be read has an empty summary.
            let is_reworded = field == "summary" && now[field] != "";
            assert!(is_same || is_reworded, "{field}: {now} was {then}");
        }
    }
}

#[test]
fn a_store_of_format_1_gives_the_answers_that_it_gave() {
    let sandbox = Sandbox::new();
    write(sandbox.data.join("events.db"), fs::read(fixture("frozen/events.db")).unwrap());
    for _ in 0..2 {
        assert_still(&sandbox.json_lines(&["export", "events", "--all"]), "frozen/events.jsonl");
        assert_still(
            &sandbox.json_lines(&["sessions", "--all", "--json"]),
            "frozen/sessions.jsonl",
        );
        sandbox.out(&["reindex"]);
    }
    assert_has(&sandbox.out(&["doctor", "--repair"]), &["needs no repair"]);
    let briefing = sandbox.out(&["brief", "--session", "odd", "--source", "compact"]);
    assert_has(&briefing, &["Keep the public API", "/c_2/"]);
    assert_lacks(&briefing, &["staging host"]);

    sandbox.send("odd", "UserPromptSubmit", json!({"prompt": "a Plum again"}));
    assert_eq!(sandbox.prompts().last().unwrap(), "a [FORGOTTEN] again");
}

#[test]
fn so_do_its_spool_and_its_ledger_of_exports() {
    let sandbox = Sandbox::new();
    let frozen = fixture("frozen");
    sandbox.sh(&format!(
        "mkdir ../data; cd '{}'; cp -r *.db spool \"$HOOKCTL_HOME\"",
        frozen.display()
    ));
    let waited = sandbox.events(&["--session", "late"]);
    let kinds: Vec<_> = waited.iter().map(|event| &event["kind"]).collect();
    assert_eq!(kinds, ["prompt_submitted", "tool_used", "compaction_detected"]);
    assert_eq!(waited[0]["data"]["prompt"], "this waited in the spool");

    let sessions = parse_lines(&fs::read_to_string(frozen.join("sessions.jsonl")).unwrap());
    let odd = sessions.iter().find(|session| session["session_id"] == "odd").unwrap();
    assert_has(&sandbox.out(&["show", odd["delta_id"].as_str().unwrap()]), &["odd"]);
}

#[test]
fn and_its_sync_branch_brings_every_event() {
    let sandbox = Sandbox::new();
    sandbox
        .sh(&format!("git clone -q --mirror '{}' remote", fixture("frozen/sync.bundle").display()));
    sandbox.out(&["sync", "--remote", sandbox.project.join("remote").to_str().unwrap()]);
    let facts = |events: Vec<Value>| {
        let mut facts: Vec<_> =
            events.iter().map(|it| format!("{} {}", it["id"], it["data"])).collect();
        facts.sort();
        facts
    };
    let mut frozen = parse_lines(&fs::read_to_string(fixture("frozen/events.jsonl")).unwrap());
    // Pruning concerns one machine only.
    frozen.retain(|event| event["kind"] != "output_pruned");
    assert_eq!(facts(sandbox.json_lines(&["export", "events", "--all"])), facts(frozen));
}
