//! Adding and resolving notes.

pub mod handoff;
mod resolve;

pub use resolve::resolve;

use crate::event::{Author, Body, Draft, Event, Note, Place};
use crate::project::{Context, CurrentProject, lookup};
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
        let here = CurrentProject::current(context, store)?;
        let found = lookup::current_session(store, &here, session)?;
        Self::with_session(context, store, here, found, session.is_some())
    }

    /// A rule holds for every session, so a guess at its session needs no warning.
    pub fn for_rule(context: &'a Context, store: &'a Store, session: Option<&str>) -> Result<Self> {
        let here = CurrentProject::current(context, store)?;
        let found = lookup::likely_session(store, &here, session)?;
        Self::with_session(context, store, here, found, session.is_some())
    }

    fn with_session(
        context: &'a Context,
        store: &'a Store,
        mut here: CurrentProject,
        mut found: Option<Session>,
        is_named: bool,
    ) -> Result<Self> {
        let is_foreign =
            |found: &&Session| found.place != here.id && !here.places.contains(&found.place);
        if let Some(foreign) = found.as_ref().filter(is_foreign) {
            // The session belongs to another project. Use that project if the session was named, or
            // if this folder has neither history nor a repository.
            if is_named || here.places.is_empty() && here.location.checkout.is_none() {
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
    pub fn add(&self, note: Note) -> Result<Event> {
        self.record(Body::NoteAdded(self.tidy(note)?))
    }

    /// Records a note that holds in every project, and so belongs to no folder or session.
    pub fn add_global(&self, note: Note) -> Result<Event> {
        let body = Body::NoteAdded(self.tidy(note)?);
        let draft = Draft::own(None, time::now(), Place::all_projects(), body);
        record::append_own(self.context, self.store, draft)
    }

    fn tidy(&self, mut note: Note) -> Result<Note> {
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
        Ok(note)
    }
}
