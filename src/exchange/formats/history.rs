//! A session as another tool's file tells it, and the events that it becomes.

use xxhash_rust::xxh3::xxh3_64;

use super::seal::Seal;
use crate::event::*;
use crate::util::time::Time;

/// An event's lists and text are bounded, so a longer list is spread over several.
const ITEMS_PER_EVENT: usize = 50;

#[derive(Debug, Clone, Default)]
pub struct ImportedSession {
    /// The format, which the log shows as the session's host.
    pub format: &'static str,
    /// Tells it from every other session of that format, and stays as its file grows.
    pub identity: String,
    /// Set if hookctl wrote it.
    pub seal: Option<Seal>,
    pub start: Option<Time>,
    pub end: Option<Time>,
    pub branch: Option<String>,
    pub account: SessionSummary,
    pub items: Vec<ImportedNote>,
    /// Its file is kept current, so a next step that the file no longer lists is over.
    pub lists_every_next_step: bool,
    /// Whatever else the file says.
    pub raw: Raw,
}

#[derive(Debug, Clone)]
pub struct ImportedNote {
    pub note: Note,
    pub time: Option<Time>,
    pub fate: NoteOutcome,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NoteOutcome {
    Open,
    Resolved,
    Wontfix,
}

impl ImportedNote {
    pub fn new(kind: NoteKind, text: &str) -> Self {
        let note =
            Note { kind, text: text.trim().into(), author: Author::Imported, ..Note::default() };
        Self { note, time: None, fate: NoteOutcome::Open }
    }
}

impl ImportedSession {
    pub fn session_id(&self) -> String {
        let own = xxh3_64(format!("{}\0{}", self.format, self.identity).as_bytes());
        let suffix = self.seal.as_ref().map(|seal| copy_suffix(seal.owner()));
        format!("{own:016x}{}", suffix.unwrap_or_default())
    }

    pub fn add(&mut self, kind: NoteKind, texts: &[String]) {
        self.items.extend(texts.iter().map(|text| ImportedNote::new(kind, text)));
    }

    /// Every key comes from the content, so that a second import adds only what changed.
    /// `fallback` dates a session that its file does not.
    pub fn drafts(&self, place: &Place, fallback: Time) -> Vec<Draft> {
        let start = self.start.or(self.end).unwrap_or(fallback);
        let times = self.items.iter().filter_map(|item| item.time);
        let last = times.chain(self.end).fold(start, Time::max);
        let draft = |key: &str, time, body| self.draft(key, time, place, body);
        let begun =
            Start { source: "import".into(), branch: self.branch.clone(), ..Start::default() };
        let mut drafts = vec![draft("", start, Body::SessionStarted(begun))];
        for ImportedNote { note, time, fate } in
            self.items.iter().filter(|item| !item.note.text.is_empty())
        {
            let key = format!("{}\0{}\0{:?}", note.kind.name(), note.text, note.why);
            let added = draft(&key, time.unwrap_or(last), Body::NoteAdded(note.clone()));
            let closing = (*fate != NoteOutcome::Open)
                .then(|| self.resolution(added.header.id, *fate, last, place));
            drafts.push(added);
            drafts.extend(closing);
        }
        drafts.extend(self.accounts().map(|account| {
            let key = format!(
                "{}\0{}\0\0{}",
                account.summary,
                account.completed.join("\0"),
                account.open.join("\0")
            );
            Draft { raw: self.raw.clone(), ..draft(&key, last, Body::SessionImported(account)) }
        }));
        let ended = || Body::SessionEnded(End { reason: "import".into(), pid: None });
        drafts.extend(self.end.map(|_| draft("", last, ended())));
        drafts
    }

    fn accounts(&self) -> impl Iterator<Item = SessionSummary> {
        let SessionSummary { completed, open, .. } = &self.account;
        let parts = completed.len().max(open.len()).div_ceil(ITEMS_PER_EVENT).max(1);
        (0..parts).map(|at| {
            let part =
                |list: &[String]| list.chunks(ITEMS_PER_EVENT).nth(at).unwrap_or_default().to_vec();
            SessionSummary { completed: part(completed), open: part(open), ..self.account.clone() }
        })
    }

    pub fn resolution(
        &self,
        note_id: EventId,
        fate: NoteOutcome,
        time: Time,
        place: &Place,
    ) -> Draft {
        let resolution =
            Resolution { note_id, wontfix: fate == NoteOutcome::Wontfix, author: Author::Imported };
        self.draft(&note_id.to_string(), time, place, Body::NoteResolved(resolution))
    }

    fn draft(&self, key: &str, time: Time, place: &Place, body: Body) -> Draft {
        let session = self.session_id();
        let identity = Identity {
            host: self.format,
            session_id: Some(&session),
            agent_id: None,
            key: Some(key),
        };
        Draft::new(identity, Origin::Import, time, place.clone(), body, Raw::new())
    }
}
