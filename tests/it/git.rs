//! Repositories that are set up in git's less usual ways.

use serde_json::json;

use crate::sandbox::*;

fn briefing_after(script: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.sh(script);
    sandbox.start("s", "startup")
}

/// Two branches that have changed one line in different ways.
const DIVERGED: &str = "echo 1 > a; git add .; git commit -qm One; git checkout -qb side
    echo 2 > a; git commit -qam Two; git checkout -q main; echo 3 > a; git commit -qam Three";

#[test]
fn a_refusal_is_told_with_gits_reason() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git config core.repositoryFormatVersion 99");
    let briefing = sandbox.start("s", "startup");
    assert_has(&briefing, &["`git status` failed", "found 99"]);
    assert_lacks(&briefing, &["no commits"]);
    assert_has(&sandbox.run(&["doctor"]).stdout, &["found 99"]);
}

#[test]
fn git_am_is_no_rebase() {
    let script =
        format!("git init -q; {DIVERGED}; git format-patch -1 --stdout side | git am || true");
    assert_has(&briefing_after(&script), &["A git am is under way"]);
}

#[test]
fn reftable_shows_its_unborn_branch_and_its_cherry_pick() {
    let init = "git init -q --ref-format=reftable";
    if Sandbox::new().sh(&format!("{init} || echo old")).contains("old") {
        return eprintln!("skipped: this git has no reftable");
    }
    assert_has(&briefing_after(&format!("{init}; touch a")), &["main, with no commits"]);
    let script = format!("{init}; {DIVERGED}; git cherry-pick side || true");
    assert_has(&briefing_after(&script), &["A git cherry-pick is under way"]);
}

#[test]
fn a_branch_may_be_a_link_and_the_log_in_another_encoding() {
    let briefing = briefing_after(
        "git init -q; git commit -q --allow-empty -m 'Café'; git config i18n.logOutputEncoding latin1
         git symbolic-ref refs/heads/master refs/heads/main; git symbolic-ref HEAD refs/heads/master",
    );
    assert_has(&briefing, &["main at ", "Café"]);
}

#[test]
fn a_remote_is_known_by_the_address_that_git_would_use() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git config --global url.https://example.com/.insteadOf gh:; git remote add origin gh:team/app");
    sandbox.start("s", "startup");
    assert_eq!(
        sandbox.events(&["--kind", "place_observed"])[0]["data"]["remote"],
        "example.com/team/app"
    );
}

#[test]
fn why_does_without_a_missing_list_of_ignored_commits() {
    let sandbox = Sandbox::with_repository();
    sandbox.prompt("s", "Look around");
    sandbox.sh("git config --global blame.ignoreRevsFile .git-blame-ignore-revs");
    let ran = sandbox.run(&["why", "README.md:1"]);
    assert_has(&ran.stderr, &["blame.ignoreRevsFile"]);
    assert_has(&ran.ok(), &["Start"]);
}

#[test]
fn a_jj_workspace_belongs_to_its_repository() {
    let sandbox = Sandbox::with_repository();
    write(sandbox.project.join(".jj/repo/store/git_target"), "../../../.git");
    write(sandbox.root.join("second/.jj/repo"), "../../project/.jj/repo");
    write(sandbox.root.join("second/src/a"), "");
    sandbox.start("s", "startup");
    sandbox.out(&["note", "rule", "Keep the API stable."]);
    let start = json!({"source": "startup", "cwd": sandbox.root.join("second/src")});
    assert_has(&sandbox.send("t", "SessionStart", start), &["Keep the API stable."]);
    assert_has(&sandbox.out(&["-C", "../second", "notes"]), &["Keep the API stable."]);
}
