//! Adding and resolving notes.

pub mod handoff;

use crate::event::{Author, Body, Draft, Event, Kind, Note, Resolution};
use crate::project::{Context, CurrentProject, lookup};
use crate::recap::load;
use crate::store::{Session, Store};
use crate::util::{Error, ErrorKind, Result, time};
use crate::{host, record};

/// Who is running this command.
pub fn author() -> Author {
    if host::is_agent() { Author::Agent } else { Author::User }
}

/// Records notes and handoffs in one project, under one session if there is one.
pub struct NoteWriter<'a> {
    pub context: &'a Context,
    pub store: &'a Store,
    pub here: CurrentProject,
    pub session: Option<Session>,
}

impl<'a> NoteWriter<'a> {
    /// Uses the current folder's project, or the project of `session` if one is given.
    pub fn open(context: &'a Context, store: &'a Store, session: Option<&str>) -> Result<Self> {
        let mut here = CurrentProject::current(context, store)?;
        let mut found = lookup::current_session(store, &here, session)?;
        let is_foreign =
            |found: &&Session| found.place != here.id && !here.places.contains(&found.place);
        if let Some(foreign) = found.as_ref().filter(is_foreign) {
            // The session belongs to another project. Use that project if the session was named, or
            // if this folder has neither history nor a repository.
            if session.is_some() || here.places.is_empty() && here.location.checkout.is_none() {
                here = CurrentProject::known(context, store, foreign.place)?
            } else {
                found = None
            }
        }
        Ok(Self { context, store, here, session: found })
    }

    /// Appends an event to the log, with this writer's place, session and HEAD.
    pub fn record(&self, body: Body) -> Result<Event> {
        let session = self.session.as_ref().map(|session| session.id.as_str());
        let place = self.store.place(self.here.id)?.map(|known| known.evidence);
        let place = place
            .filter(|known| known.id() == self.here.id)
            .unwrap_or_else(|| self.here.location.place.clone());
        let mut draft = Draft::own(session, time::now(), place, body);
        draft.header.head.clone_from(&self.here.location.head.commit);
        record::append_own(self.context, self.store, draft)
    }

    /// Records a note. Paths inside the project are stored relative to its root.
    pub fn add(&self, mut note: Note) -> Result<Event> {
        note.text = note.text.trim().to_owned();
        if note.text.is_empty() {
            return Err(Error::of(ErrorKind::Usage, "the note is empty")
                .hint("give its text, or `-` to read it from stdin"));
        }
        for file in &mut note.files {
            let absolute = std::path::absolute(&*file)?;
            let relative = absolute.strip_prefix(self.here.root()).unwrap_or(&absolute);
            *file = relative.to_string_lossy().into_owned();
        }
        self.record(Body::NoteAdded(note))
    }
}

/// Closes a note, and any open note with the same kind and text. Returns the message to show.
pub fn resolve(
    context: &Context,
    store: &Store,
    reference: &str,
    wontfix: bool,
    author: Author,
    session: Option<&str>,
) -> Result<String> {
    let found = lookup::event(store, reference)?.filter(|event| event.kind == Kind::NoteAdded);
    let event = found.ok_or_else(|| {
        Error::new(format!("{reference} is not a note"))
            .hint("`hookctl notes` lists them with their numbers")
    })?;
    let here = CurrentProject::known(context, store, event.place)?;
    let state = load::project_state(store, &here.places, None)?;
    let named = state.notes.iter().find(|kept| kept.id == event.header.id);
    let named = named.map(|kept| (kept.note.kind, &kept.note.text));
    let session = session.map(|id| store.session(id)).transpose()?.flatten();
    let note_writer = NoteWriter { context, store, here, session };
    let mut was_open = false;
    for kept in state.notes.iter().filter(|kept| {
        Some((kept.note.kind, &kept.note.text)) == named && state.resolution(kept).is_none()
    }) {
        note_writer.record(Body::NoteResolved(Resolution { note_id: kept.id, wontfix, author }))?;
        was_open = true;
    }
    let outcome = if was_open { "Resolved" } else { "Already resolved:" };
    Ok(format!("{outcome} #{}, {}", event.seq, event.summary()))
}
