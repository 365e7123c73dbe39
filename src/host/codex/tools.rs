//! Codex's tools, turned into neutral actions.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{patch, rollout, subagents};
use crate::event::{Action, Body, Command, ToolCall};
use crate::host::tools::{other, task_list, text_in};
use crate::host::{Fields, protocol};

/// Translates a PreToolUse payload.
pub fn started(payload: &mut Fields) -> Body {
    let call = read(payload, None);
    match &call.action {
        // Codex runs this as a call of `apply_patch`, and never reports the command's end.
        Action::Command(command) if patch::is_applied_by(&command.command) => {
            protocol::other("PreToolUse", payload)
        }
        _ => Body::ToolStarted(call),
    }
}

/// Translates a PostToolUse payload, which Codex also sends for a call that failed.
pub fn ended(payload: &mut Fields) -> Body {
    if is_better_in_rollout(payload) {
        payload.take("tool_input");
        return protocol::other("PostToolUse", payload);
    }
    let response = payload.take("tool_response");
    let call = read(payload, Some(response));
    let exit_code = match &call.action {
        Action::Command(command) => command.exit_code,
        _ => None,
    };
    let has_failed = call.error.is_some() || exit_code.is_some_and(|code| code != 0);
    if has_failed { Body::ToolFailed(call) } else { Body::ToolUsed(call) }
}

/// Whether this is the end of a command that the session's rollout will have too. The payload has
/// neither the exit code nor the folder, and an event is never rewritten, so the end is recorded
/// from the rollout at the next quiet moment. The start is in the log until then.
fn is_better_in_rollout(payload: &Fields) -> bool {
    let text = |name| payload.0.get(name).and_then(Value::as_str);
    let is_written = |path: &Path| {
        rollout::thread_of(path).is_some() && path.metadata().is_ok_and(|file| file.len() > 0)
    };
    text("tool_name") == Some("Bash")
        && text("agent_id").is_none()
        // Not every version writes a row for a command that a script ran.
        && text("tool_use_id").is_some_and(|id| !id.starts_with("exec-"))
        && text("transcript_path").map(Path::new).is_some_and(is_written)
}

fn read(payload: &mut Fields, response: Option<Value>) -> ToolCall {
    let tool = payload.text_or_empty("tool_name");
    let mut input = payload.object("tool_input");
    let mut error = payload.text("error");
    let action = match tool.as_str() {
        "Bash" => {
            // Only a rollout gives the exit code. Without it, the output alone can tell a failure.
            let exit_code = payload.text("exit_code").and_then(|code| code.parse().ok());
            let line = input.text_or_empty("command");
            let mut command = Command { command: line, exit_code, ..Command::default() };
            if let Some(response) = response.filter(|_| error.is_none()) {
                command.observe(text_in(response).trim_matches('\n').to_owned(), true);
            }
            Action::Command(command)
        }
        "apply_patch" => {
            error = response.map(text_in).and_then(|answer| patch::failure(&answer));
            let folder = PathBuf::from(payload.text_or_empty("workspace_cwd"));
            Action::Edit { files: patch::files(&input.text_or_empty("command"), &folder) }
        }
        "spawn_agent" => {
            let answer = response.map(text_in);
            let delegate = subagents::spawn(input, answer.as_deref());
            // It answers in JSON, unless it refuses.
            error = answer.filter(|answer| !answer.starts_with('{'));
            Action::Delegate(delegate)
        }
        "update_plan" => task_list(input, "plan", "step"),
        _ => other(&tool, input, response.unwrap_or_default()),
    };
    ToolCall { tool, tool_use_id: payload.id("tool_use_id"), action, error, interrupted: false }
}
