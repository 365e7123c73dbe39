//! What happens beside a busy store or a `forget` is neither missed nor left behind.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::sandbox::*;

#[test]
fn a_briefing_reads_what_waits_in_the_spool_without_its_forgotten_text() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Use Postgres for the cache layer.");
    sandbox.out(&["forget", "--match", "zebrafish", "--yes"]);
    let _lock = sandbox.hold_lock();
    sandbox.prompt("s", "No, scrap that. Use Redis for zebrafish instead.");
    assert_has(&sandbox.compact("s"), &["Use Redis for [FORGOTTEN] instead", "busy"]);
    sandbox.prompt("t", "Now make the uploads retry.");
    sandbox.edit("t", "upload.py", "a", "b");
    sandbox.send("t", "SessionEnd", json!({"reason": "other"}));
    assert_has(&sandbox.start("u", "startup"), &["make the uploads retry"]);
}

#[test]
fn forget_waits_for_a_writer_that_has_read_the_text_and_then_removes_its_file() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "The codename is zebrafish.");
    let writer = fs::File::create(sandbox.data.join("derived.lock")).unwrap();
    writer.lock_shared().unwrap();
    let mut forget = sandbox.hookctl(&["forget", "--match", "zebrafish", "--yes"]);
    let mut forget = forget.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut notices = BufReader::new(forget.stderr.take().unwrap()).lines();
    assert_has(&notices.next().unwrap().unwrap(), &["waiting"]);
    write(sandbox.data.join("cache/timeline.html"), "zebrafish");
    drop(writer);
    assert!(forget.wait().unwrap().success());
    sandbox.assert_nowhere("zebrafish");
}

#[test]
fn every_writer_of_a_derived_file_waits_for_a_sweep() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Feed the quokka.");
    let sweep = fs::File::create(sandbox.data.join("derived.lock")).unwrap();
    sweep.lock().unwrap();
    let commands =
        [&["timeline"][..], &["search", "quokka"], &["export", "events", "--out", "log.jsonl"]];
    let start = |args| sandbox.hookctl(args).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    let mut writers = commands.map(|args| start(args).unwrap());
    for writer in &mut writers {
        let mut notices = BufReader::new(writer.stderr.as_mut().unwrap()).lines();
        assert_has(&notices.next().unwrap().unwrap(), &["waiting"]);
    }
    drop(sweep);
    assert!(writers.iter_mut().all(|writer| writer.wait().unwrap().success()));
}

#[test]
fn work_dated_in_the_future_gives_way_to_new_work_and_can_be_forgotten() {
    let (ahead, sandbox) = (Sandbox::new(), Sandbox::new());
    let cwd = &sandbox.project;
    ahead.send("old", "UserPromptSubmit", json!({"cwd": cwd, "prompt": "Feed the zebrafish."}));
    let mut lines = ahead.json_lines(&["export", "events", "--all"]);
    lines.iter_mut().for_each(|line| line["time"] = "2999-01-01T00:00:00Z".into());
    let lines: String = lines.iter().map(|line| format!("{line}\n")).collect();
    write(sandbox.root.join("ahead.jsonl"), lines);
    sandbox.out(&["import", "../ahead.jsonl"]);
    sandbox.prompt("new", "Make the uploads retry.");
    assert_eq!(sandbox.prompts(), ["Feed the zebrafish.", "Make the uploads retry."]);
    sandbox.out(&["forget", "--all", "--yes"]);
    sandbox.assert_nowhere("zebrafish");
    sandbox.prompt("old", "It goes on.");
    assert_eq!(sandbox.prompts(), ["(erased)", "(erased)", "It goes on."]);
}
