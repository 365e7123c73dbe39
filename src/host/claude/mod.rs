//! Claude Code's hook payloads.

mod environment;
mod resume;
mod saved_output;
mod tools;
pub mod transcript;

pub(super) use environment::{is_agent, session_id};

use super::tools::Stage;
use super::{ContextCap, Fields, HostSpec, protocol};
use crate::event::{Body, Compaction};
use crate::util::Version;

pub(super) const SPEC: HostSpec = HostSpec {
    name: "claude",
    title: "Claude Code",
    prompt_id_field: "prompt_id",
    body,
    context_cap: ContextCap { size: 10_000, measure: |text| text.encode_utf16().count() },
    has_unmarked_compactions: true,
    transcript_folders: &["projects"],
    is_own_file: environment::is_own_file,
    transcripts: transcript::SPEC,
    process_id: environment::process_id,
    is_unattended: environment::is_unattended,
    project_folder: environment::project_folder,
    extend_agent_path: environment::extend_agent_path,
    user_folder: environment::config_folder,
    folder_name: ".claude",
    settings_file: "settings.json",
    local_settings_file: Some("settings.local.json"),
    mcp_file: Some(environment::state_file),
    versioned_program: Some("claude"),
    events_since: &EVENTS_SINCE,
    arguments_since: Some(Version([2, 1, 139])),
    started_tools: None,
    missing_events: &[],
    approval_command: None,
    resume: resume::SPEC,
};

/// The Claude Code release that brought each event. Up to 2.1.100, one name that the client does
/// not know makes it ignore the whole file.
const EVENTS_SINCE: [(&str, Version); 9] = [
    ("SubagentStop", Version([1, 0, 41])),
    ("PreCompact", Version([1, 0, 48])),
    ("UserPromptSubmit", Version([1, 0, 54])),
    ("SessionStart", Version([1, 0, 62])),
    ("SessionEnd", Version([1, 0, 85])),
    ("SubagentStart", Version([2, 0, 43])),
    ("PostToolUseFailure", Version([2, 0, 56])),
    ("PostCompact", Version([2, 1, 76])),
    ("StopFailure", Version([2, 1, 78])),
];

/// Translates the events that are particular to Claude Code. `None` for the others.
fn body(event: &str, payload: &mut Fields) -> Option<Body> {
    Some(match event {
        "SessionStart" if protocol::is_compact_start(payload) => {
            Body::CompactionDetected(Compaction::default())
        }
        "PreToolUse" => Body::ToolStarted(tools::read(payload, Stage::Started)),
        "PostToolUse" => Body::ToolUsed(tools::read(payload, Stage::Succeeded)),
        "PostToolUseFailure" => Body::ToolFailed(tools::read(payload, Stage::Failed)),
        "PostCompact" => {
            let summary = payload.text("compact_summary");
            let summary = summary.map(|text| summary_in(&text).unwrap_or(&text).into());
            Body::CompactionSummarized(Compaction { summary, ..protocol::compaction(payload) })
        }
        // The client's internal agents have an empty type, and are not delegations.
        "SubagentStop" if payload.0.get("agent_type").is_some_and(|kind| kind == "") => {
            drafted_summary(payload).unwrap_or_else(|| protocol::other(event, payload))
        }
        _ => return None,
    })
}

/// Reads the summary from the SubagentStop of the client's summarising agent. That arrives before
/// the briefing is due, whereas PostCompact arrives too late for it.
fn drafted_summary(payload: &mut Fields) -> Option<Body> {
    let summary = summary_in(payload.0.get("last_assistant_message")?.as_str()?)?.to_owned();
    payload.take("last_assistant_message");
    Some(Body::CompactionDrafted(Compaction { summary: Some(summary), ..Compaction::default() }))
}

/// The text of the `<summary>` element. The model never sees the `<analysis>` before it.
fn summary_in(text: &str) -> Option<&str> {
    let after_analysis = text.split_once("</analysis>").map_or(text, |(_, rest)| rest);
    let (_, summary) = after_analysis.split_once("<summary>")?;
    Some(summary.rsplit_once("</summary>").map_or(summary, |(inside, _)| inside).trim())
}
