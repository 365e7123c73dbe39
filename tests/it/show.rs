use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, assert_lacks};

fn seq_of(sandbox: &Sandbox, kind: &str) -> String {
    sandbox.events(&["--kind", kind])[0]["seq"].to_string()
}

#[test]
fn a_long_prompt_prints_whole_with_its_answer() {
    let sandbox = Sandbox::new();
    let prompt: String =
        (0..300).map(|number| format!("Line {number} says\n  \"so\".\n")).collect();
    sandbox.prompt("one", &prompt);
    sandbox.bash("one", "make", "built");
    sandbox.answer("one", "All \x1b[31mdone.");
    let shown = sandbox.out(&["show", &format!("#{}", seq_of(&sandbox, "prompt_submitted"))]);
    assert_has(&shown, &[&prompt, "s_one/c_1/", "> All done.", "## After", "Bash make"]);
    let shown = sandbox.out(&["show", &seq_of(&sandbox, "tool_used")]);
    assert_has(&shown, &["command: make", "output: built", "Latest prompt", "prints the rest"]);
}

#[test]
fn json_is_the_event_with_its_surroundings() {
    let sandbox = Sandbox::new();
    sandbox.prompt("one", "Build it");
    sandbox.prompt("two", "Not this session");
    sandbox.bash("one", "make", "built");
    sandbox.answer("one", "Built.");
    let events = sandbox.events(&["--session", "one"]);
    let shown =
        sandbox.json_lines(&["show", events[1]["id"].as_str().unwrap(), "--json"]).remove(0);
    assert_eq!(shown["data"], events[1]["data"]);
    assert_eq!((&shown["prompt"], &shown["answer"]), (&events[0], &events[2]));
    assert_eq!((&shown["before"], &shown["after"]), (&json!([events[0]]), &json!([events[2]])));
}

#[test]
fn an_interrupted_turn_does_not_borrow_the_next_answer() {
    let sandbox = Sandbox::new();
    sandbox.prompt("one", "First");
    sandbox.prompt("one", "Second");
    sandbox.answer("one", "To the second.");
    let first = seq_of(&sandbox, "prompt_submitted");
    assert!(sandbox.json_lines(&["show", &first, "--json"])[0]["answer"].is_null());
}

#[test]
fn a_breadcrumb_in_any_form_gives_its_prompt_and_commit() {
    let sandbox = Sandbox::with_repository();
    sandbox.prompt("7c01d2aa-1", "Bound the queue");
    sandbox.edit("7c01d2aa-1", "queue.rs", "a", "b");
    let crumb = sandbox.out(&["breadcrumb", "--session", "7c"]);
    sandbox.sh("git commit -q --allow-empty -m Later");
    sandbox.prompt("7c01d2aa-1", "Something else");
    let parts: Vec<_> = crumb.trim().split('/').collect();
    let oldest = format!("C1/7c01d2aa/{}", &parts[3][2..]);
    let reordered = [1, 0, 3, 4, 2].map(|at| parts[at]).join("/");
    for form in [crumb.trim(), &format!("[CTB:{}]", parts[..4].join("/")), &reordered, &oldest] {
        let shown = sandbox.out(&["show", form]);
        assert_has(&shown, &["Bound the queue", &format!("Commit then: {} Start", &parts[2][2..])]);
    }
    assert_has(&sandbox.run(&["show", "s_nobody/c_1"]).failed(1), &["nothing in the log"]);
    assert_has(&sandbox.run(&["show", "99999"]).failed(1), &["no event, session or breadcrumb"]);
}

#[test]
fn a_session_shows_its_recap() {
    let sandbox = Sandbox::new();
    sandbox.prompt("abcdef", "Add retries");
    let todos = json!([{"content": "Write it", "status": "completed"}, {"content": "Test it", "status": "pending"}]);
    sandbox.tool("abcdef", "TodoWrite", json!({"todos": todos}), json!({}));
    sandbox.edit("abcdef", "src/upload.rs", "a", "b");
    sandbox.answer("abcdef", "Retries are in.");
    let shown = sandbox.out(&["show", "abc"]);
    let wanted =
        ["Session abcdef", "Add retries #", "pending: Test it", "src/upload.rs", "Retries are in."];
    assert_has(&shown, &wanted);
    assert_lacks(&shown, &["## Notes"]);
    let json = sandbox.json_lines(&["show", "abc", "--json"]).remove(0);
    assert_eq!(
        (&json["session_id"], &json["done"][0]["text"]),
        (&json!("abcdef"), &json!("Write it"))
    );
}

#[test]
fn every_event_of_a_recording_can_be_shown() {
    let sandbox = Sandbox::new();
    sandbox.replay("subagent-compacts");
    for event in sandbox.events(&[]) {
        let shown = sandbox.out(&["show", &event["seq"].to_string()]);
        assert_has(
            &shown,
            &[event["kind"].as_str().unwrap(), event["breadcrumb"].as_str().unwrap()],
        );
    }
}
