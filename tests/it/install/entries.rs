//! What is registered, where, and that the commands run.

use std::os::unix::fs::symlink;

use super::*;
use crate::sandbox::{assert_has, assert_lacks};

fn events(path: impl AsRef<Path>) -> Vec<String> {
    json(path)["hooks"].as_object().unwrap().keys().cloned().collect()
}

fn install_from(sandbox: &Sandbox, binary: &Path) -> String {
    feed(sandbox.program(binary).arg("install"), b"").ok();
    let [command] = commands(settings(sandbox), "UserPromptSubmit").try_into().unwrap();
    command
}

#[test]
fn only_tool_starts_are_filtered_and_only_documented_keys_are_written() {
    let sandbox = Sandbox::new();
    let report = sandbox.out(&["install"]);
    assert_has(&report, &["12 events", "hookctl import", "Bash(hookctl note:*)"]);
    for (event, groups) in json(settings(&sandbox))["hooks"].as_object().unwrap() {
        let matcher = (event == "PreToolUse").then_some("Agent|Task");
        assert_eq!(groups[0]["matcher"].as_str(), matcher, "{event}");
        let keys: Vec<_> = groups[0]["hooks"][0].as_object().unwrap().keys().collect();
        assert_eq!(keys, ["type", "command", "timeout"]);
    }
}

#[test]
fn entries_are_known_by_their_command_alone() {
    let sandbox = Sandbox::new();
    sandbox.out(&["install"]);
    let mut bare = json(settings(&sandbox));
    for groups in bare["hooks"].as_object_mut().unwrap().values_mut() {
        groups[0] = serde_json::json!({"hooks": [{"command": groups[0]["hooks"][0]["command"]}]});
    }
    let by_hand = serde_json::json!({"hooks": [{"type": "command", "command": "hookctl hook"}]});
    bare["hooks"]["Stop"].as_array_mut().unwrap().push(by_hand.clone());
    bare["hooks"]["Notification"] = serde_json::json!([by_hand]);
    let installed = json(settings(&sandbox));
    write(settings(&sandbox), bare.to_string());
    sandbox.out(&["install"]);
    assert_eq!(json(settings(&sandbox)), installed);
    write(settings(&sandbox), bare.to_string());
    sandbox.out(&["uninstall"]);
    assert!(!settings(&sandbox).exists());
}

#[test]
fn the_newest_path_wins_and_runs_whatever_its_name() {
    let sandbox = Sandbox::new();
    for path in ["a/hookctl", "b/renamed", "it's $my tools/hookctl"] {
        let binary = binary_at(&sandbox, path);
        let command = install_from(&sandbox, &binary);
        fire(&sandbox, &command, path).ok();
        fs::remove_file(binary).unwrap();
    }
    assert_eq!(sandbox.events(&["--kind", "prompt_submitted"]).len(), 3);
}

#[test]
fn a_stable_link_outlives_the_version_behind_it() {
    let sandbox = Sandbox::new();
    let (old, link) = (binary_at(&sandbox, "v1/hookctl"), sandbox.root.join("hookctl"));
    symlink(&old, &link).unwrap();
    let command = install_from(&sandbox, &link);
    feed(sandbox.program("hookctl").env("PATH", &sandbox.root).arg("install"), b"").ok();
    assert_eq!(commands(settings(&sandbox), "Stop"), [command.as_str()]);

    sandbox.sh("cd ..; mv v1 v2; ln -sf v2/hookctl hookctl");
    fire(&sandbox, &command, "after the upgrade").ok();
    assert_eq!(sandbox.events(&["--kind", "prompt_submitted"]).len(), 1);
}

#[test]
fn only_events_that_the_client_knows_are_registered() {
    let sandbox = Sandbox::new();
    let install = |version: &str| {
        let bin = stand_in(&sandbox, "claude", &format!("echo '{version} (Claude Code)'"));
        feed(sandbox.hookctl(&["install"]).env("PATH", bin), b"")
    };
    let none = feed(sandbox.hookctl(&["install"]).env("PATH", ""), b"").ok();
    assert_has(&none, &["12 events", "need Claude Code 2.1.78"]);
    assert_has(&install("2.0.55").ok(), &["9 events", "2.0.55 lacks some events"]);
    assert_lacks(&read(settings(&sandbox)), &["PostToolUseFailure", "PostCompact", "StopFailure"]);
    assert_has(&install("2.1.77").ok(), &["11 events"]);
    assert_lacks(&install("2.1.100").ok(), &["2.1.78"]);
    assert_eq!(events(settings(&sandbox)).len(), 12);
    assert_has(&install("who knows").stderr, &["gave no version"]);
}

#[test]
fn a_project_file_is_fit_to_commit() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("mkdir docs");
    sandbox.out(&[&EVERYTHING[..], &["--scope", "project", "-C", "docs"]].concat());
    let status = sandbox.sh("git status --short -uall");
    assert_eq!(status, "?? .claude/settings.json\n?? .mcp.json\n");
    assert_lacks(&sandbox.sh("cat .claude/* .mcp.json"), &[BINARY, sandbox.root.to_str().unwrap()]);

    let command = commands(sandbox.project.join(".claude/settings.json"), "SessionStart").remove(0);
    let teammate = fire(&sandbox, &command, "hello");
    assert_eq!((teammate.code, &*teammate.stdout, &*teammate.stderr), (Some(0), "", ""));
    assert!(!sandbox.data.join("events.db").exists());
    binary_at(&sandbox, "home/.cargo/bin/hookctl");
    fire(&sandbox, &command, "hello").ok();
    assert_eq!(sandbox.events(&["--kind", "prompt_submitted"]).len(), 1);
}

#[test]
fn the_home_folder_is_no_project() {
    let sandbox = Sandbox::new();
    sandbox.sh("cd; git init -q; mkdir notes");
    sandbox.out(&["install"]);
    let own = read(settings(&sandbox));
    let in_folder = |folder| sandbox.run(&["install", "--scope", "project", "-C", folder]);
    assert_has(&in_folder("../home").failed(1), &["holds your own settings"]);
    assert_has(&in_folder("../home/notes").ok(), &["notes/.claude/settings.json"]);
    assert_eq!(read(settings(&sandbox)), own);
}

#[test]
fn a_moved_config_folder_is_honoured() {
    let sandbox = Sandbox::new();
    let profile = sandbox.root.join("profile");
    feed(sandbox.hookctl(&EVERYTHING).env("CLAUDE_CONFIG_DIR", &profile), b"").ok();
    let mut codex = sandbox.hookctl(&["install", "--host", "codex"]);
    feed(codex.env("CODEX_HOME", &profile), b"").ok();
    assert_eq!(
        sandbox.sh("LC_ALL=C ls -A ../profile"),
        ".claude.json\nhooks.json\nsettings.json\n"
    );
    assert_eq!(sandbox.sh("ls -A ~"), ".gitconfig\n");
}

#[test]
fn codex_gets_its_own_file_events_and_flag() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.out(&["install", "--host", "codex"]), &["10 events", "/hooks"]);
    let path = sandbox.home.join(".codex/hooks.json");
    assert!(events(&path).iter().all(|event| !event.ends_with("Failure")));
    assert!(commands(&path, "PostCompact")[0].ends_with(" hook --host codex"));
    assert_has(&sandbox.out(&["uninstall"]), &["is not in", "hookctl uninstall --host codex"]);
    sandbox.out(&["uninstall", "--host", "codex"]);
    assert!(!path.exists());

    sandbox.run(&["install", "--host", "codex", "--scope", "local"]).failed(64);
    assert_has(
        &sandbox.run(&["install", "--host", "codex", "--mcp"]).failed(64),
        &["codex mcp add"],
    );
}
