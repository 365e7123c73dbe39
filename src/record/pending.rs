//! Reads the spool for a briefing, while the store is too busy to take it in.

use super::{lineage, paths};
use crate::event::{Draft, Event};
use crate::project::Context;
use crate::store::{Store, spool};
use crate::util::Result;

/// How many of the newest spooled events a hook can afford to read.
const MAX_EVENTS: usize = 1000;

/// Shows the spooled events to this reader. Returns false if older ones had to be left out.
pub fn read_spool(context: &Context, store: &Store) -> Result<bool> {
    let waiting = spool::waiting(&context.paths);
    for file in &waiting[waiting.len().saturating_sub(MAX_EVENTS)..] {
        if let Some(draft) = spool::read(file, &context.redactor)? {
            store.add_pending(&draft.amend(|draft| complete(store, draft))?)?;
        }
    }
    Ok(waiting.len() <= MAX_EVENTS)
}

/// Fills in what recording the draft will, as far as that needs no write.
fn complete(store: &Store, mut draft: Draft) -> Result<Event> {
    let id = draft.header.session_id.as_deref();
    let session = id.map(|id| store.session(id)).transpose()?.flatten();
    let place = session.as_ref().map_or(draft.place.id(), |session| session.place);
    let known = store.place(place)?;
    let root = known.as_ref().map_or(&draft.place.path, |known| &known.evidence.path).clone();
    paths::make_relative(&mut draft.body, &root);
    if let Some(known) = &known {
        lineage::link(store, &mut draft, known)?;
    }
    super::name_turn(store, &mut draft, session)?;
    Ok(draft.into_event(place, known.map_or(1, |known| known.cycle))?)
}
