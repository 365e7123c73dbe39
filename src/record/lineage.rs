//! Links a session to the one that it continues after `/clear` or a fork. No payload names that
//! session, so it is inferred from process ids and from how recent sessions ended.

use crate::event::{Body, Draft, Origin, StartSource};
use crate::store::{KnownPlace, Session, Store};
use crate::util::Result;

/// The session that was just left is among the newest; this bounds the search.
const MAX_CANDIDATES: usize = 64;

/// Sets `continues` if the draft is a hook's report of such a start.
pub fn link(store: &Store, draft: &mut Draft, place: &KnownPlace) -> Result<()> {
    let header = &draft.header;
    let Body::SessionStarted(start) = &mut draft.body else { return Ok(()) };
    let end_reason = match start.source() {
        _ if header.origin != Origin::Hook => return Ok(()),
        StartSource::Clear => "clear",
        StartSource::Fork => "resume",
        _ => return Ok(()),
    };
    let places = store.places_of(place.project)?;
    let is_other = |session: &Session| Some(&session.id) != header.session_id.as_ref();
    let recent = store.newest_sessions(Some(&places), MAX_CANDIDATES, is_other)?;
    let has_end_reason = |session: &Session| session.ended.as_deref() == Some(end_reason);
    let continued = recent.into_iter().find(|session| match (start.pid, session.pid) {
        // SessionEnd has little time, and may not have been recorded.
        (Some(ours), Some(theirs)) => {
            ours == theirs && (has_end_reason(session) || session.ended.is_none())
        }
        _ if end_reason == "clear" => has_end_reason(session) && session.place == place.id,
        // `/branch` ends one session and starts the other under one prompt id.
        _ => {
            has_end_reason(session)
                && header.prompt_id.is_some()
                && session.prompt_id == header.prompt_id
        }
    });
    start.continues = continued.map(|session| session.id);
    Ok(())
}
