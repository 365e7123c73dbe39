//! A session read from another tool's file, and its conversion to events.

use xxhash_rust::xxh3::xxh3_64;

use super::seal::Seal;
use crate::event::*;
use crate::util::Time;

/// An event's lists and text are bounded, so a longer list is spread over several.
const ITEMS_PER_EVENT: usize = 50;

/// One session from a delta, a session-ctx file or a ginko file.
#[derive(Debug, Clone, Default)]
pub struct ImportedSession {
    /// The format, which the log shows as the session's host.
    pub format: &'static str,
    /// Unique among the sessions of this format. It must not change when the file grows.
    pub identity: String,
    /// Set if hookctl wrote it.
    pub seal: Option<Seal>,
    pub start: Option<Time>,
    pub end: Option<Time>,
    pub branch: Option<String>,
    pub summary: SessionSummary,
    pub items: Vec<ImportedNote>,
    /// The file lists all open next steps, so one that it no longer lists counts as resolved.
    pub lists_every_next_step: bool,
    /// Whatever else the file says.
    pub raw: Raw,
}

#[derive(Debug, Clone)]
pub struct ImportedNote {
    pub note: Note,
    pub time: Option<Time>,
    pub outcome: NoteOutcome,
}

/// Whether a note is still open, and if not, how it was closed.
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
        Self { note, time: None, outcome: NoteOutcome::Open }
    }
}

impl ImportedSession {
    /// Its id in the log. If hookctl wrote the file, the id also points to the original session.
    pub fn session_id(&self) -> String {
        let own = xxh3_64(format!("{}\0{}", self.format, self.identity).as_bytes());
        let suffix = self.seal.as_ref().map(|seal| copy_suffix(seal.owner()));
        format!("{own:016x}{}", suffix.unwrap_or_default())
    }

    /// Adds an open note for each text.
    pub fn add(&mut self, kind: NoteKind, texts: &[String]) {
        self.items.extend(texts.iter().map(|text| ImportedNote::new(kind, text)));
    }

    /// The session's events. Their deduplication keys come from the content, so a second import
    /// adds only what changed. `fallback` is the time to use if the file gives none.
    pub fn drafts(&self, place: &Place, fallback: Time) -> Vec<Draft> {
        let start = self.start.or(self.end).unwrap_or(fallback);
        let times = self.items.iter().filter_map(|item| item.time);
        let last = times.chain(self.end).fold(start, Time::max);
        let draft = |key: &str, time, body| self.draft(key, time, place, body);
        let begun =
            Start { source: "import".into(), branch: self.branch.clone(), ..Start::default() };
        let mut drafts = vec![draft("", start, Body::SessionStarted(begun))];
        let items = self.items.iter().filter(|item| !item.note.text.is_empty());
        for ImportedNote { note, time, outcome } in items {
            let key = format!("{}\0{}\0{:?}", note.kind.name(), note.text, note.why);
            let added = draft(&key, time.unwrap_or(last), Body::NoteAdded(note.clone()));
            let id = added.header.id;
            drafts.push(added);
            if *outcome != NoteOutcome::Open {
                drafts.push(self.resolution(id, *outcome, last, place));
            }
        }
        drafts.extend(self.summary_parts().map(|summary| {
            let (completed, open) = (summary.completed.join("\0"), summary.open.join("\0"));
            let key = format!("{}\0{completed}\0\0{open}", summary.summary);
            Draft { raw: self.raw.clone(), ..draft(&key, last, Body::SessionImported(summary)) }
        }));
        let ended = || Body::SessionEnded(End { reason: "import".into(), pid: None });
        drafts.extend(self.end.map(|_| draft("", last, ended())));
        drafts
    }

    fn summary_parts(&self) -> impl Iterator<Item = SessionSummary> {
        let SessionSummary { completed, open, .. } = &self.summary;
        let parts = completed.len().max(open.len()).div_ceil(ITEMS_PER_EVENT).max(1);
        (0..parts).map(|at| {
            let part =
                |list: &[String]| list.chunks(ITEMS_PER_EVENT).nth(at).unwrap_or_default().to_vec();
            SessionSummary { completed: part(completed), open: part(open), ..self.summary.clone() }
        })
    }

    /// The event that closes one of this session's notes.
    pub fn resolution(
        &self,
        note_id: EventId,
        outcome: NoteOutcome,
        time: Time,
        place: &Place,
    ) -> Draft {
        let resolution = Resolution {
            note_id,
            wontfix: outcome == NoteOutcome::Wontfix,
            author: Author::Imported,
        };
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
