//! The hook events that all hosts send alike. Tool calls and compactions differ, and are translated
//! by each host's own module.

use serde_json::{Map, Value, json};

use super::{BriefingPoint, Fields, Host, HostEvent, authorship, tools};
use crate::event::*;

/// Translates one payload: by the host's own rules if it has any for `event`, else by the common
/// ones.
pub fn read(host: Host, session_id: String, event: &str, mut payload: Fields) -> HostEvent {
    let own = (host.spec().body)(event, &mut payload);
    let agent_id = payload.id("agent_id");
    let prompt_id = payload.id(host.spec().prompt_id_field);
    let cwd = payload.text("cwd").map(Into::into);
    let transcript = payload.0.get("transcript_path").and_then(Value::as_str).map(Into::into);
    if event != "SessionStart" {
        // The path is the same in every payload, so only the start keeps it.
        payload.take("transcript_path");
    }
    let briefing_point = match event {
        "SessionStart" => Some(BriefingPoint::Session(payload.text_or_empty("source"))),
        "SubagentStart" => Some(BriefingPoint::Subagent),
        _ => None,
    };
    let body = own.unwrap_or_else(|| match &briefing_point {
        Some(BriefingPoint::Session(source)) => {
            Body::SessionStarted(Start { source: source.clone(), ..Start::default() })
        }
        _ => body(event, &session_id, &mut payload),
    });
    let key = match &body {
        Body::PromptSubmitted(Prompt { prompt: text })
        | Body::NoticeReceived(Notice { text, .. }) => {
            prompt_id.as_ref().map(|id| format!("{id}\0{text}"))
        }
        other => other.tool_call().and_then(|call| call.tool_use_id.clone()),
    };
    if body.tool_call().is_some() {
        // The answer may have come under a name that the host's reader does not know.
        tools::drop_file_bodies(&mut payload.0);
    }
    let raw = payload.0;
    HostEvent {
        host,
        session_id,
        agent_id,
        prompt_id,
        cwd,
        transcript,
        key,
        body,
        raw,
        briefing_point,
    }
}

fn body(event: &str, session_id: &str, payload: &mut Fields) -> Body {
    match event {
        "SessionEnd" => {
            Body::SessionEnded(End { reason: payload.text_or_empty("reason"), pid: None })
        }
        "UserPromptSubmit" => authorship::prompt_or_notice(&payload.text_or_empty("prompt")),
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
        "SubagentStart" => Body::DelegationStarted(delegation(session_id, payload)),
        "SubagentStop" => Body::DelegationCompleted(delegation(session_id, payload)),
        _ => other(event, payload),
    }
}

/// An event that has no kind of its own. Its payload is kept, without the text of any file.
pub fn other(event: &str, payload: &mut Fields) -> Body {
    tools::drop_file_bodies(&mut payload.0);
    Body::HookReceived(OtherHook { event: event.to_owned() })
}

/// Whether a SessionStart payload follows a compaction.
pub fn is_compact_start(payload: &Fields) -> bool {
    payload.0.get("source").is_some_and(|source| source == "compact")
}

pub fn compaction(payload: &mut Fields) -> Compaction {
    Compaction {
        trigger: payload.text("trigger"),
        instructions: payload.text("custom_instructions").filter(|text| !text.is_empty()),
        ..Compaction::default()
    }
}

fn running_tasks(tasks: Vec<Fields>) -> Vec<String> {
    let running = |mut task: Fields| {
        task.id("id").filter(|_| task.text("status").is_none_or(|status| status == "running"))
    };
    tasks.into_iter().filter_map(running).collect()
}

fn delegation(session_id: &str, payload: &mut Fields) -> Delegation {
    let result = payload.text("last_assistant_message");
    Delegation {
        parent_session: session_id.to_owned(),
        subagent_type: payload.text_or_empty("agent_type"),
        text: long_report(result.as_deref()),
        result,
        ..Delegation::default()
    }
}

/// The JSON that a hook prints: `context` for the model, which needs a briefing point, and
/// `message` for the user. `None` if there is nothing to say.
pub fn reply(point: Option<&BriefingPoint>, context: &str, message: &str) -> Option<Value> {
    let mut reply = Map::new();
    if let Some(point) = point.filter(|_| !context.is_empty()) {
        let event = match point {
            BriefingPoint::Session(_) => "SessionStart",
            BriefingPoint::Subagent => "SubagentStart",
        };
        let output = json!({"hookEventName": event, "additionalContext": context});
        reply.insert("hookSpecificOutput".into(), output);
    }
    if !message.is_empty() {
        reply.insert("systemMessage".into(), message.into());
    }
    (!reply.is_empty()).then(|| reply.into())
}

/// The reply that gives the model one line beside a prompt or a tool's result.
pub fn reminder_reply(kind: &Kind, line: &str) -> Value {
    let event = match kind {
        Kind::ToolFailed => "PostToolUseFailure",
        Kind::ToolUsed => "PostToolUse",
        _ => "UserPromptSubmit",
    };
    json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": line}})
}
