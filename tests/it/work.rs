//! `status`, `report`, titles, and the filters that listings and exports share.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, assert_lacks, parse_lines};

const PULL_REQUEST: &str = "https://example.com/dev/parcel/pull/12";

/// Finished work on `euros`, then unfinished work on `retries`.
fn two_branches() -> Sandbox {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git checkout -qb euros");
    sandbox.prompt("one", "Add invoices in <b>euros</b>");
    sandbox.edit("one", "invoice.rs", "a", "b");
    sandbox.out(&["note", "decision", "Totals are whole cents", "--session", "one"]);
    sandbox.bash("one", "git commit -am Euros", "[euros 9e41b07] Bill in euros\n 1 file changed");
    let opened = json!({"stdout": PULL_REQUEST});
    sandbox.tool("one", "Bash", json!({"command": "gh pr create --fill"}), opened);
    sandbox.answer("one", "It is in review.");
    sandbox.send("one", "SessionEnd", json!({"reason": "other"}));
    sandbox.sh("git checkout -qb retries");
    sandbox.prompt("two", "hi");
    sandbox.prompt("two", "Retry uploads after a 503");
    sandbox.edit("two", "retry.rs", "a", "b");
    let todos = json!({"todos": [{"content": "Cap the wait", "status": "pending"}]});
    sandbox.tool("two", "TodoWrite", todos, json!({}));
    sandbox.answer("two", "It retries now.");
    sandbox
}

fn column(rows: &[Value], name: &str) -> Value {
    rows.iter().map(|row| row[name].clone()).collect()
}

#[test]
fn status_tells_where_each_branch_stands() {
    let sandbox = two_branches();
    let rows = sandbox.json_lines(&["status", "--json"]);
    assert_eq!(column(&rows, "branch"), json!(["retries", "euros"]));
    assert_eq!(column(&rows, "live"), json!([true, false]));
    assert_eq!(rows[0]["title"], "Retry uploads after a 503");
    assert_eq!(
        rows[0]["resume"],
        format!("cd {} && claude --resume two", sandbox.project.display())
    );
    assert_eq!((&rows[0]["pull_request"], &rows[1]["open"]), (&json!(null), &json!([])));
    let wanted = ["retries · just now · live", "Cap the wait", PULL_REQUEST, "hookctl resume one"];
    assert_has(&sandbox.out(&["status"]), &wanted);
    assert_has(&sandbox.out(&["status", "-n1"]), &["And 1 more"]);
}

#[test]
fn a_quick_question_does_not_hide_what_is_open() {
    let sandbox = two_branches();
    sandbox.prompt("three", "What does a 503 mean?");
    sandbox.out(&["note", "blocker", "Staging is down", "--session", "three"]);
    sandbox.answer("three", "Try later.");
    let status = sandbox.out(&["status", "--branch", "retries"]);
    assert_has(
        &status,
        &["2 sessions", "Cap the wait", "blocker: Staging is down", "resume three"],
    );
    assert_lacks(&status, &["euros"]);
}

#[test]
fn a_session_that_was_left_in_mid_turn_says_so() {
    let sandbox = two_branches();
    sandbox.prompt("two", "Now cap the wait at a minute");
    assert_lacks(&sandbox.out(&["status"]), &["not finished"]);
    sandbox.send("two", "SessionEnd", json!({"reason": "other"}));
    let status = sandbox.out(&["status"]);
    assert_has(&status, &["Last asked: Now cap the wait"]);
    assert_eq!(status.matches("Open: the last turn was not finished").count(), 1, "{status}");
}

#[test]
fn a_session_that_changes_branch_is_told_under_each() {
    let sandbox = two_branches();
    sandbox.sh("git checkout -qb guide");
    sandbox.prompt("two", "Write the guide for partners");
    sandbox.answer("two", "It is written.");
    let rows = sandbox.json_lines(&["status", "--json", "-n2"]);
    let titles = json!(["Write the guide for partners", "Retry uploads after a 503"]);
    assert_eq!((column(&rows, "title"), column(&rows, "live")), (titles, json!([true, false])));
    assert_lacks(&sandbox.out(&["report", "--branch", "retries"]), &["guide"]);
    assert_lacks(&sandbox.out(&["report", "--branch", "guide"]), &["503", "retry.rs"]);
}

#[test]
fn a_report_says_what_was_asked_decided_and_done() {
    let sandbox = two_branches();
    let wanted = [
        "2 sessions, 1 commit, 2 files edited.",
        "- Asked: Add invoices in \\<b>euros\\</b>\n- Decided: Totals are whole cents\n- Done: `9e41b07` Bill in euros",
        &format!("- Pull request: {PULL_REQUEST}"),
        "- Asked: Retry uploads after a 503\n- Done: edited 1 file: `retry.rs`\n- Open: ",
    ];
    assert_has(&sandbox.out(&["report"]), &wanted);
    assert_has(&sandbox.out(&["report", "--until", "yesterday"]), &["No sessions match"]);
    sandbox.config("[redact]\npatterns = ['whole cents']\n");
    assert_lacks(&sandbox.out(&["report"]), &["whole cents"]);
}

#[test]
fn a_busy_week_fits_and_says_what_it_left_out() {
    let sandbox = Sandbox::with_repository();
    for number in 0..24 {
        let (session, branch) = (format!("s{number}"), format!("topic-{}", number % 12));
        crate::sandbox::write(
            sandbox.project.join(".git/HEAD"),
            format!("ref: refs/heads/{branch}\n"),
        );
        sandbox.prompt(&session, &format!("Rework part {number} of the parser"));
        sandbox.edit(&session, &format!("part{number}.rs"), "a", "b");
        sandbox.answer(&session, "Reworked.");
    }
    let report = sandbox.out(&["report"]);
    assert!(report.lines().count() <= 60, "{report}");
    assert_has(&report, &["24 sessions", "Also worked on: topic-", "Left out for length"]);
    let whole = sandbox.out(&["report", "-n0"]);
    assert_eq!(whole.matches("- Asked").count(), 24);
    assert_lacks(&whole, &["Left out"]);
}

#[test]
fn listings_and_exports_take_the_same_filters() {
    let sandbox = two_branches();
    let second = sandbox.events(&["--session", "two"])[0]["time"].as_str().unwrap().to_owned();
    for filter in [["--session", "tw"], ["--branch", "retries"], ["--since", &second]] {
        for command in [
            "sessions",
            "events",
            "status",
            "report",
            "export events",
            "export session-ctx --out -",
        ] {
            let said = sandbox.out(&command.split(' ').chain(filter).collect::<Vec<_>>());
            assert_has(&said, &["Retry uploads"]);
            assert_lacks(&said, &["Add invoices"]);
        }
    }
    let deltas = sandbox.out(&["export", "delta", "--session", "one", "--out", "deltas"]);
    assert_has(&deltas, &["Wrote 1 delta"]);
    let sessions = sandbox.json_lines(&["sessions", "--json"]);
    assert_eq!(column(&sessions, "branch"), json!(["euros", "retries"]));
}

#[test]
fn one_exported_session_imports_elsewhere_and_is_found_there() {
    let (sandbox, other) = (two_branches(), Sandbox::new());
    let file = sandbox.root.join("one.jsonl");
    sandbox.out(&["export", "events", "--session", "one", "--out", file.to_str().unwrap()]);
    std::fs::remove_dir_all(&sandbox.project).unwrap();
    let said = other.out(&["import", file.to_str().unwrap()]);
    assert_has(&said, &[&format!("{} (1 session)", sandbox.project.display())]);
    let project = said.split("project link ").nth(1).unwrap().split('`').next().unwrap();
    other.out(&["project", "link", project]);
    assert_eq!(
        column(&parse_lines(&other.out(&["sessions", "--json"])), "session_id"),
        json!(["one"])
    );
    assert_has(&other.run(&["resume", "one"]).failed(1), &["another machine"]);
    assert_lacks(&other.out(&["import", file.to_str().unwrap()]), &["project link"]);
}

#[test]
fn help_begins_with_the_daily_commands_and_lists_every_one() {
    let sandbox = Sandbox::new();
    let help = sandbox.out(&["--help"]);
    assert_has(&help, &["Every day:\n  status", "[alias: start]"]);
    let completions = sandbox.out(&["completions", "bash"]);
    let commands = completions.lines().filter_map(|line| line.trim().strip_prefix("hookctl,"));
    let names: Vec<_> = commands.map(|name| name.trim_end_matches(')')).collect();
    assert!(names.len() > 30);
    for name in names.iter().filter(|name| !["help", "start"].contains(name)) {
        assert_has(&help, &[&format!("\n  {name} ")]);
    }
}
