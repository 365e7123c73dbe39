//! `note`, `notes`, `resolve` and `handoff`.

use serde_json::json;

use crate::briefing::section;
use crate::sandbox::*;

fn first_note(sandbox: &Sandbox) -> String {
    sandbox.json_lines(&["notes", "--json"])[0]["seq"].to_string()
}

#[test]
fn a_rule_opens_every_briefing_until_it_is_resolved() {
    let sandbox = Sandbox::new();
    let subagent = || {
        sandbox.send("s", "SubagentStart", json!({"agent_id": unique(), "agent_type": "Explore"}))
    };
    assert_eq!(subagent(), "");
    sandbox.out(&["note", "rule", "Run the linter first."]);
    for briefing in ["startup", "compact", "clear", "resume", "fork", "teleport"]
        .map(|source| sandbox.start("s", source))
        .into_iter()
        .chain([subagent()])
    {
        assert!(
            briefing
                .split("## ")
                .nth(1)
                .unwrap()
                .starts_with("Pinned\n- Run the linter first. (rule, "),
            "{briefing}"
        );
    }
    let seq = first_note(&sandbox);
    assert_has(&sandbox.out(&["resolve", &seq, "--wontfix"]), &["Resolved"]);
    assert_has(&sandbox.out(&["resolve", &seq]), &["Already"]);
    assert_lacks(&sandbox.compact("s"), &["linter"]);
    assert_eq!(sandbox.json_lines(&["notes", "--resolved", "--json"])[0]["status"], "wontfix");
    assert_has(&sandbox.run(&["resolve", "1"]).failed(1), &["not a note"]);
}

#[test]
fn a_compacted_subagent_gets_its_task_and_not_the_users_conversation() {
    let sandbox = Sandbox::new();
    let payloads = sandbox.recording("subagent-compacts");
    let briefings: Vec<_> = payloads.iter().map(|payload| sandbox.hook(payload)).collect();
    let briefing = briefings.into_iter().rfind(|briefing| !briefing.is_empty()).unwrap();
    assert_has(&briefing, &["> Search everything."]);
    assert_lacks(&briefing, &["Delegate a long search"]);
}

#[test]
fn the_agents_rule_is_labelled_and_the_user_is_told_once() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Hello there, agent.");
    feed(
        sandbox.hookctl(&["note", "rule", "-"]).env("CLAUDE_CODE_SESSION_ID", "s"),
        b"Use tabs.\n",
    )
    .ok();
    let start = |session| {
        let payload = sandbox.payload(session, "SessionStart", json!({"source": "startup"}));
        parse_lines(&feed(&mut sandbox.hookctl(&["hook"]), payload.to_string().as_bytes()).ok())
            .remove(0)
    };
    let (first, second) = (start("one"), start("two"));
    assert_has(first["systemMessage"].as_str().unwrap(), &["Use tabs.", "hookctl resolve"]);
    assert_lacks(second["systemMessage"].as_str().unwrap(), &["Use tabs."]);
    assert_has(
        second["hookSpecificOutput"]["additionalContext"].as_str().unwrap(),
        &["Use tabs. (rule by the agent"],
    );
}

#[test]
fn the_briefings_note_command_works_with_nothing_on_path() {
    let sandbox = Sandbox::new();
    let briefing = sandbox.start("s", "startup");
    let command =
        briefing.lines().find(|line| line.contains(" note ")).unwrap().split('`').nth(1).unwrap();
    sandbox.sh(command);
    let script = sandbox.root.join("env.sh");
    let start = sandbox.payload("t", "SessionStart", json!({"source": "startup"})).to_string();
    let by_name =
        feed(sandbox.hookctl(&["hook"]).env("CLAUDE_ENV_FILE", &script), start.as_bytes())
            .context();
    assert_has(&by_name, &["`hookctl note "]);
    sandbox.sh(&format!(". {}; hookctl note next Later", script.display()));
    assert_eq!(sandbox.json_lines(&["notes", "--json"]).len(), 2);
}

#[test]
fn archiving_folds_old_notes_into_the_index_and_hides_nothing_open() {
    let sandbox = Sandbox::new();
    sandbox.out(&["note", "rule", "Keep the old flags."]);
    sandbox.out(&["note", "question", "Who owns billing?"]);
    for number in 1..=60 {
        sandbox.out(&["note", "insight", &format!("Fact {number}.")]);
    }
    let briefing = sandbox.out(&["brief"]);
    assert_has(
        &briefing,
        &["Keep the old flags.", "Who owns billing?", "Fact 60.", "4 archived notes"],
    );
    assert_lacks(&briefing, &["Fact 1."]);
    assert_eq!(sandbox.json_lines(&["notes", "--json"]).len(), 62);
}

#[test]
fn a_handoff_does_its_housekeeping_and_starts_a_clean_slate() {
    let sandbox = Sandbox::with_repository();
    write(
        sandbox.project.join("docs/sprints/SPRINT-1.md"),
        "# Uploads\n\n- [ ] Retry failed uploads\n- [ ] Add metrics\n",
    );
    write(sandbox.project.join("docs/guide.md"), "See `upload.rs`.\n");
    sandbox.prompt("s", "Make uploads retry.");
    let todos = json!([{"content": "Retry uploads that failed", "status": "completed"}, {"content": "Log attempts", "status": "pending"}]);
    sandbox.tool("s", "TodoWrite", json!({"todos": todos}), json!({}));
    sandbox.edit("s", "upload.rs", "a", "b");
    sandbox.out(&["note", "pattern", "Wrap calls in with_retry."]);
    sandbox.sh(
        "touch upload.rs unstaged.rs; git add upload.rs; touch -t 202001010000 ../data/left.1.tmp",
    );
    let report = sandbox.out(&["handoff", "Retries are in"]);
    assert_has(
        &report,
        &[
            "1 task done",
            "look done:\n  Retry failed uploads\n",
            "docs/guide.md",
            "1 reusable note",
            "1 temporary file",
        ],
    );
    assert_eq!(sandbox.sh("git rev-list --count HEAD").trim(), "1");
    sandbox.out(&["handoff", "Retries are in", "--commit"]);
    assert_eq!(sandbox.sh("git show --format=%s --name-only"), "Retries are in\n\nupload.rs\n");
    assert_has(&sandbox.sh("git log -1 '--format=%(trailers:key=Breadcrumb)'"), &["s_s/c_1/"]);
    sandbox.send("s", "SessionEnd", json!({"reason": "clear"}));
    let briefing = sandbox.start("next", "clear");
    assert_has(section(&briefing, "Resume"), &["Handoff by the user", "Retries are in"]);
    assert_has(&briefing, &["Log attempts", "Wrap calls in with_retry."]);
    assert_lacks(&briefing, &["## Latest request", "HEAD moved"]);
}

#[test]
fn no_real_prompt_becomes_a_rule() {
    let Some(labelled) = sample("samples/prompts.model-labelled.jsonl") else { return };
    let sandbox = Sandbox::new();
    let prompts = parse_lines(&std::fs::read_to_string(labelled).unwrap());
    assert!(prompts.len() > 100);
    for prompt in &prompts {
        sandbox.prompt("s", prompt["text"].as_str().unwrap());
    }
    assert_eq!(sandbox.out(&["notes", "--json"]), "");
    for briefing in [sandbox.compact("s"), sandbox.start("next", "startup")] {
        assert_has(&briefing, &["## Said earlier"]);
        assert_lacks(&briefing, &["## Pinned", "(rule"]);
    }
    assert_eq!(sandbox.send("s", "SubagentStart", json!({"agent_id": "a"})), "");
}
