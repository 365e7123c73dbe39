//! `events`, `sessions` and `breadcrumb`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::sandbox::*;

#[test]
fn an_empty_log_says_how_to_get_started() {
    let sandbox = Sandbox::new();
    for command in ["events", "sessions"] {
        assert_has(&sandbox.out(&[command]), &["hookctl install"]);
        assert_eq!(sandbox.out(&[command, "--json"]), "");
    }
}

#[test]
fn filters_choose_events() {
    let sandbox = Sandbox::new();
    sandbox.prompt("alpha-1", "one");
    sandbox.compact("alpha-1");
    sandbox.prompt("alps-2", "two");
    let count = |filters: &[&str]| sandbox.events(filters).len();
    assert_eq!(count(&["--session", "alph"]), 3);
    assert_eq!(count(&["--kind", "prompt_submitted"]), 2);
    assert_eq!(count(&["--cycle", "2"]), 2);
    assert_eq!(count(&["--since", "2h", "--until", "2999-01-01"]), 4);
    assert_eq!(count(&["--since", "yesterday"]), 4);
    assert_eq!(count(&["--until", "2020-01-01 14:30"]), 0);
    assert_eq!(sandbox.json_lines(&["events", "--json", "--limit", "1"])[0]["summary"], "two");
    assert_has(&sandbox.run(&["events", "--session", "alp"]).failed(1), &["alpha-1", "alps-2"]);
}

#[test]
fn a_table_fits_the_terminal_and_cannot_steer_it() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", &format!("\x1b[2Jwiped\x1b]0;title\x07 {}", "語".repeat(90)));
    let table = feed(sandbox.hookctl(&["events"]).env("COLUMNS", "80"), b"").ok();
    assert_has(&table, &["wiped 語", "…"]);
    assert_lacks(&table, &["\x1b", "\x07"]);
    assert!(table.lines().all(|line| unicode_width::UnicodeWidthStr::width(line) <= 80));
}

#[test]
fn times_in_a_table_are_local() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "one");
    let time: chrono::DateTime<chrono::Utc> =
        sandbox.events(&[])[0]["time"].as_str().unwrap().parse().unwrap();
    let table = feed(sandbox.hookctl(&["events"]).env("TZ", "XXX-05:30"), b"").ok();
    assert_has(&table, &[&(time + chrono::TimeDelta::minutes(330)).format("%H:%M:%S").to_string()]);
}

#[test]
fn follow_prints_new_events_and_ends_with_its_pipe() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "before");
    let mut follow =
        sandbox.hookctl(&["events", "--follow", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follow.stdout.take().unwrap()).lines();
    assert_has(&lines.next().unwrap().unwrap(), &["before"]);
    sandbox.prompt("s", "after");
    assert_has(&lines.next().unwrap().unwrap(), &["after"]);
    drop(lines);
    sandbox.prompt("s", "unread");
    assert!(follow.wait().unwrap().success());
}

#[test]
fn sessions_without_work_are_not_listed() {
    let sandbox = Sandbox::new();
    sandbox.start("idle", "startup");
    sandbox.prompt("busy", "Fix the parser.");
    let sessions = sandbox.json_lines(&["sessions", "--json"]);
    assert_eq!(sessions.len(), 1);
    assert_eq!(sessions[0]["title"], "Fix the parser.");
}

#[test]
fn a_sessions_work_type_follows_its_new_work() {
    let sandbox = Sandbox::new();
    let work_type = || sandbox.json_lines(&["sessions", "--json"])[0]["work_type"].clone();
    sandbox.prompt("s", "Good morning to you.");
    assert_eq!([work_type(), work_type()], ["discussion"; 2]);
    sandbox.edit("s", "README.md", "a", "b");
    assert_eq!(work_type(), "documentation");
}

#[test]
fn the_session_comes_from_the_flag_then_the_environment_then_the_newest_with_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.prompt("older", "one");
    sandbox.prompt("newer", "two");
    let inside =
        |args| feed(sandbox.hookctl(args).env("CLAUDE_CODE_SESSION_ID", "older"), b"").ok();
    assert_has(&inside(&["breadcrumb", "--session", "new"]), &["s_newer/c_1/g_none/p_0"]);
    assert_has(&inside(&["breadcrumb"]), &["s_older/"]);
    let guessed = sandbox.run(&["breadcrumb"]);
    assert_has(&(guessed.stdout + &guessed.stderr), &["s_newer/", "warning"]);
}
