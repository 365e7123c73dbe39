//! All that an export may say of one session.

use crate::event::{Note, NoteKind, Resolution};
use crate::recap::{KeptNote, Recap, Request};
use crate::redact::Redactor;
use crate::store::Session;
use crate::util::text;
use crate::util::time::Time;

const LINE: usize = 400;

pub struct SessionRecord<'a> {
    pub session: &'a Session,
    pub recap: Recap,
    /// The notes taken in it, each with how it was resolved, if it was.
    pub notes: Vec<(&'a KeptNote, Option<&'a Resolution>)>,
    pub redactor: &'a Redactor,
}

impl SessionRecord<'_> {
    /// Redacted before it is cut, so that no cut hides a secret from the patterns.
    pub(super) fn cut(&self, text: &str, limit: usize) -> String {
        text::one_line(&self.redactor.text(text), limit)
    }

    pub fn line(&self, text: &str) -> String {
        self.cut(text, LINE)
    }

    /// A note is kept whole: someone chose its words.
    pub(super) fn whole(&self, text: &str) -> String {
        text::printable(&self.redactor.text(text)).into_owned()
    }

    pub(super) fn open_notes<'a>(
        &'a self,
        kinds: &'a [NoteKind],
    ) -> impl Iterator<Item = &'a Note> {
        let open = self.notes.iter().filter(|(_, resolution)| resolution.is_none());
        open.map(|(kept, _)| &kept.note).filter(|note| kinds.contains(&note.kind))
    }

    /// The requests that say something by themselves.
    pub(super) fn requests(&self) -> impl Iterator<Item = &Request> {
        self.recap.requests.all.iter().filter(|request| !request.is_acknowledgement())
    }

    /// The first request, or the first that is more than a word or two.
    pub(super) fn goal(&self, limit: usize) -> String {
        let telling =
            self.requests().find(|request| !crate::language::words::is_terse(&request.text));
        let first = telling.or(self.recap.requests.all.first());
        first.map(|request| self.cut(&request.text, limit)).unwrap_or_default()
    }

    pub(super) fn next_steps(&self) -> Vec<String> {
        let tasks = self.recap.tasks.open().map(|task| self.line(&task.subject));
        tasks.chain(self.open_notes(&[NoteKind::Next]).map(|note| self.whole(&note.text))).collect()
    }

    /// The test runs that still failed when it stopped.
    pub(super) fn failures(&self) -> impl Iterator<Item = String> {
        self.recap.failures.failing.iter().map(|failed| {
            let names = if failed.names.is_empty() {
                String::new()
            } else {
                format!(": {}", failed.names.join(", "))
            };
            self.line(&format!("`{}` fails{names}", failed.run.rerun))
        })
    }

    /// What the user chose when the agent asked.
    pub(super) fn choices(&self) -> impl Iterator<Item = String> {
        let answers = self.recap.requests.answers.iter();
        answers
            .map(|(_, each)| format!("{} {}", self.line(&each.question), self.line(&each.answer)))
    }

    pub(super) fn span(&self) -> [Time; 2] {
        [self.session.first, self.session.last]
            .map(|time| chrono::SubsecRound::trunc_subsecs(time, 0))
    }
}
