//! Shell commands: commits, what worked, what runs in the background and what was cut off.

use serde::{Deserialize, Serialize};

use super::{EventRef, EventText, push_bounded, take_where};
use crate::event::{Action, Body, Command, Event, ToolCall};
use crate::util::text;

const LINE_LIMIT: usize = 160;
/// Programs that only look around or move files. Nobody needs reminding how to run them.
const COMMON_PROGRAMS: &str = "ls cat head tail grep rg find fd sed awk wc echo printf pwd which type test [ git gh mkdir \
    rm mv cp touch chmod sleep kill pkill ps lsof diff tree file stat jq sort date true for if while hookctl";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Commands {
    pub commits: Vec<MadeCommit>,
    /// The most recently run is last.
    uses: Vec<Use>,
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

/// A command line that succeeded when it was last run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Use {
    line: EventText,
    /// Successes since it last failed; a passing test run counts double.
    proof: u32,
}

/// A command that was started and has no recorded result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unfinished {
    pub line: EventText,
    tool_use_id: Option<String>,
    /// The host's process ended while it ran.
    pub is_cut_off: bool,
    /// Another call has finished since: if a third starts, this one was refused.
    is_overtaken: bool,
}

impl Commands {
    /// Commands worth knowing that succeeded when last run, the most recent first.
    pub fn proven(&self) -> impl Iterator<Item = &EventText> {
        self.uses.iter().rev().filter(|each| each.proof >= 2).map(|each| &each.line)
    }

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
                self.note_use(command, mark);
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

    /// Counts a success towards [`proven`](Self::proven). A failure resets the count.
    fn note_use(&mut self, command: &Command, mark: EventRef) {
        let mut count = |text: &str, proof: u32| {
            let known = take_where(&mut self.uses, |each| each.line.text == text);
            if proof > 0 && text.len() <= LINE_LIMIT && !text.contains('\n') {
                let proof = known.map_or(0, |each| each.proof) + proof;
                let line = EventText { mark, text: text.into() };
                push_bounded(&mut self.uses, Use { line, proof }, 40);
            }
        };
        command.checks.iter().for_each(|run| count(&run.rerun, 2 * u32::from(run.passed)));
        let line = command.command.trim();
        let after_cd = line
            .strip_prefix("cd ")
            .map_or(line, |rest| rest.split_once("&& ").map_or("ls", |(_, then)| then));
        let program = after_cd.split_whitespace().next().unwrap_or("true");
        // A pipe or `;` hides the exit code, and a line run in a subfolder may not work elsewhere.
        let is_self_contained = !line.contains(['|', ';']) && command.folder.is_none();
        if command.checks.is_empty()
            && is_self_contained
            && !COMMON_PROGRAMS.split(' ').any(|name| name == program)
        {
            count(line, (command.exit_code == Some(0)).into());
        }
    }

    pub(super) fn prepend(&mut self, mut earlier: Self) {
        earlier.uses.retain(|old| self.uses.iter().all(|each| each.line.text != old.line.text));
        self.uses.splice(..0, earlier.uses);
        self.commits.splice(..0, earlier.commits);
    }
}

fn line(command: &str, mark: EventRef) -> EventText {
    EventText { mark, text: text::one_line(command, LINE_LIMIT) }
}
