//! Whatever reaches the hook, the host is not disturbed.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::sandbox::*;

#[track_caller]
fn assert_one_warning(ran: Ran, about: &str) {
    assert_eq!((ran.code, &*ran.stdout, ran.stderr.lines().count()), (Some(0), "", 1), "{ran:?}");
    assert_has(&ran.stderr, &["hookctl: warning: ", about]);
}

fn prompt(text: &str) -> Vec<u8> {
    format!(r#"{{"session_id":"s","hook_event_name":"UserPromptSubmit","prompt":"{text}"}}"#).into()
}

#[test]
fn input_that_is_no_payload_gets_one_warning() {
    let sandbox = Sandbox::new();
    for (stdin, about) in [
        ("", "empty"),
        (r#"{"session_id": "s", "hook_ev"#, "not JSON"),
        ("hello", "not JSON"),
        ("[1]", "session_id"),
        (r#"{"hook_event_name": "Stop"}"#, "session_id"),
        (&"[".repeat(100_000), "deeper"),
    ] {
        assert_one_warning(feed(&mut sandbox.hookctl(&["hook"]), stdin.as_bytes()), about);
    }
    assert!(sandbox.events(&[]).is_empty());
}

#[test]
fn a_bad_flag_or_config_warns_and_the_event_is_stored() {
    let sandbox = Sandbox::new();
    assert_one_warning(feed(&mut sandbox.hookctl(&["hook", "--nope"]), &prompt("one")), "--nope");
    sandbox.config("\n[store\n");
    assert_one_warning(feed(&mut sandbox.hookctl(&["hook"]), &prompt("two")), "config.toml:2");
    assert_has(&sandbox.run(&["events"]).failed(1), &["config.toml:2"]);
    sandbox.config("\u{feff}[briefing]\r\ncompact = 4000\r\n");
    assert_eq!(sandbox.events(&[]).len(), 2);
}

#[test]
fn an_unwritable_data_folder_gets_one_warning() {
    let sandbox = Sandbox::new();
    write(&sandbox.data, "a file, not a folder");
    let send = || feed(&mut sandbox.hookctl(&["hook"]), &prompt("one"));
    assert_has(&send().ok(), &["systemMessage", "Nothing is being recorded"]);
    assert_one_warning(send(), "nothing was recorded");
}

#[test]
fn a_bom_a_lone_surrogate_and_ten_megabytes_are_ordinary() {
    let sandbox = Sandbox::new();
    let huge = format!("head {} tail", "語 word ".repeat(1_200_000));
    for stdin in
        [["\u{feff}".as_bytes(), &prompt("bom")].concat(), prompt(r"half \ud83d"), prompt(&huge)]
    {
        assert_eq!(feed(&mut sandbox.hookctl(&["hook"]), &stdin).stderr, "");
    }
    let stored = sandbox.events(&[]);
    let text = |at: usize| stored[at]["data"]["prompt"].as_str().unwrap();
    assert_eq!([text(0), text(1)], ["bom", "half \u{fffd}"]);
    assert!(text(2).starts_with("head") && text(2).ends_with("tail") && text(2).len() < 50_000);
}

#[test]
fn a_payload_in_pieces_on_a_pipe_left_open_is_stored() {
    let sandbox = Sandbox::new();
    let mut hook = sandbox.hookctl(&["hook"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut pipe = hook.stdin.take().unwrap();
    for piece in prompt("slow } pieces").chunks(20) {
        pipe.write_all(piece).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(hook.wait().unwrap().success());
    assert_eq!(sandbox.events(&[])[0]["summary"], "slow } pieces");
}

#[test]
fn a_silent_pipe_is_given_up_on_and_the_next_briefing_admits_the_gap() {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Build the cache.");
    let (reader, _held_open) = std::io::pipe().unwrap();
    assert_one_warning(sandbox.hookctl(&["hook"]).stdin(reader).output().unwrap().into(), "late");
    assert_has(&sandbox.compact("s"), &["the record has a gap"]);
    assert_lacks(&sandbox.compact("s"), &["gap"]);
}

#[test]
fn a_hook_that_was_held_up_past_its_deadline_still_reads_what_is_in_the_pipe() {
    let sandbox = Sandbox::new();
    let (reader, mut writer) = std::io::pipe().unwrap();
    let mut hook = sandbox.hookctl(&["hook"]).stdin(reader).spawn().unwrap();
    // More than a pipe holds, so the hook has begun to read by the time it is written.
    let payload = prompt(&"word ".repeat(100_000));
    let (start, rest) = payload.split_at(200_000);
    writer.write_all(start).unwrap();
    // SAFETY: it only signals our own child, which has not been waited for yet.
    let signal = |signal| assert_eq!(unsafe { libc::kill(hook.id().cast_signed(), signal) }, 0);
    signal(libc::SIGSTOP);
    std::thread::sleep(std::time::Duration::from_millis(5500));
    signal(libc::SIGCONT);
    writer.write_all(rest).unwrap();
    hook.wait().unwrap();
    assert_eq!(sandbox.events(&["--kind", "prompt_submitted"]).len(), 1);
}

#[test]
fn without_a_home_the_user_is_told_at_a_start_or_else_at_one_prompt() {
    let sandbox = Sandbox::new();
    let reply = |session, event| {
        let payload = sandbox.payload(session, event, json!({"source": "startup", "prompt": "a"}));
        let mut hook = sandbox.hookctl(&["hook"]);
        feed(hook.env_remove("HOME").env_remove("HOOKCTL_HOME"), payload.to_string().as_bytes())
            .ok()
    };
    let told = ["systemMessage", "Nothing is being recorded", "HOME is not set"];
    assert_has(&reply("a", "SessionStart"), &told);
    assert_eq!(reply("b", "Stop"), "");
    assert_has(&reply("b", "UserPromptSubmit"), &told);
    assert_eq!(reply("a", "UserPromptSubmit") + &reply("b", "UserPromptSubmit"), "");
}

#[test]
fn input_over_a_limit_is_refused_and_the_refusal_is_recorded() {
    let sandbox = Sandbox::new();
    let deep = format!(r#"{{"session_id":"s","x":{}"#, "[".repeat(500));
    assert_one_warning(feed(&mut sandbox.hookctl(&["hook"]), deep.as_bytes()), "deeper");
    assert_one_warning(
        feed(&mut sandbox.hookctl(&["hook"]), &prompt(&"a".repeat(65 << 20))),
        "64 MiB",
    );
    assert_eq!(sandbox.events(&["--kind", "input_refused", "--session", "s"]).len(), 2);
}

#[test]
fn closed_standard_streams_harm_nothing() {
    let sandbox = Sandbox::new();
    write(sandbox.root.join("payload"), prompt("one"));
    sandbox.sh(&format!("'{BINARY}' hook --nope < ../payload >&- 2>&-; '{BINARY}' hook <&-"));
    assert_eq!(sandbox.events(&[]).len(), 1);
}

#[test]
fn a_disabled_hook_leaves_no_trace() {
    let sandbox = Sandbox::new();
    let start = sandbox.payload("s", "SessionStart", json!({"source": "startup"})).to_string();
    assert_eq!(
        feed(sandbox.hookctl(&["hook"]).env("HOOKCTL_DISABLE", "1"), start.as_bytes()).ok(),
        ""
    );
    assert!(!sandbox.data.exists());
}

#[test]
fn a_usage_error_exits_64_never_2() {
    let sandbox = Sandbox::new();
    for args in [&["nope"][..], &[], &["events", "--since", "soon"], &["events", "--kind", "x"]] {
        sandbox.run(args).failed(64);
    }
}
