//! The permission rule, the status line and the MCP server.

use serde_json::json;

use super::*;
use crate::sandbox::{assert_has, assert_lacks};

#[test]
fn extras_come_only_on_request_and_then_follow_the_binary() {
    let sandbox = Sandbox::new();
    let state = sandbox.home.join(".claude.json");
    let theirs = "{\n  \"numStartups\": 3,\n  \"mcpServers\": {}\n}";
    write(&state, theirs);
    sandbox.out(&["install"]);
    assert_lacks(&read(settings(&sandbox)), &["permissions", "statusLine"]);
    assert_eq!(read(&state), theirs);

    sandbox.out(&EVERYTHING);
    let moved = binary_at(&sandbox, "new/hookctl");
    let report = feed(sandbox.program(&moved).arg("install"), b"").ok();
    assert_lacks(&report, &["--allow-notes"]);
    let found = json(settings(&sandbox));
    assert_eq!(found["permissions"], json!({"allow": ["Bash(hookctl note:*)"]}));
    assert_eq!(found["statusLine"]["command"], format!("exec {} statusline", moved.display()));
    let server = json!({"type": "stdio", "command": moved, "args": ["mcp"]});
    assert_eq!(json(&state)["mcpServers"], json!({"hookctl": server}));

    sandbox.out(&["uninstall"]);
    assert_eq!(read(&state), theirs);
    assert!(!settings(&sandbox).exists());
}

#[test]
fn the_users_status_line_is_neither_replaced_nor_hidden() {
    let sandbox = with_settings(r#"{"statusLine": {"command": "hookctl statusline | lolcat"}}"#);
    for scope in ["user", "local"] {
        let report = sandbox.out(&["install", "--statusline", "--scope", scope]);
        assert_has(&report, &["Your own status line stays"]);
    }
    assert_lacks(&read(sandbox.project.join(".claude/settings.local.json")), &["statusLine"]);
    sandbox.out(&["uninstall"]);
    assert_has(&read(settings(&sandbox)), &["lolcat"]);
}

#[test]
fn the_users_own_server_of_our_name_stays() {
    let sandbox = Sandbox::new();
    let theirs =
        r#"{"mcpServers": {"hookctl": {"command": "ssh", "args": ["box", "hookctl", "mcp"]}}}"#;
    write(sandbox.home.join(".claude.json"), theirs);
    assert_has(&sandbox.out(&["install", "--mcp"]), &["Your own MCP server"]);
    sandbox.out(&["uninstall"]);
    assert_eq!(read(sandbox.home.join(".claude.json")), theirs);
}

#[test]
fn a_local_server_is_filed_under_the_main_worktree() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git worktree add -q ../side");
    sandbox.out(&["install", "--mcp", "--scope", "local", "-C", "../side"]);
    let state = json(sandbox.home.join(".claude.json"));
    let servers = &state["projects"][sandbox.project.to_str().unwrap()]["mcpServers"];
    assert_eq!(servers["hookctl"]["command"], BINARY);
}

#[test]
fn the_plugins_server_is_not_doubled() {
    let sandbox = with_settings(r#"{"enabledPlugins": {"hookctl@hookctl": true}}"#);
    assert_has(&sandbox.out(&["install", "--mcp"]), &["plugin already brings"]);
    assert!(!sandbox.home.join(".claude.json").exists());
}

#[test]
fn one_broken_file_keeps_all_from_being_written() {
    let sandbox = Sandbox::new();
    write(sandbox.home.join(".claude.json"), "{");
    assert_has(&sandbox.run(&EVERYTHING).failed(1), &[".claude.json:1:"]);
    assert!(!settings(&sandbox).exists());
    sandbox.out(&["install"]);
    sandbox.out(&["uninstall"]);
}
