//! `export session-ctx` and `convert`.

use serde_json::{Value, json};

use crate::deltas::{end, read, work};
use crate::sandbox::*;

pub fn theirs() -> Value {
    json!({
        "v": "1.0", "project": "shop", "created": "2025-03-01T09:00:00Z", "updated": "2025-03-01T11:00:00Z",
        "sessions": [{
            "id": "s2", "start": "2025-03-01T09:00:00Z", "end": null, "goal": "build_the_cart", "state": "blocked",
            "decisions": [{"id": "d1", "what": "store_carts_in_redis", "why": "expiry", "alt": ["sql"], "impact": []}],
            "files": {"cart.py": {"action": "created", "role": "cart", "deps": [], "status": "partial"}},
            "patterns": {},
            "blockers": [{"id": "b1", "desc": "no_tax_table", "status": "open"}, {"id": "b2", "desc": "no_login", "status": "resolved"}],
            "next": ["add_coupons"], "kv": {"port": 8080},
        }],
    })
}

fn parsed(sandbox: &Sandbox, file: &str) -> Value {
    serde_json::from_str(&read(sandbox.project.join(file))).unwrap()
}

fn as_v1(sandbox: &Sandbox, file: &str) -> Value {
    serde_json::from_str(&sandbox.out(&["convert", file, "-"])).unwrap()
}

#[test]
fn an_update_keeps_other_sessions_and_moves_no_row() {
    let sandbox = Sandbox::new();
    let file = ".session-ctx.v2.json";
    write(sandbox.project.join("v1.json"), theirs().to_string());
    sandbox.out(&["convert", "v1.json", file]);
    let mut before = parsed(&sandbox, file);
    for path in ["cart.py", "tax.py"] {
        work(&sandbox, "ours", "Add the tax table", path);
        sandbox.out(&["export", "session-ctx"]);
        let after = parsed(&sandbox, file);
        for table in ["strings", "decisions", "files", "patterns", "blockers"] {
            assert!(
                after[table].as_array().unwrap().starts_with(before[table].as_array().unwrap())
            );
        }
        before = after;
    }
    let sessions = as_v1(&sandbox, file)["sessions"].take();
    assert_eq!((sessions.as_array().unwrap().len(), &sessions[0]), (2, &theirs()["sessions"][0]));
    assert_eq!(
        (&sessions[1]["id"], &sessions[1]["goal"]),
        (&json!("s3"), &json!("Add the tax table"))
    );
    assert_eq!(sessions[1]["files"]["tax.py"]["action"], "modified");
    assert_has(&sandbox.out(&["export", "session-ctx"]), &["Wrote 0 sessions"]);
}

#[test]
fn only_v2_drops_a_completed_session_s_next_steps() {
    let sandbox = Sandbox::new();
    sandbox.config("[export]\nsession_ctx = \"v1\"\n");
    sandbox.prompt("one", "Plan the cart");
    sandbox.tool(
        "one",
        "TodoWrite",
        json!({"todos": [{"content": "Add coupons", "status": "pending"}]}),
        json!({}),
    );
    end(&sandbox, "one", "other");
    assert_eq!(
        parsed(&sandbox, ".session-ctx.json")["sessions"][0]["next"],
        json!(["Add coupons"])
    );
    sandbox.out(&["export", "session-ctx", "--out", "."]);
    let session = as_v1(&sandbox, ".session-ctx.v2.json")["sessions"][0].take();
    assert_eq!((&session["state"], &session["next"]), (&json!("completed"), &json!([])));
}

#[test]
fn a_broken_file_or_an_existing_copy_is_not_overwritten() {
    let sandbox = Sandbox::new();
    work(&sandbox, "one", "Add the tax table", "tax.py");
    write(sandbox.project.join(".session-ctx.json"), "{\"v\": \"1.0\",\n\"sessions\": [");
    assert_has(
        &sandbox.run(&["export", "session-ctx", "--v1"]).failed(1),
        &[".session-ctx.json:2: not JSON"],
    );
    write(sandbox.project.join("good.json"), theirs().to_string());
    assert_has(
        &sandbox.run(&["convert", "good.json", ".session-ctx.json"]).failed(1),
        &["--force"],
    );
    assert!(read(sandbox.project.join(".session-ctx.json")).ends_with('['));
    sandbox.out(&["convert", "good.json", ".session-ctx.json", "--force"]);
    assert_eq!(parsed(&sandbox, ".session-ctx.json"), theirs());
}

#[test]
fn every_sample_survives_the_way_there_and_back() {
    let Some(samples) = sample("formats/samples/session-ctx") else { return };
    let sandbox = Sandbox::new();
    let convert = |name: &str| {
        let ran =
            sandbox.run(&["convert", samples.join(format!("{name}.json")).to_str().unwrap(), name]);
        assert_eq!(ran.stderr, "");
    };
    let original = |name: &str| {
        serde_json::from_str::<Value>(&read(samples.join(format!("{name}.json")))).unwrap()
    };
    for name in [
        "01_initial_session",
        "02_multi_session",
        "03_bugfix_session",
        "empty_template",
        "v1_standard",
    ] {
        convert(name);
        assert_eq!(as_v1(&sandbox, name), original(name), "{name}");
    }
    assert_eq!(parsed(&sandbox, "02_multi_session"), original("02_multi_session.v2"));
    convert("v1_optimized");
    assert_eq!(as_v1(&sandbox, "v1_optimized"), original("v1_standard"));
}

#[test]
fn a_dash_is_stdout_and_never_a_file() {
    let sandbox = Sandbox::new();
    work(&sandbox, "one", "Add the tax table", "tax.py");
    let v1 = sandbox.out(&["export", "session-ctx", "--v1", "--out", "-"]);
    assert_eq!(
        serde_json::from_str::<Value>(&v1).unwrap()["sessions"][0]["goal"],
        "Add the tax table"
    );
    write(sandbox.project.join("v2"), sandbox.out(&["export", "session-ctx", "--out", "-"]));
    assert_eq!(as_v1(&sandbox, "v2")["sessions"][0]["goal"], "Add the tax table");
    assert_has(&sandbox.run(&["export", "delta", "--out", "-"]).failed(64), &["a folder"]);
    assert!(!sandbox.project.join("-").exists());
}

#[test]
fn forget_names_a_file_with_other_sessions_and_what_it_cannot_list() {
    for is_shared in [false, true] {
        let sandbox = Sandbox::new();
        if is_shared {
            write(sandbox.project.join(".session-ctx.json"), theirs().to_string());
        }
        work(&sandbox, "one", "Move off redis", "tax.py");
        sandbox.out(&["export", "session-ctx", "--v1"]);
        let ran = sandbox.run(&["forget", "--match", "redis", "--yes"]);
        assert_eq!(ran.stderr.contains(".session-ctx.json is yours"), is_shared, "{ran:?}");
        assert_has(&ran.ok(), &["`timeline --out` are not changed"]);
    }
}
