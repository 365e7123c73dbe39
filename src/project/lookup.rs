//! From what a person typed to a session or an event.

use super::CurrentProject;
use crate::event::Event;
use crate::host;
use crate::store::{Session, Store};
use crate::util::{Error, Result, STDERR_ONLY, text};

/// The shortest id prefix that is looked up. A session's events all share the first eight digits.
const MIN_ID_PREFIX: usize = 10;
/// How many sessions are considered when a command names none.
const RECENT_SESSIONS: usize = 200;

/// Finds an event by its number, with or without `#`, or by a prefix of its id.
pub fn event(store: &Store, reference: &str) -> Result<Option<Event>> {
    let digits = reference.trim_start_matches('#');
    if !digits.starts_with('0')
        && let Ok(seq) = digits.parse()
        && let Some(event) = store.event(seq)?
    {
        return Ok(Some(event));
    }
    if reference.len() < MIN_ID_PREFIX {
        return Ok(None);
    }
    let mut found = store.events_with_id_prefix(reference)?;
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

/// Like [`session`], but no match gives `None` instead of an error.
pub fn session_if_any(store: &Store, prefix: &str) -> Result<Option<Session>> {
    let found = store.sessions_with_prefix(prefix, 4)?;
    if found.len() > 1 && found[0].id != prefix {
        let ids: Vec<_> =
            found.iter().map(|session| text::prefix(&session.id, prefix.len() + 8)).collect();
        let message = format!("several sessions begin with {prefix:?}: {}", ids.join(", "));
        return Err(Error::new(message).hint("give more of the id"));
    }
    Ok(found.into_iter().next())
}

/// [`likely_session`], with a warning if it is a guess.
pub fn current_session(
    store: &Store,
    here: &CurrentProject,
    named: Option<&str>,
) -> Result<Option<Session>> {
    let found = likely_session(store, here, named)?;
    if let Some(guess) = found.as_ref().filter(|_| named.is_none() && host::session_id().is_none())
    {
        let id = text::prefix(&guess.id, 8);
        tracing::warn!(target: STDERR_ONLY, "no --session was given; using the project's newest, {id}");
    }
    Ok(found)
}

/// The session that a command means: the one named, the one it runs in, or the newest. Of those, a
/// person's work on this branch comes first.
pub fn likely_session(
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
    let is_ours = |session: &Session| match (&here.location.head.branch, session.branch()) {
        (Some(ours), Some(theirs)) => ours == theirs,
        _ => session.place == here.id,
    };
    let recent = store.newest_sessions(Some(&here.places), RECENT_SESSIONS, |_| true)?;
    Ok(recent.into_iter().min_by_key(|it| (!is_ours(it), it.unattended, !it.has_work())))
}
