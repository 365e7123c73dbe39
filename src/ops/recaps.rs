//! Folds events into recaps. A long session's fold is saved, so that the next reader takes in only
//! what is new. A saved fold is a cache: when in doubt it is made again.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Context;
use crate::error::{IoContext, Result};
use crate::event::{Event, EventId, Lane, PlaceId, Seq, Time};
use crate::recap::{Mark, ProjectState, Recap};
use crate::store::{Filter, Store};
use crate::{diag, files};

/// Folding fewer new events than this costs less than saving them.
const WORTH_SAVING: usize = 24;
pub const LANES: [Lane; 5] = [Lane::Work, Lane::Talk, Lane::Edit, Lane::Check, Lane::Cycle];

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    /// The program that folded: another may read the same events differently.
    build: String,
    /// The store's newest event then. Its id shows that this is still the same store.
    seen: Seq,
    seen_id: Option<EventId>,
    /// The last event folded.
    end: Mark,
    recap: Recap,
}

/// One session's recap, without its lineage.
pub fn load(context: &Context, store: &Store, session: &str) -> Result<Recap> {
    let path = saved_path(context, session);
    let seen = store.last_seq()?;
    let found = read_saved(&path, store)?;
    let filter = |after| Filter { lanes: LANES.to_vec(), after, ..Filter::session(session) };
    let mut new = store.find(&filter(found.as_ref().map(|saved| saved.seen)))?;
    let mut saved = found.unwrap_or_default();
    // An import or a sync can add to the session's past.
    let first_new = new.first().map(|&seq| store.event(seq)).transpose()?.flatten();
    if saved.seen > 0 && first_new.is_some_and(|event| Mark::of(&event) < saved.end) {
        saved = Saved::default();
        new = store.find(&filter(None))?;
    }
    new.retain(|&seq| seq <= seen);
    for batch in new.chunks(256) {
        for event in store.fetch(batch)? {
            saved.recap.absorb(&event);
            saved.end = Mark::of(&event);
        }
    }
    if new.len() >= WORTH_SAVING {
        (saved.build, saved.seen, saved.seen_id) = (build(), seen, id_of(store, seen)?);
        if let Err(error) = files::replace_private(&path, &serde_json::to_vec(&saved)?) {
            diag::debug(format_args!("a recap was not saved to {}: {error}", path.display()));
        }
        // `forget` may have emptied the cache while this was folded.
        if store.has_forgotten_since(seen)? {
            files::if_present(fs::remove_file(&path)).cannot("remove", &path)?;
        }
    }
    Ok(saved.recap)
}

/// A session's recap as it stood at a time in the past.
pub fn load_until(store: &Store, session: &str, until: Time) -> Result<Recap> {
    let mut recap = Recap::default();
    let filter = Filter { lanes: LANES.to_vec(), until: Some(until), ..Filter::session(session) };
    fold(store, &filter, |event| recap.absorb(event))?;
    Ok(recap)
}

/// The notes and handoffs of the project that these places make.
pub fn project_state(
    store: &Store,
    places: &[PlaceId],
    until: Option<Time>,
) -> Result<ProjectState> {
    let mut state = ProjectState::default();
    fold(store, &Filter { until, ..Filter::lanes_in(places, &[Lane::Note]) }, |event| {
        state.absorb(event)
    })?;
    Ok(state)
}

fn fold(store: &Store, filter: &Filter, mut absorb: impl FnMut(&Event)) -> Result<()> {
    store.each(filter, |event| {
        absorb(&event);
        Ok(())
    })
}

fn saved_path(context: &Context, session: &str) -> PathBuf {
    let name = xxhash_rust::xxh3::xxh3_128(session.as_bytes());
    context.paths.cache().join(format!("recaps/{name:032x}.json"))
}

fn read_saved(path: &PathBuf, store: &Store) -> Result<Option<Saved>> {
    let saved = fs::read(path).ok().and_then(|bytes| serde_json::from_slice::<Saved>(&bytes).ok());
    match saved {
        Some(saved) if saved.build == build() && saved.seen_id == id_of(store, saved.seen)? => {
            Ok((!store.has_forgotten_since(saved.seen)?).then_some(saved))
        }
        _ => Ok(None),
    }
}

fn id_of(store: &Store, seq: Seq) -> Result<Option<EventId>> {
    Ok(store.event(seq)?.map(|event| event.header.id))
}

/// The version alone would not tell two builds from a checkout apart.
pub(super) fn build() -> String {
    let size = std::env::current_exe().and_then(fs::metadata).map_or(0, |program| program.len());
    format!("{} {size}", env!("CARGO_PKG_VERSION"))
}
