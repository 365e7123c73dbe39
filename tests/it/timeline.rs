//! What `timeline` writes. How the page behaves is tested in a browser, under `tests/e2e`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, assert_lacks};

fn sessions(page: &str) -> Vec<Value> {
    let (_, data) = page.split_once(r#"type="application/json">"#).unwrap();
    let data: Value = serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap();
    data["sessions"].as_array().unwrap().clone()
}

fn drawn(sandbox: &Sandbox, flags: &[&str]) -> Vec<Value> {
    sessions(&sandbox.out(&[&["timeline", "--out", "-"], flags].concat()))
}

#[test]
fn the_real_clients_commits_compactions_and_delegations_are_marked() {
    for (recording, kind, count) in [
        ("git-commit", "commit", 3),
        ("compact-twice", "compaction", 2),
        ("subagent", "delegation", 1),
    ] {
        let sandbox = Sandbox::new();
        sandbox.replay(recording);
        let marks = drawn(&sandbox, &[])[0]["marks"].as_array().unwrap().clone();
        assert_eq!(marks.iter().filter(|mark| mark["kind"] == kind).count(), count, "{marks:?}");
    }
}

#[test]
fn sessions_are_linked_by_lineage_and_by_files() {
    let sandbox = Sandbox::new();
    for (session, source, file) in
        [("a", "startup", "x"), ("b", "clear", "y"), ("c", "startup", "x")]
    {
        sandbox.start(session, source);
        sandbox.prompt(session, "Change it");
        sandbox.edit(session, file, "one", session);
        sandbox.send(session, "SessionEnd", json!({"reason": "clear"}));
    }
    sandbox.start("idle", "startup");
    let links: Vec<_> = drawn(&sandbox, &[])
        .iter()
        .map(|each| json!([each["id"], each["continues"], each["related"]]))
        .collect();
    assert_eq!(json!(links), json!([["a", null, [[2, 1]]], ["b", "a", []], ["c", null, [[0, 1]]]]));
}

#[test]
fn other_projects_need_all_and_namesakes_stay_apart() {
    let sandbox = Sandbox::new();
    sandbox.prompt("here", "One");
    let elsewhere = sandbox.root.join("other/project");
    fs::create_dir_all(&elsewhere).unwrap();
    sandbox.send("there", "UserPromptSubmit", json!({"prompt": "Two", "cwd": elsewhere}));
    assert_eq!(drawn(&sandbox, &[]).len(), 1);
    let all = drawn(&sandbox, &["--all"]);
    assert_ne!(all[0]["project"], all[1]["project"]);
}

#[test]
fn recorded_text_cannot_leave_the_data() {
    let sandbox = Sandbox::new();
    let prompt = "</script><!--<b> {{script}} {{nonce}} {{data}}";
    sandbox.prompt("s", prompt);
    let page = sandbox.out(&["timeline", "--out", "-"]);
    assert_lacks(&page, &["<!--", "<b>", "://"]);
    assert_eq!(sessions(&page)[0]["title"], prompt);
}

#[test]
fn notes_are_shown_and_patterns_added_later_apply() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Deploy to orca-17");
    sandbox.out(&["note", "gotcha", "orca-17 is slow to start", "--session", "s"]);
    sandbox.config("[redact]\npatterns = ['orca-[0-9]+']");
    let page = sandbox.out(&["timeline", "--out", "-"]);
    assert_has(&page, &["Deploy to", "is slow to start"]);
    assert_lacks(&page, &["orca"]);
}

#[test]
fn by_default_the_page_is_private_and_outside_the_project() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "One");
    let path = sandbox.data.join("cache/timeline.html");
    assert_has(&sandbox.out(&["timeline"]), &["1 session", path.to_str().unwrap()]);
    assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::read_dir(&sandbox.project).unwrap().count(), 0);
}

#[test]
fn an_empty_log_and_a_bad_path_are_explained() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.run(&["timeline"]).stderr, &["Nothing is recorded yet"]);
    let error = sandbox.run(&["timeline", "--out", "."]).failed(1);
    assert_has(&error, &["cannot write .", "hint:"]);
}

#[test]
fn out_makes_its_folder_and_overwrites_only_a_timeline() {
    let sandbox = Sandbox::new();
    for (session, count) in [("a", 1), ("b", 2)] {
        sandbox.prompt(session, "One");
        sandbox.out(&["timeline", "--out", "new/page.html"]);
        assert_eq!(sessions(&sandbox.sh("cat new/page.html")).len(), count);
    }
    sandbox.sh("echo mine > README.md; touch empty");
    let error = sandbox.run(&["timeline", "--out", "README.md"]).failed(1);
    assert_has(&error, &["README.md", "not a timeline page"]);
    assert_eq!(sandbox.sh("cat README.md").trim(), "mine");
    sandbox.out(&["timeline", "--out", "empty"]);
}
