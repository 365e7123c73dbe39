use super::*;

const NO_DATABASE: &str = "error: DATABASE_URL is not set";

fn stumble(sandbox: &Sandbox) {
    let id = session(sandbox, &[]);
    fail(sandbox, &id, "./manage migrate", NO_DATABASE);
    sandbox.bash(&id, "ls config", "dev.env");
    sandbox.bash(&id, "dotenv ./manage migrate", "ok");
    sandbox.answer(&id, "Migrated.");
}

fn run(sandbox: &Sandbox, command: &str) {
    let id = session(sandbox, &[]);
    sandbox.bash(&id, command, "ok");
    sandbox.answer(&id, "Done.");
}

#[test]
fn an_error_that_came_back_is_told_with_its_fix_while_that_is_true() {
    let sandbox = Sandbox::new();
    stumble(&sandbox);
    assert_eq!(told(&sandbox, "Works here"), "");
    stumble(&sandbox);
    let line = format!(
        "In 2 sessions `./manage migrate` failed with \"{NO_DATABASE}\"; `dotenv ./manage migrate` worked"
    );
    assert_has(&told(&sandbox, "Works here"), &[&line]);
    run(&sandbox, "./manage migrate");
    assert_lacks(&told(&sandbox, "Works here"), &["failed"]);
}

#[test]
fn a_command_after_an_edit_or_for_another_job_is_no_fix() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        let id = session(&sandbox, &[]);
        fail(&sandbox, &id, "./manage db migrate", NO_DATABASE);
        sandbox.bash(&id, "./manage db list", "ok");
        sandbox.edit(&id, "settings.py", "a", "b");
        sandbox.bash(&id, "./manage db migrate --verbose", "ok");
        sandbox.answer(&id, "Migrated.");
    }
    assert_lacks(&told(&sandbox, "Works here"), &["failed"]);
}

#[test]
fn a_command_is_told_from_its_second_session_until_it_breaks() {
    let sandbox = Sandbox::new();
    run(&sandbox, "git fetch && just assets");
    assert_eq!(told(&sandbox, "Works here"), "");
    run(&sandbox, "git fetch && just assets");
    let works = told(&sandbox, "Works here");
    assert_has(&works, &["Worked in several sessions: `just assets` #"]);
    assert_lacks(&works, &["git"]);
    fail(&sandbox, "later", "just assets", "sh: just: command not found");
    assert_eq!(told(&sandbox, "Works here"), "");
}

#[test]
fn the_same_error_gets_its_fix_once_a_cycle() {
    let sandbox = Sandbox::new();
    stumble(&sandbox);
    sandbox.start("now", "startup");
    assert_eq!(fail(&sandbox, "now", "./manage migrate", "error: the disk is full"), "");
    let line = fail(&sandbox, "now", "./manage migrate", NO_DATABASE);
    assert_has(&line, &["then `dotenv ./manage migrate` worked", "`hookctl show "]);
    assert_eq!(fail(&sandbox, "now", "./manage migrate", NO_DATABASE), "");
    sandbox.compact("now");
    assert_eq!(fail(&sandbox, "now", "./manage migrate", NO_DATABASE), line);
    sandbox.config("[memory]\nreminders = false");
    assert_eq!(fail(&sandbox, "other", "./manage migrate", NO_DATABASE), "");
}

#[test]
fn a_prompt_is_answered_only_for_an_exact_name_from_another_session() {
    let sandbox = Sandbox::new();
    let ask =
        |id: &str, prompt: &str| sandbox.send(id, "UserPromptSubmit", json!({"prompt": prompt}));
    ask("old", "Look into SHOP-4411 and https://example.com/a/b/pull/77, in UTF-16.");
    fail(
        &sandbox,
        "old",
        "go test ./...",
        "--- FAIL: TestRoundsOnce (0.00s)\nFAIL\nFAIL\tshop\t0.1s",
    );
    sandbox.edit("old", "total.go", "a", "b");
    sandbox.bash("old", "go test ./...", "ok  \tshop\t0.1s");
    sandbox.answer("old", &format!("Done. The totals were rounded twice. {}", "Long. ".repeat(99)));
    sandbox.start("new", "startup");
    assert_eq!(ask("old", "And SHOP-4411?"), "");
    assert_eq!(ask("new", "The totals are rounded twice in UTF-16; see SHOP-441 and item 77."), "");
    for prompt in ["Is SHOP-4411 back?", "Rebase PR #77."] {
        let line = ask(&unique(), prompt);
        assert_has(&line, &["The totals were rounded twice."]);
        assert!(line.chars().count() <= 300 && !line.contains('\n'), "{line}");
    }
    assert_has(&ask("new", "Why is TestRoundsOnce red?"), &["passed after edits to total.go"]);
}

#[test]
fn a_test_command_has_a_fix_only_if_it_did_not_reach_its_tests() {
    let error = "error: the queue is not reachable\n";
    let cut_off = format!("{error}{}", "[queue] sent a message to a worker\n".repeat(200));
    for (output, has_fix) in [(error, true), (&cut_off, false)] {
        let sandbox = Sandbox::new();
        for _ in 0..2 {
            let id = session(&sandbox, &[]);
            fail(&sandbox, &id, "npm test", output);
            sandbox.bash(&id, "npm test -- unit | tail -1", "");
            sandbox.answer(&id, "Done.");
        }
        assert_eq!(told(&sandbox, "Works here").contains("failed with"), has_fix);
        assert_eq!(fail(&sandbox, "now", "npm test", output).contains("worked"), has_fix);
    }
}

#[test]
fn an_answer_that_opens_with_only_headings_is_not_quoted() {
    let sandbox = Sandbox::new();
    sandbox.prompt("old", "Look into SHOP-4411.");
    sandbox.answer("old", "Here is where everything stands now:\n\n**What has changed:**");
    sandbox.start("new", "startup");
    let prompt = json!({"prompt": "Is SHOP-4411 back?"});
    assert_eq!(sandbox.send("new", "UserPromptSubmit", prompt), "");
}
