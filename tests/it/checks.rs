//! The three states of a check, and the outputs that must agree on them.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, assert_lacks, feed, unique};

const RED: &str = "FAILED tests/test_pond.py::test_fills - assert 0\n1 failed, 2 passed in 0.1s";

fn fail(sandbox: &Sandbox, command: &str, output: &str, agent: Option<&str>) {
    let call = json!({
        "tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": unique(),
        "error": format!("Exit code 1\n{output}"), "agent_id": agent,
    });
    sandbox.send("s", "PostToolUseFailure", call);
}

fn started() -> Sandbox {
    let sandbox = Sandbox::with_repository();
    sandbox.prompt("s", "Make the pond fill up.");
    sandbox
}

fn brief(sandbox: &Sandbox) -> String {
    sandbox.out(&["brief", "--source", "compact", "--session", "s"])
}

fn status(sandbox: &Sandbox) -> String {
    feed(&mut sandbox.hookctl(&["statusline"]), br#"{"session_id": "s"}"#).ok()
}

#[test]
fn a_failure_is_current_only_until_something_may_have_changed_it() {
    let changes: [fn(&Sandbox); 4] = [
        |sandbox| sandbox.edit("s", "pond.py", "a", "b"),
        |sandbox| sandbox.edit("other", "pond.py", "a", "b"),
        |sandbox| sandbox.bash("s", "pip install -U water", "done"),
        |sandbox| {
            sandbox.sh("git commit -q --allow-empty -m 'By hand'");
            sandbox.prompt("s", "I committed a fix myself.");
        },
    ];
    for change in changes {
        let sandbox = started();
        fail(&sandbox, "pytest", RED, None);
        sandbox.bash("s", "git status && grep -n fill pond.py | head", "");
        assert_has(&brief(&sandbox), &["- failing since"]);
        assert_has(&status(&sandbox), &["1 failing test"]);

        change(&sandbox);
        assert_has(&brief(&sandbox), &["- last seen failing", "not run since", "test_fills"]);
        assert_has(&status(&sandbox), &["1 check last seen failing"]);
        let json = sandbox.out(&["brief", "--json", "--source", "compact", "--session", "s"]);
        assert_has(&json, &["Last seen failing: `pytest`"]);
    }
}

#[test]
fn a_refused_command_changes_nothing() {
    let sandbox = started();
    fail(&sandbox, "pytest", RED, None);
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "git stash"}, "error": "Not allowed."});
    sandbox.send("s", "PostToolUseFailure", call);
    assert_has(&brief(&sandbox), &["- failing since"]);
    sandbox.bash("s", "pytest", "3 passed in 0.1s");
    assert_lacks(&brief(&sandbox), &["## Open"]);
}

#[test]
fn a_run_without_a_verdict_is_not_denied() {
    let sandbox = started();
    fail(&sandbox, "pytest", RED, None);
    sandbox.edit("s", "pond.py", "a", "b");
    sandbox.bash("s", "pytest | grep water", "");
    assert_has(&brief(&sandbox), &["not seen to pass since"]);
    assert_has(&sandbox.out(&["handoff"]), &["1 check last seen failing"]);
}

#[test]
fn a_subagents_failure_counts_only_if_it_shows_what_is_wrong() {
    let sandbox = started();
    fail(&sandbox, "npm run test:unti", "something is amiss", Some("a1"));
    assert_lacks(&brief(&sandbox), &["failing"]);
    fail(&sandbox, "pytest", RED, Some("a1"));
    assert_has(&brief(&sandbox), &["failing since", "test_fills"]);
}

#[test]
fn a_commit_closes_a_refusal_and_a_new_run_closes_red_ci() {
    let sandbox = started();
    fail(&sandbox, "gh pr checks 7", "docs\tfail\t2s\turl\nunit\tfail\t9s\turl", None);
    fail(&sandbox, "git commit -am Fill", "husky - pre-commit script failed", None);
    assert_has(&brief(&sandbox), &["refused by a hook", "`docs`, `unit`"]);
    sandbox.bash("s", "git commit -am Fill", "[main 1a2b3c4] Fill");
    fail(&sandbox, "gh pr checks", "docs\tpass\t2s\turl\nunit\tfail\t9s\turl", None);
    assert_has(&brief(&sandbox), &["`gh pr checks`: `unit`"]);
    assert_lacks(&brief(&sandbox), &["refused", "`docs`"]);
}

#[test]
fn a_command_without_a_result_is_named_after_a_compaction() {
    let sandbox = started();
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "./migrate --all"}, "tool_use_id": "t1"});
    sandbox.send("s", "PreToolUse", call);
    assert_has(&sandbox.compact("s"), &["no result recorded: `./migrate --all`"]);
}

#[test]
fn a_failing_line_in_the_middle_of_a_long_output_is_stored() {
    let sandbox = started();
    let noise = "pumping\n".repeat(2000);
    sandbox.bash("s", "./pump", &format!("{noise}error: the valve is shut\n{noise}"));
    assert_has(
        &sandbox.events(&[]).pop().unwrap().to_string(),
        &["the valve is shut", "bytes cut"],
    );
}

#[test]
fn a_pass_on_another_branch_closes_nothing() {
    let sandbox = Sandbox::with_repository();
    sandbox.start("s", "startup");
    sandbox.prompt("s", "Make the pond fill up.");
    fail(&sandbox, "pytest", RED, None);
    sandbox.bash("s", "git switch -c hedge origin/main", "");
    sandbox.bash("s", "pytest", "2 passed in 0.1s");
    assert_has(&brief(&sandbox), &["last seen failing", "test_fills"]);
    sandbox.bash("s", "git checkout main", "Switched to branch 'main'");
    sandbox.bash("s", "git switch -c pond", "");
    sandbox.bash("s", "pytest", "3 passed in 0.1s");
    assert_lacks(&brief(&sandbox), &["last seen failing", "failing since"]);
}

#[test]
fn a_rejected_command_changes_nothing() {
    let sandbox = started();
    sandbox.edit("s", "pond.py", "a", "b");
    fail(&sandbox, "pytest", RED, None);
    let call = json!({
        "tool_name": "Bash", "tool_input": {"command": "git checkout pond.py"},
        "error": "The user rejected it.", "is_interrupt": true,
    });
    sandbox.send("s", "PostToolUseFailure", call);
    assert_has(&brief(&sandbox), &["- failing since"]);
    assert_lacks(&brief(&sandbox), &["discarded"]);
}

#[test]
fn passing_tests_do_not_close_a_linters_finding() {
    let sandbox = started();
    fail(&sandbox, "make lint", "pond/fill.go:8:2: the result is dropped (errcheck)", None);
    sandbox.bash("s", "make test", "ok  \texample.com/pond\t0.1s");
    assert_has(&brief(&sandbox), &["the result is dropped"]);
}

#[test]
fn a_commit_closes_the_failures_that_its_hooks_ran_again() {
    let sandbox = started();
    fail(&sandbox, "pytest", RED, None);
    sandbox.bash("s", "git commit -am Dig", "$ ruff check\n[main 1a2b3c4] Dig");
    assert_has(&brief(&sandbox), &["last seen failing"]);
    sandbox.bash("s", "git commit -am Fill", "$ pytest\n3 passed\n[main 1a2b3c5] Fill");
    assert_lacks(&brief(&sandbox), &["## Open"]);
}

#[test]
fn older_runs_of_a_command_are_only_counted() {
    let sandbox = started();
    for test in ["TestDigs", "TestFills"] {
        let output = format!("--- FAIL: {test} (0.01s)\n    pond_test.go:9: dry");
        sandbox.bash("s", "go test ./... | head -2", &output);
        sandbox.edit("s", "pond.go", "a", test);
    }
    assert_has(&brief(&sandbox), &["`TestFills` (and 1 more in earlier runs)"]);
    assert_lacks(&brief(&sandbox), &["TestDigs"]);
}

#[test]
fn a_failure_says_that_edits_and_a_run_without_a_result_followed() {
    let sandbox = started();
    fail(&sandbox, "pytest", RED, None);
    sandbox.edit("s", "pond.py", "a", "b");
    assert_has(&brief(&sandbox), &["before later edits, not run since"]);
    let call =
        json!({"tool_name": "Bash", "tool_input": {"command": "pytest -x"}, "tool_use_id": "t1"});
    sandbox.send("s", "PreToolUse", call);
    assert_has(&brief(&sandbox), &["before later edits, not seen to pass since"]);
}
