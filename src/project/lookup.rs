//! From what a person typed to a session or an event.

use super::CurrentProject;
use crate::event::Event;
use crate::host;
use crate::store::{Session, Store};
use crate::util::error::{Error, Result};
use crate::util::{STDERR_ONLY, text};

/// An event's id begins with eight digits that its whole session shares.
const SHORTEST_ID: usize = 10;

/// By number, with or without `#`, or by id.
pub fn event(store: &Store, reference: &str) -> Result<Option<Event>> {
    let digits = reference.trim_start_matches('#');
    if let (Ok(seq), false) = (digits.parse(), digits.starts_with('0'))
        && let Some(event) = store.event(seq)?
    {
        return Ok(Some(event));
    }
    let mut found = if reference.len() >= SHORTEST_ID {
        store.events_with_id_prefix(reference)?
    } else {
        Vec::new()
    };
    if found.len() > 1 {
        return Err(Error::new(format!("several events' ids begin with {reference}"))
            .hint("give more of it"));
    }
    Ok(found.pop())
}

/// A session in any project, by any unique prefix.
pub fn session(store: &Store, prefix: &str) -> Result<Session> {
    session_if_any(store, prefix)?.ok_or_else(|| {
        Error::new(format!("no session begins with {prefix:?}"))
            .hint("`hookctl sessions --all` lists them")
    })
}

pub fn session_if_any(store: &Store, prefix: &str) -> Result<Option<Session>> {
    let mut found = store.sessions_with_prefix(prefix, 4)?;
    if found.len() > 1 && found[0].id != prefix {
        let ids: Vec<_> =
            found.iter().map(|session| text::prefix(&session.id, prefix.len() + 8)).collect();
        let message = format!("several sessions begin with {prefix:?}: {}", ids.join(", "));
        return Err(Error::new(message).hint("give more of the id"));
    }
    found.truncate(1);
    Ok(found.pop())
}

/// The session that a command means: the one named, the one it runs in, or the project's newest.
pub fn current_session(
    store: &Store,
    here: &CurrentProject,
    named: Option<&str>,
) -> Result<Option<Session>> {
    if let Some(prefix) = named {
        return session(store, prefix).map(Some);
    }
    if let Some(id) = host::session_id() {
        // The hooks may have been installed after it started.
        let unseen = Session { id: id.clone(), place: here.id, ..Session::default() };
        return Ok(Some(store.session(&id)?.unwrap_or(unseen)));
    }
    let newest = store.newest_sessions(Some(&here.places), 1, |_| true)?.pop();
    if let Some(session) = &newest {
        let id = text::prefix(&session.id, 8);
        tracing::warn!(target: STDERR_ONLY, "no --session was given; using the project's newest, {id}");
    }
    Ok(newest)
}
