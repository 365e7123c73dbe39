//! What one session learns from the others.

mod commands;
mod pinning;
mod words;

use serde_json::json;

use crate::briefing::section;
use crate::sandbox::*;

/// A whole session: a task of its own, and then these prompts. Returns its id.
fn session(sandbox: &Sandbox, prompts: &[&str]) -> String {
    let id = unique();
    sandbox.prompt(&id, "Where is the router?");
    prompts.iter().for_each(|prompt| sandbox.prompt(&id, prompt));
    sandbox.answer(&id, "Done.");
    id
}

/// A section of a new start's briefing, after other work has taken the place of the last session.
fn told(sandbox: &Sandbox, heading: &str) -> String {
    let id = session(sandbox, &[]);
    sandbox.edit(&id, "site.css", "a", "b");
    let briefing = sandbox.start(&unique(), "startup");
    if briefing.contains(heading) { section(&briefing, heading).to_owned() } else { String::new() }
}

fn said(sandbox: &Sandbox) -> String {
    told(sandbox, "Said in other sessions")
}

/// Runs a command that fails, and returns what the hook adds.
fn fail(sandbox: &Sandbox, session: &str, command: &str, output: &str) -> String {
    let call = json!({
        "tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": unique(),
        "error": format!("Exit code 1\n{output}")
    });
    sandbox.send(session, "PostToolUseFailure", call)
}

/// The number that the line with these words cites.
#[track_caller]
fn number(text: &str, words: &str) -> String {
    let line = text.lines().find(|line| line.contains(words)).unwrap_or_else(|| panic!("{text}"));
    line.rsplit('#').next().unwrap().chars().take_while(char::is_ascii_digit).collect()
}
