//! After a compaction the briefing tells only what the host's summary lost.

use serde_json::json;

use crate::briefing::section;
use crate::sandbox::*;

/// Compacts the session `s` as the client does, with its summariser's text before the start.
fn compact_with(sandbox: &Sandbox, summary: &str) -> String {
    sandbox.send("s", "PreCompact", json!({"trigger": "auto"}));
    let message = format!("<summary>{summary}</summary>");
    let stop = json!({"agent_id": "a", "agent_type": "", "last_assistant_message": message});
    sandbox.send("s", "SubagentStop", stop);
    sandbox.start("s", "compact")
}

/// A prompt, an edit and a closing message.
fn work(sandbox: &Sandbox, prompt: &str, closing: &str) {
    sandbox.prompt("s", prompt);
    sandbox.edit("s", "app.rs", prompt, closing);
    sandbox.answer("s", closing);
}

#[test]
fn what_the_summary_says_is_left_out_and_half_a_rule_is_kept_whole() {
    let whole = "Never touch the billing tables.";
    let half = "Never deploy on Fridays or without a fresh backup.";
    let sandbox = Sandbox::with_repository();
    for prompt in [whole, half, "Now add a search box to the orders page."] {
        work(&sandbox, prompt, "That is in place now.");
    }
    let summary = "The user said never to touch the billing tables, and never to deploy on \
        Fridays. They asked for a search box on the orders page.";
    let briefing = compact_with(&sandbox, summary);
    assert_has(section(&briefing, "Said earlier"), &[half]);
    assert_lacks(&briefing, &["billing", "search box", "in place now", "## Repository"]);
    let explained = sandbox.out(&["brief", "--session", "s", "--source", "compact", "--explain"]);
    assert_has(explained.split_once("Left out:").unwrap().1, &["the host gives it", whole]);
    let cycles = sandbox.out(&["cycles", "--json"]);
    assert_has(&cycles, &[half]);
    assert_lacks(&cycles, &[whole]);
}

#[test]
fn also_used_has_what_neither_the_summary_nor_the_host_names() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Follow https://example.com/spec/v2 for the parser.");
    for name in ["lost", "named", "a", "b", "c", "d", "e"] {
        let path = sandbox.project.join(format!("src/{name}.rs"));
        sandbox.tool("s", "Read", json!({"file_path": path}), json!({}));
    }
    sandbox.tool("s", "WebFetch", json!({"url": "https://example.com/faq"}), json!("text"));
    sandbox.bash("s", "just seed 2>&1 | tail -3 && just serve --once", "seeded");
    sandbox.bash("s", "gh pr create --fill", "https://github.com/example/app/pull/77");
    let briefing = compact_with(&sandbox, "Read named.rs, and ran `just serve --once`.");
    let used = section(&briefing, "Also used");
    assert_has(used, &["`just seed`", "src/lost.rs", "spec/v2", "example.com/faq", "pull/77"]);
    assert_lacks(used, &["named.rs", "src/e.rs", "just serve", "tail"]);
}

#[test]
fn finished_requests_and_answered_questions_are_not_told_again() {
    let sandbox = Sandbox::new();
    work(&sandbox, "Fix the typo in the footer.", "Fixed. Want me to commit?");
    sandbox.prompt("s", "yes");
    sandbox.answer("s", "Committed.");
    sandbox.prompt("s", "Which port does the server use?");
    sandbox.answer("s", "8080.\n1. Keep the port fixed\n2. Read it from the environment\nWhich?");
    work(&sandbox, "option 2", "Done.");
    work(&sandbox, "Don't change anything yet, just look at the logs.", "They are empty.");
    work(&sandbox, "Now style the whole page.", "Styled.");
    let briefing = sandbox.compact("s");
    assert_has(section(&briefing, "Said earlier"), &["option 2", "Read it from the environment"]);
    assert_lacks(&briefing, &["typo", "\"yes\"", "Which port", "change anything"]);
}

#[test]
fn what_was_taken_back_does_not_read_as_current() {
    let sandbox = Sandbox::new();
    work(&sandbox, "Use Redis for the session cache.", "Done.");
    work(&sandbox, "Don't commit until I have looked.", "Understood.");
    work(&sandbox, "Actually, hold the session cache in memory instead.", "Done.");
    sandbox.prompt("s", "commit this");
    sandbox.answer("s", "Committed.");
    work(&sandbox, "Now style the whole page.", "Styled.");
    let briefing = sandbox.compact("s");
    assert_has(section(&briefing, "Said earlier"), &["in memory", "(but see #", "commit this"]);
    assert_lacks(&briefing, &["Redis"]);
}

#[test]
fn a_finished_plan_is_only_named_and_a_commit_does_not_replace_the_work() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Plan a waiting list for full courses.");
    let plan = "# Waiting list\n\n1. Add a queue table.";
    sandbox.tool("s", "ExitPlanMode", json!({}), json!({"plan": plan}));
    sandbox.edit("s", "queue.sql", "a", "b");
    sandbox.answer("s", "Full courses now have a waiting list.");
    sandbox.prompt("s", "commit");
    sandbox.answer("s", "Committed.");
    let briefing = sandbox.start("next", "startup");
    assert_has(section(&briefing, "Latest request"), &["Plan a waiting list"]);
    assert_has(&briefing, &["\"Waiting list\"", "Full courses now have"]);
    assert_lacks(&briefing, &["queue table"]);
}
