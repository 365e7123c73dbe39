//! What a tool call did, described the same way for every host.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::IntoStaticStr;

use super::is_default;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// The host's name for the tool. Shown, never interpreted.
    pub tool: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tool_use_id: Option<String>,
    #[serde(flatten)]
    pub action: Action,
    #[serde(default, skip_serializing_if = "is_default")]
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub interrupted: bool,
}

impl ToolCall {
    /// The error of a call that the user did not allow to run.
    pub const REJECTED: &str = "The user rejected it.";

    pub fn is_rejected(&self) -> bool {
        self.error.as_deref() == Some(Self::REJECTED)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    Command(Command),
    Edit {
        files: Vec<FileChange>,
    },
    Read {
        path: String,
    },
    /// One task was created or changed.
    Task(TaskChange),
    /// The whole list, replacing the one before.
    TaskList {
        tasks: Vec<TaskChange>,
    },
    /// A plan was put to the user; in a `tool_used` event, they approved it.
    Plan {
        plan: String,
    },
    Ask {
        answers: Vec<Answer>,
    },
    Delegate(Delegate),
    /// A background task was stopped, or seen to have ended.
    BackgroundEnded {
        task_id: String,
        #[serde(default, skip_serializing_if = "is_default")]
        exit_code: Option<i32>,
    },
    Other {
        #[serde(default, skip_serializing_if = "is_default")]
        input: Value,
        #[serde(default, skip_serializing_if = "is_default")]
        output: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Command {
    pub command: String,
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// The folder that it ran in, if that is not the place's root.
    #[serde(skip_serializing_if = "is_default")]
    pub folder: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub output: String,
    #[serde(skip_serializing_if = "is_default")]
    pub exit_code: Option<i32>,
    #[serde(skip_serializing_if = "is_default")]
    pub background_id: Option<String>,
    /// The host saw a run fail although the line exited 0, as behind a pipe. It says what kind of
    /// run, such as `tests`.
    #[serde(skip_serializing_if = "is_default")]
    pub hidden_failure: Option<String>,
    /// The file in which the host saved an output that was too long to show.
    #[serde(skip_serializing_if = "is_default")]
    pub output_file: Option<String>,
    /// The version of the reader that found `checks`; 0 for the first.
    #[serde(skip_serializing_if = "is_default")]
    pub reader: u32,
    /// Read from the whole output, before that is capped or pruned.
    #[serde(skip_serializing_if = "is_default")]
    pub checks: Vec<CheckRun>,
    #[serde(skip_serializing_if = "is_default")]
    pub commit: Option<Commit>,
}

/// One run of a test runner, compiler or linter.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckRun {
    /// Whose output it is: `cargo`, `pytest`, `tsc`…
    pub runner: String,
    /// A command that runs it again, without pipes and redirections.
    pub rerun: String,
    pub passed: bool,
    /// It stopped at compiling, type checking or linting; no test ran.
    #[serde(skip_serializing_if = "is_default")]
    pub build: bool,
    /// The failing tests' names, or a failed build's first errors.
    #[serde(skip_serializing_if = "is_default")]
    pub failures: Vec<String>,
    /// How many failed, where the runner says; the output may name fewer.
    #[serde(skip_serializing_if = "is_default")]
    pub failed: usize,
    /// How many ran, where the runner says.
    #[serde(skip_serializing_if = "is_default")]
    pub total: usize,
    /// Each failure's file, package or target; empty where the output does not say.
    #[serde(skip_serializing_if = "is_default")]
    pub suites: Vec<String>,
    /// It stopped early or its output was cut, so a test that it does not name may still fail.
    #[serde(skip_serializing_if = "is_default")]
    pub partial: bool,
    /// Some tests, files or packages that were seen to pass, unless the whole suite did.
    #[serde(skip_serializing_if = "is_default")]
    pub seen: Vec<String>,
    /// The command that a package script ran, if the package manager printed it.
    #[serde(skip_serializing_if = "is_default")]
    pub script: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Commit {
    /// The abbreviated hash. `git commit --quiet` prints none; the event's HEAD is then the commit.
    #[serde(skip_serializing_if = "is_default")]
    pub sha: Option<String>,
    pub subject: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileChange {
    /// Relative to the place if the file is inside it.
    pub path: String,
    pub change: Change,
    /// Digests of the replaced text and of its replacement, used to detect a later undo.
    #[serde(skip_serializing_if = "is_default")]
    pub before: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub after: Option<String>,
    /// The first and last line of each changed range, in the file after the edit.
    #[serde(skip_serializing_if = "is_default")]
    pub lines: Vec<(u32, u32)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Change {
    Created,
    #[default]
    Modified,
    Deleted,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskChange {
    #[serde(skip_serializing_if = "is_default")]
    pub task_id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub subject: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<TaskStatus>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TaskStatus {
    Pending,
    InProgress,
    Completed,
    Dropped,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub question: String,
    pub answer: String,
}

/// The call that hands work to a subagent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Delegate {
    pub subagent_type: String,
    pub task_description: String,
    #[serde(skip_serializing_if = "is_default")]
    pub instructions: String,
    #[serde(skip_serializing_if = "is_default")]
    pub subagent_id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub background: bool,
    /// Absent while the subagent runs in the background.
    #[serde(skip_serializing_if = "is_default")]
    pub result: Option<String>,
    /// See [`super::long_report`].
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<String>,
    /// Where an isolated subagent left its work.
    #[serde(skip_serializing_if = "is_default")]
    pub worktree: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub branch: Option<String>,
}

impl Delegate {
    /// The subagent's whole report.
    pub fn report(&self) -> Option<&str> {
        self.text.as_deref().or(self.result.as_deref())
    }
}
