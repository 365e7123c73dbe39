//! Finds each subagent's type and task description. Its own rows hold only its instructions.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;

use serde_json::Value;

use super::context::TimedEvent;
use super::row::hash;
use crate::event::{Action, Body, Delegation, ToolCall};
use crate::host::{Fields, parse_json};

const MAX_WAITING: usize = 256;

/// The delegating calls that are not yet matched to a subagent, each with a hash of its
/// instructions. All files that are read together share one list.
#[derive(Default)]
pub struct Assignments(VecDeque<(u64, Delegation)>);

impl Assignments {
    /// Remembers the event if it is a call that starts a subagent.
    pub(super) fn note(&mut self, timed: &TimedEvent) {
        let Body::ToolStarted(ToolCall { action: Action::Delegate(call), tool_use_id, .. }) =
            &timed.host_event.body
        else {
            return;
        };
        let delegation = Delegation {
            parent_session: timed.host_event.session_id.clone(),
            subagent_type: call.subagent_type.clone(),
            task_description: call.task_description.clone(),
            tool_use_id: tool_use_id.clone(),
            ..Delegation::default()
        };
        self.0.truncate(MAX_WAITING);
        self.0.push_front((hash(call.instructions.trim()), delegation));
    }

    /// The task of the subagent whose rows are in `file` and begin with these instructions.
    pub(super) fn claim(&mut self, session: &str, instructions: &str, file: &Path) -> Delegation {
        let wanted = hash(instructions.trim());
        let found = self
            .0
            .iter()
            .rposition(|(ours, call)| *ours == wanted && call.parent_session == session);
        let call = found.and_then(|at| self.0.remove(at)).map(|(_, call)| call);
        let task = read_meta_file(file).or(call).unwrap_or_default();
        Delegation { parent_session: session.to_owned(), ..task }
    }
}

/// Newer clients keep a small file beside the subagent's transcript.
fn read_meta_file(file: &Path) -> Option<Delegation> {
    let bytes = fs::read(file.with_extension("meta.json")).ok()?;
    let mut meta = Fields::from(parse_json::<Value>(&bytes).ok()?);
    Some(Delegation {
        subagent_type: meta.text("agentType")?,
        task_description: meta.text("description")?,
        tool_use_id: meta.id("toolUseId"),
        ..Delegation::default()
    })
}

/// Whether the client started this agent for itself, to summarise, suggest prompts or warm the
/// cache. Those are not recorded as delegations.
pub fn is_internal_agent(agent: &str, instructions: &str) -> bool {
    instructions == "Warmup"
        || ["acompact-", "aprompt_suggestion-"].iter().any(|p| agent.starts_with(p))
}
