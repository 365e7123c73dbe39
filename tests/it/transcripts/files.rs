//! Finding transcripts, placing them, and reading damaged or odd ones.

use super::*;
use crate::sandbox::{assert_has, feed};

#[test]
fn the_clients_own_folder_is_found_where_its_variable_says() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.out(&["import"]), &["nothing to import"]);
    let profile = sandbox.root.join("profile");
    write(profile.join("projects/p/s.jsonl"), Script::new(&sandbox, "s").user("Hello.").text());
    write(profile.join("projects/p/memory/MEMORY.md"), "# Notes\n");
    let said = feed(sandbox.hookctl(&["import"]).env("CLAUDE_CONFIG_DIR", profile), b"").ok();
    assert_has(&said, &["1 transcript: 2 events added"]);
    assert!(!sandbox.home.join(".claude").exists());
}

#[test]
fn sessions_side_by_side_share_the_projects_cycles() {
    let sandbox = Sandbox::new();
    let (mut long, mut short) = (Script::new(&sandbox, "long"), Script::new(&sandbox, "a-short"));
    long.user("first").minute = 20;
    long.user("third").compact().user("fourth").save(&sandbox);
    short.minute = 10;
    short.compact().user("second").save(&sandbox);
    sandbox.out(&["import"]);
    assert_eq!(column(&sandbox, "prompt_submitted", "/cycle"), [1, 2, 2, 3]);
}

#[test]
fn each_session_goes_to_the_project_of_its_own_folder() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git clone -q . ../clone; git -C ../clone remote remove origin");
    for (session, folder) in [
        ("top", sandbox.project.clone()),
        ("below", sandbox.project.join("deleted/folder")),
        ("clone", sandbox.root.join("clone")),
        ("gone", sandbox.root.join("gone")),
        ("windows", r"C:\Users\dev\app".into()),
    ] {
        Script { cwd: folder, ..Script::new(&sandbox, session) }.user("Hello.").save(&sandbox);
    }
    sandbox.out(&["import"]);
    let here = sandbox.json_lines(&["sessions", "--json"]);
    let ids: Vec<_> = here.iter().map(|session| &session["session_id"]).collect();
    assert_eq!(ids, ["below", "clone", "top"]);
    assert_eq!(sandbox.json_lines(&["sessions", "--all", "--json"]).len(), 5);
}

#[test]
fn broken_lines_are_named_and_the_rest_is_read() {
    let sandbox = Sandbox::new();
    let text = Script::new(&sandbox, "s").user("half PAIR").user("after").text();
    let (first, second) = text.split_once('\n').unwrap();
    let first = first.replace("PAIR", r"\ud83d");
    let unknown = r#"{"type":"later","message":7}"#;
    let path = sandbox.root.join("t.jsonl");
    write(&path, format!("oops\n{first}\n\n[1]\n{unknown}\n{second}{}", &first[..40]));
    let ran = sandbox.run(&["import", path.to_str().unwrap()]);
    assert_has(&ran.stderr, &["t.jsonl:1:", "t.jsonl:4:", "t.jsonl:7: skipped: it is cut short"]);
    assert_has(&ran.ok(), &["3 broken lines"]);
    assert_eq!(summaries(&sandbox, "prompt_submitted"), ["half \u{fffd}", "after"]);
}

#[test]
fn a_file_that_cannot_be_imported_fails_the_command_but_not_the_others() {
    let sandbox = Sandbox::new();
    let good = Script::new(&sandbox, "s").user("Hello.").save(&sandbox);
    write(sandbox.project.join("photo.png"), b"\x89PNG\0\0");
    let ran = sandbox.run(&["import", "photo.png", "missing", good.to_str().unwrap()]);
    assert_has(&ran.failed(1), &["photo.png", "missing"]);
    assert_eq!(summaries(&sandbox, "prompt_submitted"), ["Hello."]);
}

#[test]
fn any_encoding_gives_the_same_events() {
    let sandbox = Sandbox::new();
    // Long enough for a surrogate pair to fall on the edge of a buffer.
    let mut script = Script::new(&sandbox, "s");
    script.user("é😀").bash("cat", &"😀a".repeat(40_000)).says("Done.");
    let text = format!("\u{feff}{}", script.text().replace('\n', "\r\n"));
    let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let path = sandbox.root.join("t.jsonl");
    for (bytes, count) in [
        (&big[..], "5 events added, 0"),
        (&little[..], ", 5 already there."),
        (text.as_bytes(), ", 5 already there."),
    ] {
        write(&path, bytes);
        assert_has(&import(&sandbox, &path), &[count]);
    }
    assert_eq!(summaries(&sandbox, "prompt_submitted"), ["é😀"]);
    write(&path, &little[2..]);
    let refusal = sandbox.run(&["import", path.to_str().unwrap()]).failed(1);
    assert_has(&refusal, &["t.jsonl", "without a byte-order mark", "save it as UTF-8"]);
}

#[test]
fn a_huge_line_keeps_its_ends() {
    let sandbox = Sandbox::new();
    let prompt = format!("Begin {} end.", "a log line\n".repeat(300_000));
    import(&sandbox, &Script::new(&sandbox, "s").user(prompt).save(&sandbox));
    let kept = column(&sandbox, "prompt_submitted", "/data/prompt").remove(0);
    assert!(kept.as_str().is_some_and(|kept| kept.starts_with("Begin") && kept.ends_with("end.")));
}

#[test]
fn what_is_excluded_or_was_forgotten_stays_out() {
    let sandbox = Sandbox::with_repository();
    let private = sandbox.project.join("private");
    sandbox.config(&format!("[exclude]\nprojects = [{private:?}]\n"));
    Script { cwd: private, ..Script::new(&sandbox, "hidden") }
        .user("Excluded words.")
        .save(&sandbox);
    sandbox.prompt("s", "Forgotten words.");
    sandbox.out(&["forget", "--session", "s", "--yes"]);
    Script::new(&sandbox, "s").user("Earlier words.").user("Forgotten words.").save(&sandbox);
    assert_has(&sandbox.out(&["import"]), &["2 excluded"]);
    assert!(!sandbox.out(&["events", "--all", "--json"]).contains("words."));
}

#[test]
fn an_offset_without_a_colon_is_read_and_a_time_that_is_none_is_reported() {
    let sandbox = Sandbox::new();
    let mut script = Script::new(&sandbox, "s");
    script.user("One.").rows[0]["timestamp"] = json!("2025-03-01T09:00:00.000+0200");
    script.user("Two.").rows[1]["timestamp"] = json!("teatime");
    let ran = sandbox.run(&["import", script.save(&sandbox).to_str().unwrap()]);
    assert_has(&ran.stderr, &["s.jsonl:2: its time"]);
    assert_eq!(column(&sandbox, "prompt_submitted", "/time"), ["2025-03-01T07:00:00.000000Z"; 2]);
}

#[test]
fn an_import_that_could_read_no_line_fails() {
    let (sandbox, other) = (Sandbox::new(), Sandbox::new());
    other.prompt("s", "Fix the upload.");
    write(sandbox.project.join("e.jsonl"), other.out(&["export", "events"]).replace('\n', "\r"));
    assert_has(
        &sandbox.run(&["import", "e.jsonl"]).failed(1),
        &["e.jsonl:1", "no line could be read"],
    );
}
