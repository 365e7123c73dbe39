//! Whole sessions as results, for choosing one.

use super::{Hit, Query, hits};
use crate::config::Paths;
use crate::event::Event;
use crate::store::{Filter, Session, Store};
use crate::util::Result;

/// Events ranked for each session that is wanted, as one session may have many of the best.
const EVENTS_PER_SESSION: usize = 4;

/// A session that matches a query.
pub struct SessionHit {
    pub session: Session,
    /// Its best match.
    pub event: Event,
}

/// The best `filter.limit` sessions, best first.
pub fn sessions(
    paths: &Paths,
    store: &Store,
    query: &Query,
    filter: &Filter,
) -> Result<Vec<SessionHit>> {
    let limit = filter.limit.map(|limit| limit.saturating_mul(EVENTS_PER_SESSION));
    let mut found: Vec<SessionHit> = Vec::new();
    for Hit { event, .. } in hits(paths, store, query, &Filter { limit, ..filter.clone() })?.ranked
    {
        let Some(id) = event.header.session_id.as_deref() else { continue };
        if found.iter().all(|known| known.session.id != id) {
            found.extend(store.session(id)?.map(|session| SessionHit { session, event }));
        }
    }
    found.truncate(filter.limit.unwrap_or(usize::MAX));
    Ok(found)
}
