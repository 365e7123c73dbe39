//! Any sequence of events gives cycle = 1 + compactions, whatever is done to the store meanwhile.

use serde_json::json;

use super::Dice;
use crate::sandbox::*;

const STEPS: usize = 40;

#[test]
fn the_cycle_is_one_more_than_the_compactions() {
    (0..5).for_each(check_sequence);
}

#[test]
#[ignore = "heavy"]
fn the_cycle_is_one_more_than_the_compactions_in_many_more_sequences() {
    (5..105).for_each(check_sequence);
}

fn check_sequence(seed: u64) {
    let (sandbox, mut dice) = (Sandbox::new(), Dice(seed));
    sandbox.prompt("s0", "begin");
    let mut compactions = 0;
    for _ in 0..STEPS {
        let session = &format!("s{}", dice.below(3));
        let send = |event, fields| drop(sandbox.send(session, event, fields));
        let run = |args: &[&str]| drop(sandbox.out(args));
        match dice.below(16) {
            kind @ 0..=3 => {
                // Now and then it is registered twice, or must wait in the spool.
                let _lock = (kind == 0).then(|| sandbox.hold_lock());
                send("PreCompact", json!({"trigger": "manual"}));
                (0..=kind / 3).for_each(|_| send("SessionStart", json!({"source": "compact"})));
                compactions += 1;
            }
            4 => send("PreCompact", json!({"trigger": "auto"})),
            5 => send("PostCompact", json!({"compact_summary": "so far"})),
            6 => send("SessionStart", json!({"source": "compact", "agent_id": unique()})),
            7 | 8 => {
                let source =
                    ["startup", "resume", "clear", "fork", "unheard"][dice.below(5) as usize];
                send("SessionStart", json!({"source": source}));
            }
            9 => send("SessionEnd", json!({"reason": "clear"})),
            10 => sandbox.prompt(session, "/compact, or not"),
            11 => sandbox.bash(session, "make", "compact"),
            12 => send("Stop", json!({"last_assistant_message": "done"})),
            13 => run(&["reindex"]),
            14 => run(&["prune", "--older-than", "now"]),
            _ => run([&["forget", "-y"][..], &["forget", "-y", "--match", "compact"]]
                [dice.below(2) as usize]),
        }
    }
    assert_eq!(sandbox.cycle(), 1 + compactions, "seed {seed}");
    let mut cycle = 1;
    for event in sandbox.events(&[]) {
        cycle += u64::from(event["kind"] == "compaction_detected" && event["agent_id"].is_null());
        assert_eq!(event["cycle"], cycle, "seed {seed}: {event}");
    }
    let answers = sandbox.answers();
    sandbox.out(&["reindex"]);
    assert_eq!(sandbox.answers(), answers, "seed {seed}");
}
