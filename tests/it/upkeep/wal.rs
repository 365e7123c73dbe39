//! The newest events are only in the WAL, and SQLite drops them silently if that is harmed.

use std::fs;

use super::files_under;
use crate::sandbox::*;

/// With a compaction and a rule among the events that only the WAL has.
fn recent() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "old");
    sandbox.checkpoint();
    sandbox.prompt("s", &"long ".repeat(2000));
    sandbox.start("s", "compact");
    sandbox.out(&["note", "rule", "No new dependencies.", "--session", "s"]);
    (0..5).for_each(|number| sandbox.prompt("s", &number.to_string()));
    sandbox
}

#[test]
fn the_events_behind_a_bad_byte_are_taken_back() {
    // The header's magic and salt, a frame's header, and a page.
    let places = [0, 17, 32 + 2072 * 30 + 9, 32 + 2072 * 16 + 900];
    for (at, first) in places.into_iter().zip(["hook", "prune", "events", "hook"]) {
        let sandbox = recent();
        let (events, wal) = (sandbox.events(&[]), sandbox.data.join("events.db-wal"));
        let mut bytes = fs::read(&wal).unwrap();
        bytes[at] ^= 0x55;
        write(&wal, bytes);
        let ran = match first {
            "hook" => sandbox.prompt_by(&mut sandbox.hookctl(&["hook"]), "s", "next"),
            command => sandbox.run(&[command]),
        };
        assert_has(&ran.stderr, &["had dropped", "all were recovered"]);
        assert_eq!(sandbox.events(&[])[..events.len()], events, "{at}");
        assert_eq!(sandbox.cycle(), 2);
        let answers = sandbox.answers();
        sandbox.out(&["reindex"]);
        assert_eq!(sandbox.answers(), answers);
        assert_lacks(&sandbox.start("t", "startup"), &["power cut"]);
    }
}

#[test]
fn what_cannot_be_taken_back_is_told_once_and_keeps_its_numbers() {
    let sandbox = recent();
    fs::remove_file(sandbox.data.join("events.db-wal")).unwrap();
    assert_has(&sandbox.run(&["doctor"]).stdout, &["had dropped #3 to #10", "lost 8 events"]);
    assert_has(&sandbox.start("t", "startup"), &["has lost 8 events"]);
    assert_lacks(&sandbox.start("u", "startup"), &["has lost"]);
    let numbers: Vec<_> = sandbox.events(&[]).iter().map(|event| event["seq"].clone()).collect();
    assert_eq!(numbers, [2, 11, 12]);
}

#[test]
fn an_emptied_database_does_not_take_its_wal_with_it() {
    let sandbox = recent();
    let prompts = sandbox.prompts();
    write(sandbox.data.join("events.db"), "");
    assert_has(&sandbox.start("t", "startup"), &["doctor --repair"]);
    assert_has(&sandbox.out(&["doctor", "--repair"]), &["Salvaged"]);
    assert!(sandbox.prompts().ends_with(&prompts[1..]));
    assert_eq!(files_under(&sandbox.data.join("damaged")).len(), 2);
}

#[test]
fn a_deleted_database_is_a_fresh_start() {
    let sandbox = recent();
    fs::remove_file(sandbox.data.join("events.db")).unwrap();
    let ran = sandbox.prompt_by(&mut sandbox.hookctl(&["hook"]), "s", "anew");
    assert_has(&ran.stderr, &["was deleted"]);
    assert_eq!(sandbox.prompts(), ["anew"]);
}
