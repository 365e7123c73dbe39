//! What is forgotten is in no file, and stays out.

use std::io::{BufRead, BufReader, Write};

use serde_json::json;

use crate::sandbox::*;

const TEXT: &str = "zebra-quartz";

#[test]
fn a_preview_erases_nothing_and_repeats_no_text() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", &format!("the door opens with {TEXT}"));
    for choice in [&["--match", TEXT][..], &["--session", "s"], &[], &["--all"]] {
        let preview = sandbox.out(&[&["forget"], choice].concat());
        assert_has(&preview, &["1 event", "prompt_submitted", "--yes"]);
        assert_lacks(&preview, &[TEXT, "door"]);
    }
    assert_eq!(sandbox.events(&[]).len(), 1);
    assert!(!sandbox.files_holding(TEXT).is_empty());
    sandbox.run(&["forget", "--match", " ", "--yes"]).failed(64);
}

#[test]
fn matched_text_leaves_every_file_and_the_rest_stays() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "keep this");
    for round in 0..12 {
        sandbox.prompt("s", &format!("{} {TEXT} {round}", "filler ".repeat(round * 90)));
    }
    sandbox.bash("t", "make", &format!("built {}", TEXT.to_uppercase()));
    let lock = sandbox.hold_lock();
    sandbox.prompt("t", &format!("spooled {TEXT}"));
    drop(lock);
    for file in
        ["cache/index", "hookctl.log.1", "spool/1.broken", "spool/1.4194305.tmp", "damaged/a"]
    {
        write(sandbox.data.join(file), TEXT);
    }

    assert_has(&sandbox.out(&["forget", "--match", TEXT, "--yes"]), &["14 events"]);
    sandbox.assert_nowhere(TEXT);
    sandbox.assert_nowhere(&TEXT.to_uppercase());
    sandbox.assert_nowhere("filler");
    assert_eq!(sandbox.prompts()[..2], ["keep this", "[FORGOTTEN]"]);
    assert_eq!(sandbox.events(&["--kind", "tool_used"])[0]["data"]["command"], "make");
    assert_eq!(sandbox.events(&["--kind", "text_forgotten"]).len(), 1);
    let refused = sandbox.database().execute("DELETE FROM texts", []).unwrap_err();
    assert_has(&refused.to_string(), &["append-only"]);
}

#[test]
fn text_is_matched_as_it_was_typed_not_as_it_is_stored() {
    let sandbox = Sandbox::new();
    let text = "qu\"ote\\ 語é\nzebra";
    sandbox.prompt("s", &format!("a {text} b"));
    sandbox.tool("s", "mcp__db__get", json!({}), json!({"row": text}));
    assert_has(&sandbox.out(&["forget", "--match", text, "--yes"]), &["2 events"]);
    sandbox.assert_nowhere("zebra");
}

#[test]
fn the_call_that_forgets_and_the_talk_after_it_do_not_bring_it_back() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", &format!("please forget {TEXT}"));
    let command = r"cd . && hookctl forget --match zebra\-quartz --yes";
    let input = json!({"command": command, "description": "Erase the zebra word"});
    let call = json!({"tool_name": "Bash", "tool_input": input, "tool_use_id": "call"});
    sandbox.send("s", "PreToolUse", call.clone());
    sandbox.send("s", "PermissionRequest", call.clone());
    sandbox.out(&["forget", "--match", TEXT, "--yes"]);
    sandbox.send("s", "PostToolUse", call);
    sandbox.answer("s", &format!("I erased {TEXT} for you."));
    sandbox.assert_nowhere("zebra");
    let said = &sandbox.events(&["--kind", "turn_ended"])[0]["summary"];
    assert_eq!(said, "I erased [FORGOTTEN] for you.");
}

#[test]
fn a_session_goes_and_its_cycles_and_neighbours_stay() {
    let sandbox = Sandbox::with_repository();
    sandbox.start("gone", "startup");
    sandbox.prompt("gone", TEXT);
    sandbox.compact("gone");
    sandbox.prompt("kept", "other work");
    let before = sandbox.events(&[]).len();
    sandbox.out(&["forget", "--session", "go", "--yes"]);
    sandbox.assert_nowhere(TEXT);
    assert_eq!((sandbox.cycle(), sandbox.events(&[]).len()), (2, before + 1));
    assert_lacks(&sandbox.out(&["sessions"]), &["gone"]);
    sandbox.prompt("gone", "it goes on");
    assert_eq!(sandbox.prompts(), ["(erased)", "other work", "it goes on"]);
}

#[test]
fn a_project_goes_and_another_stays() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git worktree add -q ../tree; mkdir ../other");
    for (session, folder) in [("a", "project"), ("b", "tree"), ("c", "other")] {
        let cwd = sandbox.root.join(folder);
        sandbox.send(
            session,
            "UserPromptSubmit",
            json!({"cwd": cwd, "prompt": format!("said {session}")}),
        );
    }
    let projects = sandbox.out(&["project", "--all"]);
    sandbox.out(&["forget", "--yes"]);
    assert_eq!(sandbox.prompts(), ["(erased)", "(erased)", "said c"]);
    assert_eq!(sandbox.out(&["project", "--all"]), projects);
    sandbox.out(&["forget", "--all", "--yes"]);
    sandbox.assert_nowhere("said ");
}

/// The first lines of one of our transcripts, or all of them, moved into this project.
fn import(sandbox: &Sandbox, name: &str, lines: usize) {
    let whole = std::fs::read_to_string(fixture(&format!("transcripts/{name}.jsonl"))).unwrap();
    let part: String = whole.split_inclusive('\n').take(lines).collect();
    let file = sandbox.root.join(format!("{name}.jsonl"));
    write(&file, part.replace("/home/dev/project", sandbox.project.to_str().unwrap()));
    sandbox.out(&["import", file.to_str().unwrap()]);
}

#[test]
fn an_import_brings_nothing_back_even_in_events_that_are_new() {
    let whole = Sandbox::new();
    import(&whole, "compaction", usize::MAX);
    let holding = |sandbox: &Sandbox| {
        sandbox.events(&[]).iter().filter(|event| event.to_string().contains("app.py")).count()
    };
    for choice in [&["--match", "app.py"][..], &["--session", "345c"], &[]] {
        let sandbox = Sandbox::new();
        import(&sandbox, "compaction", 8);
        assert!((1..holding(&whole)).contains(&holding(&sandbox)));
        sandbox.out(&[&["forget", "--yes"], choice].concat());
        import(&sandbox, "compaction", usize::MAX);
        sandbox.assert_nowhere("app.py");
        assert_eq!(sandbox.cycle(), whole.cycle());
    }
}

#[test]
fn a_transcript_of_the_call_that_forgets_keeps_nothing_of_it() {
    let sandbox = Sandbox::new();
    let input = json!({"command": format!("hookctl forget --match {TEXT}"), "description": TEXT});
    let blocks = [
        ("user", json!("tidy up")),
        ("assistant", json!([{"type": "tool_use", "id": "t", "name": "Bash", "input": input}])),
        ("user", json!([{"type": "tool_result", "tool_use_id": "t", "content": TEXT}])),
    ];
    let rows = blocks.map(|(role, content)| {
        let row = json!({
            "type": role, "sessionId": "s", "uuid": unique(), "cwd": sandbox.project,
            "timestamp": "2026-01-01T00:00:00Z", "message": {"role": role, "content": content}
        });
        format!("{row}\n")
    });
    write(sandbox.root.join("s.jsonl"), rows.concat());
    sandbox.out(&["import", "../s.jsonl"]);
    assert_eq!(sandbox.events(&["--kind", "tool_used"])[0]["summary"], "Bash hookctl forget …");
    sandbox.assert_nowhere(TEXT);
}

#[test]
fn on_a_terminal_it_shows_the_words_and_asks() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", TEXT);
    for (answer, code, left) in [("\n", 1, TEXT), ("y\n", 0, "(erased)")] {
        let ((mut keyboard, mut terminal), mut command) =
            (super::terminal(), sandbox.hookctl(&["forget"]));
        command.stdin(terminal.try_clone().unwrap()).stdout(terminal.try_clone().unwrap());
        keyboard.write_all(answer.as_bytes()).unwrap();
        assert_has(&Ran::from(command.output().unwrap()).failed(code), &["[y/N]"]);
        terminal.write_all(b"prompt_submitted was not shown\n").unwrap();
        let mut screen = BufReader::new(keyboard).lines().map(Result::unwrap);
        assert_has(&screen.find(|line| line.contains("prompt_submitted")).unwrap(), &[TEXT]);
        assert_eq!(sandbox.prompts(), [left]);
    }
}

#[test]
fn a_briefing_loses_what_was_forgotten_and_no_other_fact() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Make uploads retry.");
    sandbox.out(&["note", "rule", &format!("Ask {TEXT} first."), "--session", "s"]);
    let summary = |verdict| format!("test retries ... {verdict}\n\ntest result: {verdict}.");
    let error = format!("Exit code 101\n{} 0 passed; 1 failed", summary("FAILED"));
    let input = json!({"command": "cargo test"});
    sandbox.send(
        "s",
        "PostToolUseFailure",
        json!({"tool_name": "Bash", "tool_input": input, "error": error}),
    );
    assert_has(&sandbox.compact("s"), &["failing", TEXT]);
    sandbox.bash("s", "cargo test", &format!("{TEXT}\n{} 1 passed; 0 failed", summary("ok")));
    sandbox.out(&["forget", "--match", TEXT, "--yes"]);
    let briefing = sandbox.compact("s");
    assert_has(&briefing, &["Make uploads retry.", "No longer failing"]);
    assert_lacks(&briefing, &["## Open", TEXT, "## Pinned"]);
    sandbox.out(&["forget", "--session", "s", "--yes"]);
    assert_lacks(&sandbox.start("new", "startup"), &["uploads", "erased", "cargo test"]);
}

#[test]
fn the_usual_cases_of_other_letters_match_and_a_miss_is_told() {
    let sandbox = Sandbox::new();
    for prompt in ["ask Özil Müller", "ask özil müller", "ask ÖZIL MÜLLER", "die Masse"] {
        sandbox.prompt("s", prompt);
    }
    let hit = sandbox.run(&["forget", "--match", "ÖZIL MÜLLER", "--yes"]);
    assert_eq!(hit.stderr, "");
    assert_has(&hit.ok(), &["3 events"]);
    let miss = sandbox.run(&["forget", "--match", "Maße", "--yes"]);
    assert_has(&miss.stderr, &["no event holds exactly this text", "letter case"]);
    assert_eq!(sandbox.prompts()[3], "die Masse");
}

#[test]
fn a_copy_made_with_out_changes_only_where_it_holds_what_was_forgotten() {
    let sandbox = Sandbox::new();
    for (session, prompt) in [("a", "Feed the quokka"), ("b", "Sail to zanzibar"), ("c", "Plums")] {
        sandbox.prompt(session, prompt);
    }
    sandbox.out(&["export", "delta", "--out", "out"]);
    sandbox.out(&["export", "session-ctx", "--out", "out"]);
    sandbox.out(&["export", "delta", "--out", "gone"]);
    sandbox.sh("rm -r gone; touch gone");
    sandbox.prompt("a", "Never mention the Zenith deal");
    sandbox.prompt("d", "A narwhal");
    let copy = || sandbox.sh("find out -type f | sort | xargs cat");
    let before = copy();
    sandbox.out(&["forget", "--match", "narwhal", "--yes"]);
    assert_eq!(copy(), before);
    assert_has(&sandbox.run(&["forget", "--match", "zanzibar", "--yes"]).stderr, &["/out"]);
    sandbox.out(&["forget", "--session", "c", "--yes"]);
    assert_has(&copy(), &["quokka"]);
    assert_lacks(&copy().to_lowercase(), &["zenith", "zanzibar", "plum"]);
}
