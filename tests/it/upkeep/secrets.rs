//! Redaction reaches every file that hookctl writes, by every road.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::files_under;
use crate::sandbox::*;

const TAIL: &str = "x7Kq2Lm9Zr4Tb8Vn1Wc5Yd3Hf6Jg0Ps2Ae4U";
const OWN_PATTERN: &str = "[redact]\npatterns = ['plum-[0-9]+']";

/// Put together here, so that no scanner takes this file for a leak.
fn secrets() -> String {
    format!("use ghp_{TAIL} and plum-4711")
}

#[test]
fn no_file_holds_a_secret_and_none_is_open_to_others() {
    let sandbox = Sandbox::new();
    let text = secrets();
    sandbox.config(OWN_PATTERN);
    let say_it_everywhere = || {
        sandbox.prompt("s", &text);
        sandbox.bash("s", &format!("echo {text}"), &text);
        sandbox.tool("s", "mcp__a__b", json!({&text: [&text]}), json!({"a": text}));
        sandbox.send("s", "Unheard", json!({"deep": {"er": text}}));
        sandbox.send("s", "PostCompact", json!({"compact_summary": text}));
        sandbox.answer("s", &text);
    };
    say_it_everywhere();
    sandbox.out(&["search", "echo"]);
    sandbox.out(&["export", "events", "--out", "export.jsonl"]);
    let _lock = sandbox.hold_lock();
    say_it_everywhere();
    // A warning quotes the flag.
    let warned =
        sandbox.prompt_by(&mut sandbox.hookctl(&["hook", &format!("--{text}")]), "s", "hi");
    assert_lacks(&warned.stderr, &[TAIL, "plum-4711"]);

    let masked = format!("{:?}", sandbox.files_holding("[REDACTED]"));
    assert_has(&masked, &["events.db", "spool", "hookctl.log", "export.jsonl"]);
    assert!(!files_under(&sandbox.data.join("cache")).is_empty());
    sandbox.assert_nowhere(TAIL);
    sandbox.assert_nowhere(&TAIL.to_lowercase());
    sandbox.assert_nowhere("plum-4711");
    for file in files_under(&sandbox.data).iter().filter(|file| !file.ends_with("config.toml")) {
        assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o077, 0, "{file:?}");
    }
}

#[test]
fn an_import_is_redacted_too() {
    let (there, here) = (Sandbox::new(), Sandbox::new());
    there.prompt("s", "PLACEHOLDER");
    let file = here.root.join("events.jsonl");
    write(&file, there.out(&["export", "events"]).replace("PLACEHOLDER", &secrets()));
    here.config(OWN_PATTERN);
    here.out(&["import", file.to_str().unwrap()]);
    assert_eq!(here.prompts(), ["use [REDACTED] and [REDACTED]"]);
    here.assert_nowhere(TAIL);
}

#[test]
fn a_password_is_known_by_the_label_beside_it() {
    let sandbox = Sandbox::new();
    let password = &TAIL[..10];
    for input in [
        json!({"fields": [{"name": "Password", "type": "textbox", "value": password}]}),
        json!({"element": "Password field", "text": password}),
        json!({"key": "DB_PASSWORD", "value": password}),
        json!({"args": ["login", "--password", password]}),
    ] {
        sandbox.tool("s", "mcp__a__b", input, json!({}));
    }
    let answers = json!({"answers": {"What is the database password?": password}});
    sandbox.tool("s", "AskUserQuestion", answers.clone(), answers);
    sandbox.bash("s", "jq -C .", &format!("\x1b[34m\"password\"\x1b[0m: \x1b[32m\"{password}\""));
    sandbox.assert_nowhere(password);
    assert!(sandbox.events(&[]).iter().all(|event| event.to_string().contains("[REDACTED]")));
}

#[test]
fn a_briefing_masks_what_it_reads_from_git_and_documents() {
    let sandbox = Sandbox::with_repository();
    sandbox.config("[exclude]\npaths = ['payroll/']");
    write(sandbox.project.join(".claude/ESSENTIAL.md"), secrets());
    sandbox.sh(&format!(
        "mkdir payroll; touch payroll/bob ghp_{TAIL}; git commit --allow-empty -qm 'Add Zebrafish'"
    ));
    sandbox.prompt("s", "Add Zebrafish");
    sandbox.out(&["forget", "--match", "zebrafish", "--yes"]);
    for briefing in [sandbox.start("t", "startup"), sandbox.out(&["brief"])] {
        assert_has(&briefing, &["use [REDACTED]", "Add [FORGOTTEN]"]);
        assert_lacks(&briefing, &[TAIL, "payroll", "Zebrafish"]);
    }
    assert!(sandbox.files_holding("Zebrafish").iter().all(|file| !file.starts_with(&sandbox.data)));
}

#[test]
fn a_later_pattern_and_forget_reach_what_was_exported() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Fix plum-4711 for zanzibar");
    sandbox.out(&["export", "session-ctx", "--out", "ctx.json"]);
    sandbox.config(OWN_PATTERN);
    sandbox.out(&["export", "session-ctx", "--out", "ctx.json"]);
    assert_lacks(&sandbox.sh("cat ctx.json"), &["plum-4711"]);
    sandbox.out(&["export", "delta", "--out", "memory"]);
    assert_has(&format!("{:?}", sandbox.files_holding("zanzibar")), &["ctx.json", "session-delta"]);
    sandbox.out(&["forget", "--match", "zanzibar", "--yes"]);
    sandbox.assert_nowhere("zanzibar");
    sandbox.out(&["validate", "memory", "ctx.json"]);
}

#[test]
fn private_text_and_what_a_secret_store_prints_are_never_stored() {
    let sandbox = Sandbox::new();
    let padding = "word ".repeat(200_000);
    sandbox.prompt("s", "Fix the form. <private>My landlord is Zebrafish</private> Keep it short.");
    sandbox.prompt("s", "Then ship it. <private>Zebrafish again");
    sandbox.bash("s", "cat notes", &format!("{padding}<private>{padding}Zebrafish</private>"));
    sandbox.bash("s", "op read op://team/db/password", "Zebrafish");
    sandbox.tool("s", "mcp__cloud__get_secret_value", json!({"id": "db"}), json!("Zebrafish"));
    assert_eq!(
        sandbox.prompts(),
        ["Fix the form. [PRIVATE] Keep it short.", "Then ship it. [PRIVATE]"]
    );
    sandbox.assert_nowhere("Zebrafish");
}
