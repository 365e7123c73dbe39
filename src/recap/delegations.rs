//! Work handed to subagents: the task and the result, without the steps between.

use serde::{Deserialize, Serialize};

use super::{EventRef, EventText, push_bounded};
use crate::event::{Action, Body, Delegate, Delegation, Event, ToolCall};
use crate::language::words::message;
use crate::util::text;

const KEPT: usize = 40;
const RESULT_BYTES: usize = 600;
const INSTRUCTIONS_BYTES: usize = 2000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Delegations {
    pub all: Vec<Delegated>,
}

/// One task that was given to a subagent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Delegated {
    pub mark: EventRef,
    pub subagent_type: String,
    pub task: String,
    /// Kept only while it runs, for its own briefing.
    pub instructions: String,
    /// Set only when it is certain which subagent took the task.
    pub agent_id: Option<String>,
    tool_use_id: Option<String>,
    /// How its report begins.
    pub result: Option<EventText>,
    /// What the report comes to, if a passage says so.
    pub conclusion: Option<EventText>,
    /// The worktree in which an isolated subagent left its work, and the branch there.
    pub worktree: Option<(String, Option<String>)>,
    pub is_background: bool,
    has_edited: bool,
}

impl Delegations {
    pub fn of_agent(&self, agent: &str) -> Option<&Delegated> {
        self.all.iter().rfind(|each| each.agent_id.as_deref() == Some(agent))
    }

    pub(super) fn fold_in(&mut self, body: &Body, event: &Event) {
        let mark = EventRef::of(event);
        match (body, body.tool_call()) {
            (Body::DelegationStarted(step) | Body::DelegationCompleted(step), _)
                if !step.uncertain =>
            {
                self.follow(step, event.header.agent_id.as_ref(), mark);
            }
            (_, Some(call @ ToolCall { action: Action::Delegate(delegate), .. })) => {
                self.call(call, delegate, mark)
            }
            (Body::ToolUsed(ToolCall { action: Action::Edit { .. }, .. }), _) => {
                let agent = event.header.agent_id.as_ref();
                let is_its =
                    |each: &&mut Delegated| agent.is_some() && each.agent_id.as_ref() == agent;
                self.all.iter_mut().filter(is_its).for_each(|each| each.has_edited = true);
            }
            _ => {}
        }
    }

    fn call(&mut self, call: &ToolCall, delegate: &Delegate, mark: EventRef) {
        let is_same = |each: &Delegated| match &call.tool_use_id {
            Some(_) if each.tool_use_id.is_some() => each.tool_use_id == call.tool_use_id,
            _ => each.task == delegate.task_description,
        };
        if !self.all.iter().any(is_same) {
            let new = Delegated {
                mark,
                subagent_type: delegate.subagent_type.clone(),
                task: delegate.task_description.clone(),
                instructions: text::head_and_tail(&delegate.instructions, INSTRUCTIONS_BYTES)
                    .into(),
                tool_use_id: call.tool_use_id.clone(),
                ..Delegated::default()
            };
            push_bounded(&mut self.all, new, KEPT);
        }
        if let Some(known) = self.all.iter_mut().rfind(|each| is_same(each)) {
            known.agent_id = delegate.subagent_id.clone().or(known.agent_id.take());
            known.is_background |= delegate.background;
            known.report(delegate.report(), mark);
            let place = delegate.worktree.clone().map(|path| (path, delegate.branch.clone()));
            known.worktree = place.or(known.worktree.take());
        }
    }

    fn follow(&mut self, step: &Delegation, agent: Option<&String>, mark: EventRef) {
        let is_same = |each: &&mut Delegated| {
            (agent.is_some() && each.agent_id.as_ref() == agent)
                || (each.tool_use_id == step.tool_use_id && each.task == step.task_description)
        };
        if let Some(known) = self.all.iter_mut().rfind(is_same) {
            known.agent_id = known.agent_id.take().or(agent.cloned());
            known.report(step.report(), mark);
        }
    }
}

impl Delegated {
    fn report(&mut self, result: Option<&str>, mark: EventRef) {
        if let Some(result) = result.map(str::trim).filter(|result| !result.is_empty()) {
            self.result =
                Some(EventText { mark, text: text::shorten(result, RESULT_BYTES).into() });
            // A long report of work that was done has no finding; the work is in the files.
            let conclusion = message::conclusion(result)
                .filter(|_| result.len() < RESULT_BYTES || !self.has_edited);
            self.conclusion = conclusion.map(|text| EventText { mark, text });
            self.instructions.clear();
        }
    }
}
