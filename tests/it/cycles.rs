use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, assert_lacks};

#[test]
fn only_a_main_threads_finished_compactions_are_listed() {
    for (recording, triggers) in [
        ("compact-manual", &["manual"][..]),
        ("compact-twice", &["auto", "auto"]),
        ("compact-failed", &["manual"]),
        ("subagent-compacts", &[]),
    ] {
        let sandbox = Sandbox::new();
        sandbox.replay(recording);
        let listed = sandbox.json_lines(&["cycles", "--json"]);
        assert_eq!(listed.iter().map(|each| &each["trigger"]).collect::<Vec<_>>(), triggers);
        for (cycle, each) in (2..).zip(&listed) {
            assert_eq!(each["cycle"], cycle);
            assert!(each["summary_chars"].as_u64() > Some(0), "{each}");
        }
    }
}

#[test]
fn what_the_summary_lacks_is_named() {
    let sandbox = Sandbox::new();
    sandbox.prompt("one", "Make uploads retry. Never touch the billing schema.");
    sandbox.prompt("one", "go on");
    sandbox.edit("one", "src/upload.rs", "a", "b");
    sandbox.edit("one", "src/load.rs", "a", "b");
    sandbox.compact("one");
    let summary = "The user wants uploads retried; upload.rs was changed.";
    sandbox.send("one", "PostCompact", json!({"compact_summary": summary}));
    sandbox.prompt("one", "Said only afterwards.");
    sandbox.compact("two");

    let listed = sandbox.json_lines(&["cycles", "--json"]);
    assert_eq!(
        listed[0]["lost_sentences"],
        json!([{"seq": 2, "text": "Never touch the billing schema."}])
    );
    assert_eq!(listed[0]["lost_files"], json!(["src/load.rs"]));
    assert_eq!(listed[0]["summary_chars"], summary.len());
    assert!(listed[1]["lost_files"].is_null(), "with no summary, nothing is known");
    assert_eq!(sandbox.json_lines(&["cycles", "--json", "--session", "tw"]), listed[1..]);
    let table = sandbox.out(&["cycles"]);
    assert_has(&table, &["auto", "1 sentence, 1 file", "billing schema", "src/load.rs"]);
    assert_lacks(&table, &["go on", "afterwards"]);
    assert_has(
        &sandbox.out(&["show", &listed[0]["seq"].to_string()]),
        &["does not mention", "billing"],
    );
}
