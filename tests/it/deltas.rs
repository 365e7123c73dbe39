//! Session deltas and their index: written on request and by themselves, and read back.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::sandbox::*;

pub fn end(sandbox: &Sandbox, session: &str, reason: &str) {
    sandbox.send(session, "SessionEnd", json!({"reason": reason}));
}

/// A session that changes one file, and does not end.
pub fn work(sandbox: &Sandbox, session: &str, prompt: &str, file: &str) {
    sandbox.prompt(session, prompt);
    sandbox.edit(session, file, "old", session);
    sandbox.answer(session, "That is in.");
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn kept(sandbox: &Sandbox) -> PathBuf {
    fs::read_dir(sandbox.data.join("memory")).unwrap().next().unwrap().unwrap().path()
}

fn deltas(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder.join("session-deltas")).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn texts(folder: &Path) -> Vec<String> {
    deltas(folder).iter().map(read).collect()
}

fn ids(sandbox: &Sandbox) -> Vec<String> {
    let mut sessions = sandbox.json_lines(&["sessions", "--json"]);
    sessions.sort_by_key(|session| session["started"].to_string());
    sessions.iter().map(|session| session["delta_id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn an_end_writes_its_delta_and_catches_up_on_a_crash() {
    let sandbox = Sandbox::with_repository();
    work(&sandbox, "crashed", "Add retries to the uploader", "src/uploader.rs");
    work(&sandbox, "ended", "The uploader crashes on empty files", "src/uploader.rs");
    assert!(!sandbox.data.join("memory").exists());
    end(&sandbox, "ended", "other");
    let (folder, ids) = (kept(&sandbox), ids(&sandbox));
    let written = texts(&folder);
    let link = format!("{}: the last session to change src/uploader.rs", ids[0]);
    assert_has(
        &written[0],
        &[
            "work_type: implementation",
            "No end is recorded",
            &format!("referenced_by:\n  - \"{}\"", ids[1]),
        ],
    );
    assert_has(
        &written[1],
        &["work_type: troubleshooting", "src/uploader.rs: modified, 1 edit", &link],
    );
    assert_has(&read(folder.join("session_index.md")), &["*Total sessions: 2*", &ids[0], &ids[1]]);
    assert_eq!(sandbox.sh("git status --porcelain"), "");
    assert_has(&sandbox.out(&["validate"]), &["3 files: no faults"]);
    assert_has(&sandbox.out(&["export", "delta"]), &["Wrote 0 deltas", "2 up to date"]);
    end(&sandbox, "ended", "other");
    assert_eq!(deltas(&folder).len(), 2);
}

#[test]
fn a_continuation_is_known_at_both_ends() {
    let sandbox = Sandbox::new();
    work(&sandbox, "first", "Write the parser", "a.rs");
    end(&sandbox, "first", "clear");
    sandbox.start("second", "clear");
    work(&sandbox, "second", "Now the printer", "b.rs");
    end(&sandbox, "second", "other");
    let (written, ids) = (texts(&kept(&sandbox)), ids(&sandbox));
    assert_has(&written[0], &[&format!("referenced_by:\n  - \"{}\"", ids[1])]);
    assert_has(&written[1], &[&format!("continuation_of: \"{}\"", ids[0])]);
    sandbox.out(&["export", "delta", "--out", "copy"]);
    assert_eq!(texts(&sandbox.project.join("copy")), written);
}

#[test]
fn what_a_person_wrote_stays_and_ids_outlive_the_cache_and_the_ledger() {
    let sandbox = Sandbox::new();
    work(&sandbox, "one", "Write the parser", "a.rs");
    work(&sandbox, "two", "Write the printer", "b.rs");
    end(&sandbox, "two", "other");
    let (folder, before) = (kept(&sandbox), ids(&sandbox));
    let edited = read(&deltas(&folder)[0]).replace("Nothing was recorded.", "My own thought.");
    write(&deltas(&folder)[0], &edited);
    write(folder.join("session_index.md"), "# Mine\n");
    sandbox.sh("rm -rf \"$HOOKCTL_HOME/cache\" \"$HOOKCTL_HOME/exports.db\"");
    sandbox.prompt("one", "And its tests");
    assert_has(&sandbox.run(&["export", "delta"]).stderr, &["session_index.md", &before[0]]);
    assert_eq!((ids(&sandbox), deltas(&folder).len()), (before.clone(), 2));
    assert_eq!(read(&deltas(&folder)[0]), edited);
    assert_eq!(read(folder.join("session_index.md")), "# Mine\n");

    let out = sandbox.root.join("out");
    write(out.join(format!("session-deltas/session-delta-{}.md", before[0])), "theirs");
    for _ in 0..2 {
        sandbox.out(&["export", "delta", "--out", out.to_str().unwrap()]);
        assert_eq!((texts(&out).len(), texts(&out)[0].as_str()), (3, "theirs"));
    }
    assert_eq!(ids(&sandbox), before);
}

#[test]
fn only_the_config_sends_them_into_the_repository_and_no_link_leads_out() {
    let sandbox = Sandbox::with_repository();
    sandbox.config("[export]\ndeltas = \"off\"\n");
    work(&sandbox, "one", "Write the parser", "a.rs");
    end(&sandbox, "one", "other");
    assert!(!sandbox.data.join("memory").exists());
    sandbox.config("[export]\ndeltas = \"repository\"\n");
    sandbox.sh("mkdir ../elsewhere; ln -s ../elsewhere .claude");
    end(&sandbox, "two", "other");
    assert_eq!(sandbox.sh("ls ../elsewhere; rm .claude"), "");
    end(&sandbox, "three", "other");
    assert_eq!(deltas(&sandbox.project.join(".claude/memory")).len(), 1);
}

#[test]
fn sessions_answers_the_index_s_questions() {
    let sandbox = Sandbox::new();
    work(&sandbox, "docs", "Describe the retry policy", "docs/retries.md");
    work(&sandbox, "code", "Add a retry budget", "src/budget.rs");
    end(&sandbox, "code", "other");
    let found = |filters: &[&str]| -> Vec<_> {
        let sessions = sandbox.json_lines(&[&["sessions", "--json"], filters].concat());
        sessions.iter().map(|session| session["session_id"].clone()).collect()
    };
    assert_eq!(found(&["--topic", "Retries"]), ["docs", "code"]);
    assert_eq!(found(&["--topic", "retry", "--type", "documentation", "-n", "1"]), ["docs"]);
    assert!(found(&["--topic", "billing"]).is_empty());
    assert_has(&sandbox.out(&["show", &ids(&sandbox)[1]]), &["Add a retry budget"]);
}

#[test]
fn forgetting_and_later_patterns_reach_every_kept_file() {
    let sandbox = Sandbox::new();
    let config = "[export]\nsession_ctx = \"v2\"\n";
    sandbox.config(config);
    work(&sandbox, "one", "Rename zanzibar in the parser", "a.rs");
    work(&sandbox, "two", "Ask about quokkas today", "a.rs");
    work(&sandbox, "three", "Deploy to narwhal7 tonight", "a.rs");
    end(&sandbox, "three", "other");
    let everything = || {
        sandbox
            .sh("cat .session-ctx.v2.json; find ../data/memory -type f -exec cat {} +")
            .to_lowercase()
    };
    assert_has(&everything(), &["zanzibar", "quokka", "narwhal"]);
    sandbox.config(&format!("{config}[redact]\npatterns = ['narwhal\\d']\n"));
    sandbox.out(&["forget", "--yes", "--match", "zanzibar"]);
    sandbox.out(&["forget", "--yes", "--session", "two"]);
    assert_lacks(&everything(), &["zanzibar", "quokka", "narwhal"]);
    assert_has(&everything(), &["deploy to", "*total sessions: 2*"]);
    sandbox.out(&["validate"]);
}

#[test]
fn validate_names_each_fault_and_where_it_is() {
    let sandbox = Sandbox::new();
    let delta = "---\nsession_id: 20260301-0900\nstart_time: 2026-03-01T09:00:00Z\nwork_type: golf\n\
                 builds_on:\n- '20250101-0000: gone'\n---\n";
    write(sandbox.project.join("memory/session-deltas/session-delta-20260301-0901.md"), delta);
    write(
        sandbox.project.join("memory/session_index.md"),
        "# Session Index\n\n**x:** 20240101-0000\n",
    );
    write(sandbox.project.join("memory/log.jsonl"), sandbox.out(&["export", "events"]));
    let ran = sandbox.run(&["validate", "memory"]);
    let faults = [
        "0901.md:4: work_type",
        "0901.md:2: session_id",
        "0901.md:6: it refers to session 20250101-0000",
        "index.md:3: it refers",
    ];
    assert_has(&ran.stdout, &faults);
    assert_has(&ran.failed(1), &["4 faults"]);

    work(&sandbox, "one", "Write the parser", "a.rs");
    write(sandbox.project.join("events.jsonl"), sandbox.out(&["export", "events"]) + "{\"seq\":");
    assert_has(
        &sandbox.run(&["validate", "events.jsonl"]).stdout,
        &["events.jsonl:5: it is cut short"],
    );
}

#[test]
fn a_forgotten_session_does_not_come_back_through_its_exports() {
    for session in ["one", "odd --> id"] {
        let (first, second) = (Sandbox::new(), Sandbox::new());
        work(&first, session, "Rename zanzibar in the parser", "a.rs");
        first.out(&["note", "decision", "Keep zanzibar short"]);
        let (out, log) = (first.root.join("out"), first.root.join("log.jsonl"));
        let path = out.to_str().unwrap();
        first.out(&["export", "delta", "--out", "made"]);
        first.out(&["export", "session-ctx", "--out", "made"]);
        // Out of the reach of `forget`.
        first.sh("mv made ../out");
        write(&log, first.out(&["export", "events"]));
        write(&deltas(&out)[0], texts(&out)[0].replace("short", "brief"));
        let import = ["import", path, &format!("{path}/.session-ctx.v2.json")];

        first.out(&["forget", "--yes", "--session", session]);
        first.out(&import);
        first.assert_nowhere("zanzibar");

        // Here the exports arrive before the session does.
        work(&second, "other", "Feed the quokka", "b.rs");
        second.out(&import);
        assert_has(&second.out(&["notes"]), &["zanzibar brief", "zanzibar short"]);
        second.out(&["import", log.to_str().unwrap()]);
        second.out(&["forget", "--yes", "--session", session]);
        second.assert_nowhere("zanzibar");
        assert_has(&second.out(&["sessions"]), &["quokka"]);
    }
}

#[test]
fn a_handoff_catches_up_on_notes_and_their_resolutions() {
    let sandbox = Sandbox::new();
    sandbox.config("[export]\nsession_ctx = \"v1\"\n");
    work(&sandbox, "one", "Write the parser", "a.rs");
    end(&sandbox, "one", "other");
    let after_handoff = || {
        sandbox.out(&["handoff"]);
        [texts(&kept(&sandbox)).concat(), read(sandbox.project.join(".session-ctx.json"))]
    };
    sandbox.out(&["note", "next", "Feed the quokka"]);
    after_handoff().iter().for_each(|text| assert_has(text, &["quokka"]));
    sandbox.out(&["resolve", &sandbox.events(&["--kind", "note_added"])[0]["seq"].to_string()]);
    after_handoff().iter().for_each(|text| assert_lacks(text, &["quokka"]));
}
