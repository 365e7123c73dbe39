//! Syncs that meet trouble.

use std::os::unix::process::CommandExt;

use super::*;

/// Two machines that are in step, and then each get one more prompt.
fn busy_pair(hub: &Hub) -> [Sandbox; 2] {
    ["laptop", "desktop"].map(|name| {
        let machine = hub.machine(name);
        machine.prompt(&unique(), &format!("First on the {name}"));
        hub.join(&machine);
        machine.prompt(&unique(), &format!("Second on the {name}"));
        machine
    })
}

#[track_caller]
fn assert_they_meet(hub: &Hub, [laptop, desktop]: &[Sandbox; 2]) {
    [laptop, desktop, laptop].into_iter().for_each(|machine| drop(sync(machine)));
    assert_eq!(log(laptop), log(desktop));
    assert_has(&listing(laptop), &["Second on the laptop", "Second on the desktop"]);
    assert_eq!(hub.lines().lines().count(), log(laptop).len());
}

#[test]
fn a_push_that_another_machine_overtakes_is_retried() {
    let hub = Hub::new();
    let pair = busy_pair(&hub);
    let [laptop, desktop] = &pair;
    hub.on_push(&format!(
        "rm \"$0\"; env -i PATH=\"$PATH\" HOME={} HOOKCTL_HOME={} {BINARY} sync",
        desktop.home.display(),
        desktop.data.display()
    ));
    assert_has(&sync(laptop), &["sent 1."]);
    assert_has(&listing(laptop), &["Second on the desktop"]);
    assert_they_meet(&hub, &pair);
}

#[test]
fn machines_that_start_at_the_same_moment_all_get_through() {
    let hub = Hub::new();
    let machines = ["a", "b", "c"].map(|name| hub.machine(name));
    machines.iter().for_each(|machine| machine.prompt(&unique(), "Go on"));
    std::thread::scope(|scope| {
        for machine in machines.iter().chain(&machines[..1]) {
            scope.spawn(|| hub.join(machine));
        }
    });
    assert_eq!(hub.lines().lines().count(), 6);
}

#[test]
fn a_remote_that_keeps_refusing_is_quoted_and_nothing_is_lost() {
    let hub = Hub::new();
    let pair = busy_pair(&hub);
    let hook = hub.on_push("echo Over quota; exit 1");
    assert_has(&pair[0].run(&["sync"]).failed(1), &["Over quota", "nothing is lost"]);
    assert_has(&listing(&pair[0]), &["First on the desktop"]);
    fs::remove_file(hook).unwrap();
    assert_they_meet(&hub, &pair);
}

#[test]
fn offline_nothing_is_lost_and_a_wrong_address_is_not_remembered() {
    let hub = Hub::new();
    let pair = busy_pair(&hub);
    hub.sandbox.sh("mv ../memory.git ../away");
    assert_has(&pair[0].run(&["sync"]).failed(1), &["cannot reach", &hub.url]);
    pair[1].run(&["sync", "--remote", "origin"]).failed(1);
    hub.sandbox.sh("mv ../away ../memory.git");
    assert_they_meet(&hub, &pair);
    assert_has(&Sandbox::new().run(&["sync"]).failed(1), &["--remote URL"]);
}

/// A stand-in for git kills the sync that started it, just after one of its steps.
fn kill_after(steps: &[&str]) {
    for step in steps {
        let hub = Hub::new();
        let pair = busy_pair(&hub);
        let (laptop, git) = (&pair[0], hub.sandbox.sh("command -v git"));
        let body = format!(
            "{} \"$@\"; code=$?\ncase \"$*\" in *' {step} '*) kill -9 $PPID;; esac; exit $code",
            git.trim()
        );
        script(&laptop.root.join("bin/git"), &body);
        let mut command = laptop.hookctl(&["sync"]);
        command.env("PATH", laptop.root.join("bin")).process_group(0);
        assert_eq!(feed(&mut command, b"").code, None, "{step}");
        assert_they_meet(&hub, &pair);
        assert_eq!(laptop.sh("find ../data/cache/sync -type f"), "");
    }
}

#[test]
fn a_sync_killed_while_receiving_loses_nothing() {
    kill_after(&["fetch", "pack-objects"]);
}

#[test]
fn a_sync_killed_while_sending_loses_nothing_and_sends_nothing_twice() {
    kill_after(&["fast-import", "push"]);
}

#[test]
fn a_damaged_segment_is_named_and_skipped_and_then_made_good() {
    let hub = Hub::new();
    let [laptop, desktop] = busy_pair(&hub);
    let path = hub.edit("f=$(ls laptop/*/*); head -c 99 $f > cut; mv cut $f; echo $f");
    hub.edit("printf 'no event\\n' | gzip > odd.jsonl.gz; echo Mine > README.md");
    let newcomer = hub.machine("newcomer");
    let ran = hub.try_join(&newcomer, &[]);
    assert_has(&ran.stderr, &[&format!("{} is damaged", path.trim()), "odd.jsonl.gz is damaged"]);
    assert_has(&ran.ok(), &["2 damaged segments"]);
    assert_has(&listing(&newcomer), &["First on the desktop"]);
    assert_lacks(&listing(&newcomer), &["First on the laptop"]);
    for machine in [&desktop, &laptop] {
        assert_has(&machine.run(&["sync"]).stderr, &[path.trim()]);
    }
    sync(&newcomer);
    assert_eq!(log(&newcomer), log(&laptop));
}

#[test]
fn a_branch_that_was_wound_back_or_repacked_is_filled_again() {
    let hub = Hub::new();
    let pair = busy_pair(&hub);
    hub.git("update-ref refs/heads/hookctl-sync hookctl-sync~");
    hub.git("gc -q --aggressive --prune=now");
    assert_has(&pair[1].run(&["sync"]).stderr, &["reading the whole remote"]);
    hub.git("gc -q --aggressive --prune=now");
    assert_they_meet(&hub, &pair);
}

#[test]
fn a_branch_that_is_not_ours_or_is_newer_is_left_alone() {
    let hub = Hub::new();
    hub.sandbox.sh("git push -q ../memory.git main:hookctl-sync");
    let laptop = hub.machine("laptop");
    laptop.prompt("one", "Go on");
    assert_has(&hub.try_join(&laptop, &[]).failed(1), &["left alone"]);
    hub.edit("echo '{\"format\": 2}' > hookctl.json");
    assert_has(&hub.try_join(&laptop, &[]).failed(1), &["upgrade hookctl"]);
    assert_eq!(hub.lines(), "");
}
