//! What leaves a machine, who can read it, and how it is taken back.

use std::io::Write;
use std::net::TcpListener;

use serde_json::json;

use super::*;

/// The files in the data folder that hold a text, or a segment that might.
fn traces(machine: &Sandbox, text: &str) -> String {
    let packs = "git init -q --bare ../probe; for pack in $(find ../data -name '*.pack'); do
        git -C ../probe unpack-objects -q < $pack; done
        git -C ../probe cat-file --batch-all-objects --batch-check | grep blob || true";
    machine.sh(&format!("grep -rl {text} ../data || true; find ../data -name objects; {packs}"))
}

#[test]
fn the_first_sync_says_what_leaves_and_a_dry_run_changes_nothing() {
    let hub = Hub::new();
    let [laptop, desktop] = ["laptop", "desktop"].map(|name| hub.machine(name));
    laptop.prompt("one", "Go on");
    let told =
        ["2 events will leave", laptop.project.to_str().unwrap(), "prompts", "NOT encrypted"];
    assert_has(&calm(hub.try_join(&laptop, &["--dry-run"])), &told);
    assert_has(&calm(hub.try_join(&laptop, &["--dry-run", "--key", "key"])), &["new key"]);
    assert_eq!(hub.git("for-each-ref") + &laptop.sh("git status --short"), "");
    laptop.run(&["sync"]).failed(1);
    assert_has(&hub.join(&laptop), &told);
    assert_lacks(&hub.join(&laptop), &["will leave"]);
    assert_has(&calm(hub.try_join(&desktop, &["--dry-run"])), &["receive 2 events"]);
    assert_eq!(listing(&desktop), "");
    assert_eq!(laptop.sh("find ../data/sync ../data/cache -perm -004"), "");
}

#[test]
fn an_encrypted_remote_takes_and_gives_nothing_without_its_key() {
    let hub = Hub::new();
    let [laptop, desktop] = ["laptop", "desktop"].map(|name| hub.machine(name));
    laptop.prompt("one", "From the laptop");
    desktop.prompt("two", "From the desktop");
    let key = laptop.home.join("sync.key").display().to_string();
    assert_has(&calm(hub.try_join(&laptop, &["--key", &key])), &["are encrypted", "new key"]);
    assert_has(&laptop.sh(&format!("ls -l {key}")), &["-rw-------"]);
    calm(Hub::new().try_join(&hub.machine("other"), &["--key", &format!("{key}.other")]));
    let before = hub.git("for-each-ref");
    for (more, cause) in [
        (vec![], "has no key"),
        (vec!["--key", "misspelt"], "cannot read the key"),
        (vec!["--key", "README.md"], "no age key"),
        (vec!["--key", &format!("{key}.other")], "another key"),
    ] {
        assert_has(&hub.try_join(&desktop, &more).failed(1), &[cause]);
    }
    assert_eq!(hub.git("for-each-ref"), before);
    calm(hub.try_join(&desktop, &["--key", &key]));
    sync(&laptop);
    assert_eq!(log(&laptop), log(&desktop));
    assert_eq!(hub.lines(), "");
    assert_eq!(hub.edit("grep -rl age-encryption.org/v1 laptop desktop").lines().count(), 2);
    fs::remove_file(&key).unwrap();
    assert_has(&laptop.run(&["sync"]).failed(1), &["cannot read the key"]);
}

#[test]
fn neither_side_of_a_change_to_encryption_falls_back_to_plain_text() {
    let hub = Hub::new();
    let [laptop, desktop] = ["laptop", "desktop"].map(|name| hub.machine(name));
    for machine in [&laptop, &desktop] {
        machine.prompt(&unique(), "Go on");
        hub.join(machine);
    }
    calm(Hub::new().try_join(&hub.machine("other"), &["--key", &format!("{}.key", hub.url)]));
    let with_key = ["sync", "--key", &format!("{}.key", hub.url)];
    assert_has(&laptop.run(&with_key).failed(1), &["not encrypted"]);
    hub.git("branch -qD hookctl-sync");
    assert_has(&laptop.out(&["sync", "--key", "../new.key"]), &["new key"]);
    desktop.prompt("two", "Later");
    assert_has(&desktop.run(&["sync"]).failed(1), &["has no key"]);
    assert_eq!(hub.lines(), "");
    assert_has(&Hub::new().join(&laptop), &["are encrypted"]);
}

#[test]
fn a_password_in_the_address_is_in_no_message_or_log() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://me:opensesame@{}/memory.git", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = stream.read(&mut [0; 4096]);
            let _ = stream.write_all(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n");
        }
    });
    let laptop = Sandbox::new();
    let ran = feed(laptop.hookctl(&["sync", "--remote", &url]).env("HOOKCTL_LOG", "debug"), b"");
    let said = ran.failed(1);
    assert_has(&said, &["cannot reach http://127.0.0.1"]);
    assert_lacks(&said, &["opensesame"]);
    assert_eq!(traces(&laptop, "opensesame"), "");
}

#[test]
fn a_project_that_is_left_out_stays_here_until_it_is_not() {
    let hub = Hub::new();
    let laptop = hub.machine("laptop");
    laptop.sh("git init -q ~/acme; git init -q ~/acme2; git init -q ~/third
        git -C ~/third remote add origin git@example.com:Client/third.git");
    for name in ["acme", "acme2", "third"] {
        let fields = json!({"prompt": format!("For {name}."), "cwd": laptop.home.join(name)});
        laptop.send(name, "UserPromptSubmit", fields);
    }
    laptop.config("[exclude]\nsync = ['~/acme/', 'example.com/client', '~/acne']");
    let ran = hub.try_join(&laptop, &[]);
    assert_has(&ran.stderr, &["\"~/acne\" matches no project"]);
    assert_has(&ran.ok(), &["left out", "sent 2."]);
    assert_lacks(&hub.lines(), &["For acme.", "/acme\"", "third"]);
    laptop.config("[exclude]\nsync = ['https://example.com/client/third.git']");
    assert_has(&sync(&laptop), &["sent 2."]);
    assert_has(&hub.lines(), &["For acme."]);
    laptop.config("[exclude]\nprojects = ['thi*']");
    assert_has(&sync(&laptop), &["sent 0."]);
    laptop.config("[exclude]\nsync = ['[']");
    assert_has(&laptop.run(&["sync"]).failed(1), &["config.toml", "exclude.sync"]);
    assert_lacks(&hub.lines(), &["third"]);
}

#[test]
fn forgetting_reaches_every_file_of_every_machine_in_any_order() {
    let how: [&[&str]; 3] = [&["--match", "Unspeakable"], &["--session", "one"], &[]];
    for (chosen, order) in how.into_iter().zip([[0, 1, 2, 0], [1, 2, 0, 2], [2, 0, 1, 2]]) {
        let hub = Hub::new();
        let machines = ["laptop", "desktop", "container"].map(|name| hub.machine(name));
        let [laptop, desktop, _] = &machines;
        desktop.start("one", "startup");
        desktop.prompt("one", "Unspeakable, and sent");
        hub.join(desktop);
        laptop.start("two", "startup");
        hub.join(laptop);
        desktop.prompt("one", "Unspeakable, and not sent yet");
        assert_ne!(traces(laptop, "Unspeakable"), "");
        laptop.config(&format!("[exclude]\nsync = ['{}']", laptop.project.display()));
        laptop.out(&[&["forget", "--yes"], chosen].concat());
        order.iter().chain(&[1, 0]).for_each(|&at| drop(hub.join(&machines[at])));
        for machine in &machines {
            assert_eq!(traces(machine, "Unspeakable"), "", "{chosen:?}");
            assert_eq!(log(machine), log(laptop));
        }
    }
}

#[test]
fn deleting_the_branch_leaves_the_remote_without_what_was_forgotten() {
    let hub = Hub::new();
    let [laptop, desktop] = ["laptop", "desktop"].map(|name| hub.machine(name));
    laptop.prompt("one", "Unspeakable");
    laptop.prompt("one", "Harmless");
    hub.join(&laptop);
    hub.join(&desktop);
    laptop.out(&["forget", "--yes", "--match", "Unspeakable"]);
    sync(&laptop);
    assert_has(&hub.lines(), &["Unspeakable"]);
    hub.git("branch -qD hookctl-sync");
    [&laptop, &desktop].into_iter().for_each(|machine| drop(machine.out(&["sync"])));
    assert_has(&hub.lines(), &["Harmless"]);
    assert_lacks(&hub.lines(), &["Unspeakable"]);
    assert_eq!(traces(&desktop, "Unspeakable"), "");
}
