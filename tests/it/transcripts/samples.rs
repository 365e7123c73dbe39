//! Other people's transcripts, from many versions of the client.

use std::collections::{HashMap, HashSet};

use super::*;
use crate::sandbox::{assert_has, sample};

#[test]
fn every_sample_gives_the_expected_counts_and_nothing_more_the_second_time() {
    let Some(folder) = sample("samples/transcripts") else { return };
    let table = fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let mut lines = table.lines().map(|line| line.split('\t'));
    let names = lines.next().unwrap();
    for line in lines {
        let row: HashMap<_, _> = names.clone().zip(line).collect();
        let expected = |name: &str| row[name].parse::<usize>().unwrap();
        let (sandbox, path) = (Sandbox::new(), folder.join(row["file"]));
        import(&sandbox, &path);
        assert_has(&import(&sandbox, &path), &[" 0 events added"]);
        let events = sandbox.events(&[]);
        let of = |kind: &'static str| events.iter().filter(move |event| event["kind"] == kind);
        let calls = || events.iter().filter(|event| event["data"]["tool"].is_string());
        let ids = |main_only: bool| {
            let calls = calls().filter(|event| !main_only || event["agent_id"].is_null());
            calls.map(|event| &event["data"]["tool_use_id"]).collect::<HashSet<_>>().len()
        };
        let files = |ok_only: bool| {
            let calls = calls().filter(|event| !ok_only || event["kind"] == "tool_used");
            let paths = calls.filter_map(|event| event["data"]["files"][0]["path"].as_str());
            paths.collect::<HashSet<_>>().len()
        };
        let by =
            |trigger| of("compaction_requested").filter(move |e| e["data"]["trigger"] == trigger);
        for (name, found) in [
            ("sessions", sandbox.json_lines(&["sessions", "--all", "--json"]).len()),
            ("prompts", of("prompt_submitted").count() - expected("queued_prompts")),
            ("tool_calls", ids(false)),
            ("tool_calls_main", ids(true)),
            ("compactions", of("compaction_detected").count()),
            ("compactions_auto", by("auto").count()),
            ("compactions_manual", by("manual").count()),
            ("files_edited", files(false)),
            ("files_edited_ok", files(true)),
        ] {
            assert_eq!(found, expected(name), "{name} of {}", row["file"]);
        }
    }
}
