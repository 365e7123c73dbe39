//! The call that starts a subagent, and the forms in which its report comes back.

use serde_json::Value;

use crate::event::Delegate;
use crate::host::Fields;
use crate::util::text;

pub const DEFAULT_TYPE: &str = "default";
const TASK_CHARS: usize = 100;

/// Reads a call of `spawn_agent`. The subagent always runs in the background.
pub fn spawn(mut input: Fields, answer: Option<&str>) -> Delegate {
    let instructions = input.text_or_empty("message");
    let answer = answer.and_then(|answer| serde_json::from_str::<Value>(answer).ok());
    Delegate {
        subagent_type: input.text("agent_type").unwrap_or(DEFAULT_TYPE.into()),
        task_description: input
            .text("task_name")
            .unwrap_or_else(|| text::one_line(&instructions, TASK_CHARS)),
        instructions,
        subagent_id: answer.and_then(|answer| Fields::from(answer).id("agent_id")),
        background: true,
        ..Delegate::default()
    }
}

/// The subagents and their reports in the answer to `wait_agent`.
pub fn reports_in_wait(answer: &str) -> Vec<(String, String)> {
    let answer =
        answer.starts_with("{\"status\":").then(|| serde_json::from_str::<Value>(answer).ok());
    let agents = Fields::from(answer.flatten().unwrap_or_default()).object("status").0;
    agents.into_iter().filter_map(|(agent, status)| Some((agent, completed(&status)?))).collect()
}

/// The subagent and its report in a message with which Codex tells the parent of its end.
pub fn report_in_message(message: &str) -> Option<(String, String)> {
    if let Some(rest) = message.strip_prefix("Message Type: FINAL_ANSWER\n") {
        let (header, report) = rest.split_once("\nPayload:\n")?;
        let sender = header.lines().find_map(|line| line.strip_prefix("Sender: "))?;
        return Some((sender.into(), report.into()));
    }
    let inside = message.trim().strip_prefix("<subagent_notification>")?;
    let notice: Value =
        serde_json::from_str(inside.strip_suffix("</subagent_notification>")?).ok()?;
    let agent = notice["agent_path"].as_str().or(notice["agent_id"].as_str())?;
    Some((agent.into(), completed(&notice["status"])?))
}

fn completed(status: &Value) -> Option<String> {
    status["completed"].as_str().map(Into::into)
}
