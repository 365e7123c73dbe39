//! A disk that is full, cannot be written, or cannot take a WAL.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::sandbox::*;

const NOBODY: u32 = 65534;

/// The hook, with no file allowed past this many blocks.
pub fn with_little_room(sandbox: &Sandbox, blocks: u32) -> Command {
    let mut shell = sandbox.program("sh");
    shell.args(["-c", &format!("ulimit -f {blocks}; exec \"$0\" hook"), BINARY]);
    shell
}

/// Makes the data folder read-only, and gives a way to run hookctl that this binds. Root is bound
/// by no permissions, so it runs as nobody, from a link that nobody can reach.
fn read_only(sandbox: &Sandbox) -> impl Fn(&[&str]) -> Command {
    sandbox.sh("chmod -R a+rX ..; chmod -R a-w ../data; chmod a+w ../tmp");
    let binary = sandbox.root.join("hookctl");
    if !binary.exists() && fs::hard_link(BINARY, &binary).is_err() {
        sandbox.sh(&format!("cp '{BINARY}' ../hookctl"));
    }
    move |args| {
        let mut command = sandbox.program(&binary);
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.args(args);
        command
    }
}

#[test]
fn with_no_room_the_hook_exits_0_and_the_store_stays_whole() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "before");
    let mut expected = vec!["before".to_owned()];
    let mut fates = Vec::new();
    for blocks in [0, 1, 8, 64, 80, 100, 130, 160, 200, 4000] {
        let prompt = format!("{blocks}{}", " ".repeat(3000));
        let ran = sandbox.prompt_by(&mut with_little_room(&sandbox, blocks), "s", &prompt);
        assert!(ran.code == Some(0) && ran.stderr.lines().count() <= 1, "{ran:?}");
        let is_lost = ran.stderr.contains("nothing was recorded");
        expected.extend((!is_lost).then(|| blocks.to_string()));
        fates.push((is_lost, ran.stderr.is_empty()));
    }
    fates.dedup();
    assert_eq!(fates, [(true, false), (false, false), (false, true)], "lost, spooled, stored");
    assert_eq!(sandbox.prompts(), expected);
    sandbox.assert_intact();
}

#[test]
fn a_read_only_store_can_be_read_and_is_left_whole() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Pick the plum tree bare");
    sandbox.checkpoint();
    for (has_wal, has_index) in [(false, false), (true, true), (true, false)] {
        sandbox.sh(if has_index { "" } else { "rm -f ../data/events.db-shm" });
        let hookctl = read_only(&sandbox);
        let ran = sandbox.prompt_by(&mut hookctl(&["hook"]), "s", "lost");
        assert_eq!((ran.code, ran.stderr.lines().count()), (Some(0), 1), "{ran:?}");
        assert_has(&ran.stderr, &["nothing was recorded", "permissions"]);
        for args in [&["events"][..], &["sessions"], &["search", "plum"], &["export", "events"]] {
            assert_has(&feed(&mut hookctl(args), b"").ok(), &["plum"]);
        }
        assert_eq!(feed(&mut hookctl(&["events"]), b"").ok().contains("in the WAL"), has_wal);
        feed(&mut hookctl(&["forget", "--yes"]), b"").failed(1);
        sandbox.sh("chmod -R u+w ../data");
        sandbox.prompt("s", "in the WAL");
    }
    assert_eq!(
        sandbox.prompts(),
        ["Pick the plum tree bare", "in the WAL", "in the WAL", "in the WAL"]
    );
}

#[test]
fn a_rollback_journal_stays_in_force() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "with a WAL");
    sandbox.out(&["export", "delta"]);
    sandbox.config("[store]\njournal_mode = 'delete'");
    sandbox.out(&["export", "delta"]);
    assert!(!sandbox.data.join("exports.db-wal").exists());
    let has_wal = || sandbox.data.join("events.db-wal").exists();
    for number in 0..100 {
        sandbox.prompt("s", &format!("plum {number}"));
        assert!(!has_wal());
    }
    // Nor does a config that is lost undo the choice.
    sandbox.config("");
    sandbox.out(&["forget", "--match", "plum 99", "--yes"]);
    sandbox.assert_nowhere("plum 99");
    sandbox.garble_root_of("events");
    sandbox.out(&["doctor", "--repair"]);
    sandbox.prompt("s", "last");
    assert_eq!((sandbox.prompts().len(), has_wal()), (102, false));
}

#[test]
fn the_spool_and_the_diagnostic_log_are_bounded() {
    let sandbox = Sandbox::new();
    write(sandbox.data.join("events.db"), "no database, ".repeat(99));
    write(sandbox.data.join("hookctl.log"), "an old warning\n".repeat(20_000));
    sandbox.sh("mkdir ../data/spool; cd ../data/spool; seq -f %g.json 10000 | xargs touch");
    sandbox.bash("s", "make", "");
    assert_eq!(sandbox.spooled(), 10_000);
    sandbox.prompt("s", "a prompt still gets in");
    assert_eq!(sandbox.spooled(), 10_001);
    assert_has(&fs::read_to_string(sandbox.data.join("hookctl.log")).unwrap(), &["spool is full"]);
    assert!(sandbox.size_of("hookctl.log") < 2000);
}

#[test]
fn no_field_makes_a_spooled_event_large() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "first");
    let _lock = sandbox.hold_lock();
    let huge = format!("/{}", "long/".repeat(100_000));
    for field in ["cwd", "session_id", "agent_id", "prompt_id", "tool_name", "tool_use_id", "other"]
    {
        sandbox.send("s", "PostToolUse", serde_json::json!({field: huge}));
    }
    let files = super::files_under(&sandbox.data.join("spool"));
    assert_eq!(files.len(), 7);
    assert!(files.iter().all(|file| file.metadata().unwrap().len() < 20_000));
}
