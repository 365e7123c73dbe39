//! `brief --json`: tiers, flow and the resume point.

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use crate::briefing::section;
use crate::sandbox::*;

fn brief_after(sandbox: &Sandbox, minutes: i64) -> Value {
    let at = (Utc::now() + TimeDelta::minutes(minutes)).to_rfc3339();
    sandbox.json_lines(&["brief", "--json", "--at", &at]).remove(0)
}

/// A session that stopped in the middle of a task, with no end and no handoff.
fn interrupted() -> Sandbox {
    let sandbox = Sandbox::with_repository();
    sandbox.start("s", "startup");
    sandbox.prompt("s", "Make uploads retry.");
    let todos = json!([{"content": "Bound the queue", "status": "completed"}, {"content": "Retry uploads", "status": "in_progress"}]);
    sandbox.tool("s", "TodoWrite", json!({"todos": todos}), json!({}));
    write(sandbox.project.join("upload.rs"), "retry");
    sandbox.edit("s", "upload.rs", "once", "retry");
    sandbox.out(&["note", "decision", "Back off exponentially", "--session", "s"]);
    sandbox
}

#[test]
fn a_break_lunch_a_night_and_a_weekend_all_brief_richly_without_a_handoff() {
    let sandbox = interrupted();
    for (minutes, energy, score, ago) in [
        (15, "Mid-stride", 8, "15 minutes ago"),
        (60, "Fresh return", 7, "1 hour ago"),
        (12 * 60, "Needs warmup", 6, "12 hours ago"),
        (63 * 60, "Fresh start", 5, "2 days ago"),
    ] {
        let brief = brief_after(&sandbox, minutes);
        let flow = &brief["flowState"];
        assert_eq!(
            json!([brief["qualityTier"], flow["energy"], flow["score"], flow["timeContext"]]),
            json!(["rich", energy, score, ago])
        );
        assert_eq!(
            brief["workPerformed"],
            json!({"completed": ["Bound the queue"], "inProgress": ["Retry uploads"], "blocked": []})
        );
        assert_eq!(brief["resumePoint"]["nextAction"], "Carry on: Retry uploads");
        assert_eq!(brief["resumePoint"]["contextFiles"], json!(["upload.rs"]));
        assert_eq!(brief["discoveries"]["decisions"][0]["description"], "Back off exponentially");
        assert_has(
            brief["text"].as_str().unwrap(),
            &["Retry uploads", "upload.rs", "Back off exponentially", ago],
        );
    }
}

#[test]
fn a_compaction_mid_session_brings_back_decisions_and_open_work() {
    assert_has(
        &interrupted().compact("s"),
        &["/c_2/", "Back off exponentially", "doing: Retry uploads"],
    );
}

#[test]
fn a_blocker_costs_a_point_and_is_a_warning() {
    let sandbox = interrupted();
    sandbox.out(&["note", "blocker", "No staging key"]);
    let brief = brief_after(&sandbox, 1);
    assert_eq!(brief["flowState"]["score"], 7);
    assert_eq!(brief["warnings"], json!(["Blocked: No staging key"]));
}

#[test]
fn each_lower_tier_names_what_is_missing() {
    let sandbox = Sandbox::new();
    let assert_tier = |tier: &str, score: u8, missing: &str| {
        let brief = brief_after(&sandbox, 1);
        assert_eq!(
            json!([brief["qualityTier"], brief["flowState"]["score"]]),
            json!([tier, score])
        );
        assert_has(brief["warnings"][0].as_str().unwrap(), &["session log", missing]);
        brief
    };
    assert_tier("minimal", 3, "no git repository");
    sandbox.sh("git init -q; echo a > a.txt");
    assert_eq!(
        assert_tier("minimal", 3, "no commits")["workPerformed"]["inProgress"],
        json!(["a.txt"])
    );
    sandbox.sh("git add .; git commit -qm 'Add a'");
    assert_eq!(
        assert_tier("basic", 5, "no handoff")["workPerformed"]["completed"],
        json!(["Add a"])
    );
    let handoff = "## Completed This Session\n- The parser\n\n## In Progress\n- The printer\n\n## Next Steps\n- Ship it\n";
    write(sandbox.project.join(".ginko/sessions/dev-at-example-com/current.md"), handoff);
    let medium = assert_tier("medium", 6, "handoff file");
    assert_eq!(medium["resumePoint"]["nextAction"], "Ship it");
    assert_has(section(medium["text"].as_str().unwrap(), "Open"), &["The printer", "Ship it"]);
}

#[test]
fn a_fresh_start_gets_the_sprint_decision_records_and_wake_files() {
    let sandbox = interrupted();
    let sprint = "# Sprint\n\n## Sprint Goal\nReliable uploads\n\n- [x] Queue\n- [ ] Metrics\n";
    write(sandbox.project.join("docs/sprints/SPRINT-1.md"), sprint);
    write(
        sandbox.project.join("docs/adr/ADR-007-queues.md"),
        "# ADR-007: Bounded queues\n\n**Status**: Accepted\n",
    );
    write(sandbox.project.join(".claude/ESSENTIAL.md"), "## Pinned\nWe ship on Tuesdays.\n");
    let brief = brief_after(&sandbox, 1);
    assert_eq!(
        json!([brief["sprintContext"]["progress"], brief["sprintContext"]["tasksRemaining"]]),
        json!([50, ["Metrics"]])
    );
    assert_has(
        brief["text"].as_str().unwrap(),
        &["Reliable uploads", "ADR-007: Bounded queues", "> ## Pinned\n> We ship on Tuesdays."],
    );
    assert_lacks(&sandbox.compact("s"), &["Tuesdays"]);
}

#[test]
fn a_time_in_the_past_leaves_out_what_came_after() {
    let sandbox = interrupted();
    let then = Utc::now().to_rfc3339();
    sandbox.prompt("s", "Now translate the manual.");
    let briefing = sandbox.out(&["start", "--at", &then]);
    assert_has(&briefing, &["Make uploads retry."]);
    assert_lacks(&briefing, &["translate"]);
}
