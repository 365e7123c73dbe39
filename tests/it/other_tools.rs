//! Importing session deltas, session-ctx, MACF and ginko.

use serde_json::{Value, json};

use crate::deltas::{end, read, work};
use crate::sandbox::*;
use crate::session_ctx::theirs;

fn import(sandbox: &Sandbox, name: &str, content: impl AsRef<[u8]>) -> Ran {
    write(sandbox.project.join(name), content);
    sandbox.run(&["import", name])
}

fn count(sandbox: &Sandbox, kind: &str) -> usize {
    sandbox.events(&["--kind", kind]).len()
}

#[test]
fn a_file_s_notes_come_in_once_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let text = format!("{:#}", theirs());
    import(&sandbox, "a", &text).ok();
    let wide = format!(
        "\u{feff}{}",
        text.replace('\n', "\r\n").replace("\"blocked\"", "\"BLOCKED\"").replace(":00Z", ":00")
    );
    let wide: Vec<u8> = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_has(&import(&sandbox, "b", wide).ok(), &["0 events added"]);
    sandbox.out(&["convert", "a", "c"]);
    assert_has(&sandbox.out(&["import", "c"]), &["0 events added"]);
    assert_eq!(
        ["note_added", "note_resolved", "prompt_submitted"].map(|kind| count(&sandbox, kind)),
        [4, 1, 0]
    );
    assert_has(&sandbox.out(&["sessions", "--topic", "cart"]), &["(imported) build_the_cart"]);
    assert_has(&sandbox.out(&["search", "build_the_cart"]), &["build_the_cart"]);
    let briefing = sandbox.start("new", "startup");
    assert_has(
        &briefing,
        &["store_carts_in_redis", "no_tax_table", "add_coupons", "(imported) build_the_cart"],
    );
    assert_lacks(&briefing, &["no_login", "## Latest request"]);

    let later = text.replace("add_coupons", "add_refunds").replace("\"open\"", "\"wontfix\"");
    assert_has(&import(&sandbox, "a", later).ok(), &["3 events added"]);
    assert_eq!(count(&sandbox, "note_resolved"), 3);
}

#[test]
fn a_broken_document_imports_nothing() {
    let sandbox = Sandbox::new();
    let mut document = theirs();
    document["sessions"].as_array_mut().unwrap().push(json!({"id": "s3", "state": "asleep"}));
    assert_has(
        &import(&sandbox, "a", document.to_string()).failed(1),
        &["a: sessions[1].state", "asleep"],
    );
    let latin = theirs()
        .to_string()
        .replace("shop", "caf?")
        .bytes()
        .map(|byte| if byte == b'?' { 0xe9 } else { byte })
        .collect::<Vec<_>>();
    assert_has(&import(&sandbox, "b", latin).failed(1), &["b:1: it is neither UTF-8"]);
    assert!(sandbox.events(&[]).is_empty());
}

#[test]
fn our_own_exports_double_nothing_and_carry_over_to_another_store() {
    let sandbox = Sandbox::new();
    work(&sandbox, "one", "Add coupons to the cart", "cart.py");
    sandbox.tool(
        "one",
        "TodoWrite",
        json!({"todos": [{"content": "Expire coupons", "status": "pending"}]}),
        json!({}),
    );
    end(&sandbox, "one", "other");
    for export in [["delta"].as_slice(), &["session-ctx"], &["session-ctx", "--v1"]] {
        sandbox.out(&[&["export"], export, &["--out", "out/"]].concat());
    }
    assert_has(&sandbox.out(&["import", "out"]), &["0 events added"]);
    let other = Sandbox::new();
    other.out(&["import", sandbox.project.join("out/session-deltas").to_str().unwrap()]);
    assert_eq!(other.events(&["--kind", "note_added"])[0]["data"]["text"], "Expire coupons");
    let listed = other.json_lines(&["sessions", "--json", "--type", "implementation"]);
    assert_has(
        &other.out(&["show", listed[0]["delta_id"].as_str().unwrap()]),
        &["Add coupons to the cart"],
    );

    let edited = read(sandbox.project.join("out/.session-ctx.json"))
        .replace("\"next\": [", "\"next\": [\"By hand\",");
    import(&sandbox, "out/.session-ctx.json", &edited).ok();
    assert_eq!(count(&sandbox, "note_added"), 1);
    sandbox.out(&["export", "session-ctx", "--v1", "--out", "out"]);
    assert_eq!(read(sandbox.project.join("out/.session-ctx.json")), edited);
}

fn macf(lines: &[(&str, &str, Value)]) -> String {
    let line = |(second, (event, breadcrumb, data)): (u32, &(&str, &str, Value))| {
        let time = 1_700_000_000.5 + f64::from(second);
        format!(
            "{}\n",
            json!({"timestamp": time, "event": event, "breadcrumb": breadcrumb, "data": data, "hook_input": {}})
        )
    };
    (0..).zip(lines).map(line).collect()
}

#[test]
fn a_macf_log_keeps_its_cycles_and_does_not_inflate_ours() {
    let sandbox = Sandbox::new();
    let id = "4107604e-0000";
    let compaction = |cycle: u32| {
        ("compaction_detected", "s_4107604e/c_1", json!({"session_id": id, "cycle": cycle}))
    };
    let log = macf(&[
        (
            "dev_drv_started",
            "C1/4107604e/ead030a",
            json!({"session_id": id, "prompt_preview": "mend the lexer"}),
        ),
        compaction(2),
        compaction(2),
        compaction(1),
        compaction(2),
        compaction(3),
        (
            "mode_change",
            "c_3/s_4107604e/p_cf77d836/t_20251024_2307/g_b9c7e42",
            json!({"mode": "auto"}),
        ),
        ("error", "s_unknown/c_1/p_none", json!({})),
    ]) + "{\"timestamp\": 17";
    let ran = import(&sandbox, "log", &log);
    assert_has(&ran.stderr, &["log:9: skipped"]);
    assert_has(&ran.ok(), &["8 events added", "1 broken line"]);
    let events = sandbox.events(&[]);
    assert_eq!(
        events.iter().map(|event| event["cycle"].clone()).collect::<Vec<_>>(),
        [1, 2, 2, 1, 2, 3, 3, 1]
    );
    assert_eq!(
        (&events[6]["session_id"], &events[6]["data"]["raw"]["data"]["mode"]),
        (&json!(id), &json!("auto"))
    );
    assert_has(events[6]["breadcrumb"].as_str().unwrap(), &["g_b9c7e42/p_cf77d836"]);
    assert_has(&import(&sandbox, "log", &log).ok(), &["0 events added"]);
    assert_has(&sandbox.out(&["breadcrumb"]), &["/c_3/"]);
}

#[test]
fn a_session_that_hooks_recorded_gains_no_second_compaction() {
    let sandbox = Sandbox::new();
    sandbox.prompt("both", "mend the lexer");
    sandbox.compact("both");
    let data = json!({"session_id": "both", "cycle": 2, "prompt_preview": "mend the lexer"});
    import(
        &sandbox,
        "log",
        macf(&[
            ("dev_drv_started", "s_both/c_1", data.clone()),
            ("compaction_detected", "s_both/c_1", data),
        ]),
    )
    .ok();
    assert_eq!(
        ["prompt_submitted", "compaction_detected"].map(|kind| count(&sandbox, kind)),
        [1, 1]
    );
}

#[test]
fn every_sample_is_valid_and_imports_once() {
    let Some(samples) = sample("formats/samples") else { return };
    let sandbox = Sandbox::new();
    let samples = samples.to_str().unwrap();
    let found = [
        "2 MACF logs",
        "2 session deltas",
        "8 session-ctx files",
        "3 ginko logs",
        "2 ginko handoffs",
    ];
    assert_has(&sandbox.out(&["import", samples]), &found);
    assert_has(&sandbox.out(&["import", samples]), &[": 0 events added"]);
    assert_has(&sandbox.out(&["breadcrumb"]), &["/c_3/"]);
    let script =
        format!("cd {samples}; {BINARY} validate macf ginko session-ctx session-delta/*.md");
    assert_has(&sandbox.sh(&script), &["18 files: no faults"]);
}
