//! All that an export may say of one session.

use crate::event::{NoteKind, Resolution};
use crate::recap::{KeptNote, Recap, Request};
use crate::redact::Redactor;
use crate::store::Session;
use crate::util::{Time, text};

const MAX_LINE_LENGTH: usize = 400;

/// The input from which a session's delta or session-ctx entry is rendered.
pub struct SessionRecord<'a> {
    pub session: &'a Session,
    pub recap: Recap,
    /// The notes taken in it, each with how it was resolved, if it was.
    pub notes: Vec<(&'a KeptNote, Option<&'a Resolution>)>,
    pub redactor: &'a Redactor,
}

impl SessionRecord<'_> {
    /// Redacts the text, then shortens it to one line. Shortening first could split a secret so
    /// that no pattern matched it.
    pub(super) fn cut(&self, text: &str, limit: usize) -> String {
        text::one_line(&self.redactor.text(text), limit)
    }

    /// The text as one redacted line of the default length.
    pub fn line(&self, text: &str) -> String {
        self.cut(text, MAX_LINE_LENGTH)
    }

    /// Redacts the text without shortening it. For notes, whose wording someone chose.
    pub(super) fn whole(&self, text: &str) -> String {
        text::printable(&self.redactor.text(text)).into_owned()
    }

    /// The unresolved notes of these kinds.
    pub(super) fn open_notes(&self, kinds: &[NoteKind]) -> impl Iterator<Item = &KeptNote> {
        let open = self.notes.iter().filter(|(_, resolution)| resolution.is_none());
        open.map(|(kept, _)| *kept).filter(|kept| kinds.contains(&kept.note.kind))
    }

    /// The user's requests, without bare acknowledgements such as "ok".
    pub(super) fn requests(&self) -> impl Iterator<Item = &Request> {
        self.recap.requests.all.iter().filter(|request| !request.is_acknowledgement())
    }

    /// The first request that is more than a word or two, or else the very first.
    pub(super) fn goal(&self, limit: usize) -> String {
        let substantial =
            self.requests().find(|request| !crate::language::words::is_terse(&request.text));
        let first = substantial.or(self.recap.requests.all.first());
        first.map(|request| self.cut(&request.text, limit)).unwrap_or_default()
    }

    pub(super) fn next_steps(&self) -> Vec<String> {
        let tasks = self.recap.tasks.open().map(|task| self.line(&task.subject));
        let notes = self.open_notes(&[NoteKind::Next]).map(|kept| self.whole(&kept.note.text));
        tasks.chain(notes).collect()
    }

    /// The checks that were failing, or last seen failing, when the session stopped.
    pub(super) fn failures(&self) -> impl Iterator<Item = String> {
        self.recap.failures.open.iter().map(|failed| {
            let separator = if failed.names.is_empty() { "" } else { ": " };
            self.line(&format!(
                "`{}` {}{separator}{}",
                failed.run.rerun,
                if failed.is_current { "fails" } else { "was last seen failing" },
                failed.names.join(", ")
            ))
        })
    }

    /// What the user chose when the agent asked.
    pub(super) fn choices(&self) -> impl Iterator<Item = String> {
        let answers = self.recap.requests.answers.iter();
        answers
            .map(|(_, each)| format!("{} {}", self.line(&each.question), self.line(&each.answer)))
    }

    /// The times of the first and last events, in whole seconds.
    pub(super) fn span(&self) -> [Time; 2] {
        [self.session.first, self.session.last]
            .map(|time| chrono::SubsecRound::trunc_subsecs(time, 0))
    }
}
