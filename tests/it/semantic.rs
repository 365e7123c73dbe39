//! `search --semantic`, with a stand-in for `hookctl-embed`. `tests/model` has the real one.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::json;

use crate::mcp::{call, exchange};
use crate::sandbox::{BINARY, Ran, Sandbox, assert_has, assert_lacks, feed, parse_lines, write};

/// A "model" with two concepts. It logs each request, and dies on the word in `~/fatal`.
const STAND_IN: &str = r#"#!/bin/sh
echo "{\"model\":\"$(basename "$2" | tr -cd a-z0-9)\"}"
while read -r texts; do
    [ -f ~/fatal ] && case $texts in *"$(cat ~/fatal)"*) exit 1 ;; esac
    printf '%s\n' "$texts" >> ~/embedded
    printf '%s\n' "$texts" | awk -F '","' '{
        for (i = 1; i <= NF; i++) {
            auth = $i ~ /login|authentication/; money = $i ~ /invoice|billing/
            all = all (i > 1 ? "," : "") "[" auth "," money "," (auth + money == 0) "]"
        }
        print "{\"vectors\":[" (NF == 1 && $0 == "[]" ? "" : all) "]}"
    }'
done
"#;

/// hookctl in a folder of its own, away from any companion that the build has made.
struct Installed {
    sandbox: Sandbox,
    folder: tempfile::TempDir,
}

impl Installed {
    fn new() -> Self {
        let folder = tempfile::tempdir_in(PathBuf::from(BINARY).parent().unwrap()).unwrap();
        fs::hard_link(BINARY, folder.path().join("hookctl")).unwrap();
        let sandbox = Sandbox::new();
        sandbox.prompt("one", "There is an authentication failure after an hour");
        sandbox.answer("one", "The invoice totals are right now");
        sandbox.bash("one", "grep -r login src", "");
        Self { sandbox, folder }
    }

    fn with_companion(script: &str) -> Self {
        let installed = Self::new();
        installed.place(installed.folder.path().join("hookctl-embed"), script);
        installed
    }

    /// Through `cp`: a file that this process had open for writing may be too busy to run.
    fn place(&self, path: PathBuf, script: &str) {
        let source = self.sandbox.root.join("script");
        write(&source, script);
        fs::set_permissions(&source, fs::Permissions::from_mode(0o755)).unwrap();
        feed(self.sandbox.program("cp").args([source, path]), b"").ok();
    }

    fn search(&self, args: &[&str]) -> Ran {
        let mut command = self.sandbox.program(self.folder.path().join("hookctl"));
        command.env("PATH", format!("{}:/usr/bin:/bin", self.sandbox.home.display()));
        feed(command.args(["search", "--semantic", "--json"]).args(args), b"")
    }

    fn kinds(&self, args: &[&str]) -> Vec<String> {
        let events = parse_lines(&self.search(args).ok());
        events.iter().map(|event| event["kind"].as_str().unwrap().to_owned()).collect()
    }

    /// What was embedded since the last call.
    fn embedded(&self) -> String {
        self.sandbox.sh("cat ~/embedded; rm ~/embedded")
    }
}

#[test]
fn meaning_and_words_are_fused() {
    let installed = Installed::with_companion(STAND_IN);
    assert_eq!(installed.kinds(&["login"]), ["tool_used", "prompt_submitted"]);
    installed.sandbox.answer("one", "The login works");
    assert_eq!(installed.kinds(&["login", "--limit", "1"]), ["turn_ended"]);
    assert_eq!(installed.kinds(&["weather"]), [""; 0]);
}

#[test]
fn filters_hold_for_meaning_too() {
    let installed = Installed::with_companion(STAND_IN);
    installed.sandbox.answer("two", "I mended the authentication");
    assert_eq!(installed.kinds(&["login", "--session", "two"]), ["turn_ended"]);
    assert_lacks(&installed.embedded(), &["after an hour"]);
    assert_eq!(installed.kinds(&["login", "--kind", "prompt_submitted"]), ["prompt_submitted"]);
    assert_eq!(installed.kinds(&["login", "--kind", "tool_used"]), ["tool_used"]);
    let elsewhere = installed.sandbox.home.to_str().unwrap();
    for filter in [["--until", "2001-01-01"], ["--cycle", "9"], ["-C", elsewhere]] {
        assert_eq!(installed.kinds(&["login", filter[0], filter[1]]), [""; 0], "{filter:?}");
    }
}

#[test]
fn each_text_is_embedded_once_for_each_model() {
    let installed = Installed::with_companion(STAND_IN);
    let embedded_by_a_search = || (installed.search(&["login"]).ok(), installed.embedded()).1;
    assert_lacks(&embedded_by_a_search(), &["grep"]);
    installed.sandbox.prompt("one", "Now billing");
    assert_eq!(embedded_by_a_search(), "[\"login\"]\n[\"Now billing\"]\n");
    installed.sandbox.config("[semantic]\nmodel = '~/other'");
    assert_has(&embedded_by_a_search(), &["after an hour", "Now billing"]);
}

#[test]
fn an_interrupted_run_keeps_what_it_did() {
    let installed = Installed::with_companion(STAND_IN);
    (0..16).for_each(|number| installed.sandbox.prompt("one", &format!("Step {number}")));
    write(installed.sandbox.home.join("fatal"), "after an hour");
    assert_has(&installed.search(&["login"]).stderr, &["text search only", "stopped early"]);
    assert_has(&installed.embedded(), &["Step 15"]);
    installed.sandbox.sh("rm ~/fatal");
    assert_eq!(installed.kinds(&["login"]), ["tool_used", "prompt_submitted"]);
    assert_lacks(&installed.embedded(), &["Step"]);
}

#[test]
fn a_search_embeds_the_newest_while_its_time_lasts_and_says_how_far_it_came() {
    let installed = Installed::with_companion(STAND_IN);
    installed.sandbox.config("[semantic]\nseconds = 0");
    (0..12).for_each(|number| installed.sandbox.prompt("one", &format!("Step {number}")));
    assert_has(&installed.search(&["login"]).stderr, &["covers 4 of 14", "--embed-all"]);
    assert_has(&installed.embedded(), &["Step 8", "Step 11"]);
    assert_has(&installed.search(&["totals"]).stderr, &["covers 8 of 14"]);
    assert_has(&installed.embedded(), &["invoice totals", "Step 7"]);
    assert_has(&installed.search(&["--embed-all"]).ok(), &["covers 14 events"]);
    let ran = installed.search(&["login"]);
    assert_eq!(ran.stderr, "");
    assert_has(&ran.ok(), &["authentication failure"]);
}

#[test]
fn meaning_is_offered_over_mcp() {
    let installed = Installed::with_companion(STAND_IN);
    let mut server = installed.sandbox.program(installed.folder.path().join("hookctl"));
    let search = |semantic| call("search", json!({"query": "billing", "semantic": semantic}));
    let replies = exchange(server.arg("mcp"), &[search(false), search(true)]);
    assert_has(&replies[0].to_string(), &["No events match"]);
    assert_has(&replies[1].to_string(), &["The invoice totals"]);
}

#[test]
fn damaged_vectors_and_those_of_another_log_are_made_again() {
    let installed = Installed::with_companion(STAND_IN);
    installed.search(&["login"]).ok();
    installed.sandbox.sh(r#"cd "$HOOKCTL_HOME"; for f in cache/vectors-*; do seq 999 > $f; done"#);
    assert_eq!(installed.kinds(&["login"]), ["tool_used", "prompt_submitted"]);
    installed.sandbox.sh(r#"rm "$HOOKCTL_HOME"/events.db*"#);
    installed.sandbox.prompt("new", "Send the invoice");
    assert_eq!(installed.kinds(&["login"]), [""; 0]);
    assert_eq!(installed.kinds(&["billing"]), ["prompt_submitted"]);
}

#[test]
fn without_the_companion_it_says_so_and_one_on_path_will_do() {
    let installed = Installed::new();
    let ran = installed.search(&["login"]);
    assert_has(&ran.stderr, &["text search only", "not installed", "./install.sh --semantic"]);
    assert_has(&ran.ok(), &["grep -r login"]);
    installed.place(installed.sandbox.home.join("hookctl-embed"), STAND_IN);
    assert_eq!(installed.kinds(&["billing"]), ["turn_ended"]);
}

#[test]
fn a_faulty_companion_leaves_text_search() {
    for (replies, warning) in [
        (r#"{"error":"no model","hint":"go online"}"#, "no model; go online"),
        ("nonsense", "unreadable reply"),
        (r#"{"model":"../x"}"#, "did not name its model"),
        ("{\"model\":\"m\"}\n{\"vectors\":[]}", "a vector for each text"),
    ] {
        let ran =
            Installed::with_companion(&format!("#!/bin/sh\necho '{replies}'")).search(&["login"]);
        assert_has(&ran.stderr, &["text search only", warning]);
        assert_has(&ran.ok(), &["grep -r login"]);
    }
}
