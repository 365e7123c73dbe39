//! The agent's task list, from tools that change one task and tools that rewrite the list.

use serde::{Deserialize, Serialize};

use super::{EventRef, take_where};
use crate::event::{TaskChange, TaskStatus};

const KEPT_CLOSED: usize = 60;
const KEPT: usize = 260;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tasks {
    all: Vec<Task>,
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

    pub(super) fn change(&mut self, change: &TaskChange, mark: EventRef) {
        let Some(id) = &change.task_id else { return };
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

    /// An item that leaves the list unfinished was dropped or reworded: either way it is not open.
    pub(super) fn replace_list(&mut self, list: &[TaskChange], mark: EventRef) {
        let mut tasks: Vec<Task> = list.iter().map(|item| new_task(item, mark)).collect();
        for task in &mut tasks {
            let known = take_where(&mut self.all, |known| {
                known.id.is_none() && known.subject == task.subject
            });
            task.mark =
                known.filter(|known| known.status == task.status).map_or(mark, |known| known.mark);
        }
        self.all.retain(|task| task.id.is_some() || !task.is_open());
        self.all.extend(tasks);
        self.bound();
    }

    pub(super) fn prepend(&mut self, mut earlier: Self) {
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
