//! Builds recaps from the log. A long session's recap is cached, so that the next reader takes in
//! only new events. When in doubt the cache is ignored and the recap is built again.

use serde::{Deserialize, Serialize};

use super::{EventRef, ProjectState, Recap};
use crate::event::{Event, EventId, Lane, Place, PlaceId, Seq};
use crate::project::Context;
use crate::store::{Cache, Filter, Store};
use crate::util::{Result, Time};

/// Folding fewer new events than this costs less than saving them.
const WORTH_SAVING: usize = 24;
/// The classes of event that a recap reads.
pub const LANES: [Lane; 5] = [Lane::Work, Lane::Talk, Lane::Edit, Lane::Check, Lane::Cycle];

#[derive(Default, Serialize, Deserialize)]
struct SavedRecap {
    /// The store's newest event when this was saved. Its id shows whether the store is the same.
    seen: Seq,
    seen_id: Option<EventId>,
    /// How many clock steps the log had. Another one changes the order of the events.
    clock_steps: usize,
    /// The last event folded.
    end: EventRef,
    recap: Recap,
}

/// One session's recap, without the sessions that it continues.
pub fn load(context: &Context, store: &Store, session: &str) -> Result<Recap> {
    let cache = cache_of(context, session);
    let seen = store.last_seq()?;
    let found = read_saved(&cache, store)?;
    let filter = |after| Filter { lanes: LANES.to_vec(), after, ..Filter::session(session) };
    let mut new = store.find(&filter(found.as_ref().map(|saved| saved.seen)))?;
    let mut saved = found.unwrap_or_default();
    // An import or a sync can add events before those already folded. Then start again.
    let first_new = new.first().map(|&seq| store.event(seq)).transpose()?.flatten();
    if saved.seen > 0 && first_new.is_some_and(|event| EventRef::of(&event) < saved.end) {
        saved = SavedRecap::default();
        new = store.find(&filter(None))?;
    }
    let withdrawn = store.withdrawn()?;
    // Events that wait in the spool have higher numbers, and a recap with them is never saved.
    new.retain(|&seq| seq <= seen || store.has_pending());
    for batch in new.chunks(256) {
        for event in store.fetch(batch)? {
            if !withdrawn.covers(&event) {
                saved.recap.fold_in(&event);
            }
            saved.end = EventRef::of(&event);
        }
    }
    if new.len() >= WORTH_SAVING {
        (saved.seen, saved.seen_id) = (seen, id_of(store, seen)?);
        saved.clock_steps = store.clock_steps()?;
        cache.write(&saved, store, seen)?;
    }
    without_resolved(store, session, saved.recap)
}

/// Drops the failures and tasks that someone has closed with `resolve`, so that every output agrees.
/// Any session can close them, so the saved recap keeps them.
fn without_resolved(store: &Store, session: &str, mut recap: Recap) -> Result<Recap> {
    if recap.failures.open.is_empty() && recap.tasks.open().next().is_none() {
        return Ok(recap);
    }
    let Some(session) = store.session(session)? else { return Ok(recap) };
    let Some(place) = store.place(session.place)? else { return Ok(recap) };
    let closed = project_state(store, &store.places_of(place.project)?, None)?.closed;
    recap.failures.open.retain(|failed| !closed.contains(&failed.mark.seq));
    recap.tasks.remove_open(|task| closed.contains(&task.mark.seq));
    Ok(recap)
}

/// A session's recap as it stood at a time in the past.
pub fn load_until(store: &Store, session: &str, until: Time) -> Result<Recap> {
    let mut recap = Recap::default();
    let filter = Filter { lanes: LANES.to_vec(), until: Some(until), ..Filter::session(session) };
    fold(store, &filter, |event| recap.fold_in(event))?;
    Ok(recap)
}

/// A session's recap as it stood when another event happened.
pub fn load_before(store: &Store, session: &str, end: EventRef) -> Result<Recap> {
    let mut recap = Recap::default();
    let filter = Filter { lanes: LANES.to_vec(), before: Some(end), ..Filter::session(session) };
    fold(store, &filter, |event| recap.fold_in(event))?;
    Ok(recap)
}

/// The notes and handoffs of the project that these places make, and the rules for all projects.
pub fn project_state(
    store: &Store,
    places: &[PlaceId],
    until: Option<Time>,
) -> Result<ProjectState> {
    let mut state = ProjectState::default();
    let places = [places, &[Place::all_projects().id()]].concat();
    let filter = Filter { until, ..Filter::lanes_in(&places, &[Lane::Note]) };
    fold(store, &filter, |event| state.fold_in(event))?;
    state.look_up_numbers(store)?;
    Ok(state)
}

fn fold(store: &Store, filter: &Filter, mut fold_in: impl FnMut(&Event)) -> Result<()> {
    let withdrawn = store.withdrawn()?;
    store.each(filter, |event| {
        if !withdrawn.covers(&event) {
            fold_in(&event);
        }
        Ok(())
    })
}

fn cache_of(context: &Context, session: &str) -> Cache {
    let name = xxhash_rust::xxh3::xxh3_128(session.as_bytes());
    Cache::new(&context.paths, "recaps", format_args!("{name:032x}"))
}

fn read_saved(cache: &Cache, store: &Store) -> Result<Option<SavedRecap>> {
    match cache.read::<SavedRecap>() {
        Some(saved) if saved.clock_steps != store.clock_steps()? => Ok(None),
        Some(saved) if saved.seen_id == id_of(store, saved.seen)? => {
            Ok((!store.has_forgotten_since(saved.seen)?).then_some(saved))
        }
        _ => Ok(None),
    }
}

fn id_of(store: &Store, seq: Seq) -> Result<Option<EventId>> {
    Ok(store.event(seq)?.map(|event| event.header.id))
}
