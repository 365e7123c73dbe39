//! Excluded projects and paths, and files like `.env`.

use std::path::Path;

use serde_json::json;

use crate::sandbox::*;

fn prompt_in(sandbox: &Sandbox, folder: &Path, session: &str, prompt: &str) {
    sandbox.send(session, "UserPromptSubmit", json!({"cwd": folder, "prompt": prompt}));
}

#[test]
fn nothing_of_an_excluded_project_is_stored_or_spooled() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git worktree add -q ../tree; mkdir ../open sub; ln -s ../project ~/link");
    let [tree, open] = ["tree", "open"].map(|name| sandbox.root.join(name));
    sandbox.config("[exclude]\nprojects = ['~/link']");
    assert_eq!(sandbox.start("hidden", "startup"), "");
    prompt_in(&sandbox, &sandbox.project.join("sub"), "below", "plum");
    prompt_in(&sandbox, &tree, "beside", "plum");
    prompt_in(&sandbox, &open, "hidden", "plum, after a cd");
    prompt_in(&sandbox, &open, "other", "fig");
    let lock = sandbox.hold_lock();
    sandbox.prompt("hidden", "plum");
    drop(lock);
    assert_eq!(sandbox.prompts(), ["fig"]);
    for trace in ["plum", "hidden", sandbox.project.to_str().unwrap()] {
        assert!(sandbox.files_holding(trace).iter().all(|file| !file.starts_with(&sandbox.data)));
    }

    sandbox.config("[exclude]\nprojects = ['elsewhere']");
    prompt_in(&sandbox, &open, "hidden", "no longer excluded");
    assert_eq!(sandbox.prompts().len(), 2);
}

#[test]
fn an_export_brings_in_nothing_of_an_excluded_project() {
    let (there, here) = (Sandbox::new(), Sandbox::new());
    there.prompt("s", "plum");
    prompt_in(&there, &there.home, "t", "fig");
    let file = here.root.join("events.jsonl");
    write(&file, there.out(&["export", "events", "--all"]));
    here.config("[exclude]\nprojects = ['project']");
    assert_has(&here.out(&["import", file.to_str().unwrap()]), &["2 excluded"]);
    assert_eq!(here.prompts(), ["fig"]);
}

#[test]
fn nor_does_a_transcript() {
    let sandbox = Sandbox::new();
    sandbox.config("[exclude]\nprojects = ['/home/dev/project']");
    let report = sandbox.out(&["import", fixture("transcripts").to_str().unwrap()]);
    assert_has(&report, &["0 events added", "excluded"]);
    sandbox.assert_nowhere("/home/dev");
}

#[test]
fn a_broken_config_does_not_start_recording_what_it_excluded() {
    let sandbox = Sandbox::new();
    for config in [
        "[exclude]\nprojects = ['project']\n[briefing]\ncompact = 'much'",
        "[exclude]\nprojects = ['project'",
        "[exclude]\nproject = ['project']",
        "[exclude]\nprojects = ['[project']",
    ] {
        sandbox.config(config);
        let ran = sandbox.prompt_by(&mut sandbox.hookctl(&["hook"]), "s", "plum");
        assert_has(&ran.stderr, &["config.toml"]);
        sandbox.assert_nowhere("plum");
    }
}

#[test]
fn a_call_about_an_excluded_path_keeps_only_the_tool() {
    let sandbox = Sandbox::new();
    sandbox.config("[exclude]\npaths = ['payroll/', '*.vault']");
    sandbox.edit("s", "payroll/plum.csv", "a", "b");
    sandbox.tool(
        "s",
        "Read",
        json!({"file_path": sandbox.project.join("a/plum.vault")}),
        json!({}),
    );
    sandbox.tool("s", "Grep", json!({"pattern": "plum", "path": "payroll"}), json!({}));
    sandbox.bash("s", "cd payroll && head plum", "plum");
    sandbox.bash("s", "grep -r 1 .", "./payroll/a.csv:plum,1\n./b.txt:fig,1");
    sandbox.edit("s", "src/main.rs", "a", "b");
    sandbox.assert_nowhere("plum");
    sandbox.assert_nowhere("payroll");
    let events = sandbox.events(&[]);
    assert_eq!(events[4]["data"]["output"], "./b.txt:fig,1");
    assert_eq!(events[5]["summary"], "Edit src/main.rs");
}

#[test]
fn what_an_env_file_holds_is_kept_by_no_road() {
    let sandbox = Sandbox::new();
    let (file, line) = (sandbox.project.join(".env"), "REGION=plum");
    sandbox.tool("s", "Read", json!({"file_path": file}), json!({"file": {"content": line}}));
    sandbox.tool(
        "s",
        "Write",
        json!({"file_path": file, "content": line}),
        json!({"content": line}),
    );
    sandbox.tool("s", "mcp__fs__read", json!({"paths": [file]}), json!(line));
    sandbox.bash("s", "cat .env", line);
    sandbox.bash("s", "grep -r REGION .", &format!("./.env:{line}"));
    let heredoc = json!({"command": format!("cat > .env <<END\n{line}\nEND")});
    for event in ["PreToolUse", "PermissionRequest", "PostToolUse"] {
        sandbox.send("s", event, json!({"tool_name": "Bash", "tool_input": heredoc}));
    }
    let input = json!({"file_path": file, "old_string": line, "new_string": ""});
    let error = format!("String to replace not found: {line}");
    sandbox.send(
        "s",
        "PostToolUseFailure",
        json!({"tool_name": "Edit", "tool_input": input, "error": error}),
    );
    assert_eq!(sandbox.events(&[]).len(), 9);
    sandbox.assert_nowhere("plum");
}

#[test]
fn an_excluded_path_is_followed_through_cd_and_scripts_and_blanks() {
    let sandbox = Sandbox::new();
    sandbox.config("[exclude]\nprojects = ['~/clients']\npaths = ['payroll/']");
    for command in [
        "cd .. && cat home/clients/acme/notes",
        "cat \"${HOME}/clients/acme/notes\"",
        "bash -c 'cd payroll; cat pay'",
    ] {
        sandbox.bash("s", command, "plum");
    }
    sandbox.bash("s", "grep -r alice .", "./payroll/Q1 pay.csv:alice,plum\nREADME.md:alice,fig");
    sandbox.assert_nowhere("plum");
    assert_has(&sandbox.out(&["export", "events"]), &["alice,fig"]);
}

#[test]
fn an_import_leaves_out_excluded_paths() {
    let (there, here) = (Sandbox::new(), Sandbox::new());
    there.prompt("s", "Raise the pay");
    there.bash("s", "cat payroll/pay.csv", "plum");
    there.edit("s", "payroll/quince.csv", "a", "b");
    there.edit("s", "fig.rs", "a", "b");
    there.out(&["export", "events", "--out", "out.jsonl"]);
    there.out(&["export", "delta", "--out", "memory"]);
    here.config("[exclude]\npaths = ['payroll/']");
    for file in ["memory", "out.jsonl"] {
        here.out(&["import", there.project.join(file).to_str().unwrap()]);
    }
    here.assert_nowhere("plum");
    here.assert_nowhere("quince.csv");
    assert_has(&here.out(&["export", "events", "--all"]), &["fig.rs", "[EXCLUDED]"]);
}
