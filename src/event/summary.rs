//! One-line summaries of events. They are not stored, so that `forget` has no second copy of the
//! text to erase.

use super::{Action, Body, Change, TaskStatus, ToolCall, WithdrawalReason};
use crate::util::text;

const MAX_GRAPHEMES: usize = 160;

impl Body {
    pub fn summary(&self) -> String {
        let line = match self {
            Self::SessionStarted(start) => match &start.continues {
                Some(earlier) => {
                    format!("{}, continues {}", start.source, text::short_id(earlier))
                }
                None => start.source.clone(),
            },
            Self::SessionEnded(end) => end.reason.clone(),
            Self::SessionImported(imported) => format!("(imported) {}", imported.summary),
            Self::PromptSubmitted(prompt) => prompt.prompt.clone(),
            Self::SessionLinked(link) => format!("continues {}", text::short_id(&link.continues)),
            Self::UserRemarked(remark) => remark.text.clone(),
            Self::AgentRemarked(remark) => remark.text.clone(),
            Self::SessionTitled(titled) => titled.title.clone(),
            Self::TurnWithdrawn(withdrawal) => match withdrawal.reason {
                WithdrawalReason::Rewound => "the user took a turn back".into(),
                WithdrawalReason::Blocked => "another hook blocked a prompt".into(),
            },
            Self::NoticeReceived(notice) => notice.text.clone(),
            Self::ToolStarted(call) | Self::ToolUsed(call) | Self::ToolFailed(call) => {
                format!("{} {}", call.tool, tool_detail(call))
            }
            Self::TurnEnded(turn) => turn.message.clone(),
            Self::TurnFailed(failure) => format!("{} {}", failure.error, failure.message),
            Self::CompactionRequested(compaction) => compaction.trigger.clone().unwrap_or_default(),
            Self::CompactionDetected(compaction) => match compaction.cycle {
                Some(cycle) => format!("cycle {cycle} begins"),
                None => "a subagent's context was compacted".into(),
            },
            Self::CompactionDrafted(compaction) | Self::CompactionSummarized(compaction) => {
                compaction.summary.clone().unwrap_or_default()
            }
            Self::DelegationStarted(delegation) | Self::DelegationCompleted(delegation) => {
                format!("{}: {}", delegation.subagent_type, delegation.task_description)
            }
            Self::NoteAdded(note) => format!("{}: {}", note.kind.name(), note.text),
            Self::NoteResolved(resolution) => {
                let verdict = if resolution.wontfix { "won't fix" } else { "resolved" };
                format!("{verdict}: {}", resolution.note_id)
            }
            Self::HandoffMarked(handoff) => {
                handoff.message.as_ref().unwrap_or(&handoff.summary).clone()
            }
            Self::HookReceived(hook) => hook.event.clone(),
            Self::InputRefused(refusal) => refusal.reason.clone(),
            Self::TextForgotten(order) => match order.session_ids.first() {
                Some(id) => format!("session {}", text::short_id(id)),
                None if order.place_ids.is_empty() => "some text".into(),
                None => "the project".into(),
            },
            Self::OutputPruned(pruning) => text::count(pruning.events, "event"),
            Self::ClockSetBack(_) => "the log held later times than the clock".into(),
            Self::PlaceObserved(place) => place.path.clone(),
            Self::ProjectLinked(link) => match link.joins {
                Some(other) => format!("place {} joins {other}", link.place_id),
                None => format!("place {} stands apart", link.place_id),
            },
        };
        text::one_line(&line, MAX_GRAPHEMES)
    }
}

fn tool_detail(call: &ToolCall) -> String {
    match &call.action {
        Action::Command(command) => match command.exit_code {
            Some(code) if code != 0 => format!("(exit {code}) {}", command.command),
            _ => command.command.clone(),
        },
        Action::Edit { files } => {
            files.iter().map(|file| file.path.as_str()).collect::<Vec<_>>().join(", ")
        }
        Action::Read { path } => path.clone(),
        Action::Task(task) => {
            let id = task.task_id.as_deref().unwrap_or_default();
            let status = task.status.map_or("", TaskStatus::name);
            format!("{id} {status} {}", task.subject.as_deref().unwrap_or_default())
        }
        Action::TaskList { tasks } => text::count(tasks.len(), "task"),
        Action::Plan { plan } => plan.clone(),
        Action::Ask { answers } => {
            answers.iter().map(|each| format!("{} {} ", each.question, each.answer)).collect()
        }
        Action::Delegate(delegate) => delegate.task_description.clone(),
        Action::BackgroundEnded { task_id, .. } => task_id.clone(),
        Action::Other { input, .. } => {
            let values = input.as_object().into_iter().flat_map(|fields| fields.values());
            values.filter_map(|value| value.as_str()).collect::<Vec<_>>().join(" ")
        }
    }
}

impl Change {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl TaskStatus {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
