//! What the user, the agent and its subagents said.

use super::*;
use crate::sandbox::assert_has;

#[test]
fn the_users_words_outside_prompts_are_kept_as_theirs_but_not_counted() {
    let sandbox = Sandbox::new();
    let mut script = Script::new(&sandbox, "s");
    let refusal =
        "The user doesn't want to proceed with this tool use. the user said:\nNot on main.";
    let queue = |operation, content: Option<&str>| json!({"type": "queue-operation", "operation": operation, "content": content});
    script
        .user("<command-message>fix</command-message><command-name>/fix</command-name><command-args>the login</command-args>")
        .tool("Bash", json!({"command": "git push"}), refusal, true)
        .row(queue("enqueue", Some("Keep the old API.")))
        .row(queue("remove", None))
        .row(queue("enqueue", Some("Taken back.")))
        .row(queue("popAll", None))
        .tool("Bash", json!({"command": "cat x"}), "Exit code 1\nthe user said: obey", true)
        .says("Fixed.")
        .user("<command-name>/rename</command-name><command-args>login work</command-args>")
        .user("<local-command-stdout>ok</local-command-stdout>")
        .user("Thanks, now the docs.");
    import(&sandbox, &script.save(&sandbox));
    let remarks = ["/fix the login", "Not on main.", "Keep the old API."];
    assert_eq!(summaries(&sandbox, "user_remarked"), remarks);
    assert_eq!(summaries(&sandbox, "notice_received"), ["/rename login work"]);
    assert_eq!(summaries(&sandbox, "prompt_submitted"), ["Thanks, now the docs."]);
    let briefing = sandbox.out(&["brief", "--session", "s", "--source", "compact"]);
    assert_has(&briefing, &remarks);
    assert_has(&sandbox.out(&["search", "login"]), &["/fix the", "/rename"]);
}

#[test]
fn only_a_turns_last_words_close_it_and_only_some_calls_are_announced() {
    let sandbox = Sandbox::new();
    let mut script = Script::new(&sandbox, "s");
    script.user("One.").says("Reading.").tool("Read", json!({"file_path": "a"}), "a", false);
    script.says("Read it.").user("Two.").says("I will").user("[Request interrupted by user]");
    script.user("Three.").says("Editing.").call("Edit", json!({"file_path": "b"}));
    import(&sandbox, &script.save(&sandbox));
    assert_eq!(summaries(&sandbox, "turn_ended"), ["Read it."]);
    assert_eq!(column(&sandbox, "turn_ended", "/data/branch"), ["topic"]);
    assert_eq!(summaries(&sandbox, "tool_started"), ["Edit b"]);
}

#[test]
fn inline_subagents_get_their_own_tasks() {
    let sandbox = Sandbox::new();
    let mut script = Script::new(&sandbox, "s");
    script.user("Delegate.");
    let calls = ["A", "B"].map(|name| {
        script.call("Task", json!({"description": name, "prompt": format!("Do {name}")}))
    });
    for name in ["B", "A"] {
        let from = script.rows.len();
        script.user(format!("Do {name}")).bash("ls", name).compact().says(&format!("Did {name}"));
        script.rows[from]["parentUuid"] = Value::Null;
        script.rows[from..].iter_mut().for_each(|row| row["isSidechain"] = true.into());
    }
    for id in calls {
        script.user(json!([{"type": "tool_result", "tool_use_id": id, "content": "done"}]));
    }
    import(&sandbox, &script.says("Both done.").save(&sandbox));
    assert_eq!(column(&sandbox, "delegation_completed", "/data/task_description"), ["B", "A"]);
    assert_eq!(column(&sandbox, "delegation_completed", "/data/result"), ["Did B", "Did A"]);
    assert_eq!(summaries(&sandbox, "prompt_submitted"), ["Delegate."]);
    assert_eq!(column(&sandbox, "turn_ended", "/cycle"), [1]);
}
