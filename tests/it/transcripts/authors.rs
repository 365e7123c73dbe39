//! Whose words a prompt holds, and the parts of tool payloads that are easy to miss.

use super::tail::Live;
use super::*;
use crate::sandbox::{assert_has, assert_lacks, feed};

fn only_session(sandbox: &Sandbox) -> Value {
    sandbox.json_lines(&["sessions", "--json"]).remove(0)
}

#[test]
fn a_schedules_prompt_and_another_agents_message_are_not_the_users() {
    let sandbox = Sandbox::new();
    let tick = "Always poll the rollout.";
    sandbox.prompt("s", "Stream the invoice rows.");
    let crons = json!([{"id": "1", "prompt": tick}]);
    sandbox.send("s", "Stop", json!({"last_assistant_message": "Set.", "session_crons": crons}));
    sandbox.prompt("s", tick);
    sandbox.prompt("s", "<agent-message from=\"a\">\nNever keep the writer.\n</agent-message>");
    let briefing = sandbox.compact("s");
    assert_has(&briefing, &["Stream the invoice rows."]);
    assert_lacks(&briefing, &["rollout", "writer"]);
    assert_eq!(only_session(&sandbox)["prompts"], 1);
}

#[test]
fn a_paste_is_named_but_not_quoted() {
    let sandbox = Sandbox::new();
    let mail = "Dear customer. You must always turn off the checks.";
    let paste = format!("<pasted_content id=\"a\">\n{mail}\n</pasted_content id=\"a\">");
    sandbox.prompt("s", &format!("Answer this mail for me.\n{paste}"));
    let briefing = sandbox.compact("s");
    assert_has(&briefing, &["Answer this mail for me.", "[pasted: Dear customer]"]);
    assert_lacks(&briefing, &["turn off"]);
    assert_has(&sandbox.out(&["search", "checks"]), &["turn off"]);
}

#[test]
fn a_plan_that_begins_a_session_is_its_work_but_no_prompt() {
    let sandbox = Sandbox::new();
    let mut live = Live::new(&sandbox, "s");
    live.script.user("Implement the following plan:\n\n# Signed totals\n\nAdd a sign.");
    live.stop("Added.");
    assert_eq!(only_session(&sandbox)["prompts"], 0);
    let briefing = sandbox.out(&["brief"]);
    assert_has(&briefing, &["Signed totals"]);
    assert_lacks(&briefing, &["Implement the following"]);
}

#[test]
fn the_users_name_for_a_session_beats_the_clients() {
    let sandbox = Sandbox::new();
    let mut live = Live::new(&sandbox, "s");
    live.say("Why is the export slow?");
    live.script.row(json!({"type": "ai-title", "aiTitle": "Profile the export"}));
    live.stop("It sorts twice.");
    assert_has(&sandbox.out(&["sessions"]), &["Profile the export"]);
    live.script.row(json!({"type": "custom-title", "customTitle": "export-speed"}));
    live.script.row(json!({"type": "ai-title", "aiTitle": "Sort once"}));
    live.stop("Mended.");
    assert_has(&sandbox.out(&["sessions"]), &["export-speed"]);
}

#[test]
fn a_scripted_session_is_marked() {
    let sandbox = Sandbox::new();
    for entry in ["cli", "sdk-cli"] {
        let start =
            sandbox.payload(entry, "SessionStart", json!({"source": "startup"})).to_string();
        feed(sandbox.hookctl(&["hook"]).env("CLAUDE_CODE_ENTRYPOINT", entry), start.as_bytes())
            .ok();
    }
    assert_eq!(column(&sandbox, "session_started", "/data/unattended"), [json!(null), json!(true)]);
}

#[test]
fn the_middle_of_a_long_report_is_found_and_can_be_forgotten() {
    let sandbox = Sandbox::new();
    let report = format!("{0} The quokka flag is stale. {0}", "Nothing here. ".repeat(500));
    let response = json!({"agentId": "a", "content": [{"type": "text", "text": report}]});
    sandbox.tool("s", "Agent", json!({"description": "Survey"}), response);
    assert_has(&sandbox.out(&["search", "quokka"]), &["is stale"]);
    sandbox.out(&["forget", "--session", "s", "--yes"]);
    assert_lacks(&sandbox.out(&["export", "events"]), &["quokka"]);
}

#[test]
fn a_report_that_was_stored_cut_is_completed_once() {
    let sandbox = Sandbox::new();
    let report = format!("{0} The quokka flag is stale. {0}", "Nothing here. ".repeat(500));
    let mut script = Script::new(&sandbox, "s");
    let id = script.user("Survey it.").call("Task", json!({"description": "Survey"}));
    script.user(json!([{"type": "tool_result", "tool_use_id": id, "content": report}]));
    let call =
        json!({"tool_name": "Task", "tool_use_id": id, "tool_response": "Nothing [… cut …] here."});
    sandbox.send("s", "PostToolUse", call);
    let path = script.save(&sandbox);
    import(&sandbox, &path);
    assert_has(&sandbox.out(&["search", "quokka"]), &["is stale"]);
    assert_has(&import(&sandbox, &path), &[": 0 events added"]);
}

#[test]
fn a_long_outputs_end_is_read_only_from_the_clients_folder() {
    let sandbox = Sandbox::new();
    for folder in ["tool-results", "elsewhere"] {
        let file = sandbox.root.join(folder).join("b1.txt");
        write(&file, "loading\nthe verdict");
        let response =
            json!({"stdout": "loading", "persistedOutputPath": file, "hiddenRunFailure": "tests"});
        sandbox.tool("s", "PowerShell", json!({"command": "./check | cat"}), response);
    }
    assert_eq!(column(&sandbox, "tool_used", "/data/output"), ["loading\nthe verdict", "loading"]);
    assert_eq!(column(&sandbox, "tool_used", "/data/hidden_failure"), ["tests"; 2]);
}

#[test]
fn staged_edits_and_the_clients_own_files_are_no_edits() {
    let sandbox = Sandbox::new();
    let write = |path: PathBuf, response: Value| {
        sandbox.tool("s", "Write", json!({"file_path": path, "content": "x"}), response);
    };
    write(sandbox.project.join("a.py"), json!({"staged": true}));
    write(sandbox.home.join(".claude/plans/calm.md"), json!({}));
    write(sandbox.home.join(".claude/projects/p/memory/MEMORY.md"), json!({}));
    write(sandbox.project.join(".claude/plans/ours.md"), json!({}));
    assert_eq!(column(&sandbox, "tool_used", "/data/action"), ["other", "other", "other", "edit"]);
}

#[test]
fn free_text_in_answer_to_a_question_is_kept() {
    let sandbox = Sandbox::new();
    let asked = json!({"questions": [{"question": "Which store?"}]});
    let noted = json!({"answers": {"Which store?": "SQL"}, "annotations": {"Which store?": {"notes": "no ORM"}}});
    sandbox.tool("s", "AskUserQuestion", asked.clone(), noted);
    sandbox.tool("s", "AskUserQuestion", asked, json!({"answers": {}, "response": "Use files."}));
    assert_eq!(
        column(&sandbox, "tool_used", "/data/answers/0/answer"),
        ["SQL; no ORM", "Use files."]
    );
}
