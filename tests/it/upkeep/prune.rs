//! `prune` and `reindex` change no answer that matters.

use serde_json::json;

use crate::sandbox::*;

#[test]
fn prune_drops_only_old_output_and_shrinks_the_file() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "keep this");
    for round in 0..40 {
        sandbox.bash("s", &format!("make {round}"), &"bulky ".repeat(400));
    }
    sandbox.out(&["search", "bulky"]);
    sandbox.checkpoint();
    let (size, sessions) = (sandbox.size_of("events.db"), sandbox.out(&["sessions", "--json"]));
    assert_has(&sandbox.out(&["prune"]), &["from 0 events"]);
    assert_has(&sandbox.out(&["prune", "--older-than", "now", "--dry-run"]), &["from 40 events"]);
    assert!(!sandbox.files_holding("bulky").is_empty());

    assert_has(&sandbox.out(&["prune", "--older-than", "now"]), &["from 40 events"]);
    sandbox.assert_nowhere("bulky");
    assert!(sandbox.size_of("events.db") + sandbox.size_of("events.db-wal") < size / 2);
    assert_eq!(sandbox.out(&["sessions", "--json"]), sessions);
    assert_eq!(sandbox.prompts(), ["keep this"]);
    assert_eq!(sandbox.events(&["--kind", "tool_used"])[39]["summary"], "Bash make 39");
    assert_eq!(sandbox.events(&["--kind", "output_pruned"])[0]["data"]["events"], 40);
}

#[test]
fn one_event_adds_a_bounded_number_of_bytes() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "first");
    sandbox.checkpoint();
    let before = sandbox.size_of("events.db");
    let huge = "so many words ".repeat(750_000);
    sandbox.send("s", "UserPromptSubmit", json!({"prompt": huge, "extra": vec![1; 100_000]}));
    sandbox.checkpoint();
    assert!((40_000..100_000).contains(&(sandbox.size_of("events.db") - before)));
}

#[test]
fn reindex_gives_the_same_answers_whatever_became_of_the_derived_tables() {
    let sandbox = Sandbox::with_repository();
    for name in ["compact-twice", "clear", "subagent-compacts", "edits"] {
        sandbox.replay(name);
    }
    sandbox.send("far", "UserPromptSubmit", json!({"cwd": sandbox.home, "prompt": "plum"}));
    sandbox.out(&["project", "link", sandbox.home.to_str().unwrap()]);
    sandbox.out(&["forget", "--session", "far", "--yes"]);
    let ask = || (sandbox.answers(), sandbox.out(&["search", "startup", "--json"]));
    let answers = ask();
    for harm in [
        "",
        "DELETE FROM sessions; UPDATE places SET cycle=99,project=id",
        "UPDATE sessions SET state='{'",
        "DROP TABLE sessions; DROP TABLE places; DROP INDEX events_by_place",
    ] {
        sandbox.database().execute_batch(harm).unwrap();
        assert_has(&sandbox.out(&["reindex"]), &["Rebuilt"]);
        assert_eq!(ask(), answers, "{harm}");
    }
    sandbox.garble_root_of("sessions");
    assert_has(&sandbox.out(&["reindex"]), &["none was lost"]);
    assert_eq!(ask(), answers);
}

#[test]
fn a_briefing_is_the_same_after_prune_and_reindex() {
    let sandbox = Sandbox::new();
    let day = sandbox.replay("workday");
    let session = day.last().unwrap()["session_id"].as_str().unwrap();
    let at = sandbox.events(&[]).pop().unwrap()["time"].as_str().unwrap().to_owned();
    let brief =
        |source| sandbox.out(&["brief", "--session", session, "--source", source, "--at", &at]);
    let before = ["compact", "startup"].map(brief);
    assert_has(&before[0], &["## Open", "failing"]);
    assert_lacks(&sandbox.out(&["prune", "--older-than", "now"]), &["from 0 events"]);
    assert_eq!(["compact", "startup"].map(brief), before);
    sandbox.out(&["reindex"]);
    assert_eq!(["compact", "startup"].map(brief), before);
}

#[test]
fn prune_drops_other_hooks_payloads_but_not_imported_events() {
    let sandbox = Sandbox::new();
    sandbox.send("s", "SomethingNew", json!({"detail": "bulky"}));
    let line = json!({"timestamp": 1_760_000_000.5, "event": "policy_read", "breadcrumb": "s_abcd1234/c_1/g_none/p_none/t_1760000000",
        "data": {"policy": "quokka"}, "hook_input": {}});
    write(sandbox.project.join("log.jsonl"), format!("{line}\n"));
    sandbox.out(&["import", "log.jsonl"]);
    assert_has(&sandbox.out(&["prune", "--older-than", "now"]), &["from 1 event."]);
    sandbox.assert_nowhere("bulky");
    assert_has(&json!(sandbox.events(&["--kind", "hook_received"])).to_string(), &["quokka"]);
}
