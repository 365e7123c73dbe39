//! A real file system that fills up or turns read-only. It needs a mount namespace.

use std::io::Write;
use std::process::Command;
use std::{env, fs, thread};

use serde_json::json;

use crate::sandbox::*;

const INSIDE: &str = "HOOKCTL_TEST_HAS_MOUNTS";

/// Runs the calling test again where it may mount, with the data folder on a disk of 2 MB.
fn on_a_small_disk(test: fn(&Sandbox)) {
    if env::var_os(INSIDE).is_some() {
        let sandbox = Sandbox::with_repository();
        sandbox.sh("mkdir ../data; mount -t tmpfs -o size=2m,mode=700 small ../data");
        test(&sandbox);
        return drop(sandbox.sh("umount ../data"));
    }
    let unshared = || {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount"]).env(INSIDE, "1");
        command
    };
    let trial = unshared().args(["mount", "-t", "tmpfs", "trial"]).arg(env::temp_dir()).output();
    if !trial.is_ok_and(|trial| trial.status.success()) {
        // Straight to stderr, past the test runner's capture.
        let _ = writeln!(std::io::stderr(), "skipped: `unshare` cannot mount a disk here");
        return;
    }
    let mut again = unshared();
    again.arg(env::current_exe().unwrap()).args(["--exact", thread::current().name().unwrap()]);
    assert_has(&feed(&mut again, b"").ok(), &["1 passed"]);
}

/// What the user is shown at each prompt.
fn shown_at(sandbox: &Sandbox, session: &str, prompts: usize) -> Vec<String> {
    let send = |_| sandbox.prompt_by(&mut sandbox.hookctl(&["hook"]), session, "lost").ok();
    let replies = parse_lines(&(0..prompts).map(send).collect::<String>());
    assert!(replies.iter().all(|reply| reply.as_object().unwrap().len() == 1), "{replies:?}");
    replies.iter().map(|reply| reply["systemMessage"].as_str().unwrap().to_owned()).collect()
}

fn loses_events_and_says_so_once(sandbox: &Sandbox, harm: &str, remedy: &str, cure: &str) {
    sandbox.prompt("s", "before");
    sandbox.sh(harm);
    sandbox.bash("s", "make", "");
    let call = sandbox.payload("s", "PreCompact", json!({"trigger": "auto"})).to_string();
    assert_eq!(feed(&mut sandbox.hookctl(&["hook"]), call.as_bytes()).ok(), "");
    let [told] = shown_at(sandbox, "s", 3).try_into().unwrap();
    assert_has(&told, &["Nothing is being recorded", remedy]);
    // A session that is told at its start is not told again.
    assert_has(&sandbox.start("other", "startup"), &["Nothing is being recorded"]);
    assert_eq!(shown_at(sandbox, "other", 2), [""; 0]);
    assert_has(&sandbox.out(&["events"]), &["before"]);
    assert_eq!(sandbox.run(&["doctor"]).code, Some(1));

    sandbox.sh(cure);
    sandbox.prompt("s", "after");
    assert_has(&sandbox.compact("s"), &["the record has a gap"]);
    assert_lacks(&sandbox.compact("s"), &["gap"]);
    assert_eq!(sandbox.prompts(), ["before", "after"]);
    sandbox.assert_intact();
}

#[test]
fn a_full_disk() {
    on_a_small_disk(|sandbox| {
        let fill = "cat /dev/zero > ../data/filler || true";
        loses_events_and_says_so_once(sandbox, fill, "free some disk space", "rm ../data/filler");
    });
}

#[test]
fn a_read_only_disk() {
    on_a_small_disk(|sandbox| {
        let [lock, unlock] =
            ["ro", "rw"].map(|mode| format!("mount -o remount,bind,{mode} ../data"));
        loses_events_and_says_so_once(sandbox, &lock, "a disk that can be written", &unlock);
    });
}

#[test]
fn a_disk_that_the_log_itself_fills_keeps_all_that_was_not_reported_lost() {
    on_a_small_disk(|sandbox| {
        fs::write(sandbox.data.join("filler"), vec![1; 1_200_000]).unwrap();
        let (mut kept, mut lost) = (Vec::new(), 0);
        for number in (0..).map(|number: u32| number.to_string()) {
            let prompt = format!("{number}{}", " ".repeat(20_000));
            let ran = sandbox.prompt_by(&mut sandbox.hookctl(&["hook"]), "s", &prompt);
            assert_eq!(ran.code, Some(0));
            if ran.stderr.contains("nothing was recorded") {
                lost += 1
            } else {
                kept.push(number)
            }
            if lost == 5 {
                break;
            }
        }
        fs::remove_file(sandbox.data.join("filler")).unwrap();
        assert!(kept.len() > 10);
        assert_eq!(sandbox.prompts(), kept);
        sandbox.assert_intact();
    });
}

#[test]
fn a_repair_without_room_leaves_what_room_there_is() {
    on_a_small_disk(|sandbox| {
        (0..6).for_each(|_| sandbox.prompt("s", &"word ".repeat(9000)));
        sandbox.garble_root_of("sessions");
        fs::write(sandbox.data.join("filler"), vec![1; 1_400_000]).unwrap();
        assert_has(&sandbox.run(&["doctor", "--repair"]).failed(1), &["a repair needs"]);
        assert!(!sandbox.data.join("damaged").exists());
        sandbox.prompt("s", "meanwhile");
        fs::remove_file(sandbox.data.join("filler")).unwrap();
        assert_has(&sandbox.out(&["doctor", "--repair"]), &["none was lost"]);
        assert_eq!(sandbox.prompts().len(), 7);
    });
}
