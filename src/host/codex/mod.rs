//! Codex CLI's hook payloads and rollouts.

mod patch;
mod resume;
pub mod rollout;
mod subagents;
mod tools;

use serde_json::Value;

use super::{ContextCap, Fields, HostSpec, protocol};
use crate::config::{env_text, home};
use crate::event::Body;

pub(super) const SPEC: HostSpec = HostSpec {
    name: "codex",
    title: "Codex",
    prompt_id_field: "turn_id",
    body,
    context_cap: ContextCap { size: 10_000, measure: str::len },
    has_unmarked_compactions: false,
    transcript_folders: &["sessions", "archived_sessions"],
    is_own_file: |_| false,
    transcripts: rollout::SPEC,
    // Codex gives hooks no variables. Those it inherits inside Claude Code are not about it.
    process_id: || None,
    is_unattended: || false,
    project_folder: || None,
    extend_agent_path: |_| Ok(false),
    user_folder: || {
        env_text("CODEX_HOME").map_or_else(|| Ok(home()?.join(".codex")), |set| Ok(set.into()))
    },
    folder_name: ".codex",
    settings_file: "hooks.json",
    local_settings_file: None,
    mcp_file: None,
    versioned_program: None,
    events_since: &[],
    arguments_since: None,
    // A changed entry would have to be approved again.
    started_tools: Some("Bash|Agent|Task"),
    missing_events: &["PostToolUseFailure", "StopFailure"],
    approval_command: Some("/hooks"),
    resume: resume::SPEC,
};

fn body(event: &str, payload: &mut Fields) -> Option<Body> {
    Some(match event {
        // Codex can delay these starts and deliver several in a later turn. So they trigger a
        // briefing, but are not counted as compactions.
        "SessionStart" if protocol::is_compact_start(payload) => protocol::other(event, payload),
        "PostCompact" => Body::CompactionDetected(protocol::compaction(payload)),
        "PreToolUse" => tools::started(payload),
        "PostToolUse" => tools::ended(payload),
        // The input is dropped so that the patch's text is not stored.
        "PermissionRequest" if payload.0.get("tool_name").is_some_and(|it| it == "apply_patch") => {
            payload.take("tool_input");
            protocol::other(event, payload)
        }
        _ => return None,
    })
}

/// Whether a payload is plainly Codex's: by its transcript's name, or by how it names the turn.
pub fn is_codex_payload(payload: &Fields) -> bool {
    let path = payload.0.get("transcript_path").and_then(Value::as_str).unwrap_or_default();
    path.rsplit('/').next().is_some_and(|name| name.starts_with("rollout-"))
        || (payload.0.contains_key("turn_id") && !payload.0.contains_key("prompt_id"))
}

/// The session's id. Codex sets it for the agent's commands, but not for hooks.
pub fn session_id() -> Option<String> {
    env_text("CODEX_SESSION_ID").or_else(|| env_text("CODEX_THREAD_ID"))
}
