use serde_json::json;

use crate::sandbox::{Ran, Sandbox, assert_has, feed};

fn status(sandbox: &Sandbox, session: &str) -> Ran {
    let input = json!({"session_id": session, "cwd": sandbox.project, "model": {"id": "any"}});
    feed(&mut sandbox.hookctl(&["statusline"]), input.to_string().as_bytes())
}

const FAILS: &str = "running 1 test\ntest retries ... FAILED\n\nfailures:\n    retries\n\n\
    test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out";
const PASSES: &str = "running 1 test\ntest retries ... ok\n\n\
    test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out";

#[test]
fn it_tells_the_cycle_open_tasks_and_failing_tests() {
    let sandbox = Sandbox::new();
    assert_eq!(status(&sandbox, "one").ok(), "cycle 1\n");
    assert!(!sandbox.data.exists());
    let todos = ["completed", "in_progress", "pending"]
        .map(|each| json!({"content": each, "status": each}));
    sandbox.tool("one", "TodoWrite", json!({"todos": todos}), json!({}));
    sandbox.bash("one", "cargo test | tail", FAILS);
    sandbox.compact("one");
    let before = sandbox.events(&[]);
    assert_eq!(status(&sandbox, "one").ok(), "cycle 2 · 2 open tasks · 1 failing test\n");
    assert_eq!(status(&sandbox, "unseen").ok(), "cycle 2\n");
    assert_eq!(sandbox.events(&[]), before);
    sandbox.bash("two", "cargo test", PASSES);
    assert_eq!(status(&sandbox, "one").ok(), "cycle 2 · 2 open tasks\n");
}

#[test]
fn a_fault_is_a_warning_and_no_line() {
    let sandbox = Sandbox::new();
    let ran = feed(&mut sandbox.hookctl(&["statusline"]), b"{\"session_id\": ");
    assert_has(&ran.stderr, &["not the client's status"]);
    assert_eq!(ran.ok(), "");
    crate::sandbox::write(
        sandbox.data.join("events.db"),
        "not a database, and long enough to tell",
    );
    let ran = status(&sandbox, "one");
    assert_has(&ran.stderr, &["events.db"]);
    assert_eq!(ran.ok(), "");
}

#[test]
fn failures_whose_names_were_cut_off_are_counted() {
    let sandbox = Sandbox::new();
    let output = "    retries\n\ntest result: FAILED. 0 passed; 5 failed; 0 ignored; 0 measured";
    sandbox.bash("one", "cargo test | tail -3", output);
    assert_eq!(status(&sandbox, "one").ok(), "cycle 1 · 5 failing tests\n");
}
