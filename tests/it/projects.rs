//! Which folders share a history.

use serde_json::{Value, json};

use crate::sandbox::*;

/// Starts a session in a folder beside the project, and returns its project.
fn project_at(sandbox: &Sandbox, folder: &str) -> Value {
    let session = unique();
    sandbox.send(
        &session,
        "SessionStart",
        json!({"source": "startup", "cwd": sandbox.root.join(folder)}),
    );
    sandbox.events(&["--session", &session])[0]["project"].clone()
}

#[test]
fn worktrees_subfolders_clones_and_a_moved_repository_are_one_project() {
    let sandbox = Sandbox::with_repository();
    let project = project_at(&sandbox, "project");
    sandbox.sh("mkdir sub; git worktree add -q ../tree; git clone -q . ../clone");
    for folder in ["project/sub", "tree", "clone"] {
        assert_eq!(project_at(&sandbox, folder), project, "{folder}");
    }
    sandbox.sh("mv ../clone ../moved");
    assert_eq!(sandbox.json_lines(&["-C", "../moved", "events", "--json"]).len(), 4);
}

#[test]
fn different_remotes_stay_apart_until_linked() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git remote add origin git@example.com:us/app; git clone -q . ../fork");
    sandbox.sh("git -C ../fork remote set-url origin https://example.com/them/app.git");
    assert_ne!(project_at(&sandbox, "project"), project_at(&sandbox, "fork"));
    sandbox.compact("s");
    sandbox.out(&["-C", "../fork", "project", "link", "../project"]);
    assert_eq!(project_at(&sandbox, "project"), project_at(&sandbox, "fork"));
    assert_eq!(sandbox.json_lines(&["-C", "../fork", "project", "--json"])[0]["cycle"], 2);
    sandbox.out(&["project", "unlink"]);
    assert_ne!(project_at(&sandbox, "project"), project_at(&sandbox, "fork"));
}

#[test]
fn a_session_stays_in_its_project_wherever_it_goes() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git init -q ../other; git -C ../other commit -q --allow-empty -m Other");
    project_at(&sandbox, "other");
    sandbox.start("wanderer", "startup");
    sandbox.send("wanderer", "Stop", json!({"cwd": sandbox.root.join("other")}));
    let events = sandbox.json_lines(&["events", "--json"]);
    let head = sandbox.sh("git rev-parse --short=7 HEAD");
    assert_eq!(events.len(), 2);
    assert_has(events[1]["breadcrumb"].as_str().unwrap(), &[head.trim()]);
}

#[test]
fn outside_git_a_subfolder_belongs_to_where_the_session_started() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir docs");
    let payloads = sandbox.replay("cd");
    assert_eq!(sandbox.json_lines(&["-C", "docs", "events", "--json"]).len(), payloads.len());
}

#[test]
fn head_is_read_from_packed_refs_and_when_detached() {
    let sandbox = Sandbox::with_repository();
    let head = format!("/g_{}/", sandbox.sh("git rev-parse --short=7 HEAD").trim());
    for change in ["git pack-refs --all", "git checkout -q --detach"] {
        sandbox.sh(change);
        assert_has(&sandbox.out(&["breadcrumb"]), &[&head]);
    }
}
