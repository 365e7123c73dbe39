//! Claude Code's hook payloads.

mod environment;
mod prompt;
mod tools;
pub mod transcript;

pub use environment::{config_folder, state_file};
pub(super) use environment::{extend_agent_path, is_agent, process_id, project_folder, session_id};

use super::protocol::{self, Dialect};
use super::tools::Stage;
use super::{Fields, Host};
use crate::event::{Body, Compaction};

pub(super) const DIALECT: Dialect = Dialect { host: Host::Claude, prompt_id: "prompt_id", body };

fn body(event: &str, payload: &mut Fields) -> Option<Body> {
    Some(match event {
        "SessionStart" if protocol::is_compact_start(payload) => {
            Body::CompactionDetected(Compaction::default())
        }
        "UserPromptSubmit" => prompt::read(&payload.text_or_empty("prompt")),
        "PreToolUse" => Body::ToolStarted(tools::read(payload, Stage::Started)),
        "PostToolUse" => Body::ToolUsed(tools::read(payload, Stage::Succeeded)),
        "PostToolUseFailure" => Body::ToolFailed(tools::read(payload, Stage::Failed)),
        "PostCompact" => {
            let summary = payload.text("compact_summary");
            let summary = summary.map(|text| summary_in(&text).unwrap_or(&text).into());
            Body::CompactionSummarized(Compaction { summary, ..protocol::compaction(payload) })
        }
        // The client's own helpers have an empty type, and are no delegation.
        "SubagentStop" if payload.0.get("agent_type").is_some_and(|kind| kind == "") => {
            summariser(payload).unwrap_or_else(|| protocol::other(event, payload))
        }
        _ => return None,
    })
}

/// The summariser stops just before the briefing is due, which PostCompact does not.
fn summariser(payload: &mut Fields) -> Option<Body> {
    let summary = summary_in(payload.0.get("last_assistant_message")?.as_str()?)?.to_owned();
    payload.take("last_assistant_message");
    Some(Body::CompactionDrafted(Compaction { summary: Some(summary), ..Compaction::default() }))
}

/// The model gets the `<summary>` and not the `<analysis>` before it.
fn summary_in(text: &str) -> Option<&str> {
    let after_analysis = text.split_once("</analysis>").map_or(text, |(_, rest)| rest);
    let (_, summary) = after_analysis.split_once("<summary>")?;
    Some(summary.rsplit_once("</summary>").map_or(summary, |(inside, _)| inside).trim())
}
