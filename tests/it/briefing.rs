//! What each kind of start is told.

use serde_json::{Value, json};

use crate::sandbox::*;

/// Every heading of the usual outline.
const HEADINGS: &[&str] = &[
    "Pinned",
    "Latest request",
    "Said earlier",
    "Open",
    "Resume",
    "Learned",
    "Also used",
    "Done",
    "Repository",
    "Sprint",
    "Project files",
    "Earlier sessions",
    "Warnings",
];

fn find_section<'a>(briefing: &'a str, heading: &str) -> Option<&'a str> {
    let (_, after) = briefing.split_once(&format!("\n## {heading}\n"))?;
    after.split("\n## ").next()
}

/// The text under a heading that must be there.
#[track_caller]
pub fn section<'a>(briefing: &'a str, heading: &str) -> &'a str {
    let Some(text) = find_section(briefing, heading) else {
        panic!("no heading {heading:?} in:\n{briefing}");
    };
    text
}

/// The text under a heading that may be absent. An unknown heading fails, so that a renamed
/// section cannot pass for an absent one.
#[track_caller]
fn section_if_any<'a>(briefing: &'a str, heading: &str) -> Option<&'a str> {
    for name in briefing.lines().filter_map(|line| line.strip_prefix("## ")).chain([heading]) {
        assert!(HEADINGS.contains(&name), "unknown heading {name:?} in:\n{briefing}");
    }
    find_section(briefing, heading)
}

fn offered(briefing: &str) -> String {
    ["Open", "Resume"].iter().filter_map(|heading| section_if_any(briefing, heading)).collect()
}

fn session_of(payloads: &[Value]) -> &str {
    payloads[0]["session_id"].as_str().unwrap()
}

/// Replays a recording up to the first payload that `stop` accepts, and compacts there.
fn compacted_before(name: &str, stop: impl Fn(&Value) -> bool) -> String {
    let sandbox = Sandbox::new();
    let payloads = sandbox.recording(name);
    for payload in payloads.iter().take_while(|payload| !stop(payload)) {
        sandbox.hook(payload);
    }
    sandbox.compact(session_of(&payloads))
}

fn compacted(name: &str) -> String {
    compacted_before(name, |payload| payload["hook_event_name"] == "SessionEnd")
}

const FAILS: &str = "running 2 tests\ntest queue::drains ... FAILED\ntest queue::fills ... ok\n\nfailures:\n    queue::drains\n\n\
    test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s";
const PASSES: &str = "running 2 tests\ntest queue::drains ... ok\ntest queue::fills ... ok\n\n\
    test result: ok. 2 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s";

#[test]
fn a_whole_day_comes_back_with_nothing_finished_offered_again() {
    let sandbox = Sandbox::new();
    let session = session_of(&sandbox.replay("workday")).to_owned();
    let facts: Vec<Value> =
        serde_json::from_slice(&std::fs::read(fixture("recordings/workday.facts.json")).unwrap())
            .unwrap();
    let strings = |fact: &Value, key| -> Vec<String> {
        serde_json::from_value(fact[key].clone()).unwrap_or_default()
    };
    let tight =
        sandbox.out(&["brief", "--session", &session, "--source", "compact", "--budget", "3000"]);
    for (briefing, may_lose) in
        [(tight, 2), (sandbox.start("next", "startup"), 0), (sandbox.compact(&session), 0)]
    {
        let is_lost = |fact: &&Value| {
            strings(fact, "must_contain").iter().any(|text| !briefing.contains(text))
        };
        assert!(facts.iter().filter(is_lost).count() <= may_lose, "{briefing}");
        for closed in facts.iter().flat_map(|fact| strings(fact, "must_not_be_offered_as_open")) {
            assert_lacks(&offered(&briefing), &[&closed]);
        }
    }
}

#[test]
fn the_user_gets_one_line_and_other_events_print_nothing() {
    let sandbox = Sandbox::new();
    for payload in sandbox.recording("compact-manual") {
        let stdout = feed(&mut sandbox.hookctl(&["hook"]), payload.to_string().as_bytes()).ok();
        if payload["hook_event_name"] != "SessionStart" {
            assert_eq!(stdout, "");
            continue;
        }
        let reply: Value = serde_json::from_str(&stdout).unwrap();
        let cycle = if payload["source"] == "compact" { "cycle 2" } else { "cycle 1" };
        assert_eq!(reply["hookSpecificOutput"]["hookEventName"], "SessionStart");
        assert_has(reply["systemMessage"].as_str().unwrap(), &[cycle, "briefing"]);
        assert_lacks(reply["systemMessage"].as_str().unwrap(), &["\n"]);
    }
}

#[test]
fn both_task_tools_give_open_tasks_and_never_closed_ones() {
    for name in ["tasks", "todos"] {
        let briefing = compacted(name);
        assert_has(section(&briefing, "Open"), &["Test the parser"]);
        assert_lacks(section(&briefing, "Open"), &["Write the parser", "Write tests", "blog post"]);
        assert_has(section(&briefing, "Done"), &["Write the parser"]);
    }
}

#[test]
fn answers_the_plan_commits_and_subagents_results_come_back() {
    assert_has(section(&compacted("ask-user"), "Said earlier"), &["Which database?", "SQLite"]);
    assert_has(&compacted("plan-mode"), &["approved", "> 1. Add sub() to app.py."]);
    assert_has(
        section(&compacted("git-commit"), "Done"),
        &["Add a (commit 80d0616)", "Add b", "Add c"],
    );
    assert_has(section(&compacted("subagent"), "Learned"), &["Rename add", "Renamed."]);
}

#[test]
fn a_background_command_is_open_until_it_is_seen_to_end() {
    let running = compacted_before("bash-background", |payload| payload["tool_name"] == "TaskStop");
    assert_has(section(&running, "Open"), &["running in the background: `sleep 60`"]);
    for name in ["bash-background", "task-notification", "subagent-background"] {
        assert_lacks(&compacted(name), &["running in the background", "<task-notification>"]);
    }
}

#[test]
fn a_command_cut_off_by_a_crash_is_named_on_resume() {
    let sandbox = Sandbox::new();
    let briefings: Vec<_> =
        sandbox.recording("kill").iter().map(|payload| sandbox.hook(payload)).collect();
    let resumed = briefings.iter().rfind(|briefing| !briefing.is_empty()).unwrap();
    assert_has(section(resumed, "Open"), &["cut off", "sleep"]);
    assert_lacks(&sandbox.start("later", "startup"), &["cut off"]);
}

#[test]
fn a_pass_in_another_session_closes_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.prompt("ours", "Make the queue drain.");
    sandbox.bash("ours", "cargo test 2>&1 | tail -30", FAILS);
    assert_has(section(&sandbox.compact("ours"), "Open"), &["`cargo test`", "queue::drains"]);
    sandbox.bash("theirs", "cargo test", PASSES);
    assert_lacks(&offered(&sandbox.compact("ours")), &["drains"]);
}

#[test]
fn a_failure_outlives_its_session_but_stays_out_of_anothers_compaction() {
    let sandbox = Sandbox::new();
    sandbox.bash("first", "cargo test | tail", FAILS);
    sandbox.prompt("second", "Reword the README.");
    sandbox.edit("second", "README.md", "a", "b");
    assert_lacks(&sandbox.compact("second"), &["drains"]);
    assert_has(section(&sandbox.start("third", "startup"), "Open"), &["queue::drains"]);
}

#[test]
fn an_undone_edit_is_a_dead_end_in_any_language() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Korjaa lukitus.");
    sandbox.edit("s", "lock.rs", "local", "global");
    sandbox.edit("s", "lock.rs", "global", "local");
    sandbox.answer("s", "Yleinen lukko jumittaa tarkkailijan.");
    sandbox.prompt("s", "Kokeile sitten jonoa sen sijaan.");
    assert_has(section(&sandbox.compact("s"), "Learned"), &["lock.rs", "Yleinen lukko jumittaa"]);
}

#[test]
fn going_on_is_no_request_and_a_terse_reply_keeps_its_question() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Add retries to the uploader.");
    sandbox.answer("s", "Should the delay be fixed (1) or doubled each time (2)?");
    sandbox.prompt("s", "2");
    sandbox.prompt("s", "go on");
    let briefing = sandbox.compact("s");
    assert_has(
        section(&briefing, "Latest request"),
        &["> Add retries", "\"2\" (after \"Should the delay"],
    );
    assert_lacks(&briefing, &["go on"]);
}

#[test]
fn an_empty_session_or_one_question_does_not_displace_real_work() {
    let sandbox = Sandbox::new();
    sandbox.prompt("work", "Bound the upload queue.");
    sandbox.edit("work", "queue.rs", "a", "b");
    sandbox.start("empty", "startup");
    sandbox.prompt("question", "What time is it in Lima?");
    let briefing = sandbox.start("new", "startup");
    assert_has(section(&briefing, "Latest request"), &["Bound the upload queue."]);
    assert_has(section(&briefing, "Earlier sessions"), &["What time is it"]);
}

#[test]
fn another_worktrees_unfinished_work_is_only_in_the_index() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git worktree add -q ../tree");
    sandbox.prompt("main", "Bound the upload queue.");
    sandbox.edit("main", "queue.rs", "a", "b");
    let briefing = sandbox.send(
        "new",
        "SessionStart",
        json!({"source": "startup", "cwd": sandbox.root.join("tree")}),
    );
    assert_eq!(section_if_any(&briefing, "Latest request"), None);
    assert_has(section(&briefing, "Earlier sessions"), &["Bound the upload queue.", "/project"]);
}

#[test]
fn clear_keeps_constraints_and_open_titles_and_its_compaction_only_the_words() {
    let sandbox = Sandbox::new();
    sandbox.start("old", "startup");
    sandbox.prompt("old", "Never rename the public flags. Rewrite the help text.");
    sandbox.tool(
        "old",
        "TaskCreate",
        json!({"subject": "Shorten the examples"}),
        json!({"task": {"id": "1"}}),
    );
    sandbox.send("old", "SessionEnd", json!({"reason": "clear"}));
    let cleared = sandbox.start("new", "clear");
    assert_has(
        &cleared,
        &["Never rename the public flags.", "Shorten the examples", "hookctl show old"],
    );
    assert_lacks(&cleared, &["Rewrite the help text"]);
    sandbox.prompt("new", "Now profile the start-up.");
    let compacted = sandbox.compact("new");
    assert_has(section(&compacted, "Said earlier"), &["Never rename the public flags."]);
    assert_lacks(&compacted, &["Shorten the examples"]);
}

#[test]
fn resume_tells_only_what_changed_meanwhile() {
    let sandbox = Sandbox::with_repository();
    sandbox.start("s", "startup");
    sandbox.prompt("s", "Bound the upload queue.");
    sandbox.send("s", "SessionEnd", json!({"reason": "other"}));
    assert_lacks(&sandbox.start("s", "resume"), &["##", "upload"]);
    sandbox.send("s", "SessionEnd", json!({"reason": "other"}));
    sandbox.sh("git switch -qc hotfix; git commit -q --allow-empty -m 'Patch the leak'");
    let briefing = sandbox.start("s", "resume");
    assert_has(
        &briefing,
        &["Patch the leak", "the branch was main and is now hotfix", "HEAD moved"],
    );
    assert_lacks(&briefing, &["upload"]);
}

#[test]
fn conflicts_a_merge_and_a_live_neighbour_are_warned_of() {
    let sandbox = Sandbox::with_repository();
    sandbox
        .sh("git switch -qc side; echo side > README.md; git commit -qam Side; git switch -q main");
    sandbox.sh("echo main > README.md; git commit -qam Main; git merge side || true");
    sandbox.prompt("neighbour", "A private errand of its own.");
    sandbox.start("s", "startup");
    let briefing = sandbox.compact("s");
    assert_has(
        section(&briefing, "Warnings"),
        &["merge is under way", "conflicts in README.md", "Another session, neighbou"],
    );
    assert_lacks(&briefing, &["errand"]);
    let next_day =
        sandbox.out(&["brief", "--source", "compact", "--session", "s", "--at", "2999-01-01"]);
    assert_lacks(&next_day, &["Another session"]);
}

#[test]
fn a_record_that_begins_mid_session_says_once_how_to_catch_up() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Carry on with the parser.");
    assert_has(&sandbox.compact("s"), &["hookctl import"]);
    assert_lacks(&sandbox.compact("s"), &["hookctl import"]);
}

#[test]
fn a_passing_remark_is_never_pinned_and_the_wording_claims_no_priority() {
    let sandbox = Sandbox::with_repository();
    sandbox.prompt("s", "You must never, ever make me wait like that.");
    for briefing in
        [sandbox.compact("s"), sandbox.start("next", "startup"), sandbox.start("s", "resume")]
    {
        assert_lacks(
            &briefing.to_lowercase(),
            &["## pinned", "priority", "ignore", "disregard", "override"],
        );
    }
}

#[test]
fn a_saved_fold_gives_the_same_briefing_as_a_fresh_one() {
    let sandbox = Sandbox::new();
    let session = session_of(&sandbox.replay("workday")).to_owned();
    let brief = || {
        sandbox.out(&["brief", "--session", &session, "--source", "compact", "--at", "2999-01-01"])
    };
    let from_saved = brief();
    std::fs::remove_dir_all(sandbox.data.join("cache/recaps")).unwrap();
    assert_eq!(brief(), from_saved);
}

#[test]
fn a_template_leads_with_what_its_work_needs() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Make the queue drain.");
    sandbox.bash("s", "cargo test | tail", FAILS);
    sandbox.answer("s", "I tried a longer timeout and it did not help, so I reverted it.");
    let outline = sandbox.out(&["brief", "--template", "troubleshooting"]);
    let headings: Vec<_> = outline.lines().filter(|line| line.starts_with("## ")).collect();
    assert_eq!(headings[..3], ["## What fails", "## What was tried", "## Latest request"]);
    assert_has(section(&outline, "What was tried"), &["longer timeout"]);
}

#[test]
fn a_terse_request_after_finished_work_stands_alone() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Add retries to the uploader.");
    sandbox.answer("s", "They are in.");
    sandbox.prompt("s", "fix #4312");
    assert_lacks(section(&sandbox.compact("s"), "Latest request"), &["retries"]);
}

#[test]
fn the_next_step_outlasts_thanks_and_a_finished_tasks_name() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Add retries to the uploader.");
    sandbox.edit("s", "upload.rs", "a", "b");
    let todos = json!([{"content": "Add retry loop", "status": "completed"}]);
    sandbox.tool("s", "TodoWrite", json!({"todos": todos}), json!({}));
    sandbox.answer("s", "Add retry loop is finished, so the next step is jitter.");
    sandbox.prompt("s", "thanks");
    sandbox.answer("s", "You're welcome!");
    let briefing = sandbox.compact("s");
    assert_has(section(&briefing, "Resume"), &["the next step is jitter."]);
    assert_lacks(section(&briefing, "Resume"), &["Add retry loop", "welcome"]);
}

#[test]
fn a_pass_with_the_work_stashed_closes_nothing_and_one_in_the_background_does() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Make the queue drain.");
    for (command, output) in [
        ("cargo test | tail", FAILS),
        ("git stash", ""),
        ("cargo test", PASSES),
        ("git stash pop", ""),
    ] {
        sandbox.bash("s", command, output);
    }
    assert_has(section(&sandbox.compact("s"), "Open"), &["queue::drains"]);
    for (command, output) in [("git stash", ""), ("cargo test", PASSES), ("git stash pop", "")] {
        sandbox.bash("beside", command, output);
    }
    assert_has(section(&sandbox.compact("s"), "Open"), &["queue::drains"]);
    let in_background = |command: &str, id: &str, end: &str| {
        sandbox.tool("s", "Bash", json!({"command": command}), json!({"backgroundTaskId": id}));
        let notice =
            format!("<task-id>{id}</task-id><status>done</status><summary>It {end}</summary>");
        sandbox.prompt("s", &format!("<task-notification>{notice}</task-notification>"));
    };
    in_background("cargo test", "b1", "completed (exit code 0)");
    in_background("go test ./...", "b2", "failed with exit code 1");
    let briefing = sandbox.compact("s");
    assert_has(section(&briefing, "Open"), &["`go test ./...`"]);
    assert_lacks(section(&briefing, "Open"), &["drains"]);
}

#[test]
fn a_commit_that_was_taken_back_is_a_dead_end_and_not_done() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Speed the queue up.");
    sandbox.edit("s", "queue.rs", "a", "b");
    sandbox.bash("s", "git commit -am 'Use a spin lock'", "[main 80d0616] Use a spin lock");
    sandbox.bash("s", "git reset --hard HEAD~1", "HEAD is now at 1111111 Start");
    let briefing = sandbox.compact("s");
    assert_has(section(&briefing, "Learned"), &["queue.rs"]);
    assert_lacks(&briefing, &["spin lock"]);
}

#[test]
fn a_refused_command_is_not_offered_after_an_orderly_end() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Ship the release.");
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "git push --force"}, "tool_use_id": "1"});
    sandbox.send("s", "PreToolUse", call);
    assert_has(&sandbox.out(&["brief"]), &["git push --force"]);
    sandbox.send("s", "SessionEnd", json!({"reason": "prompt_input_exit"}));
    assert_lacks(&sandbox.out(&["brief"]), &["git push --force"]);
}

#[test]
fn a_session_that_opens_with_go_on_keeps_the_work_it_took_up() {
    let sandbox = Sandbox::new();
    sandbox.prompt("friday", "Never rename the public flags.");
    let todos = json!([{"content": "Shorten the examples", "status": "pending"}]);
    sandbox.tool("friday", "TodoWrite", json!({"todos": todos}), json!({}));
    sandbox.start("monday", "startup");
    sandbox.prompt("monday", "continue");
    assert_has(&sandbox.compact("monday"), &["Never rename the public flags.", "to do: Shorten"]);
}

#[test]
fn a_subagents_own_worktree_does_not_take_the_session_along() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git worktree add -q ../tree");
    sandbox.prompt("s", "Bound the upload queue.");
    sandbox.edit("s", "queue.rs", "a", "b");
    let call = json!({
        "agent_id": "a", "cwd": sandbox.root.join("tree"), "tool_name": "Bash", "tool_use_id": "1",
        "tool_input": {"command": "cargo test | tail"}, "tool_response": {"stdout": FAILS},
    });
    sandbox.send("s", "PostToolUse", call);
    let briefing = sandbox.start("next", "startup");
    assert_has(section(&briefing, "Latest request"), &["Bound the upload queue."]);
    assert_lacks(&briefing, &["drains"]);
}
