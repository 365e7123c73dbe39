//! Shell commands: commits, what worked, what runs in the background and what was cut off.

use serde::{Deserialize, Serialize};

use super::worked::Worked;
use super::{EventRef, EventText, push_bounded};
use crate::event::{Action, Body, Event, ToolCall};
use crate::util::text;

const LINE_LIMIT: usize = 160;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Commands {
    pub commits: Vec<MadeCommit>,
    pub worked: Worked,
    /// Task id, and the command or the subagent's task.
    pub background: Vec<(String, EventText)>,
    /// Begun in the main thread, with no result so far.
    pub unfinished: Vec<Unfinished>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MadeCommit {
    pub mark: EventRef,
    pub sha: Option<String>,
    pub subject: String,
}

/// A command that was started and has no recorded result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unfinished {
    pub line: EventText,
    tool_use_id: Option<String>,
    /// The host's process ended while it ran.
    pub is_cut_off: bool,
    /// Another call has finished since: if a third starts, this one was refused.
    pub is_overtaken: bool,
}

impl Commands {
    pub(super) fn fold_in(&mut self, body: &Body, event: &Event) {
        let mark = EventRef::of(event);
        let is_main = event.is_main_thread();
        match body {
            Body::ToolStarted(call) if is_main => self.start(call, mark),
            Body::ToolUsed(call) | Body::ToolFailed(call) => self.finish(call, event),
            Body::NoticeReceived(notice) => {
                self.background.retain(|(id, _)| Some(id) != notice.task_id.as_ref())
            }
            Body::DelegationCompleted(_) => {
                self.background.retain(|(id, _)| Some(id) != event.header.agent_id.as_ref());
            }
            Body::PromptSubmitted(_) if is_main => self.unfinished.retain(|call| call.is_cut_off),
            Body::TurnEnded(turn) if is_main => {
                self.unfinished.clear();
                if let Some(running) = &turn.running {
                    self.background.retain(|(id, _)| running.contains(id));
                }
            }
            // Before an orderly end, a call without a result was refused or stopped by the user.
            Body::SessionEnded(_) => {
                self.background.clear();
                self.unfinished.retain(|call| call.is_cut_off);
            }
            Body::SessionStarted(_) => {
                self.background.clear();
                self.unfinished.iter_mut().for_each(|call| call.is_cut_off = true);
            }
            _ => {}
        }
    }

    fn start(&mut self, call: &ToolCall, mark: EventRef) {
        let Action::Command(command) = &call.action else { return };
        let line = line(&command.command, mark);
        self.unfinished
            .retain(|old| old.line.text != line.text && (old.is_cut_off || !old.is_overtaken));
        let tool_use_id = call.tool_use_id.clone();
        let started = Unfinished { line, tool_use_id, is_cut_off: false, is_overtaken: false };
        push_bounded(&mut self.unfinished, started, 8);
    }

    fn finish(&mut self, call: &ToolCall, event: &Event) {
        let mark = EventRef::of(event);
        match &call.action {
            Action::Command(command) => {
                let line = line(&command.command, mark);
                let has_same_id = |old: &Unfinished| {
                    old.tool_use_id.is_some() && old.tool_use_id == call.tool_use_id
                };
                self.unfinished.retain(|old| !has_same_id(old) && old.line.text != line.text);
                if let Some(id) = &command.background_id {
                    push_bounded(&mut self.background, (id.clone(), line), 20);
                }
                // A subagent's commands are its own affair, unless they check the project.
                if event.is_main_thread() || !command.checks.is_empty() {
                    self.worked.follow(command, mark);
                }
                let is_amended = command.commit.is_some() && command.command.contains("--amend");
                if is_amended || command.undoes_commit() {
                    self.commits.pop();
                }
                if let Some(commit) = &command.commit {
                    let may_have_moved = ["checkout", "switch", "pull", "rebase", "merge"]
                        .iter()
                        .any(|verb| !command.git_calls(verb).is_empty());
                    let head = event.header.head.clone().filter(|_| !may_have_moved);
                    let (sha, subject) = (commit.sha.clone().or(head), commit.subject.clone());
                    push_bounded(&mut self.commits, MadeCommit { mark, sha, subject }, 100);
                }
            }
            Action::Delegate(delegate) if delegate.background => {
                let task = |id: String| (id, line(&delegate.task_description, mark));
                self.background.extend(delegate.subagent_id.clone().map(task));
            }
            Action::BackgroundEnded { task_id, .. } => {
                self.background.retain(|(id, _)| id != task_id)
            }
            _ => {}
        }
        if event.is_main_thread() {
            self.unfinished.iter_mut().for_each(|call| call.is_overtaken = true);
        }
    }

    pub(super) fn prepend(&mut self, earlier: Self) {
        self.worked.prepend(earlier.worked);
        self.commits.splice(..0, earlier.commits);
    }
}

fn line(command: &str, mark: EventRef) -> EventText {
    EventText { mark, text: text::one_line(command, LINE_LIMIT) }
}
