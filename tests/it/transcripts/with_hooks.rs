//! Sessions that the hooks recorded too, in whole or in part.

use super::*;
use crate::sandbox::assert_has;

#[test]
fn what_the_hooks_recorded_is_not_added_again() {
    for (recording, transcript) in [
        ("compact-manual", "compaction.jsonl"),
        ("subagent", "subagent.jsonl"),
        ("branches", "branches"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.replay(recording);
        let before = sandbox.events(&[]).len();
        import(&sandbox, &recorded(&sandbox, transcript));
        let mut added = sandbox.events(&[]);
        added.sort_by_key(|event| event["seq"].as_i64());
        // No hook reports what the agent says between calls.
        added.retain(|event| event["kind"] != "agent_remarked");
        assert_eq!(added[before..], [] as [Value; 0], "{recording}");
    }
}

#[test]
fn a_transcript_gives_the_events_that_the_hooks_would_have() {
    let (hooked, imported) = (Sandbox::new(), Sandbox::new());
    hooked.replay("branches");
    import(&imported, &recorded(&imported, "branches"));
    for (kind, fields) in [
        ("session_started", &["/data/source", "/data/continues"][..]),
        ("prompt_submitted", &["/id", "/data/prompt", "/cycle"]),
        ("notice_received", &["/id", "/data/task_id"]),
        ("tool_started", &["/id", "/summary"]),
        ("tool_used", &["/id", "/summary", "/data/output", "/data/background"]),
        ("tool_failed", &["/id", "/data/exit_code", "/data/output"]),
        ("turn_ended", &["/data/message", "/cycle"]),
        ("turn_failed", &["/data/error"]),
        ("compaction_requested", &["/data/trigger", "/data/instructions"]),
        ("compaction_detected", &["/agent_id", "/cycle"]),
        ("compaction_summarized", &["/data/summary"]),
        ("delegation_completed", &["/agent_id", "/summary", "/data/result"]),
    ] {
        for field in fields {
            let expected = column(&hooked, kind, field);
            assert!(!expected.is_empty(), "{kind}");
            assert_eq!(column(&imported, kind, field), expected, "{kind}{field}");
        }
    }
}

#[test]
fn hooks_that_come_after_the_import_double_nothing() {
    let sandbox = Sandbox::new();
    import(&sandbox, &recorded(&sandbox, "compaction.jsonl"));
    sandbox.replay("compact-manual");
    for (kind, count) in [
        ("session_started", 1),
        ("prompt_submitted", 2),
        ("turn_ended", 2),
        ("compaction_detected", 1),
    ] {
        assert_eq!(summaries(&sandbox, kind).len(), count, "{kind}");
    }
}

#[test]
fn hooks_installed_in_the_middle_are_caught_up_with_as_the_transcript_grows() {
    let sandbox = Sandbox::with_repository();
    let mut script = Script::new(&sandbox, "s");
    script.user("go on").bash("make", "early").compact().says("Done.");
    // An older client's hooks: no ids, and no closing message.
    let hooked_turn = |script: &mut Script, output: &str| {
        script.user("go on").bash("make", output).compact().says("Done.");
        sandbox.send("s", "UserPromptSubmit", json!({"prompt": "go on"}));
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "make"}});
        sandbox.send("s", "PreToolUse", call.clone());
        let mut answered = call;
        answered["tool_response"] = json!({"stdout": output});
        sandbox.send("s", "PostToolUse", answered);
        sandbox.compact("s");
        sandbox.send("s", "Stop", json!({}));
        import(&sandbox, &script.save(&sandbox))
    };
    hooked_turn(&mut script, "second");
    assert_has(&hooked_turn(&mut script, "third"), &[" 0 events added"]);
    assert_eq!(column(&sandbox, "tool_used", "/data/output"), ["early", "second", "third"]);
    for kind in ["prompt_submitted", "tool_started", "compaction_detected", "turn_ended"] {
        assert_eq!(summaries(&sandbox, kind).len(), 3, "{kind}");
    }
    // The one added is the early one, and today's commit is not stamped on it.
    let first = &sandbox.events(&["--kind", "compaction_detected"])[0];
    assert_eq!(first["time"].as_str().unwrap()[..16], *"2025-03-01T00:04");
    let head = sandbox.sh("git rev-parse --short=7 HEAD");
    assert!(!first["breadcrumb"].as_str().unwrap().contains(head.trim()));
    assert_has(&sandbox.out(&["breadcrumb", "--session", "s"]), &["/c_4/"]);
}

#[test]
fn a_compaction_that_the_transcript_lacks_so_far_does_not_hide_an_earlier_one() {
    let sandbox = Sandbox::new();
    let mut script = Script::new(&sandbox, "s");
    script.user("Begin.").compact().says("Begun.").user("Carry on.");
    sandbox.prompt("s", "Carry on.");
    sandbox.compact("s");
    import(&sandbox, &script.save(&sandbox));
    assert_eq!(summaries(&sandbox, "compaction_detected").len(), 2);
    import(&sandbox, &script.compact().save(&sandbox));
    assert_eq!(summaries(&sandbox, "compaction_detected").len(), 2);
}

#[test]
fn a_session_that_was_only_imported_does_not_look_live() {
    for is_hooked in [true, false] {
        let sandbox = Sandbox::new();
        let mut script = Script::new(&sandbox, "other");
        script.user("Port the parser.").rows[0]["timestamp"] = json!(chrono::Utc::now());
        match is_hooked {
            true => sandbox.prompt("other", "Port the parser."),
            false => drop(import(&sandbox, &script.save(&sandbox))),
        }
        sandbox.prompt("s", "Write the docs.");
        let briefing = sandbox.compact("s");
        assert_eq!(briefing.contains("Another session"), is_hooked, "{briefing}");
    }
}
