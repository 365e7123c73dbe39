//! From any reference that a person typed to the event or session that it names.

use super::profiles;
use crate::event::{Breadcrumb, Event};
use crate::project::lookup::{event, session_if_any};
use crate::store::{Filter, Session, Store};
use crate::util::{Error, Result};

pub enum Referent {
    Event(Box<Event>),
    Session(Box<Session>),
    /// The event that a breadcrumb points at.
    Moment(Box<Event>),
}

/// Finds an event by number or id, a session by its delta's id or any unique prefix, or a
/// breadcrumb's moment.
pub fn find(store: &Store, reference: &str) -> Result<Referent> {
    if let Some(crumb) = Breadcrumb::parse(reference) {
        return Ok(Referent::Moment(moment(store, &crumb)?.into()));
    }
    if let Some(session) = profiles::session_of_delta(store, reference)? {
        return Ok(Referent::Session(session.into()));
    }
    if let Some(event) = event(store, reference)? {
        return Ok(Referent::Event(event.into()));
    }
    let found = if reference.starts_with('#') { None } else { session_if_any(store, reference)? };
    found.map(|session| Referent::Session(session.into())).ok_or_else(|| {
        Error::new(format!("no event, session or breadcrumb is called {reference:?}"))
            .hint("`hookctl events` and `hookctl sessions` list them")
    })
}

/// The event that best matches a breadcrumb: within its session, by prompt and then by time. The
/// cycle only breaks ties, and only if the breadcrumb has no prompt.
fn moment(store: &Store, crumb: &Breadcrumb) -> Result<Event> {
    let missing = || {
        Error::new(format!("nothing in the log matches {crumb}"))
            .hint("`hookctl import` may bring it in")
    };
    let sessions = store.sessions_with_prefix(crumb.session.as_deref().ok_or_else(missing)?, 16)?;
    let mut best = None;
    for session in sessions {
        store.each(&Filter::session(&session.id), |event| {
            let prompts = crumb.prompt.as_ref().zip(event.breadcrumb().prompt);
            let same_prompt = prompts.is_some_and(|(ours, theirs)| theirs.starts_with(ours));
            // The last event up to that second, or else the first after it.
            let nearness = crumb.epoch.map(|epoch| {
                let gap = epoch.saturating_sub(event.header.time.timestamp());
                let order = if gap >= 0 { event.seq } else { -event.seq };
                (gap >= 0, gap.saturating_abs().saturating_neg(), order)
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
