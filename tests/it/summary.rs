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
fn the_question_that_led_to_the_request_is_told_only_for_want_of_a_summary() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Why is the export so slow?");
    sandbox.answer("s", "It holds every row in memory.");
    work(&sandbox, "Then make the exporter write its rows as it reads them.", "Done.");
    assert_has(section(&sandbox.compact("s"), "Said earlier"), &["so slow?"]);
    assert_lacks(&compact_with(&sandbox, "The exporter now streams."), &["so slow?"]);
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

#[test]
fn a_long_list_is_not_quoted_in_part() {
    let sandbox = Sandbox::new();
    let items = "- The basket now shows one more of its totals in bold type\n".repeat(12);
    work(&sandbox, "Restyle the basket.", &format!("Made 12 changes to `basket.css`:\n{items}"));
    let briefing = sandbox.out(&["brief"]);
    assert_has(section(&briefing, "Resume"), &["Made 12 changes"]);
    assert_lacks(&briefing, &["bold type"]);
    let prose = "It is read once now, at the start. ".repeat(15);
    let report = format!("## Before\n- The price is read twice\n## After\n{prose}");
    work(&sandbox, "Fix the basket's price.", &report);
    assert_lacks(&sandbox.out(&["brief"]), &["read twice"]);
}

#[test]
fn a_mended_cause_and_words_that_need_their_context_are_left_out() {
    let sandbox = Sandbox::new();
    work(&sandbox, "Fix the totals.", "The problem was that the basket rounded each line twice.");
    sandbox.prompt("s", "If we dropped the cache, which is not needed, would that matter?");
    sandbox.answer("s", "No. Should I write the basket's manual before the code?");
    work(&sandbox, "yes, write the manual first", "Written.");
    sandbox.prompt("s", "Staging shares its database with the demo. It is the one on the left.");
    sandbox.answer("s", "Noted.");
    work(&sandbox, "Add a search box to the orders page.", "Added.");
    let briefing = compact_with(&sandbox, "Work goes on.");
    assert_has(&briefing, &["Staging shares"]);
    assert_lacks(&briefing, &["rounded", "dropped the cache", "manual first", "on the left"]);
}

#[test]
fn two_options_can_be_chosen_with_a_plus() {
    let sandbox = Sandbox::new();
    work(&sandbox, "Speed the basket up.", "1. Cache prices\n2. Page the list\n3. Wait\nWhich?");
    sandbox.prompt("s", "1+2");
    assert_has(&sandbox.compact("s"), &["1. Cache prices; 2. Page the list"]);
}

#[test]
fn done_says_how_much_it_leaves_out_and_a_moved_file_is_not_listed() {
    let sandbox = Sandbox::new();
    work(&sandbox, "Tidy the basket.", "Tidied.");
    sandbox.edit("s", "draft.md", "a", "b");
    sandbox.bash("s", "mv draft.md docs/", "");
    sandbox.edit("s", "docs/old.md", "a", "b");
    sandbox.bash("s", "rm /srv/shop/docs/old.md /tmp/copy/app.rs", "");
    for n in 1..=5 {
        sandbox.bash("s", "git commit -am Step", &format!("[main 1a2b3c{n}] Step {n}"));
    }
    let briefing = sandbox.out(&["brief"]);
    assert_has(section(&briefing, "Done"), &["Step 5", "and 2 more before these"]);
    assert_has(&briefing, &["app.rs"]);
    assert_lacks(&briefing, &["draft.md", "old.md"]);
}

#[test]
fn a_finished_background_subagent_is_named_with_its_id() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Review the basket.");
    let input =
        json!({"description": "Check rounding", "prompt": "Look.", "run_in_background": true});
    sandbox.tool("s", "Agent", input, json!({"status": "async_launched", "agentId": "a77"}));
    let notice = "<task-id>a77</task-id><status>completed</status>";
    sandbox.prompt("s", &format!("<task-notification>{notice}</task-notification>"));
    let briefing = compact_with(&sandbox, "A review was made.");
    assert_has(section(&briefing, "Also used"), &["\"Check rounding\" (id a77)"]);
}

#[test]
fn an_answer_that_the_summary_quotes_is_left_out() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Plan the basket.");
    let answers = json!({"Where do totals live?": "In one table", "Which currency?": "Euros"});
    sandbox.tool("s", "AskUserQuestion", json!({}), json!({"answers": answers}));
    let briefing = compact_with(&sandbox, "The user chose \"In one table\".");
    assert_has(&briefing, &["Euros"]);
    assert_lacks(&briefing, &["In one table"]);
}

#[test]
fn the_message_after_a_commit_is_not_the_reason_for_an_undo() {
    for is_committed in [false, true] {
        let sandbox = Sandbox::new();
        sandbox.prompt("s", "Mend the basket.");
        sandbox.edit("s", "basket.rs", "a", "b");
        sandbox.bash("s", "git checkout -- basket.rs", "");
        if is_committed {
            sandbox.bash("s", "git commit -am Mend", "[main 1a2b3c4] Mend");
        }
        sandbox.answer("s", "The tree is clean.");
        work(&sandbox, "Now style the whole page.", "Styled.");
        assert_eq!(sandbox.compact("s").contains("The tree is clean"), !is_committed);
    }
}

#[test]
fn a_command_that_ran_once_lapses_with_its_work() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Look into the empty receipts.");
    for command in ["./receipts --probe", "just seed", "just seed"] {
        sandbox.bash("s", command, "");
    }
    sandbox.answer("s", "They are empty.");
    assert_has(&compact_with(&sandbox, "Work."), &["`./receipts --probe`", "`just seed`"]);
    for prompt in ["Add a footer to the page.", "Add a header to the page.", "Style the page."] {
        work(&sandbox, prompt, "Done.");
    }
    let briefing = compact_with(&sandbox, "More work.");
    assert_has(&briefing, &["`just seed`"]);
    assert_lacks(&briefing, &["--probe"]);
}

#[test]
fn a_start_is_told_finished_tasks_from_the_first() {
    let sandbox = Sandbox::new();
    work(&sandbox, "Build the basket.", "Built.");
    let todo = |name| json!({"content": name, "status": "completed", "activeForm": name});
    let todos = json!({"todos": (["Model", "Routes", "Page", "Lint"].map(todo))});
    sandbox.tool("s", "TodoWrite", todos, json!({}));
    assert_has(section(&sandbox.out(&["brief"]), "Done"), &["- Tasks: \"Model\" #", "\"Lint\""]);
}

#[test]
fn a_follow_up_does_not_pass_for_a_request_that_the_summary_has() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Review the basket's error handling.");
    sandbox
        .answer("s", "Two errors are swallowed. Want me to add logging to both of those places?");
    work(&sandbox, "yes please", "Added.");
    sandbox.prompt("s", "commit");
    sandbox.answer("s", "Committed.");
    let briefing = compact_with(&sandbox, "The user asked to review the basket's error handling.");
    assert_lacks(&briefing, &["Latest request", "yes please"]);
}

#[test]
fn a_yes_to_one_of_two_questions_is_not_pinned_on_the_second() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "How should branches be named?");
    let asked = "Shall each worktree get a name of its own? Or do you want to keep the names as they are now?";
    sandbox.answer("s", asked);
    sandbox.prompt("s", "yes");
    assert_has(&sandbox.compact("s"), &["a name of its own?"]);
}

#[test]
fn a_piece_of_a_quoted_text_is_not_the_users_wish() {
    let sandbox = Sandbox::new();
    work(&sandbox, "Change \"It failed. Use the old form instead. Sorry.\" to one word.", "Done.");
    work(&sandbox, "Now style the whole page.", "Styled.");
    assert_lacks(&compact_with(&sandbox, "Work."), &["old form"]);
}
