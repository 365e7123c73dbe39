//! Closing a note, or any other numbered line of a briefing.

use super::NoteWriter;
use crate::event::{Author, Body, Kind, Lane, Place, Resolution};
use crate::project::{Context, CurrentProject, lookup};
use crate::recap::load;
use crate::store::Store;
use crate::util::{Error, Result};

/// Closes an event's lines for good. For a note, also closes any open note with the same kind and
/// text. Returns the message to show.
pub fn resolve(
    context: &Context,
    store: &Store,
    reference: &str,
    wontfix: bool,
    author: Author,
    session: Option<&str>,
) -> Result<String> {
    let found = lookup::event(store, reference)?.filter(|event| {
        !matches!(event.lane, Lane::Place | Lane::Upkeep)
            && !matches!(event.kind, Kind::SessionStarted | Kind::SessionEnded | Kind::NoteResolved)
    });
    let event = found.ok_or_else(|| {
        Error::new(format!("{reference} is not a note, or a line of a briefing"))
            .hint("`hookctl notes` and `hookctl brief` show their numbers")
    })?;
    let here = CurrentProject::known(context, store, event.place)?;
    let state = load::project_state(store, &here.places, None)?;
    let open: Vec<_> = match state.notes.iter().find(|kept| kept.id == event.header.id) {
        Some(named) => {
            let same = state.notes.iter().filter(|kept| {
                (kept.note.kind, &kept.note.text, kept.is_global)
                    == (named.note.kind, &named.note.text, named.is_global)
            });
            same.filter(|kept| state.resolution(kept).is_none()).map(|kept| kept.id).collect()
        }
        None if state.closed.contains(&event.seq) => Vec::new(),
        None => vec![event.header.id],
    };
    // What holds in every project belongs to no session, or forgetting that would undo it.
    let session = session.filter(|_| event.place != Place::all_projects().id());
    let session = session.map(|id| store.session(id)).transpose()?.flatten();
    let note_writer = NoteWriter { context, store, here, session };
    for &note_id in &open {
        note_writer.record(Body::NoteResolved(Resolution { note_id, wontfix, author }))?;
    }
    let outcome = if open.is_empty() { "Already resolved:" } else { "Resolved" };
    Ok(format!("{outcome} #{}, {}", event.seq, event.summary()))
}
