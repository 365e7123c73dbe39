//! What machines have in common after syncing.

use std::net::TcpListener;
use std::os::fd::OwnedFd;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use super::*;

fn in_random_order(seed: u8) {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let hub = Hub::new();
    let machines = ["laptop", "desktop", "container"].map(|name| hub.machine(name));
    let (mut cycles, mut compactions) = ([1; 3], 0);
    let mut crumbs = Vec::new();
    machines.iter().for_each(|machine| drop(machine.start(&unique(), "startup")));
    for _ in 0..24 {
        let at = random.random_range(0..3);
        let (machine, session) = (&machines[at], unique());
        match random.random_range(0..4) {
            0 => {
                machine.prompt(&session, "Go on");
                crumbs.push(machine.events(&["--session", &session])[0]["breadcrumb"].clone());
            }
            1 => {
                machine.compact(&session);
                compactions += 1;
            }
            _ => drop(hub.join(machine)),
        }
        let before = std::mem::replace(&mut cycles[at], cycle(machine));
        assert!(cycles[at] >= before);
    }
    [0, 1, 2, 0, 1].iter().for_each(|&at| drop(hub.join(&machines[at])));
    let whole = log(&machines[0]);
    assert_eq!(hub.lines().lines().count(), whole.len(), "an event travelled twice");
    for machine in &machines {
        assert_eq!(log(machine), whole);
        assert_eq!(cycle(machine), 1 + compactions);
        assert_eq!(machine.json_lines(&["project", "--all", "--json"]).len(), 1);
        assert_has(&sync(machine), &["received 0 events, sent 0."]);
    }
    for crumb in crumbs {
        assert_has(&machines[2].out(&["show", crumb.as_str().unwrap()]), &["Go on"]);
    }
    hub.git("fsck --strict");
}

#[test]
fn three_machines_agree_in_one_order() {
    in_random_order(1);
}

#[test]
fn three_machines_agree_in_another_order() {
    in_random_order(2);
}

#[test]
fn three_machines_agree_in_a_third_order() {
    in_random_order(3);
}

#[test]
fn it_works_over_git_daemon() {
    let hub = Hub::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("git://{}/memory.git", listener.local_addr().unwrap());
    let mut daemon = hub.sandbox.program("git");
    daemon.args(["daemon", "--inetd", "--export-all", "--enable=receive-pack"]);
    daemon.arg("--log-destination=none").arg(format!("--base-path={}", hub.sandbox.root.display()));
    // As inetd would: the port is ours from the start, and no server outlives the test.
    std::thread::spawn(move || {
        for socket in listener.incoming().map(|stream| OwnedFd::from(stream.unwrap())) {
            let mut serving = daemon.stdin(socket.try_clone().unwrap()).stdout(socket).spawn();
            daemon.stdin(std::process::Stdio::null()).stdout(std::process::Stdio::null());
            serving.as_mut().unwrap().wait().unwrap();
        }
    });
    let machines = ["laptop", "desktop"].map(|name| hub.machine(name));
    for machine in machines.iter().cycle().take(4) {
        machine.start(&unique(), "startup");
        calm(machine.run(&["sync", "--remote", &url]));
    }
    assert_has(&sync(&machines[0]), &["received 1 event, sent 0."]);
    assert_eq!(log(&machines[0]), log(&machines[1]));
}

#[test]
fn a_new_remote_gets_everything_even_from_a_machine_that_is_gone() {
    let (old, new) = (Hub::new(), Hub::new());
    let [container, laptop, desktop] = ["container", "laptop", "desktop"].map(|m| old.machine(m));
    container.prompt("one", "From the container");
    old.join(&container);
    old.join(&laptop);
    assert_has(&new.join(&laptop), &["2 events will leave"]);
    new.join(&desktop);
    assert_eq!(log(&desktop), log(&container));
}

#[test]
fn a_copied_data_folder_and_its_original_both_get_through() {
    let hub = Hub::new();
    let [original, copy] = ["laptop"; 2].map(|name| hub.machine(name));
    original.prompt("one", "Before the copy");
    hub.join(&original);
    original.prompt("one", "Not yet sent when it was copied");
    copy.sh(&format!("cp -R {}/. ../data", original.data.display()));
    original.prompt("two", "On the original");
    copy.prompt("three", "On the copy");
    [&original, &copy, &original].into_iter().for_each(|machine| drop(sync(machine)));
    assert_eq!(log(&original), log(&copy));
    assert_has(&listing(&copy), &["On the original", "On the copy"]);
    assert_eq!(hub.lines().lines().count(), log(&copy).len());
}

#[test]
fn a_store_restored_from_a_backup_regains_its_events_and_sends_its_new_ones() {
    let hub = Hub::new();
    let laptop = hub.machine("laptop");
    laptop.prompt("one", "In the backup");
    laptop.sh("mkdir ../backup; cp ../data/events.db* ../backup");
    laptop.prompt("one", "Only on the remote");
    hub.join(&laptop);
    laptop.sh("rm ../data/events.db*; cp ../backup/* ../data");
    laptop.prompt("one", "Under a number that was used before");
    let ran = laptop.run(&["sync"]);
    assert_has(&ran.stderr, &["the store was replaced"]);
    assert_has(&ran.ok(), &["received 1 event, sent 1."]);
    assert_has(&hub.lines(), &["Under a number"]);
}

#[test]
fn the_users_branches_config_and_git_settings_are_no_matter() {
    let hub = Hub::new();
    hub.sandbox.sh("git tag v1; git push -q ../memory.git main v1 main:old/hookctl-sync");
    let others = hub.git("for-each-ref");
    let [laptop, desktop] = ["laptop", "desktop"].map(|name| hub.machine(name));
    let hooks = desktop.home.join("hooks");
    for hook in ["pre-commit", "pre-push", "reference-transaction"] {
        // The remote is on this disk, so its side of the push reads the same settings.
        script(&hooks.join(hook), "case $PWD in *memory.git) ;; *) exit 1;; esac");
    }
    write(desktop.home.join(".config/git/attributes"), "* text eol=crlf\n");
    let settings = format!(
        "[core]\nhooksPath={}\nautocrlf=true\n[user]\nuseConfigOnly=true\n[commit]\ngpgSign=true\n\
         [push]\ngpgSign=true\ndefault=matching\nfollowTags=true\npushOption=ci.skip\n\
         [transfer]\nfsckObjects=true\n[fetch]\nprune=true\n[safe]\nbareRepository=explicit\n\
         [init]\ndefaultObjectFormat=sha256\ndefaultRefFormat=reftable\n[color]\nui=always\n",
        hooks.display()
    );
    write(desktop.home.join(".gitconfig"), settings);
    desktop.config("# Mine\n");
    for machine in [&desktop, &laptop, &desktop, &laptop] {
        machine.prompt(&unique(), "Go on");
        let mut command = machine.hookctl(&["sync", "--remote", &hub.url]);
        calm(feed(command.env("GIT_DIR", ".git").env("GIT_WORK_TREE", "."), b""));
    }
    sync(&desktop);
    assert_eq!(log(&laptop), log(&desktop));
    assert_eq!(hub.git("for-each-ref | grep -v refs/heads/hookctl-sync"), others);
    assert_eq!(desktop.sh("cat ../data/config.toml; git status --short"), "# Mine\n");
}

#[test]
fn a_fresh_start_is_briefed_on_the_other_machines_newer_work() {
    let hub = Hub::new();
    let [laptop, desktop] = ["laptop", "desktop"].map(|name| hub.machine(name));
    let work = |machine: &Sandbox, session: &str, prompt: &str, file: &str| {
        machine.start(session, "startup");
        machine.prompt(session, prompt);
        machine.edit(session, file, "old", "new");
    };
    let run = |machine: &Sandbox, session: &str, verdict: &str, counts: &str| {
        let output = format!(
            "test retries ... {verdict}\n\ntest result: {verdict}. {counts}; 0 ignored; 0 measured; 0 filtered out"
        );
        machine.bash(session, "cargo test", &format!("running 1 test\n{output}"));
    };
    work(&laptop, "morning", "Rename the parser.", "parser.rs");
    work(&desktop, "day", "Make uploads retry.", "upload.rs");
    run(&desktop, "day", "FAILED", "0 passed; 1 failed");
    desktop.out(&["note", "rule", "Lint before every commit.", "--session", "day"]);
    laptop.send("morning", "SessionEnd", json!({"reason": "prompt_input_exit"}));
    [&desktop, &laptop].into_iter().for_each(|machine| drop(hub.join(machine)));
    let briefing = laptop.start("evening", "startup");
    let there = format!("on desktop in {}", desktop.project.display());
    assert_has(briefing.lines().next().unwrap(), &[&there]);
    assert_has(&briefing, &["> Make uploads retry.", "upload.rs", "Lint before", "failing"]);
    run(&laptop, "evening", "ok", "1 passed; 0 failed");
    let briefing = laptop.start("night", "startup");
    assert_has(&briefing, &["> Make uploads retry."]);
    assert_lacks(&briefing, &["failing since"]);
}

#[test]
fn pruning_one_machine_prunes_no_other() {
    let hub = Hub::new();
    let machines = ["laptop", "desktop", "later"].map(|name| hub.machine(name));
    let [laptop, desktop, _] = &machines;
    laptop.bash("one", "ls", &"bulky output\n".repeat(50));
    [laptop, desktop].into_iter().for_each(|machine| drop(hub.join(machine)));
    laptop.out(&["prune", "--older-than", "now"]);
    machines.iter().for_each(|machine| drop(hub.join(machine)));
    let is_whole = machines.each_ref().map(|machine| listing(machine).contains("bulky output"));
    assert_eq!(is_whole, [false, true, true]);
    assert_lacks(&listing(desktop), &["output_pruned"]);
}

#[test]
fn a_remote_may_use_sha256() {
    let hub = Hub::new();
    hub.sandbox.sh("rm -rf ../memory.git; git init -q --bare --object-format=sha256 ../memory.git");
    let (laptop, desktop) = (hub.machine("laptop"), hub.machine("desktop"));
    for prompt in ["Round the totals", "Now the tax"] {
        laptop.prompt("s", prompt);
        hub.join(&laptop);
        hub.join(&desktop);
        assert_has(&desktop.out(&["export", "events", "--all"]), &[prompt]);
    }
}

#[test]
fn a_global_rule_reaches_every_machine_and_can_be_resolved_there() {
    let hub = Hub::new();
    let [laptop, desktop] = ["laptop", "desktop"].map(|name| hub.machine(name));
    laptop.out(&["note", "rule", "--global", "Answer in British English."]);
    hub.join(&laptop);
    hub.join(&desktop);
    assert_has(&desktop.start("s", "startup"), &["British English. (rule for all projects"]);
    desktop.out(&["resolve", &desktop.json_lines(&["notes", "--json"])[0]["seq"].to_string()]);
    hub.join(&desktop);
    hub.join(&laptop);
    assert_lacks(&laptop.start("t", "startup"), &["British"]);
}
