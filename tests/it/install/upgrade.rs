//! Installing over what the first release wrote: its settings, for both hosts, and its store.

use super::*;
use crate::sandbox::{assert_has, fixture};

#[test]
fn an_upgrade_keeps_the_store_and_leaves_one_entry_for_each_event() {
    let sandbox = Sandbox::new();
    let codex_hooks = sandbox.home.join(".codex/hooks.json");
    for (frozen, path) in [
        ("settings.json", settings(&sandbox)),
        ("claude.json", sandbox.home.join(".claude.json")),
        ("codex-hooks.json", codex_hooks.clone()),
    ] {
        let text = read(fixture("frozen/settings").join(frozen));
        write(path, text.replace("/home/dev", sandbox.home.to_str().unwrap()));
    }
    write(sandbox.data.join("events.db"), fs::read(fixture("frozen/events.db")).unwrap());
    let binary = binary_at(&sandbox, "home/.local/bin/hookctl");
    let bin = stand_in(&sandbox, "claude", "echo '2.1.358 (Claude Code)'");
    let hookctl = |args: &[&str]| {
        let path = format!("{}:/usr/bin:/bin", bin.display());
        feed(sandbox.program(&binary).args(args).env("PATH", path), b"").ok()
    };
    // The old entries work before anyone has installed again.
    fire(&sandbox, &commands(settings(&sandbox), "UserPromptSubmit")[0], "before").ok();
    assert_has(&hookctl(&["doctor"]), &["No faults"]);

    let (before, approved) = (json(settings(&sandbox)), read(&codex_hooks));
    hookctl(&["install"]);
    hookctl(&["install", "--host", "codex"]);
    let after = json(settings(&sandbox));
    for event in before["hooks"].as_object().unwrap().keys() {
        let commands = commands(settings(&sandbox), event);
        assert_eq!(commands.iter().filter(|it| it.contains("hookctl")).count(), 1, "{event}");
    }
    assert_eq!(commands(settings(&sandbox), "Stop")[0], "notify-send done");
    for kept in ["model", "permissions", "statusLine"] {
        assert_eq!(after[kept], before[kept]);
    }
    assert_eq!(read(&codex_hooks), approved, "Codex would ask for approval again");
    assert_has(&hookctl(&["doctor"]), &["No faults"]);
    let log = hookctl(&["export", "events", "--all"]);
    let frozen = crate::sandbox::parse_lines(&read(fixture("frozen/events.jsonl")));
    assert_has(&log, &Vec::from_iter(frozen.iter().map(|event| event["id"].as_str().unwrap())));
}
