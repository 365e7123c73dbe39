//! Rows that stand in more than one place.

use super::*;
use crate::sandbox::assert_has;

fn continued(sandbox: &Sandbox) -> Vec<Value> {
    let sessions = sandbox.json_lines(&["sessions", "--all", "--json"]);
    sessions.iter().map(|session| session["continues"].clone()).collect()
}

#[test]
fn a_forks_copies_belong_to_the_session_that_it_continues() {
    for is_hooked in [false, true] {
        let sandbox = Sandbox::new();
        if is_hooked {
            sandbox.replay("fork");
        }
        let path = recorded(&sandbox, "fork.jsonl");
        import(&sandbox, &path);
        assert_has(&import(&sandbox, &path), &[" 0 events added"]);
        let said = summaries(&sandbox, "prompt_submitted");
        assert_eq!(said, ["Start a notes file.", "Try another way."]);
        assert_eq!(summaries(&sandbox, "turn_ended"), ["Created notes.md.", "Trying."]);
        let sessions = column(&sandbox, "prompt_submitted", "/session_id");
        assert_eq!(column(&sandbox, "tool_used", "/session_id"), sessions[..1]);
        assert!(sessions[0] != sessions[1] && continued(&sandbox).contains(&sessions[0]));
    }
}

#[test]
fn unmarked_copies_are_known_by_their_uuids_even_once_the_original_is_gone() {
    let sandbox = Sandbox::new();
    let mut script = Script::new(&sandbox, "z-old");
    let original = script.user("First.").compact().says("One.").save(&sandbox);
    script.session = "a-new".into();
    script.rows.iter_mut().for_each(|row| row["sessionId"] = "a-new".into());
    script.user("Second.").says("Two.").save(&sandbox);
    sandbox.out(&["import"]);
    fs::remove_file(original).unwrap();
    assert_has(&sandbox.out(&["import"]), &[" 0 events added"]);
    assert_eq!(column(&sandbox, "prompt_submitted", "/session_id"), ["z-old", "a-new"]);
    assert_eq!(summaries(&sandbox, "compaction_detected").len(), 1);
    assert_eq!(continued(&sandbox), [Value::Null, "z-old".into()]);
}

#[test]
fn a_resume_under_a_new_id_is_linked_and_repeated_rows_count_once() {
    let sandbox = Sandbox::new();
    let mut script = Script::new(&sandbox, "old");
    script.user("First.").says("Looking.").bash("ls", "a").says("One.").save(&sandbox);
    script.rows.extend(script.rows[..2].to_vec());
    script.rows.push(script.rows[4].clone());
    script.session = "new".into();
    script.user("Second.").says("Two.").save(&sandbox);
    sandbox.out(&["import"]);
    assert_eq!(summaries(&sandbox, "prompt_submitted"), ["First.", "Second."]);
    assert_eq!(summaries(&sandbox, "turn_ended"), ["One.", "Two."]);
    assert_eq!(continued(&sandbox), [Value::Null, "old".into()]);
}
