//! The kinds of event, each with its name and the type of its `data`.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::*;

macro_rules! kinds {
    ($($name:literal => $variant:ident($data:ty) in $lane:ident,)*) => {
        #[derive(Debug, Clone, PartialEq, Eq, Hash)]
        pub enum Kind {
            $($variant,)*
            /// Synced or imported from a later version.
            Unknown(String),
        }

        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "kind", content = "data")]
        pub enum Body {
            $(#[serde(rename = $name)] $variant($data),)*
        }

        impl Kind {
            pub const NAMES: &[&str] = &[$($name),*];

            pub fn named(name: &str) -> Self {
                match name {
                    $($name => Self::$variant,)*
                    other => Self::Unknown(other.to_owned()),
                }
            }

            pub fn name(&self) -> &str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Unknown(name) => name,
                }
            }

            fn usual_lane(&self) -> Lane {
                match self {
                    $(Self::$variant => Lane::$lane,)*
                    Self::Unknown(_) => Lane::Routine,
                }
            }
        }

        impl Body {
            pub fn kind(&self) -> Kind {
                match self { $(Self::$variant(_) => Kind::$variant,)* }
            }

            pub fn data(&self) -> serde_json::Result<Value> {
                match self { $(Self::$variant(data) => serde_json::to_value(data),)* }
            }

            pub fn parse<'de>(kind: &Kind, data: impl Deserializer<'de>) -> Option<Self> {
                match kind {
                    $(Kind::$variant => <$data>::deserialize(data).ok().map(Self::$variant),)*
                    Kind::Unknown(_) => None,
                }
            }
        }
    };
}

kinds! {
    "session_started" => SessionStarted(Start) in Work,
    "session_ended" => SessionEnded(End) in Work,
    "session_linked" => SessionLinked(SessionLink) in Work,
    "session_titled" => SessionTitled(SessionTitle) in Work,
    "session_imported" => SessionImported(SessionSummary) in Work,
    "prompt_submitted" => PromptSubmitted(Prompt) in Talk,
    "user_remarked" => UserRemarked(Remark) in Talk,
    "agent_remarked" => AgentRemarked(AgentRemark) in Talk,
    "notice_received" => NoticeReceived(Notice) in Work,
    "tool_started" => ToolStarted(ToolCall) in Work,
    "tool_used" => ToolUsed(ToolCall) in Work,
    "tool_failed" => ToolFailed(ToolCall) in Work,
    "turn_ended" => TurnEnded(TurnEnd) in Talk,
    "turn_failed" => TurnFailed(TurnFailure) in Work,
    "turn_withdrawn" => TurnWithdrawn(Withdrawal) in Note,
    "compaction_requested" => CompactionRequested(Compaction) in Work,
    "compaction_drafted" => CompactionDrafted(Compaction) in Work,
    "compaction_detected" => CompactionDetected(Compaction) in Work,
    "compaction_summarized" => CompactionSummarized(Compaction) in Work,
    "delegation_started" => DelegationStarted(Delegation) in Work,
    "delegation_completed" => DelegationCompleted(Delegation) in Work,
    "note_added" => NoteAdded(Note) in Note,
    "note_resolved" => NoteResolved(Resolution) in Note,
    "handoff_marked" => HandoffMarked(Handoff) in Note,
    "hook_received" => HookReceived(OtherHook) in Routine,
    "input_refused" => InputRefused(Refusal) in Work,
    "place_observed" => PlaceObserved(Place) in Place,
    "project_linked" => ProjectLinked(ProjectLink) in Place,
    "clock_set_back" => ClockSetBack(ClockStep) in Place,
    "text_forgotten" => TextForgotten(ForgetOrder) in Upkeep,
    "output_pruned" => OutputPruned(Pruning) in Upkeep,
}

/// A coarse class that the store indexes, so that a reader visits only what it needs.
/// The numbers are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lane {
    /// Nothing that a recap needs: reads, searches, unknown hooks.
    Routine = 0,
    Work = 1,
    /// What the user and the agent said.
    Talk = 2,
    /// Files were changed.
    Edit = 3,
    /// A command that ran tests or a build.
    Check = 4,
    /// Notes, handoffs and withdrawals, which readers look up across sessions.
    Note = 5,
    /// A compaction of the main thread, which starts a new cycle.
    Cycle = 6,
    /// Evidence about which places make one project, and about their clocks. Listed only on request.
    Place = 7,
    /// The records of `forget` and `prune`.
    Upkeep = 8,
}

impl Lane {
    pub const ALL: [Self; 9] = {
        use Lane::*;
        [Routine, Work, Talk, Edit, Check, Note, Cycle, Place, Upkeep]
    };
}

impl Kind {
    /// Parses a name that a user typed. Unlike [`Self::named`], it rejects unknown names.
    pub fn known(name: &str) -> Result<Self, String> {
        match Self::named(name) {
            Self::Unknown(_) => Err(format!("the kinds are {}", Self::NAMES.join(", "))),
            known => Ok(known),
        }
    }

    /// Every lane that an event of this kind can be in.
    pub fn lanes(&self) -> Vec<Lane> {
        match self {
            Self::ToolStarted | Self::ToolUsed | Self::ToolFailed => {
                vec![Lane::Routine, Lane::Work, Lane::Edit, Lane::Check]
            }
            Self::CompactionDetected => vec![Lane::Work, Lane::Cycle],
            Self::Unknown(_) => Lane::ALL.to_vec(),
            other => vec![other.usual_lane()],
        }
    }
}

impl Body {
    pub fn lane(&self, main_thread: bool) -> Lane {
        match (self, self.tool_call().map(|call| &call.action)) {
            (Self::CompactionDetected(_), _) if main_thread => Lane::Cycle,
            (Self::ToolUsed(_), Some(Action::Edit { .. })) => Lane::Edit,
            (_, Some(Action::Command(command))) if !command.checks.is_empty() => Lane::Check,
            (_, Some(Action::Read { .. } | Action::Other { .. })) => Lane::Routine,
            _ => self.kind().usual_lane(),
        }
    }

    pub fn tool_call(&self) -> Option<&ToolCall> {
        match self {
            Self::ToolStarted(call) | Self::ToolUsed(call) | Self::ToolFailed(call) => Some(call),
            _ => None,
        }
    }

    pub fn tool_call_mut(&mut self) -> Option<&mut ToolCall> {
        match self {
            Self::ToolStarted(call) | Self::ToolUsed(call) | Self::ToolFailed(call) => Some(call),
            _ => None,
        }
    }
}
