//! The agent's task list, from tools that change one task and tools that rewrite the list.

use serde::{Deserialize, Serialize};

use super::{EventRef, take_where};
use crate::event::{Action, Body, Event, Lane, TaskChange, TaskStatus};

const KEPT_CLOSED: usize = 60;
const KEPT: usize = 260;
/// After this many turns of editing, or commits, with no change to the list, a task may be long
/// done. One is not enough: the user often just says to go on.
const IDLE_STEPS_IN_PROGRESS: u32 = 2;
const IDLE_STEPS_PENDING: u32 = 4;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tasks {
    all: Vec<Task>,
    /// The commits, and the later turns that edited files, since the list last changed.
    idle_steps: u32,
    /// The turn under way has neither changed the list nor been counted as idle.
    is_new_turn: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    /// `None` for an item of a list that is rewritten whole.
    pub id: Option<String>,
    /// Empty if the task was made before the record begins.
    pub subject: String,
    pub status: TaskStatus,
    /// Its last change.
    pub mark: EventRef,
}

impl Task {
    pub fn is_open(&self) -> bool {
        matches!(self.status, TaskStatus::Pending | TaskStatus::InProgress)
    }
}

impl Tasks {
    /// The tasks whose subject is known.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Task> {
        self.all.iter().filter(|task| !task.subject.is_empty())
    }

    pub fn open(&self) -> impl Iterator<Item = &Task> {
        self.iter().filter(|task| task.is_open())
    }

    pub fn completed(&self) -> impl DoubleEndedIterator<Item = &Task> {
        self.iter().filter(|task| task.status == TaskStatus::Completed)
    }

    /// Whether the agent has gone on to other work without updating this open task, so that its
    /// status is not known any more.
    pub fn is_stale(&self, task: &Task) -> bool {
        let limit = if task.status == TaskStatus::InProgress {
            IDLE_STEPS_IN_PROGRESS
        } else {
            IDLE_STEPS_PENDING
        };
        self.idle_steps >= limit
    }

    pub(super) fn remove_open(&mut self, is_unwanted: impl Fn(&Task) -> bool) {
        self.all.retain(|task| !(task.is_open() && is_unwanted(task)));
    }

    pub(super) fn follow_turns(&mut self, body: &Body, event: &Event) {
        let action = body.tool_call().map(|call| &call.action);
        let is_commit =
            matches!(action, Some(Action::Command(command)) if command.commit.is_some());
        if matches!(body, Body::TurnEnded(_)) && event.is_main_thread() {
            self.is_new_turn = true;
        } else if is_commit || event.lane == Lane::Edit && std::mem::take(&mut self.is_new_turn) {
            self.idle_steps += 1;
        }
    }

    pub(super) fn change(&mut self, change: &TaskChange, mark: EventRef) {
        let Some(id) = &change.task_id else { return };
        (self.idle_steps, self.is_new_turn) = (0, false);
        // Ids start again once a list is finished, so a closed task's id may name a new one.
        let is_new = change.subject.is_some() && change.status == Some(TaskStatus::Pending);
        let known = self.all.iter_mut().rfind(|task| task.id.as_ref() == Some(id));
        match known.filter(|task| task.is_open() || !is_new) {
            Some(task) => {
                task.subject = change.subject.clone().unwrap_or(std::mem::take(&mut task.subject));
                task.status = change.status.unwrap_or(task.status);
                task.mark = mark;
            }
            None => self.all.push(new_task(change, mark)),
        }
        self.bound();
    }

    /// Follows the host's own list. An item that leaves it unfinished was dropped or reworded:
    /// either way it is not open.
    pub(super) fn replace_list(&mut self, list: &[TaskChange], mark: EventRef) {
        let mut tasks: Vec<Task> = list.iter().map(|item| new_task(item, mark)).collect();
        for task in &mut tasks {
            let known = take_where(&mut self.all, |known| {
                known.id == task.id && known.subject == task.subject
            });
            task.mark =
                known.filter(|known| known.status == task.status).map_or(mark, |known| known.mark);
        }
        if tasks.iter().any(|task| task.mark == mark) {
            (self.idle_steps, self.is_new_turn) = (0, false);
        }
        // The host has two kinds of list, with ids and without, and shows one at a time.
        let is_other_kind =
            |task: &Task| tasks.first().is_some_and(|new| new.id.is_some() != task.id.is_some());
        self.all.retain(|task| is_other_kind(task) || !task.is_open());
        self.all.extend(tasks);
        self.bound();
    }

    pub(super) fn prepend(&mut self, mut earlier: Self) {
        if self.all.is_empty() {
            self.idle_steps += earlier.idle_steps;
        }
        for task in &mut self.all {
            let is_same = |old: &Task| {
                if task.subject.is_empty() {
                    old.id == task.id && old.is_open()
                } else {
                    old.subject == task.subject
                }
            };
            task.subject = take_where(&mut earlier.all, is_same)
                .map_or(task.subject.clone(), |old| old.subject);
        }
        if self.all.iter().any(|task| task.id.is_none()) {
            earlier.all.retain(|task| task.id.is_some() || !task.is_open());
        }
        self.all.splice(..0, earlier.all);
    }

    /// Drops the oldest closed tasks, and then the oldest of any kind, to stay within the limits.
    fn bound(&mut self) {
        for _ in KEPT_CLOSED..self.all.iter().filter(|task| !task.is_open()).count() {
            take_where(&mut self.all, |task| !task.is_open());
        }
        self.all.drain(..self.all.len().saturating_sub(KEPT));
    }
}

fn new_task(change: &TaskChange, mark: EventRef) -> Task {
    Task {
        id: change.task_id.clone(),
        subject: change.subject.clone().unwrap_or_default(),
        status: change.status.unwrap_or(TaskStatus::Pending),
        mark,
    }
}
