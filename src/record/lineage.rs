//! Links a session to the one it continues. No payload does, so the evidence is circumstantial.

use crate::event::{Body, Draft, Origin, StartSource};
use crate::store::{KnownPlace, Session, Store};
use crate::util::error::Result;

/// The session that was just left is among the newest; this bounds the search.
const CANDIDATES: usize = 64;

pub fn link(store: &Store, draft: &mut Draft, place: &KnownPlace) -> Result<()> {
    let header = &draft.header;
    let Body::SessionStarted(start) = &mut draft.body else { return Ok(()) };
    let left_with = match start.source() {
        _ if header.origin != Origin::Hook => return Ok(()),
        StartSource::Clear => "clear",
        StartSource::Fork => "resume",
        _ => return Ok(()),
    };
    let places = store.places_of(place.project)?;
    let is_other = |session: &Session| Some(&session.id) != header.session_id.as_ref();
    let recent = store.newest_sessions(Some(&places), CANDIDATES, is_other)?;
    let was_left = |session: &Session| session.ended.as_deref() == Some(left_with);
    let continued = recent.into_iter().find(|session| match (start.pid, session.pid) {
        // SessionEnd has little time, and may not have been recorded.
        (Some(ours), Some(theirs)) => {
            ours == theirs && (was_left(session) || session.ended.is_none())
        }
        _ if left_with == "clear" => was_left(session) && session.place == place.id,
        // `/branch` ends one session and starts the other under one prompt id.
        _ => {
            was_left(session) && header.prompt_id.is_some() && session.prompt_id == header.prompt_id
        }
    });
    start.continues = continued.map(|session| session.id);
    Ok(())
}
