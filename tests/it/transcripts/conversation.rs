//! `show --conversation`.

use serde_json::json;

use super::Script;
use crate::sandbox::{Sandbox, assert_has, assert_lacks, write};

fn import(sandbox: &Sandbox, script: &Script) {
    let rows: String = script.rows.iter().map(|row| format!("{row}\n")).collect();
    write(sandbox.project.join("session.jsonl"), rows);
    sandbox.out(&["import", "session.jsonl"]);
}

#[test]
fn it_tells_who_said_what_and_marks_a_withdrawn_turn() {
    let sandbox = Sandbox::new();
    let mut script = Script::new(&sandbox, "one");
    script.user("Implement the following plan:\n\n# Plan: Bound the queue\n\nUse a ring.");
    script.says("I will look first.").bash("ls", "queue.rs").says("```\nan open fence");
    let fork = script.rows.last().unwrap()["uuid"].clone();
    script.user("Delete the tests").says("They are gone.");
    script.user("Keep the <b>tests</b>");
    script.rows.last_mut().unwrap()["parentUuid"] = fork;
    script.says("They stay.").user("thanks");
    import(&sandbox, &script);

    let page = sandbox.out(&["show", "one", "--conversation"]);
    let wanted = [
        "# Bound the queue\n",
        "claude --resume one`",
        "## The agent's plan, approved, 2025-03-01 00:01\n\n> # Plan",
        "> I will look first.\n\nThe agent ran 1 command\n\n> ```\n> an open fence\n\n## User (withdrawn)",
        "## Agent (withdrawn)",
        "> Keep the \\<b>tests\\</b>",
    ];
    assert_has(&page, &wanted);
    assert_lacks(&page, &["Implement the following"]);
    let entries = sandbox.json_lines(&["show", "one", "--conversation", "--json"]);
    let withdrawn = entries.iter().filter(|entry| entry["withdrawn"] == true);
    let withdrawn: Vec<_> = withdrawn.map(|entry| &entry["text"]).collect();
    assert_eq!(json!(withdrawn), json!(["Delete the tests", "They are gone."]));
    assert_lacks(&sandbox.out(&["report", "--session", "one"]), &["Delete the tests"]);
}
