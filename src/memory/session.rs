//! The fold of one session into what other sessions could learn from it.

use serde::{Deserialize, Serialize};

use super::clauses::{self, Clause, Occasion};
use super::commands::Commands;
use super::subjects::Subjects;
use crate::event::{Action, Body, Command, Event, FORGOTTEN, RemarkOccasion};
use crate::host::Message;
use crate::recap::EventRef;

/// A session keeps this many clauses. Past that, the weakest go first.
const KEPT_CLAUSES: usize = 40;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct SessionLessons {
    pub id: String,
    pub last: EventRef,
    has_begun: bool,
    pub said: Vec<Said>,
    pub commands: Commands,
    pub subjects: Subjects,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Said {
    pub mark: EventRef,
    pub clause: Clause,
}

impl SessionLessons {
    pub fn new(id: &str) -> Self {
        Self { id: id.to_owned(), ..Self::default() }
    }

    pub fn fold_in(&mut self, event: &Event) {
        let Some(body) = event.body() else { return };
        let mark = EventRef::of(event);
        self.last = self.last.max(mark);
        if let Some(typed) = typed_words(&body).filter(|_| event.is_main_thread()) {
            let occasion = match &body {
                Body::UserRemarked(remark) if remark.occasion == RemarkOccasion::Rejection => {
                    Occasion::Refusal
                }
                _ if self.has_begun => Occasion::Later,
                _ => Occasion::Opening,
            };
            self.has_begun = true;
            self.subjects.note_prompt(&typed);
            let clauses = clauses::of(&typed, occasion).into_iter();
            for clause in clauses.filter(|clause| !clause.text.contains(FORGOTTEN)) {
                self.add(Said { mark, clause });
            }
        }
        match (&body, body.tool_call().map(|call| (&call.action, call.interrupted))) {
            // A plan or a paste can open a session too.
            (Body::PromptSubmitted(_), _) => self.has_begun = true,
            (Body::TurnEnded(turn), _) if event.is_main_thread() => {
                self.subjects.note_turn_end(&turn.message, turn.branch.as_deref(), mark);
            }
            (Body::ToolUsed(_), Some((Action::Edit { files }, _))) => {
                self.commands.note_edit();
                files.iter().for_each(|file| self.subjects.note_edit(&file.path));
            }
            (_, Some((Action::Command(command), false)))
                if !command.command.contains(FORGOTTEN) =>
            {
                let command =
                    Command { checks: command.current_checks().into(), ..command.clone() };
                self.commands.fold_in(&command, mark);
                self.subjects.note_command(&command, mark);
            }
            _ => {}
        }
    }

    fn add(&mut self, said: Said) {
        self.said.push(said);
        if self.said.len() > KEPT_CLAUSES {
            // What takes a wish back must outlast the plain requests.
            let worth = |&at: &usize| {
                let evidence = self.said[at].clause.evidence;
                (evidence != clauses::Evidence::Request, evidence)
            };
            if let Some(weakest) = (0..self.said.len()).min_by_key(worth) {
                self.said.remove(weakest);
            }
        }
    }
}

/// What the user typed, if the event holds that.
pub fn typed_words(body: &Body) -> Option<String> {
    // A slash command's text is its author's, and says the same every time.
    let is_command =
        matches!(body, Body::UserRemarked(it) if it.occasion == RemarkOccasion::Command);
    Message::of(body).filter(|_| !is_command)?.typed()
}
