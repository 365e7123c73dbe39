//! Notices a plan that was approved with "clear context". The host reports no approval then: it
//! drops or rejects the call, and clears the session at once.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::EventRef;
use crate::event::{Action, Body, ToolCall};
use crate::util::Time;

/// A person who rejects a plan and then types `/clear` takes longer than this.
const MAX_CLEAR_DELAY: TimeDelta = TimeDelta::milliseconds(1500);

/// The plan that was last put to the user, while nothing has been said since.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    plan: Option<String>,
    rejected: Option<Time>,
}

impl Proposal {
    /// Takes the main thread's next event. Returns the plan if that event shows its approval.
    pub fn fold_in(&mut self, body: &Body, mark: EventRef) -> Option<String> {
        match body {
            Body::ToolStarted(ToolCall { action: Action::Plan { plan }, .. }) => {
                *self = Self { plan: Some(plan.clone()), rejected: None };
            }
            Body::ToolFailed(ToolCall { action: Action::Plan { plan }, .. }) => {
                *self = Self { plan: Some(plan.clone()), rejected: Some(mark.time) };
            }
            Body::SessionEnded(end) => {
                let is_prompt = self.rejected.is_none_or(|at| mark.time - at <= MAX_CLEAR_DELAY);
                return self.plan.take().filter(|_| end.reason == "clear" && is_prompt);
            }
            Body::PromptSubmitted(_)
            | Body::UserRemarked(_)
            | Body::ToolUsed(_)
            | Body::TurnEnded(_) => {
                self.plan = None;
            }
            _ => {}
        }
        None
    }
}
