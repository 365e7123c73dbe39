//! The settings file is the user's.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;
use crate::sandbox::{assert_has, sample};

const FOREIGN: &str = r#"{
    "zebra": 1.50,
    "hooks": {
        "SessionStart": [
            {"matcher": "startup", "hooks": [{"type": "command", "command": "other \u00e9"}]}
        ]
    },
    "apple": "語"
}
"#;

/// Installs everything twice, then uninstalls. Returns the file as it was in between.
#[track_caller]
fn round_trip(text: &str) -> String {
    let sandbox = with_settings(text);
    let path = settings(&sandbox);
    sandbox.out(&EVERYTHING);
    let installed = read(&path);
    assert_eq!(installed.matches("hookctl hook").count() + installed.matches("' hook").count(), 12);
    sandbox.out(&EVERYTHING);
    assert_eq!(read(&path), installed);
    sandbox.out(&["uninstall"]);
    assert_eq!(read(&path), text);
    assert_eq!(read(path.with_extension("json.hookctl-backup")), text);
    installed
}

/// Also with a byte-order mark and CRLF. Old lines gain at most a comma.
#[track_caller]
fn only_adds_lines(text: &str) {
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let installed = round_trip(&text);
        let mut lines = installed.split('\n').map(|line| line.replace(',', ""));
        for old in text.split('\n').map(|line| line.replace(',', "")) {
            assert!(lines.any(|line| line == old), "{old:?} changed in:\n{installed}");
        }
        let crlf = installed.matches("\r\n").count();
        assert!(crlf == 0 || crlf == installed.matches('\n').count());
    }
}

#[test]
fn every_indentation_is_kept_and_followed() {
    for step in ["\t", "  ", "    "] {
        let text = FOREIGN.replace("    ", step);
        only_adds_lines(&text);
        assert_has(
            &round_trip(&text),
            &[&format!("\n{step}{step}\"Stop\": [\n{}{{", step.repeat(3))],
        );
    }
}

#[test]
fn other_peoples_settings_come_back_byte_for_byte() {
    let Some(folder) = sample("samples/settings") else { return };
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    assert!(files.len() > 10);
    files.iter().for_each(|file| only_adds_lines(&read(file)));
}

#[test]
fn empty_and_null_things_come_back_as_they_were() {
    for text in [
        "",
        "\n",
        "{}",
        "{ }\n",
        "\u{feff}{}\r\n",
        r#"{"model":"opus"}"#,
        r#"{"hooks": {}}"#,
        r#"{"hooks":null,"permissions":{"allow":[]},"statusLine":null}"#,
        "{\n  \"hooks\": {\n    \"Stop\": [ ],\n    \"PreCompact\": null,\n    \"Other\": null\n  }\n}",
        r#"{"hooks":{"Stop":[{"hooks":[]}]},"permissions":{"allow":["Bash(hookctl note:*)"]}}"#,
    ] {
        round_trip(text);
    }
}

#[test]
fn files_that_did_not_exist_go_again() {
    let sandbox = with_settings("{}");
    sandbox.out(&["install"]);
    fs::remove_file(settings(&sandbox)).unwrap();
    for scope in ["user", "project", "local"] {
        sandbox.out(&[&EVERYTHING[..], &["--scope", scope]].concat());
        sandbox.out(&["uninstall", "--scope", scope]);
        assert_eq!(sandbox.sh("find . ../home -name '*.json'"), "", "{scope}");
    }
}

#[test]
fn edits_made_since_the_install_survive_and_nothing_of_ours_remains() {
    let sandbox = with_settings("{}");
    sandbox.out(&EVERYTHING);
    let mut edited = json(settings(&sandbox));
    let theirs = serde_json::json!({"type": "command", "command": "say done"});
    edited["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    edited["model"] = "opus".into();
    write(settings(&sandbox), format!("{edited:#}"));
    sandbox.out(&["install"]);
    assert_eq!(commands(settings(&sandbox), "Stop").len(), 2);
    sandbox.out(&["uninstall"]);
    let left = serde_json::json!({"hooks": {"Stop": [{"hooks": [theirs]}]}, "model": "opus"});
    assert_eq!(json(settings(&sandbox)), left);
}

#[test]
fn a_file_that_does_not_parse_is_left_alone() {
    for (text, place) in [
        (&b"{\n  \"model\": \"opus\",\n}\n"[..], ":3:1: "),
        (b"{\n  \"model\": opus\n}", ":2:12: "),
        (b"{\"hooks\": {", ":1:"),
        (b"[]", ":1:1: the file is not an object"),
        (b"{\"hooks\": {\"Stop\": \"x\"}}", ":1:20: `hooks.Stop` is not a list"),
        (b"\xff\xfe{\0}\0", " is not UTF-8"),
    ] {
        let sandbox = Sandbox::new();
        write(settings(&sandbox), text);
        let before = tree(&sandbox);
        let error = sandbox.run(&EVERYTHING).failed(1);
        assert_has(&error, &[&format!("{}{place}", settings(&sandbox).display()), "hint: "]);
        assert_eq!(tree(&sandbox), before);
    }
}

#[test]
fn comments_are_kept_with_a_warning() {
    let ran = with_settings("// mine\n{}").run(&["install"]);
    assert_has(&ran.stderr, &["has comments; Claude Code ignores it"]);
    only_adds_lines("{\n  // mine\n  \"model\": \"opus\" // for now\n}\n");
}

#[test]
fn a_link_stays_a_link_and_the_mode_is_kept() {
    for relative in [true, false] {
        let sandbox = Sandbox::new();
        let (link, real) = (settings(&sandbox), sandbox.home.join("dotfiles/claude.json"));
        write(&real, FOREIGN);
        set_mode(&real, 0o664);
        fs::create_dir(link.parent().unwrap()).unwrap();
        symlink(if relative { Path::new("../dotfiles/claude.json") } else { &real }, &link)
            .unwrap();
        for (verb, entries) in [("install", 2), ("uninstall", 1)] {
            sandbox.out(&[verb]);
            assert!(link.is_symlink());
            assert_eq!(commands(&real, "SessionStart").len(), entries);
            assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o664);
        }
        assert_eq!(sandbox.sh("ls -A ~/dotfiles"), "claude.json\n");
    }
}

#[test]
fn a_dry_run_writes_nothing_and_predicts_the_change() {
    for text in [FOREIGN, &FOREIGN.replace('\n', "\r\n"), "{}", "// comment\n{}\n"] {
        let sandbox = with_settings(text);
        for verb in ["install", "uninstall"] {
            let (before, old) = (tree(&sandbox), read(settings(&sandbox)));
            let diff = sandbox.out(&[verb, "--dry-run"]);
            assert_eq!(tree(&sandbox), before);
            let named = diff.replace(settings(&sandbox).to_str().unwrap(), "x/copy");
            write(sandbox.project.join("copy"), old);
            feed(sandbox.program("git").args(["apply", "--whitespace=nowarn"]), named.as_bytes())
                .ok();
            sandbox.out(&[verb]);
            assert_eq!(read(sandbox.project.join("copy")), read(settings(&sandbox)));
        }
    }
    let sandbox = Sandbox::new();
    let before = tree(&sandbox);
    assert_has(&sandbox.out(&[&EVERYTHING[..], &["--dry-run"]].concat()), &["mcpServers", "Stop"]);
    assert_eq!(tree(&sandbox), before);
}
