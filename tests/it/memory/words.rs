use super::*;

#[test]
fn a_lasting_clause_is_quoted_without_its_task() {
    for (prompt, clause) in [
        ("Add a refund button, and never edit the vendored code.", "never edit the vendored code."),
        (
            "Add a refund button. Going forward, write commit messages in French.",
            "Going forward, write commit messages in French.",
        ),
        (
            "Add a refund button. If the build is red, never deploy to staging.",
            "If the build is red, never deploy to staging.",
        ),
        ("Add a refund button; we use pnpm, not npm.", "we use pnpm, not npm."),
        (
            "Add a refund button. Always indent with tabs, except in YAML files.",
            "Always indent with tabs, except in YAML files.",
        ),
        (
            "Add a refund button. Ab jetzt keine neuen Abhängigkeiten.",
            "Ab jetzt keine neuen Abhängigkeiten.",
        ),
        ("Add a refund button. 今后不要修改数据库结构。", "今后不要修改数据库结构。"),
    ] {
        let sandbox = Sandbox::new();
        session(&sandbox, &[prompt]);
        let said = said(&sandbox);
        assert_has(&said, &["- The user said on ", &format!("\"{clause}\" #")]);
        assert_lacks(&said, &["refund"]);
    }
}

#[test]
fn tasks_reports_and_pastes_are_not_passed_on() {
    let sandbox = Sandbox::new();
    for _ in 0..3 {
        let id = unique();
        sandbox.prompt(&id, "Review the open branch.");
        sandbox.prompt(&id, "The spinner never stops. Why does it always retry uploads?");
        sandbox
            .prompt(&id, "Don't push the branch yet.\n```\nNever call this function directly\n```");
        sandbox.prompt(&id, "The helper is exported, but never used in any module.");
        sandbox.answer(&id, "Done.");
    }
    session(&sandbox, &["Don't rename the settings page."]);
    assert_eq!(said(&sandbox), "");
    assert_has(&sandbox.out(&["notes", "--suggest"]), &["directive, 1 session", "settings page"]);
}

#[test]
fn a_request_is_told_once_three_sessions_have_made_it() {
    let sandbox = Sandbox::new();
    session(&sandbox, &["Centre the logo, then regenerate the snapshots"]);
    session(&sandbox, &["Please regenerate snapshots for the footer.", "regenerate the snapshots"]);
    assert_eq!(said(&sandbox), "");
    session(&sandbox, &["can you regenerate snapshots.json too"]);
    let said = said(&sandbox);
    assert_has(&said, &["- The user asked in 3 sessions, last on ", "regenerate the snapshots"]);
    assert_lacks(&said, &["logo", "footer"]);
    assert_eq!(said.matches("regenerate").count(), 1, "{said}");
}

#[test]
fn what_was_taken_back_is_left_out() {
    for (rule, reversal) in [
        ("Never run the payment tests.", "You can run the payment tests again."),
        ("Always indent with tabs.", "Switch the files to spaces instead of tabs."),
        ("Always squash commits before merging.", "Stop squashing commits."),
        (
            "From now on, deploy from the release branch.",
            "Forget what I said about the release branch.",
        ),
    ] {
        let sandbox = Sandbox::new();
        session(&sandbox, &[rule, "Never log passwords."]);
        session(&sandbox, &["Why do the payment tests run so slowly?"]);
        assert_has(&said(&sandbox), &[rule]);
        session(&sandbox, &[reversal]);
        let after = said(&sandbox);
        assert_lacks(&after, &[rule]);
        assert_has(&after, &["Never log passwords."]);
        session(&sandbox, &[rule]);
        assert_has(&said(&sandbox), &[rule]);
    }
}

#[test]
fn what_the_agent_is_given_anyway_is_left_out() {
    let sandbox = Sandbox::new();
    let slug = sandbox.project.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let memory = sandbox.home.join(format!(".claude/projects/{slug}/memory/MEMORY.md"));
    session(
        &sandbox,
        &["From now on, don't edit the generated protobuf files: they get overwritten."],
    );
    for file in [sandbox.project.join("CLAUDE.md"), sandbox.project.join("AGENTS.md"), memory] {
        assert_has(&said(&sandbox), &["protobuf"]);
        write(&file, "\u{feff}# Rules\r\n- Never edit generated protobuf files by hand.\r\n");
        assert_eq!(said(&sandbox), "");
        std::fs::remove_file(file).unwrap();
    }
}

#[test]
fn a_compaction_is_told_only_the_words_of_other_sessions() {
    let sandbox = Sandbox::new();
    session(&sandbox, &["Never log passwords."]);
    let own = session(&sandbox, &["Always sort the imports."]);
    let briefing = sandbox.compact(&own);
    let said = section(&briefing, "Said in other sessions");
    assert_has(said, &["passwords"]);
    assert_lacks(said, &["imports"]);
}

#[test]
fn forget_reaches_it_and_the_cache_can_be_deleted() {
    let sandbox = Sandbox::new();
    let id = session(&sandbox, &["Never mention the Zanzibar merger."]);
    session(&sandbox, &["Never log passwords."]);
    let before = said(&sandbox);
    assert_has(&before, &["Zanzibar"]);
    std::fs::remove_dir_all(sandbox.data.join("cache")).unwrap();
    assert_eq!(said(&sandbox), before);
    sandbox.out(&["forget", "--session", &id, "--yes"]);
    let after = said(&sandbox);
    assert_has(&after, &["passwords"]);
    let holders = sandbox.sh(&format!("grep -rli zanzibar '{}' || true", sandbox.data.display()));
    assert_lacks(&(after + &holders), &["Zanzibar", "cache"]);
}

#[test]
fn a_step_whose_moment_the_user_chooses_is_only_suggested() {
    let sandbox = Sandbox::new();
    for _ in 0..3 {
        session(&sandbox, &["Deploy to staging.", "No, push the tags.", "Never merge on Fridays."]);
    }
    let said = said(&sandbox);
    assert_has(&said, &["Never merge on Fridays."]);
    assert_lacks(&said, &["staging", "tags"]);
    assert_has(&sandbox.out(&["notes", "--suggest"]), &["Deploy to staging."]);
}

#[test]
fn clear_tells_again_what_other_sessions_said() {
    let sandbox = Sandbox::new();
    session(&sandbox, &["Never log passwords."]);
    let own = session(&sandbox, &["Always sort the imports."]);
    sandbox.send(&own, "SessionEnd", json!({"reason": "clear"}));
    let briefing = sandbox.start(&unique(), "clear");
    assert_has(section(&briefing, "Said in other sessions"), &["Never log passwords."]);
    assert_eq!(briefing.matches("sort the imports").count(), 1, "{briefing}");
}
