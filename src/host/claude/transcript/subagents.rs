//! What each subagent was asked to do. Its own rows hold only the instructions.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;

use serde_json::Value;

use super::row::mark;
use super::stamp::TimedEvent;
use crate::event::{Action, Body, Delegation, ToolCall};
use crate::host::{Fields, parse_json};

const MAX_WAITING: usize = 256;

/// The calls that no subagent has answered yet, shared by all files that are read together.
#[derive(Default)]
pub struct Assignments(VecDeque<(u64, Delegation)>);

impl Assignments {
    pub(super) fn note(&mut self, moment: &TimedEvent) {
        let Body::ToolStarted(ToolCall { action: Action::Delegate(call), tool_use_id, .. }) =
            &moment.host_event.body
        else {
            return;
        };
        let delegation = Delegation {
            parent_session: moment.host_event.session_id.clone(),
            subagent_type: call.subagent_type.clone(),
            task_description: call.task_description.clone(),
            tool_use_id: tool_use_id.clone(),
            ..Delegation::default()
        };
        self.0.truncate(MAX_WAITING);
        self.0.push_front((mark(call.instructions.trim()), delegation));
    }

    /// The task of the subagent whose rows are in `file` and begin with these instructions.
    pub(super) fn claim(&mut self, session: &str, instructions: &str, file: &Path) -> Delegation {
        let wanted = mark(instructions.trim());
        let found = self
            .0
            .iter()
            .rposition(|(ours, call)| *ours == wanted && call.parent_session == session);
        let call = found.and_then(|at| self.0.remove(at)).map(|(_, call)| call);
        let task = described_beside(file).or(call).unwrap_or_default();
        Delegation { parent_session: session.to_owned(), ..task }
    }
}

/// Newer clients keep a small file beside the subagent's transcript.
fn described_beside(file: &Path) -> Option<Delegation> {
    let bytes = fs::read(file.with_extension("meta.json")).ok()?;
    let mut meta = Fields::from(parse_json::<Value>(&bytes).ok()?);
    Some(Delegation {
        subagent_type: meta.text("agentType")?,
        task_description: meta.text("description")?,
        tool_use_id: meta.id("toolUseId"),
        ..Delegation::default()
    })
}

/// The client's own helpers are no delegation: its summariser, suggestions and cache warmers.
pub fn is_clients_own(agent: &str, instructions: &str) -> bool {
    instructions == "Warmup"
        || ["acompact-", "aprompt_suggestion-"].iter().any(|p| agent.starts_with(p))
}
