//! From what a person typed to a session or an event.

use super::{Here, profiles};
use crate::error::{Error, Result};
use crate::event::{Breadcrumb, Event};
use crate::host;
use crate::store::{Filter, Session, Store};
use crate::{diag, text};

/// An event's id begins with eight digits that its whole session shares.
const SHORTEST_ID: usize = 10;

pub enum Found {
    Event(Box<Event>),
    Session(Box<Session>),
    /// The event that a breadcrumb points at.
    Moment(Box<Event>),
}

/// Finds an event by number or id, a session by its delta's id or any unique prefix, or a
/// breadcrumb's moment.
pub fn reference(store: &Store, reference: &str) -> Result<Found> {
    if let Some(crumb) = Breadcrumb::parse(reference) {
        return Ok(Found::Moment(moment(store, &crumb)?.into()));
    }
    if let Some(session) = profiles::session_of_delta(store, reference)? {
        return Ok(Found::Session(session.into()));
    }
    if let Some(event) = event(store, reference)? {
        return Ok(Found::Event(event.into()));
    }
    let found = if reference.starts_with('#') { None } else { session_if_any(store, reference)? };
    found.map(|session| Found::Session(session.into())).ok_or_else(|| {
        Error::new(format!("no event, session or breadcrumb is called {reference:?}"))
            .hint("`hookctl events` and `hookctl sessions` list them")
    })
}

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

fn session_if_any(store: &Store, prefix: &str) -> Result<Option<Session>> {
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
pub fn current_session(store: &Store, here: &Here, named: Option<&str>) -> Result<Option<Session>> {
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
        diag::notice(format!("no --session was given; using the project's newest, {id}"));
    }
    Ok(newest)
}

/// By session, prompt and time. The cycle only decides when the breadcrumb has neither of those.
fn moment(store: &Store, crumb: &Breadcrumb) -> Result<Event> {
    let missing = || {
        Error::new(format!("nothing in the log matches {crumb}"))
            .hint("`hookctl import` may bring it in")
    };
    let sessions = store.sessions_with_prefix(crumb.session.as_deref().ok_or_else(missing)?, 16)?;
    let mut best = None;
    for session in sessions {
        store.each(&Filter::session(&session.id), |event| {
            let theirs = event.breadcrumb();
            let same_prompt = crumb
                .prompt
                .as_ref()
                .zip(theirs.prompt)
                .is_some_and(|(ours, theirs)| theirs.starts_with(ours));
            // The last event up to that second, or else the first after it.
            let nearness = crumb.epoch.map(|epoch| {
                let gap = epoch.saturating_sub(event.header.time.timestamp());
                (
                    gap >= 0,
                    gap.saturating_abs().saturating_neg(),
                    if gap >= 0 { event.seq } else { -event.seq },
                )
            });
            let rank =
                (same_prompt, nearness, crumb.prompt.is_none() && event.cycle == crumb.cycle);
            if best.as_ref().is_none_or(|(highest, _)| rank > *highest) {
                best = Some((rank, event));
            }
            Ok(())
        })?;
    }
    best.map(|(_, event)| event).ok_or_else(missing)
}
