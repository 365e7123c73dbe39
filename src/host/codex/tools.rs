//! Codex's tools, turned into neutral actions.

use std::path::PathBuf;

use serde_json::Value;

use super::patch;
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
    let response = payload.take("tool_response");
    let call = read(payload, Some(response));
    if call.error.is_some() { Body::ToolFailed(call) } else { Body::ToolUsed(call) }
}

fn read(payload: &mut Fields, response: Option<Value>) -> ToolCall {
    let tool = payload.text_or_empty("tool_name");
    let mut input = payload.object("tool_input");
    let mut error = None;
    let action = match tool.as_str() {
        "Bash" => {
            // There is no exit code: a failure looks like a success, so only the output can tell.
            let mut command =
                Command { command: input.text_or_empty("command"), ..Command::default() };
            if let Some(response) = response {
                command.observe(text_in(response).trim_matches('\n').to_owned(), true);
            }
            Action::Command(command)
        }
        "apply_patch" => {
            error = response.map(text_in).and_then(|answer| patch::failure(&answer));
            let folder = PathBuf::from(payload.text_or_empty("workspace_cwd"));
            Action::Edit { files: patch::files(&input.text_or_empty("command"), &folder) }
        }
        "update_plan" => task_list(input, "plan", "step"),
        _ => other(&tool, input, response.unwrap_or_default()),
    };
    ToolCall { tool, tool_use_id: payload.id("tool_use_id"), action, error, interrupted: false }
}
