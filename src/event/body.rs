//! The `data` of each kind of event. The field names are public: see docs/events.md.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use super::{EventId, PlaceId, StartSource, is_default};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Start {
    pub source: String,
    /// The session that this one continues, through `/clear` or a fork.
    #[serde(skip_serializing_if = "is_default")]
    pub continues: Option<String>,
    /// The host's process id.
    #[serde(skip_serializing_if = "is_default")]
    pub pid: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub branch: Option<String>,
    /// A script or a program runs the session, with no person at it.
    #[serde(skip_serializing_if = "is_default")]
    pub unattended: bool,
}

impl Start {
    /// Parses `source`. The field stays a string, as a host may send a value that this version does
    /// not know.
    pub fn source(&self) -> StartSource {
        StartSource::named(&self.source)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct End {
    pub reason: String,
    #[serde(skip_serializing_if = "is_default")]
    pub pid: Option<u32>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Prompt {
    pub prompt: String,
}

/// The user's own words, outside a prompt.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remark {
    pub text: String,
    pub occasion: RemarkOccasion,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RemarkOccasion {
    /// Typed while the agent worked, or added to the approval of a tool call.
    #[default]
    MidTurn,
    /// The reason for rejecting a tool call or a plan.
    Rejection,
    /// A slash command that asks the agent for something.
    Command,
}

/// What the agent says between two tool calls.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentRemark {
    pub text: String,
}

/// A turn that the model no longer has, or never had.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Withdrawal {
    pub reason: WithdrawalReason,
    /// The prompt id that all events of a rewound turn have.
    #[serde(skip_serializing_if = "is_default")]
    pub prompt_id: Option<String>,
    /// The blocked prompt. Storing the withdrawal erases its text.
    #[serde(skip_serializing_if = "is_default")]
    pub event_id: Option<EventId>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WithdrawalReason {
    /// The user went back to before it.
    #[default]
    Rewound,
    /// Another hook kept its prompt from the model.
    Blocked,
}

/// The name under which the host lists a session.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionTitle {
    pub title: String,
    /// The user chose it. Otherwise the host's model wrote it.
    #[serde(skip_serializing_if = "is_default")]
    pub custom: bool,
}

/// Names the session that this one continues, when a transcript shows it but the start event did
/// not.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionLink {
    pub continues: String,
}

/// A prompt that the host made, not a person.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notice {
    pub text: String,
    /// The background task whose end it reports.
    #[serde(skip_serializing_if = "is_default")]
    pub task_id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub exit_code: Option<i32>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnEnd {
    /// The agent's closing message.
    pub message: String,
    /// The background tasks still running, where the host lists them.
    #[serde(skip_serializing_if = "is_default")]
    pub running: Option<Vec<String>>,
    #[serde(skip_serializing_if = "is_default")]
    pub branch: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnFailure {
    pub error: String,
    #[serde(skip_serializing_if = "is_default")]
    pub message: String,
}

/// The data of all four compaction events. Each sets only the fields that it knows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Compaction {
    /// `manual` or `auto`.
    #[serde(skip_serializing_if = "is_default")]
    pub trigger: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub instructions: Option<String>,
    /// The cycle that begins.
    #[serde(skip_serializing_if = "is_default")]
    pub cycle: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub summary: Option<String>,
}

/// The start or the end of a subagent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Delegation {
    pub parent_session: String,
    pub subagent_type: String,
    pub task_description: String,
    /// Several subagents of this type started together, so the task may be a sibling's.
    #[serde(skip_serializing_if = "is_default")]
    pub uncertain: bool,
    /// The call that started it.
    #[serde(skip_serializing_if = "is_default")]
    pub tool_use_id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub result: Option<String>,
    /// See [`long_report`].
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<String>,
}

impl Delegation {
    /// The subagent's whole report.
    pub fn report(&self) -> Option<&str> {
        self.text.as_deref().or(self.result.as_deref())
    }
}

/// The most that an event keeps of a command, or of a subagent's `result`.
pub const MEDIUM_BYTES: usize = 4096;

/// The `text` for a report that is too long for `result`. It has a field of its own because the
/// first release cuts every `result` that it receives through a sync, and keeps a `text` whole.
pub fn long_report(result: Option<&str>) -> Option<String> {
    result.filter(|report| report.len() > MEDIUM_BYTES).map(str::to_owned)
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Note {
    pub kind: NoteKind,
    pub text: String,
    pub author: Author,
    #[serde(skip_serializing_if = "is_default")]
    pub why: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub alternatives: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<String>,
    /// The event that its words come from.
    #[serde(skip_serializing_if = "is_default")]
    pub source_event: Option<EventId>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[derive(IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum NoteKind {
    Rule,
    Decision,
    #[default]
    Insight,
    Gotcha,
    Blocker,
    Question,
    Next,
    Pattern,
}

impl NoteKind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether such a note is something still to do, rather than something to know.
    pub fn is_work(self) -> bool {
        matches!(self, Self::Blocker | Self::Question | Self::Next)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Author {
    #[default]
    User,
    Agent,
    /// It came from a file that does not say.
    Imported,
}

impl Author {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Closes a note, or the lines of a briefing that come from another event.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Resolution {
    pub note_id: EventId,
    pub wontfix: bool,
    pub author: Author,
}

/// Where the work stands, written down for the next session.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Handoff {
    #[serde(skip_serializing_if = "is_default")]
    pub message: Option<String>,
    pub author: Author,
    pub summary: String,
    /// The tasks' states at that moment.
    pub completed: Vec<String>,
    pub open: Vec<String>,
}

/// A summary of a whole session, imported from another tool's file. It must not be quoted as the
/// words of the user or the agent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionSummary {
    /// The session's id in that file.
    pub source_id: String,
    /// Its goal or summary.
    pub summary: String,
    #[serde(skip_serializing_if = "is_default")]
    pub completed: Vec<String>,
    /// What was unfinished then, and may not be now.
    #[serde(skip_serializing_if = "is_default")]
    pub open: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub work_type: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub topics: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub keywords: Vec<String>,
}

/// A hook event with no kind of its own; its fields are under `raw`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OtherHook {
    pub event: String,
}

/// Input too large or too deep to read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Refusal {
    pub reason: String,
}

/// A person's correction of which project a place belongs to.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProjectLink {
    pub place_id: PlaceId,
    /// A place of the project to join. `None` makes the place a project of its own.
    pub joins: Option<PlaceId>,
}
