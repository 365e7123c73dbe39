//! Interprets events. A fold takes in events one at a time and builds a summary: a [`Recap`] of a
//! session, or the [`ProjectState`] of the notes. Briefings and exports render those.

mod commands;
mod delegations;
mod failures;
mod files;
mod findings;
mod links;
pub mod load;
mod notes;
pub mod other_runs;
mod proposal;
mod requests;
mod tasks;
pub mod title;
pub mod topics;
pub mod turn;
mod worked;

use serde::{Deserialize, Serialize};

pub use commands::Commands;
pub use delegations::Delegations;
pub use failures::{FailedRun, Failures};
pub use files::{FileTouch, Files};
pub use findings::Findings;
pub use links::{Links, urls};
pub use notes::{KeptHandoff, KeptNote, ProjectState};
use requests::Moment;
pub use requests::{Request, Requests};
pub use tasks::{Task, Tasks};
pub use topics::{Profile, WorkType};

use crate::command::checks;
pub use crate::event::EventRef;
use crate::event::{
    Action, Body, Event, Lane, Origin, PlaceId, RemarkOccasion, StartSource, ToolCall,
};
use crate::host::{Message, is_hosts_own, prompt_digest};
use crate::util::text;

const CLOSING_BYTES: usize = 4096;
const REMARK_BYTES: usize = 1024;
const REMARKS_KEPT: usize = 4;

/// A text, and where it comes from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EventText {
    pub mark: EventRef,
    pub text: String,
}

/// What one session did and left open. Its size is bounded however long the session runs: each
/// list keeps what a briefing could use, and the log keeps the rest.
///
/// The conversation is the main thread's. Subagents add what they did to the shared workspace.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Recap {
    pub requests: Requests,
    pub tasks: Tasks,
    pub files: Files,
    pub commands: Commands,
    pub failures: Failures,
    pub delegations: Delegations,
    pub findings: Findings,
    pub links: Links,
    /// The last things that the agent said between calls, in a turn that has not ended.
    pub remarks: Vec<EventText>,
    /// The agent's last closing message.
    pub closing: Option<EventText>,
    /// The closing message of the last turn that edited or tested, unless a later turn has begun
    /// to.
    pub closing_of_work: Option<EventText>,
    has_turn_worked: bool,
    /// Digests of the prompts that a schedule may send next.
    scheduled: Vec<String>,
    proposal: proposal::Proposal,
    /// What ended the last turn, if that was an error of the host's.
    pub turn_error: Option<EventText>,
    /// The main thread's latest compactions.
    pub compactions: Vec<EventRef>,
    /// The host's summary, while the conversation holds nothing newer.
    pub fresh_summary: Option<String>,
    /// False if the hooks were installed after the session had begun.
    pub is_whole: bool,
    /// It began with a copy of the conversation that it continues.
    pub is_fork: bool,
    /// The last event of work, and git's state then.
    pub last: EventRef,
    pub place: PlaceId,
    pub branch: Option<String>,
    pub head: Option<String>,
}

impl Recap {
    /// Takes a session's events by time, then by number. `Lane::Routine` may be left out.
    pub fn fold_in(&mut self, event: &Event) {
        let Some(body) = event.body() else { return };
        let mark = EventRef::of(event);
        self.is_whole |= event.header.origin == Origin::Import;
        self.fold_in_background_result(&body, event);
        self.failures.fold_in(&body, event);
        self.tasks.follow_turns(&body, event);
        self.commands.fold_in(&body, event);
        self.delegations.fold_in(&body, event);
        if let Some(call) = body.tool_call().filter(|_| !matches!(body, Body::ToolStarted(_))) {
            self.fold_in_tool_call(call, matches!(body, Body::ToolUsed(_)), event);
        }
        if !event.is_main_thread() {
            // The host writes the compaction summary in a separate thread.
            if let Body::CompactionDrafted(step) = body {
                self.fresh_summary = step.summary;
            }
            return;
        }
        if let Some(plan) = self.proposal.fold_in(&body, mark) {
            self.requests.approve(mark, &plan, false);
            self.requests.is_plan_handed_on = true;
        }
        match body {
            Body::SessionStarted(start) => {
                let is_orphan = start.source() == StartSource::Fork && start.continues.is_none();
                self.is_whole |= start.source() != StartSource::Resume && !is_orphan;
                self.is_fork |= start.source() == StartSource::Fork;
                // A start is not work, so it must not replace the git state of earlier work.
                if self.requests.all.is_empty() {
                    self.note_activity(event, start.branch);
                }
            }
            Body::PromptSubmitted(_) | Body::UserRemarked(_) => self.fold_in_words(&body, event),
            Body::AgentRemarked(remark) => {
                let text = text::head_and_tail(&remark.text, REMARK_BYTES).into();
                push_bounded(&mut self.remarks, EventText { mark, text }, REMARKS_KEPT);
            }
            Body::TurnEnded(turn) => {
                self.scheduled = event.scheduled_prompts();
                self.requests.answer(mark, &turn.message);
                let committed = self.commands.commits.last().map(|commit| commit.mark);
                self.findings.read(mark, &turn.message, committed);
                self.links.read(mark, &turn.message);
                self.remarks.clear();
                let text = text::head_and_tail(&turn.message, CLOSING_BYTES).into();
                self.closing = Some(EventText { mark, text });
                if std::mem::take(&mut self.has_turn_worked) {
                    let edited = self.files.all.last().map(|file| file.mark);
                    self.requests.note_work_closed(&turn.message, edited);
                    self.closing_of_work.clone_from(&self.closing);
                }
                self.note_activity(event, turn.branch);
            }
            Body::TurnFailed(failure) => {
                self.turn_error = Some(EventText { mark, text: failure.error })
            }
            Body::CompactionRequested(_) => self.fresh_summary = None,
            Body::CompactionDetected(_) => push_bounded(&mut self.compactions, mark, 200),
            Body::CompactionSummarized(step) => self.fresh_summary = step.summary,
            _ => {}
        }
    }

    fn fold_in_words(&mut self, body: &Body, event: &Event) {
        let message = Message::of(body).unwrap_or_default();
        // The first release stored a schedule's prompts as the user's.
        if self.scheduled.contains(&prompt_digest(&message.text())) {
            return;
        }
        let is_aside = matches!(body, Body::UserRemarked(remark) if remark.occasion != RemarkOccasion::Command);
        let (mark, asked) = (EventRef::of(event), self.requests.last_mark());
        let moment = match &self.closing {
            Some(closing) if closing.mark > asked => Moment::Answering(&closing.text),
            _ if self.requests.all.is_empty() && self.requests.plan.is_none() => Moment::Unprompted,
            _ if is_aside => Moment::Aside,
            _ if self.last > asked => Moment::Interrupting,
            _ => Moment::Unprompted,
        };
        if let Some(plan) = message.plan() {
            self.requests.approve(mark, plan, false);
        }
        if let Some(text) = message.quotable() {
            self.links.read(mark, &text);
            self.requests.add(mark, text, moment);
        }
        self.note_activity(event, None);
    }

    fn fold_in_tool_call(&mut self, call: &ToolCall, succeeded: bool, event: &Event) {
        let mark = EventRef::of(event);
        let is_main = event.is_main_thread();
        let mut undone = Vec::new();
        match &call.action {
            _ if call.is_rejected() => {}
            Action::Command(command) => {
                self.links.follow_command(command, mark);
                if command.commit.is_some() {
                    self.requests.note_commit();
                }
                undone = self.files.follow_command(command, mark);
                // The command may have changed branch, and only a turn's end says to which.
                if is_main
                    && ["checkout", "switch"].iter().any(|verb| command.command.contains(verb))
                {
                    self.branch = None;
                }
            }
            _ if !succeeded => {}
            // The first release stored the host's plan and memory files as edits.
            Action::Edit { files } if files.iter().all(|file| is_hosts_own(&file.path)) => return,
            Action::Edit { files } => {
                undone = files.iter().filter_map(|file| self.files.edit(file, mark)).collect();
                self.requests.note_edit();
            }
            Action::Task(change) => self.tasks.change(change, mark),
            Action::TaskList { tasks } if is_main => self.tasks.replace_list(tasks, mark),
            Action::Plan { plan } if is_main => self.requests.approve(mark, plan, true),
            Action::Ask { answers } => self.requests.add_answers(mark, answers),
            _ => {}
        }
        if is_main {
            let is_wrapping_up = self.requests.all.last().is_some_and(|last| last.is_chore)
                && self.closing_of_work.is_some();
            if matches!(event.lane, Lane::Edit | Lane::Check) && !is_wrapping_up {
                (self.has_turn_worked, self.closing_of_work) = (true, None);
            }
            let through_git = matches!(call.action, Action::Command(_));
            self.findings.note_undo(mark, undone, through_git, self.remarks.last());
            self.note_activity(event, None);
        }
    }

    /// Reads the result of a background test run. Only its exit code is known, not its output.
    fn fold_in_background_result(&mut self, body: &Body, event: &Event) {
        let (id, code) = match (body, body.tool_call().map(|call| &call.action)) {
            (Body::NoticeReceived(notice), _) => (notice.task_id.as_ref(), notice.exit_code),
            (_, Some(Action::BackgroundEnded { task_id, exit_code })) => {
                (Some(task_id), *exit_code)
            }
            _ => return,
        };
        let started = self.commands.background.iter().find(|(known, _)| Some(known) == id);
        if let Some((_, line)) =
            started.filter(|(_, line)| code.is_some() && !line.text.ends_with('…'))
        {
            for run in checks::read(&line.text, "", code) {
                self.failures.observe(&run, event);
            }
        }
    }

    /// Makes `event` the latest work. The known branch is kept unless the place has changed.
    fn note_activity(&mut self, event: &Event, branch: Option<String>) {
        let kept_branch = self.branch.take().filter(|_| self.place == event.place);
        self.branch = branch.or(kept_branch);
        self.last = EventRef::of(event);
        self.place = event.place;
        self.head.clone_from(&event.header.head);
        self.fresh_summary = None;
        self.turn_error = None;
    }

    /// Whether the last prompt has had its closing message.
    pub fn is_answered(&self) -> bool {
        self.closing.as_ref().is_some_and(|closing| closing.mark >= self.last)
    }

    /// Adds what the user said in a session that this one continues.
    pub fn inherit_words(&mut self, earlier: Requests) {
        let plan = earlier.plan.filter(|_| earlier.is_plan_handed_on);
        self.requests.prepend(Requests { plan, ..earlier });
    }

    /// Adds all of a session that this one continues.
    pub fn inherit(&mut self, earlier: Self) {
        if self.requests.all.is_empty() {
            (self.closing, self.turn_error) = (earlier.closing, earlier.turn_error);
            (self.closing_of_work, self.remarks) = (earlier.closing_of_work, earlier.remarks);
            (self.last, self.place) = (earlier.last, earlier.place);
            (self.branch, self.head) = (earlier.branch, earlier.head);
        }
        self.requests.prepend(earlier.requests);
        self.tasks.prepend(earlier.tasks);
        self.files.prepend(earlier.files);
        self.commands.prepend(earlier.commands);
        self.failures.prepend(earlier.failures);
        self.delegations.all.splice(..0, earlier.delegations.all);
        self.findings.prepend(earlier.findings);
        self.links.prepend(earlier.links);
    }
}

/// Appends an item, and drops the oldest if the list already has `limit` items.
fn push_bounded<T>(list: &mut Vec<T>, item: T, limit: usize) {
    if list.len() >= limit {
        list.remove(0);
    }
    list.push(item);
}

/// Takes the first matching item out of a list.
fn take_where<T>(list: &mut Vec<T>, wanted: impl FnMut(&T) -> bool) -> Option<T> {
    list.iter().position(wanted).map(|at| list.remove(at))
}
