use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, assert_lacks, write};

/// A turn that rewrites one line of `app.txt`, on the disk and in the log.
fn turn(sandbox: &Sandbox, prompt: &str, line: u32, text: &str) {
    turn_in(sandbox, "one", prompt, line, text);
}

fn turn_in(sandbox: &Sandbox, session: &str, prompt: &str, line: u32, text: &str) {
    sandbox.prompt(session, prompt);
    sandbox.sh(&format!("sed '{line}s/.*/{text}/' app.txt > new; mv new app.txt"));
    let patch = json!([{"newStart": line, "lines": ["-old", format!("+{text}")]}]);
    let input = json!({"file_path": sandbox.project.join("app.txt"), "new_string": text});
    sandbox.tool(session, "Edit", input, json!({"structuredPatch": patch}));
    sandbox.answer(session, &format!("I wrote {text}."));
}

fn with_file() -> Sandbox {
    let sandbox = Sandbox::with_repository();
    // git keeps whole seconds, so an edit just after this commit could pass for one before it.
    let earlier = "GIT_COMMITTER_DATE=\"$(($(date +%s) - 60)) +0000\"";
    sandbox.sh(&format!("seq 9 > app.txt; git add .; {earlier} git commit -qm 'By hand'"));
    sandbox
}

fn changes(sandbox: &Sandbox, target: &str) -> Value {
    let why = sandbox.json_lines(&["why", target, "--json"]).remove(0);
    let brief = |each: &Value| {
        json!([each["evidence"], each["prompt"]["summary"], each["commit"]["subject"]])
    };
    why["changes"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn a_line_leads_to_its_own_turn_through_blame() {
    let sandbox = with_file();
    turn(&sandbox, "Set the timeout", 2, "timeout");
    turn(&sandbox, "Set the limit", 5, "limit");
    sandbox.sh("git commit -qam Settings");
    turn(&sandbox, "Set the colour", 7, "colour");
    assert_eq!(changes(&sandbox, "app.txt:7"), json!([["line", "Set the colour", null]]));
    assert_eq!(
        changes(&sandbox, "app.txt"),
        json!([
            ["file", "Set the colour", null],
            ["file", "Set the limit", "Settings"],
            ["file", "Set the timeout", "Settings"]
        ])
    );
    sandbox.sh("git commit -qam Colour; git mv app.txt moved.txt; git commit -qm Move");
    sandbox.sh("(echo top; cat moved.txt) > new; mv new moved.txt; git commit -qam Shift");
    assert_eq!(
        changes(&sandbox, "moved.txt:3:14"),
        json!([["line", "Set the timeout", "Settings"]])
    );
    let told = sandbox.out(&["why", "moved.txt:6"]);
    assert_has(
        &told,
        &["moved.txt:6: limit", "\"Settings\"", "> Set the limit", "> I wrote limit.", "s_one/c_1"],
    );
    assert_lacks(&told, &["timeout", "colour"]);
}

#[test]
fn it_says_what_the_log_does_not_know() {
    let sandbox = with_file();
    turn(&sandbox, "Set the limit", 5, "limit");
    turn(&sandbox, "Set the timeout", 2, "timeout");
    sandbox.sh("sed 5s/limit/other/ app.txt > new; mv new app.txt");
    assert_has(&sandbox.out(&["why", "app.txt:5"]), &["does not know which edit", "Set the limit"]);
    let by_hand = sandbox.out(&["why", "app.txt:9"]);
    assert_has(&by_hand, &["does not know why", "By hand"]);
    assert_lacks(&by_hand, &["Set the"]);
    assert_has(&sandbox.out(&["why", "README.md"]), &["does not know why"]);
    assert_has(&sandbox.out(&["why", "typo.md"]), &["no such file"]);
    assert_has(&sandbox.run(&["why", "app.txt:99"]).failed(1), &["only 9 lines"]);
    assert_has(&sandbox.run(&["why", "app.txt:0"]).failed(64), &["count from 1"]);
    assert_has(&sandbox.run(&["why", "app.txt:5-2"]).failed(64), &["first line first"]);
    assert_has(&sandbox.out(&["why", "abcdef123"]), &["Git knows no commit", "Nor does the log"]);
    assert_has(&sandbox.run(&["why", "."]).failed(1), &["is a folder"]);
}

#[test]
fn a_line_changed_by_a_command_leads_to_the_turn_that_committed() {
    let sandbox = with_file();
    sandbox.prompt("one", "Generate the table");
    let printed = sandbox.sh("echo generated >> app.txt; git commit -am Table");
    sandbox.bash("one", "git commit -am Table", &printed);
    assert_eq!(changes(&sandbox, "app.txt:10"), json!([["commit", "Generate the table", "Table"]]));
}

#[test]
fn going_on_leads_back_to_the_request_and_its_decisions_also_outside_git() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir sub; seq 9 > app.txt");
    sandbox.prompt("one", "Add a cache");
    sandbox.tool(
        "one",
        "AskUserQuestion",
        json!({}),
        json!({"answers": {"Which store?": "Redis"}}),
    );
    turn(&sandbox, "go on", 3, "cache");
    let told = sandbox.out(&["-C", "sub", "why", "../app.txt:3"]);
    assert_has(&told, &["> Add a cache", "> go on", "Redis", "in no commit"]);
}

#[test]
fn an_edit_that_was_thrown_away_is_not_said_to_have_written_the_line() {
    let sandbox = with_file();
    turn_in(&sandbox, "early", "Try a limit", 5, "ten");
    sandbox.sh("git checkout -q app.txt; sed 5s/5/twenty/ app.txt > new; mv new app.txt");
    sandbox.sh("git commit -qam Limit");
    assert_eq!(changes(&sandbox, "app.txt:5"), json!([["file", "Try a limit", "Limit"]]));
    assert_lacks(&sandbox.out(&["why", "app.txt:5"]), &["Line written"]);
}

#[test]
fn an_edit_is_known_by_its_text_after_the_line_has_moved() {
    let sandbox = with_file();
    turn(&sandbox, "Set the limit", 5, "limit");
    turn(&sandbox, "Set the timeout", 2, "timeout");
    sandbox.sh("(echo top; cat app.txt) | sed 's/$/\\r/' > new; mv new app.txt");
    assert_eq!(changes(&sandbox, "app.txt:6"), json!([["line", "Set the limit", null]]));
}

#[test]
fn an_edit_may_begin_and_end_in_the_middle_of_a_line() {
    let sandbox = with_file();
    sandbox.prompt("one", "Wrap the call");
    write(sandbox.project.join("app.txt"), "1\nlet x = retry(\n  send); // now\n4\n");
    let patch = json!([{"newStart": 2, "lines": ["-old", "+first", "+second"]}]);
    let input =
        json!({"file_path": sandbox.project.join("app.txt"), "new_string": "retry(\n  send)"});
    sandbox.tool("one", "Edit", input, json!({"structuredPatch": patch}));
    assert_eq!(changes(&sandbox, "app.txt:3"), json!([["line", "Wrap the call", null]]));
}

#[test]
fn ranges_of_lines_and_commits_lead_to_each_of_their_turns() {
    let sandbox = with_file();
    turn(&sandbox, "Set the timeout", 2, "timeout");
    turn(&sandbox, "Set the limit", 5, "limit");
    sandbox.prompt("one", "Commit that");
    sandbox.bash("one", "git commit -am Settings", &sandbox.sh("git commit -am Settings"));
    turn(&sandbox, "Set the colour", 7, "colour");
    sandbox.sh("git commit -qam Colour");
    let (colour, limit) =
        (json!(["line", "Set the colour", "Colour"]), json!(["line", "Set the limit", "Settings"]));
    assert_eq!(changes(&sandbox, "app.txt:4-99"), json!([colour, limit]));
    let told = sandbox.out(&["why", "app.txt:4-99"]);
    assert_has(&told, &["app.txt:4-9", "wrote 2 of these lines", "Line 7 written", "By hand"]);
    let timeout = json!(["line", "Set the timeout", "Settings"]);
    let commit = json!(["commit", "Commit that", "Settings"]);
    let sha = sandbox.sh("git rev-parse HEAD~");
    assert_eq!(changes(&sandbox, sha.trim()), json!([limit, timeout, commit]));
    assert_eq!(changes(&sandbox, "HEAD~2..HEAD"), json!([colour, limit, timeout, commit]));
    assert_has(&sandbox.out(&["why", "HEAD~2"]), &["By hand", "does not know why"]);
}

#[test]
fn edits_made_from_a_folder_above_or_beside_the_repository_are_found() {
    let sandbox = Sandbox::new();
    sandbox.sh("git init -q api; cd api; git commit -q --allow-empty -m Start");
    for (session, cwd, name) in
        [("above", &sandbox.project, "a.py"), ("beside", &sandbox.home, "b.py")]
    {
        let path = sandbox.project.join("api").join(name);
        write(&path, "x = 1\n");
        let prompt = format!("Add a field from {session}");
        sandbox.send(session, "UserPromptSubmit", json!({"cwd": cwd, "prompt": prompt}));
        let input = json!({"file_path": path, "content": "x = 1\n"});
        let call = json!({
            "cwd": cwd, "tool_name": "Write", "tool_input": input, "tool_response": {"type": "create"}
        });
        sandbox.send(session, "PostToolUse", call);
        assert_has(&sandbox.out(&["why", &format!("api/{name}")]), &[&prompt]);
        let line = sandbox.out(&["-C", "api", "why", &format!("{name}:1")]);
        assert_has(&line, &[&prompt, "Line written"]);
    }
}

#[test]
fn a_long_plan_is_quoted_where_it_concerns_the_file() {
    let sandbox = with_file();
    let background = "Some background that goes on. ".repeat(60);
    let steps = "## Change app.txt\nRaise the limit for trains.\n## Change other.txt\nRename it.";
    turn(&sandbox, &format!("# Better uploads\n{background}\n{steps}"), 5, "limit");
    let told = sandbox.out(&["why", "app.txt"]);
    assert_has(&told, &["> Better uploads", "> Raise the limit for trains."]);
    assert_lacks(&told, &["background", "Rename"]);
}
