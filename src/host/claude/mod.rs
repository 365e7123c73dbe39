//! Claude Code's hook payloads.

mod environment;
mod prompt;
mod tools;
pub mod transcript;

pub use environment::{
    config_folder, extend_agent_path, is_agent, process_id, project_folder, session_id, state_file,
};

use super::{Fields, Happening, Opening};
use crate::error::{Error, Result};
use crate::event::*;

pub const NAME: &str = "claude";

pub fn translate(mut payload: Fields, event: Option<&str>) -> Result<Happening> {
    let session_id = payload.id("session_id").ok_or_else(|| {
        Error::new("the payload has no session_id").hint("`hookctl hook` is for the host to call")
    })?;
    let event = payload.text("hook_event_name").or(event.map(str::to_owned)).unwrap_or_default();
    Ok(in_session(session_id, &event, payload))
}

fn in_session(session_id: String, event: &str, mut payload: Fields) -> Happening {
    let agent_id = payload.id("agent_id");
    let prompt_id = payload.id("prompt_id");
    let cwd = payload.text("cwd").map(Into::into);
    if event != "SessionStart" {
        // Once a session is enough.
        payload.take("transcript_path");
    }
    let opening = match event {
        "SessionStart" => Some(Opening::Session(payload.text_or_empty("source"))),
        "SubagentStart" => Some(Opening::Subagent),
        _ => None,
    };
    let body = match &opening {
        Some(Opening::Session(source)) => start(source),
        _ => body(event, &session_id, &mut payload),
    };
    let key = match &body {
        Body::PromptSubmitted(Prompt { prompt: text })
        | Body::NoticeReceived(Notice { text, .. }) => {
            prompt_id.as_ref().map(|id| format!("{id}\0{text}"))
        }
        other => other.tool_call().and_then(|call| call.tool_use_id.clone()),
    };
    Happening {
        host: NAME,
        session_id,
        agent_id,
        prompt_id,
        cwd,
        key,
        body,
        raw: payload.0,
        opening,
    }
}

fn start(source: &str) -> Body {
    match source {
        "compact" => Body::CompactionDetected(Compaction::default()),
        _ => Body::SessionStarted(Start { source: source.to_owned(), ..Start::default() }),
    }
}

fn body(event: &str, session_id: &str, payload: &mut Fields) -> Body {
    match event {
        "SessionEnd" => {
            Body::SessionEnded(End { reason: payload.text_or_empty("reason"), pid: None })
        }
        "UserPromptSubmit" => prompt::read(&payload.text_or_empty("prompt")),
        "PreToolUse" => Body::ToolStarted(tools::read(payload, tools::Stage::Started)),
        "PostToolUse" => Body::ToolUsed(tools::read(payload, tools::Stage::Succeeded)),
        "PostToolUseFailure" => Body::ToolFailed(tools::read(payload, tools::Stage::Failed)),
        "Stop" => Body::TurnEnded(TurnEnd {
            message: payload.text_or_empty("last_assistant_message"),
            running: payload.objects("background_tasks").map(running_tasks),
            branch: None,
        }),
        "StopFailure" => Body::TurnFailed(TurnFailure {
            error: payload.text_or_empty("error"),
            message: payload.text_or_empty("last_assistant_message"),
        }),
        "PreCompact" => Body::CompactionRequested(compaction(payload)),
        "PostCompact" => Body::CompactionSummarized(compaction(payload)),
        "SubagentStart" => Body::DelegationStarted(delegation(session_id, payload)),
        // The client's own helpers have an empty type, and are no delegation.
        "SubagentStop" if payload.0.get("agent_type").is_some_and(|kind| kind == "") => {
            summariser(payload).unwrap_or_else(|| other(event, payload))
        }
        "SubagentStop" => Body::DelegationCompleted(delegation(session_id, payload)),
        _ => other(event, payload),
    }
}

fn other(event: &str, payload: &mut Fields) -> Body {
    tools::drop_file_bodies(&mut payload.0);
    Body::HookReceived(OtherHook { event: event.to_owned() })
}

fn running_tasks(tasks: Vec<Fields>) -> Vec<String> {
    let running = |mut task: Fields| {
        task.id("id").filter(|_| task.text("status").is_none_or(|status| status == "running"))
    };
    tasks.into_iter().filter_map(running).collect()
}

fn compaction(payload: &mut Fields) -> Compaction {
    Compaction {
        trigger: payload.text("trigger"),
        instructions: payload.text("custom_instructions").filter(|text| !text.is_empty()),
        summary: payload
            .text("compact_summary")
            .map(|text| summary_in(&text).unwrap_or(&text).into()),
        cycle: None,
    }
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

fn delegation(session_id: &str, payload: &mut Fields) -> Delegation {
    Delegation {
        parent_session: session_id.to_owned(),
        subagent_type: payload.text_or_empty("agent_type"),
        result: payload.text("last_assistant_message"),
        ..Delegation::default()
    }
}
