use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, assert_lacks};

/// A turn that rewrites one line of `app.txt`, on the disk and in the log.
fn turn(sandbox: &Sandbox, prompt: &str, line: u32, text: &str) {
    sandbox.prompt("one", prompt);
    sandbox.sh(&format!("sed '{line}s/.*/{text}/' app.txt > new; mv new app.txt"));
    let patch = json!([{"newStart": line, "lines": ["-old", format!("+{text}")]}]);
    let input = json!({"file_path": sandbox.project.join("app.txt"), "new_string": text});
    sandbox.tool("one", "Edit", input, json!({"structuredPatch": patch}));
    sandbox.answer("one", &format!("I wrote {text}."));
}

fn with_file() -> Sandbox {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("seq 9 > app.txt; git add .; git commit -qm 'By hand'");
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
    assert_has(&sandbox.out(&["why", "app.txt:5"]), &["does not know which edit", "Set the limit"]);
    let by_hand = sandbox.out(&["why", "app.txt:9"]);
    assert_has(&by_hand, &["does not know why", "By hand"]);
    assert_lacks(&by_hand, &["Set the"]);
    assert_has(&sandbox.out(&["why", "README.md"]), &["does not know why"]);
    assert_has(&sandbox.out(&["why", "typo.md"]), &["no such file"]);
    assert_has(&sandbox.run(&["why", "app.txt:99"]).failed(1), &["only 9 lines"]);
    assert_has(&sandbox.run(&["why", "app.txt:0"]).failed(64), &["count from 1"]);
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
