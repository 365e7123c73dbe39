//! A damaged store, or one from a newer version.

use std::fs;
use std::os::unix::fs::FileExt;

use super::{Dice, files_under};
use crate::sandbox::*;

const PAGE: u64 = 2048;
const PROMPTS: usize = 60;

impl Sandbox {
    fn overwrite(&self, at: u64, bytes: &[u8]) {
        let file = fs::File::options().write(true).open(self.data.join("events.db")).unwrap();
        file.write_all_at(bytes, at).unwrap();
    }

    pub(super) fn garble_root_of(&self, name: &str) {
        let sql = "SELECT rootpage FROM sqlite_schema WHERE name=?";
        let root: u32 = self.database().query_row(sql, [name], |row| row.get(0)).unwrap();
        self.checkpoint();
        self.overwrite((u64::from(root) - 1) * PAGE, &[0xa5; PAGE as usize]);
    }

    /// Another sandbox with a copy of this one's store.
    fn copy(&self) -> Self {
        let mut copy = Self::new();
        copy.project.clone_from(&self.project);
        for file in files_under(&self.data) {
            write(copy.data.join(file.file_name().unwrap()), fs::read(&file).unwrap());
        }
        copy
    }
}

/// Rows of many sizes, some over several pages, and one compaction. All are in the main file.
fn filled() -> Sandbox {
    let sandbox = Sandbox::new();
    for number in 0..PROMPTS {
        sandbox.prompt("s", &format!("{number} {}", "語 word ".repeat(number * number / 4)));
    }
    sandbox.start("s", "compact");
    sandbox.checkpoint();
    sandbox
}

#[test]
fn hooks_spool_and_a_repair_loses_nothing_that_is_still_on_the_disk() {
    let sound = filled();
    let events = sound.events(&[]);
    let harms: [fn(&Sandbox); 7] = [
        |store| store.overwrite(18, &[0x41]),
        |store| store.overwrite(0, &[0; 100]),
        |store| store.overwrite(0, &[0x5a; PAGE as usize]),
        |store| store.overwrite(60, &[0x5a; 4]),
        |store| store.garble_root_of("events"),
        |store| store.garble_root_of("texts"),
        |store| store.database().execute_batch("DROP TABLE places").unwrap(),
    ];
    for (number, harm) in harms.into_iter().enumerate() {
        let sandbox = sound.copy();
        harm(&sandbox);
        let damaged = fs::read(sandbox.data.join("events.db")).unwrap();
        let ran = sandbox.prompt_by(&mut sandbox.hookctl(&["hook"]), "s", "meanwhile");
        assert_eq!((ran.code, sandbox.spooled()), (Some(0), 1), "{number}: {ran:?}");
        assert_has(&ran.stderr, &["damaged", "doctor --repair"]);
        assert_has(&sandbox.run(&["doctor"]).stdout, &["damaged", "doctor --repair"]);

        assert_has(&sandbox.out(&["doctor", "--repair"]), &["Salvaged 62 events", "none was lost"]);
        sandbox.assert_intact();
        let after = sandbox.events(&[]);
        assert_eq!(after[..events.len()], events, "{number}");
        assert_eq!((&after[events.len()]["summary"], sandbox.cycle()), (&"meanwhile".into(), 2));
        let kept = files_under(&sandbox.data.join("damaged"));
        assert!(kept.iter().any(|file| fs::read(file).unwrap() == damaged), "{number}");
        assert_has(&sandbox.out(&["doctor", "--repair"]), &["needs no repair"]);
        sandbox.prompt("s", "afterwards");
        assert!(sandbox.spooled() == 0 && sandbox.size_of("events.db-wal") > 0, "{number}");
    }
}

#[test]
fn a_repair_names_what_bad_pages_cost_and_invents_nothing() {
    let sound = filled();
    let events = sound.events(&[]);
    let (mut dice, mut losses) = (Dice(5), 0);
    for _ in 0..12 {
        let sandbox = sound.copy();
        for _ in 0..3 {
            let noise: Vec<_> = (0..PAGE).map(|_| dice.below(256) as u8).collect();
            sandbox.overwrite(dice.below(sound.size_of("events.db") / PAGE) * PAGE, &noise);
        }
        let report = sandbox.out(&["doctor", "--repair"]);
        sandbox.assert_intact();
        let after = sandbox.events(&["--kind", "prompt_submitted"]);
        assert!(after.iter().all(|event| events.contains(event)) && !after.is_empty());
        assert!(after.len() == PROMPTS || report.contains("Lost "), "{report}");
        losses += PROMPTS - after.len();
    }
    assert!(losses > 0);
}

#[test]
fn a_file_cut_short_or_replaced_is_repaired_too() {
    let sound = filled();
    let whole = fs::read(sound.data.join("events.db")).unwrap();
    for (bytes, has_some) in
        [(&whole[..whole.len() / 2 + 7], true), (&b"no database".repeat(99), false), (b"", false)]
    {
        let sandbox = sound.copy();
        write(sandbox.data.join("events.db"), bytes);
        sandbox.prompt("s", "meanwhile");
        assert_has(&sandbox.out(&["doctor", "--repair"]), &[" to #62", "kept in"]);
        // The numbers of lost events are not given out again.
        assert!(sandbox.events(&[]).last().unwrap()["seq"].as_u64() > Some(62));
        let prompts = sandbox.prompts();
        assert_eq!((prompts.len() > 1, prompts.last().unwrap().as_str()), (has_some, "meanwhile"));
    }
}

#[test]
fn a_repair_takes_in_the_wal_and_keeps_things_forgotten() {
    let sandbox = filled();
    sandbox.prompt("s", "plum");
    sandbox.out(&["forget", "--match", "plum", "--yes"]);
    sandbox.garble_root_of("events_by_session");
    let only_in_wal =
        r#"DROP TRIGGER texts_update; UPDATE texts SET data='{"prompt":"newer"}' WHERE seq=2"#;
    sandbox.database().execute_batch(only_in_wal).unwrap();
    assert_has(&sandbox.out(&["doctor", "--repair"]), &["Salvaged"]);
    sandbox.prompt("s", "a plum again");
    assert_eq!(sandbox.prompts()[0], "newer");
    sandbox.assert_nowhere("plum");
}

#[test]
fn a_store_from_a_newer_version_is_never_written_to() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "before");
    sandbox.database().pragma_update(None, "user_version", 99).unwrap();
    let store_files = || {
        let files = ["events.db", "events.db-wal", "events.db-shm"];
        files.map(|name| fs::read(sandbox.data.join(name)).ok())
    };
    // While the new number is only in the WAL, SQLite must rebuild that file's index to read it.
    for untouched in [2, 3] {
        let before = store_files();
        let ran = sandbox.prompt_by(&mut sandbox.hookctl(&["hook"]), "s", "meanwhile");
        assert_has(&ran.stderr, &["newer hookctl", "upgrade"]);
        for args in
            [&["events"][..], &["reindex"], &["prune"], &["doctor", "--repair"], &["forget", "-y"]]
        {
            assert_has(&sandbox.run(args).failed(1), &["newer hookctl"]);
        }
        assert!(store_files()[..untouched] == before[..untouched]);
        sandbox.checkpoint();
    }
    sandbox.database().pragma_update(None, "user_version", 1).unwrap();
    sandbox.checkpoint();
    assert_eq!(sandbox.prompts(), ["before", "meanwhile", "meanwhile"]);
}

#[test]
fn bad_files_in_the_spool_hold_up_nothing() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "first");
    let spool = sandbox.data.join("spool");
    write(spool.join("0-cut.json"), "{\"header\":");
    write(spool.join("0-folder.json/inside"), "");
    // No process has so high a number.
    write(spool.join("0-dead.4194305.tmp"), "{");
    let being_written = spool.join(format!("0-alive.{}.tmp", std::process::id()));
    write(&being_written, "{");
    sandbox.prompt("s", "second");
    assert_eq!(sandbox.prompts(), ["first", "second"]);
    assert!(being_written.exists() && spool.join("0-cut.broken").exists());
    assert!(!spool.join("0-dead.4194305.tmp").exists());
}

#[test]
fn a_garbled_name_or_ledger_stops_no_recording() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "first");
    write(sandbox.data.join("machine"), [0xff, 0xfe, 0]);
    write(sandbox.data.join("exports.db"), "no database ".repeat(99));
    sandbox.prompt("s", "second");
    assert_eq!(sandbox.prompts(), ["first", "second"]);
    assert_has(&sandbox.run(&["doctor"]).stdout, &["exports.db: it is damaged", "delete it"]);
}
