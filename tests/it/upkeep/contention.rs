//! An event whose hook exited is in the log exactly once, in order, with the right cycle.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use serde_json::json;

use super::Dice;
use crate::sandbox::*;

/// The payload is in the pipe beforehand, as a starved test might send it after the hook gave up.
fn hook_with(sandbox: &Sandbox, payload: &str) -> Command {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(payload.as_bytes()).unwrap();
    let mut hook = sandbox.hookctl(&["hook"]);
    hook.stdin(reader);
    hook
}

/// Many sessions at once each send a prompt, a compaction and a prompt, while `beside` runs.
fn crowd(sandbox: &Sandbox, writers: usize, beside: impl FnOnce()) {
    let gate = Barrier::new(writers + 1);
    thread::scope(|scope| {
        for session in (0..writers).map(|number| format!("writer-{number:02}")) {
            let gate = &gate;
            scope.spawn(move || {
                gate.wait();
                let compact =
                    sandbox.payload(&session, "SessionStart", json!({"source": "compact"}));
                let prompt = |text| sandbox.prompt_payload(&session, text);
                for payload in [prompt("before"), compact.to_string(), prompt("after")] {
                    let ran: Ran = hook_with(sandbox, &payload).output().unwrap().into();
                    assert_lacks(&ran.stderr, &["nothing was recorded", "bug"]);
                    ran.ok();
                }
            });
        }
        gate.wait();
        beside();
    });
    let mut events = sandbox.events(&[]);
    events.retain(|event| event["session_id"].as_str().is_some_and(|id| id.starts_with("writer")));
    events.sort_by_key(|event| event["seq"].as_u64());
    assert_eq!(events.len(), writers * 3);
    let mut cycle = 1;
    for event in &events {
        cycle += u64::from(event["kind"] == "compaction_detected");
        assert_eq!(event["cycle"], cycle, "{event}");
    }
    events.sort_by_key(|event| event["session_id"].to_string());
    for own in events.chunks(3) {
        assert_eq!([&own[0]["summary"], &own[2]["summary"]], ["before", "after"]);
    }
    assert_eq!((sandbox.cycle(), sandbox.spooled()), (writers as u64 + 1, 0));
    sandbox.assert_intact();
}

/// A store with this many tool calls, put there faster than hooks could.
fn with_output(calls: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.bash("old", "make", &"output ".repeat(200));
    let sql = "WITH RECURSIVE n(i) AS (SELECT 3 UNION ALL SELECT i+1 FROM n WHERE i<=?1)";
    let copies = [
        "INSERT INTO events SELECT i,randomblob(16),time,kind,lane,host,origin,place,session,agent,\
         prompt,head,cycle,fingerprint FROM n,events WHERE seq=2",
        "INSERT INTO texts SELECT i,data FROM n,texts WHERE seq=2",
    ];
    for copy in copies {
        sandbox.database().execute(&format!("{sql} {copy}"), [calls]).unwrap();
    }
    sandbox.checkpoint();
    sandbox
}

#[test]
fn sixty_four_writers_on_a_new_store() {
    crowd(&Sandbox::new(), 64, || ());
}

fn during_a_migration(writers: usize) {
    // A migration holds the lock while the store is still in its earlier format: here, none.
    let sandbox = Sandbox::new();
    write(sandbox.data.join("events.db"), "");
    let lock = sandbox.hold_lock();
    crowd(&sandbox, writers, || {
        while sandbox.spooled() < writers / 2 {
            thread::sleep(Duration::from_millis(5));
        }
        drop(lock);
    });
}

fn during_an_import(writers: usize) {
    let sandbox = Sandbox::new();
    let file = sandbox.root.join("events.jsonl");
    write(&file, with_output(1000).out(&["export", "events"]));
    crowd(&sandbox, writers, || drop(sandbox.out(&["import", file.to_str().unwrap()])));
    assert_eq!(sandbox.events(&["--kind", "tool_used"]).len(), 1000);
}

fn during_upkeep(writers: usize) {
    let sandbox = with_output(1000);
    crowd(&sandbox, writers, || {
        assert_has(&sandbox.out(&["prune", "--older-than", "now"]), &["from 1000 events"]);
        sandbox.out(&["reindex"]);
        sandbox.out(&["forget", "--session", "old", "--yes"]);
    });
    let sandbox = with_output(1000);
    sandbox.garble_root_of("sessions");
    crowd(&sandbox, writers, || {
        assert_has(&sandbox.out(&["doctor", "--repair"]), &["none was lost"])
    });
}

#[test]
fn writers_during_a_migration_an_import_and_upkeep() {
    [during_a_migration, during_an_import, during_upkeep].iter().for_each(|test| test(8));
}

#[test]
#[ignore = "heavy"]
fn sixty_four_writers_during_a_migration_an_import_and_upkeep() {
    [during_a_migration, during_an_import, during_upkeep].iter().for_each(|test| test(64));
}

#[test]
fn while_either_lock_is_held_hooks_spool_and_return() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "free");
    // Neither is let go until the hooks have returned.
    let ours = sandbox.hold_lock();
    sandbox.prompt("s", "our lock");
    sandbox.start("s", "compact");
    drop(ours);
    let theirs = sandbox.database();
    theirs.execute_batch("BEGIN IMMEDIATE").unwrap();
    sandbox.prompt("s", "SQLite's lock");
    assert_eq!(sandbox.spooled(), 3);
    drop(theirs);
    sandbox.prompt("s", "free again");
    assert_eq!(sandbox.spooled(), 0);
    assert_eq!(sandbox.prompts(), ["free", "our lock", "SQLite's lock", "free again"]);
    let cycles: Vec<_> = sandbox.events(&[]).iter().map(|event| event["cycle"].clone()).collect();
    assert_eq!(cycles, [1, 1, 2, 2, 2]);
}

#[test]
fn registered_twice_a_spooled_start_briefs_once() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "first");
    let lock = sandbox.hold_lock();
    for _ in 0..2 {
        assert_has(&sandbox.compact("s"), &["first"]);
        assert_eq!(sandbox.start("s", "compact"), "");
    }
    drop(lock);
    assert_eq!(sandbox.cycle(), 3);
}

fn killed_at_random(runs: usize) {
    let sandbox = Sandbox::new();
    let (mut dice, mut exited, mut killed) = (Dice(9), Vec::new(), 0);
    // Follows how long a hook takes here, so that the kills fall all over its life.
    let mut reach = Duration::from_millis(2);
    for run in 0.. {
        if killed == runs {
            break;
        }
        let payload = sandbox.prompt_payload("s", &run.to_string());
        let mut hook = hook_with(&sandbox, &payload).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(reach * dice.below(1000) as u32 / 1000);
        hook.kill().unwrap();
        if hook.wait().unwrap().success() {
            exited.push(run);
            reach = reach * 9 / 10;
        } else {
            killed += 1;
            reach = reach * 103 / 100;
        }
    }
    let stored: Vec<usize> = sandbox.prompts().iter().map(|run| run.parse().unwrap()).collect();
    assert!(stored.is_sorted_by(|a, b| a < b), "{stored:?}");
    assert!(!exited.is_empty() && exited.iter().all(|run| stored.contains(run)));
    sandbox.assert_intact();
    let answers = sandbox.answers();
    sandbox.out(&["reindex"]);
    assert_eq!(sandbox.answers(), answers);
}

#[test]
fn hooks_killed_at_random_points() {
    killed_at_random(100);
}

#[test]
#[ignore = "heavy"]
fn a_thousand_hooks_killed_at_random_points() {
    killed_at_random(1000);
}

fn beside_a_paused_pager(hooks: usize) {
    let sandbox = with_output(600);
    let mut command = sandbox.hookctl(&["events", "--json", "--limit", "0"]);
    let mut reader = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut pager = BufReader::new(reader.stdout.take().unwrap());
    pager.read_line(&mut String::new()).unwrap();
    for number in 0..hooks {
        sandbox.prompt("s", &number.to_string());
        // Unchecked, it would gain over 10 KB with each.
        assert!(number < 100 || sandbox.size_of("events.db-wal") < 512 * 1024);
    }
    assert!(reader.try_wait().unwrap().is_none());
    assert_eq!(pager.lines().count(), 599);
    assert!(reader.wait().unwrap().success());
}

#[test]
fn the_wal_stays_small_beside_a_paused_pager() {
    beside_a_paused_pager(150);
}

#[test]
#[ignore = "heavy"]
fn the_wal_stays_small_over_twenty_thousand_events_beside_a_paused_pager() {
    beside_a_paused_pager(20_000);
}

#[test]
fn two_hundred_commits_beside_looping_hooks_all_succeed() {
    let sandbox = Sandbox::with_repository();
    sandbox.prompt("s", "work on it");
    let is_done = AtomicBool::new(false);
    let commits = "for n in $(seq 200); do echo $n > README.md; git commit -qam $n; done";
    let ran = thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Relaxed) {
                sandbox.start("s", "compact");
                sandbox.prompt("s", "go on");
            }
        });
        let ran = feed(sandbox.program("sh").args(["-ec", commits]), b"");
        is_done.store(true, Relaxed);
        ran
    });
    ran.ok();

    // A plain `git status` would now refresh the index.
    sandbox.sh("touch -t 200101010000 README.md");
    let changed = || sandbox.project.join(".git/index").metadata().unwrap().modified().unwrap();
    let before = changed();
    sandbox.compact("s");
    assert_eq!(changed(), before);
}
