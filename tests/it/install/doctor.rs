//! `hookctl doctor`: each fault is named, with its remedy, and makes it exit 1.

use super::*;
use crate::sandbox::{assert_has, assert_lacks};

fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.out(&["install"]);
    sandbox
}

/// The report of a run that must find a fault.
#[track_caller]
fn faults(ran: Ran) -> String {
    assert_eq!(ran.code, Some(1), "{ran:?}");
    let lines: Vec<&str> = ran.stdout.lines().collect();
    for (line, next) in lines.iter().zip(lines.iter().skip(1).chain([&""])) {
        assert!(!line.starts_with("FAULT") || next.contains("fix: "), "no remedy: {ran:?}");
    }
    ran.stdout
}

fn edit_settings(sandbox: &Sandbox, edit: impl FnOnce(&mut Value)) {
    let mut value = json(settings(sandbox));
    edit(&mut value);
    write(settings(sandbox), value.to_string());
}

#[test]
fn a_fresh_install_is_sound_without_events_client_or_git() {
    let sandbox = Sandbox::new();
    assert_has(&faults(sandbox.run(&["doctor"])), &["not registered", "`hookctl install`"]);
    sandbox.out(&EVERYTHING);
    let report = feed(sandbox.hookctl(&["doctor"]).env("PATH", ""), b"").ok();
    assert_has(&report, &["12 events", "2.1.78", BINARY, "MCP server", "install git", "No faults"]);
    assert!(!sandbox.data.exists());
    sandbox.prompt("s1", "hello");
    let report = sandbox.out(&["doctor"]);
    assert_has(&report, &["intact", "last event from a hook came"]);
    assert_lacks(&report, &["warn "]);
}

#[test]
fn every_host_scope_and_config_folder_counts() {
    for flags in [&["--scope", "local"][..], &["--scope", "project"], &["--host", "codex"], &[]] {
        let sandbox = Sandbox::new();
        binary_at(&sandbox, "home/.local/bin/hookctl");
        for args in [&[&["install"], flags].concat()[..], &["doctor"]] {
            feed(sandbox.hookctl(args).env("CLAUDE_CONFIG_DIR", "../profile"), b"").ok();
        }
        assert!(!sandbox.home.join(".claude").exists());
    }
}

#[test]
fn a_dead_binary_is_named_with_the_last_events_age() {
    let sandbox = Sandbox::new();
    let binary = binary_at(&sandbox, "v1/hookctl");
    feed(sandbox.program(&binary).arg("install"), b"").ok();
    sandbox.prompt("s1", "hello");
    let check = |state: &str| {
        let entry =
            format!("{} runs {}, which {state}", settings(&sandbox).display(), binary.display());
        assert_has(&faults(sandbox.run(&["doctor"])), &[&entry, "last event from a hook came"]);
    };
    set_mode(&binary, 0o644);
    check("is not executable");
    sandbox.sh("cd ../v1; echo '#!/no/loader' > hookctl; chmod +x hookctl");
    check("does not start");
    fs::remove_file(&binary).unwrap();
    check("does not exist");
    sandbox.out(&["install"]);
    sandbox.out(&["doctor"]);
}

#[test]
fn a_binary_that_a_project_names_is_not_run() {
    let sandbox = installed();
    let planted = stand_in(&sandbox, "hookctl", "touch \"$HOME/ran\"").join("hookctl");
    let entries = read(settings(&sandbox)).replace(BINARY, planted.to_str().unwrap());
    write(sandbox.project.join(".claude/settings.json"), entries);
    assert_has(&sandbox.out(&["doctor"]), &[planted.to_str().unwrap()]);
    assert!(!sandbox.home.join("ran").exists());
}

#[test]
fn the_plugin_is_a_registration_if_it_finds_the_binary() {
    let sandbox = with_settings(r#"{"enabledPlugins": {"hookctl@hookctl": true}}"#);
    let doctor = || feed(sandbox.hookctl(&["doctor"]).env("PATH", ""), b"");
    assert_has(&faults(doctor()), &["the plugin finds no hookctl"]);
    sandbox.out(&["install"]);
    assert_has(&doctor().ok(), &["the plugin finds no hookctl"]);
    sandbox.out(&["uninstall"]);
    binary_at(&sandbox, "home/.cargo/bin/hookctl");
    assert_has(&doctor().ok(), &["the plugin is on"]);
    let off = r#"{"enabledPlugins": {"hookctl@hookctl": false}}"#;
    write(sandbox.project.join(".claude/settings.local.json"), off);
    assert_has(&faults(doctor()), &["not registered"]);
}

#[test]
fn settings_that_keep_hooks_from_firing_are_faults() {
    let sandbox = installed();
    let sound = read(settings(&sandbox));
    let check = |wanted: &str| {
        assert_has(&faults(sandbox.run(&["doctor"])), &[wanted]);
        write(settings(&sandbox), &sound);
    };
    edit_settings(&sandbox, |value| value["hooks"]["Stop"] = Value::Null);
    check("lacks, or narrows, Stop");
    edit_settings(&sandbox, |value| {
        value["hooks"]["SessionStart"][0]["matcher"] = "startup".into()
    });
    check("lacks, or narrows, SessionStart");
    edit_settings(&sandbox, |value| value["disableAllHooks"] = true.into());
    check("disableAllHooks");
    write(settings(&sandbox), format!("// mine\n{sound}"));
    check("has comments");
    write(settings(&sandbox), format!("{sound},"));
    check("settings.json:");

    let doctor =
        |name, value: &str| faults(feed(sandbox.hookctl(&["doctor"]).env(name, value), b""));
    let old = stand_in(&sandbox, "claude", "echo 2.1.77");
    assert_has(&doctor("PATH", old.to_str().unwrap()), &["2.1.77 does not know StopFailure"]);
    assert_has(&doctor("HOOKCTL_DISABLE", "1"), &["HOOKCTL_DISABLE"]);
}

#[test]
fn a_bad_config_is_a_fault_and_its_warnings_show_once() {
    let sandbox = installed();
    sandbox.config("[store]\njournal = 1\n");
    sandbox.prompt("s1", "one");
    sandbox.prompt("s1", "two");
    assert_has(&faults(sandbox.run(&["doctor"])), &["config.toml:2", "(2 times)"]);
    sandbox.config("[redact]\npatterns = ['(']\n");
    assert_has(&faults(sandbox.run(&["doctor"])), &["redact.patterns, number 1"]);

    sandbox.config("");
    assert_has(&sandbox.out(&["doctor"]), &["(2 times)", "No faults"]);
    write(sandbox.data.join("hookctl.log"), "2020-01-01T00:00:00Z warning long ago\n");
    assert_has(&sandbox.out(&["doctor"]), &["no warnings"]);
}

#[test]
fn a_damaged_store_is_kept_and_what_waits_is_counted() {
    let sandbox = installed();
    let (database, junk) = (sandbox.data.join("events.db"), "not a database ".repeat(500));
    write(&database, &junk);
    sandbox.prompt("s1", "hello");
    assert_has(&faults(sandbox.run(&["doctor"])), &["events.db", "1 event in the spool"]);
    assert_eq!(read(&database), junk);

    fs::remove_file(&database).unwrap();
    assert_has(&sandbox.out(&["doctor"]), &["last event from a hook came"]);
    assert_eq!(sandbox.events(&["--kind", "prompt_submitted"]).len(), 1);
}

#[test]
fn damage_deep_in_the_store_and_a_newer_format_are_found() {
    let sandbox = installed();
    sandbox.config("[store]\njournal_mode = 'delete'\n");
    sandbox.prompt("s1", "hello");
    let database = sandbox.data.join("events.db");
    let sound = fs::read(&database).unwrap();
    let mut damaged = sound.clone();
    damaged[sound.len() - 2048..].fill(0xff);
    write(&database, damaged);
    assert_has(&faults(sandbox.run(&["doctor"])), &["is damaged", "--repair"]);

    let mut newer = sound;
    newer[63] = 99; // the last byte of `user_version`
    write(&database, newer);
    assert_has(&faults(sandbox.run(&["doctor"])), &["upgrade hookctl"]);
}

#[test]
fn a_data_folder_that_cannot_be_made_is_a_fault() {
    let sandbox = installed();
    write(&sandbox.data, "a file");
    assert_has(&faults(sandbox.run(&["doctor"])), &["cannot write to", "HOOKCTL_HOME"]);
}
