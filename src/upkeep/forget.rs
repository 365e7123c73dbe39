//! The `forget` command: stores a forget order in the log, then sweeps, which means rewriting or
//! deleting every file that may still hold the text.
//!
//! Inserting a `text_forgotten` event is what erases text, here or on another machine. Code that
//! may have inserted one, such as import and sync, must call [`finish`] afterwards.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{BuildHasher, RandomState};

use crate::event::{Body, Event, FORGOTTEN, ForgetOrder, HashedPhrase, Lane, PlaceId};
use crate::exchange::export;
use crate::project::Context;
use crate::record;
use crate::store::{DerivedLock, KnownPlace, Store, spool};
use crate::util::{Error, ErrorKind, IoContext, Result, STDERR_ONLY, files, time};

const MIN_PHRASE_BYTES: usize = 3;
const MAX_SAMPLES: usize = 10;

/// What an order would erase.
#[derive(Default)]
pub struct ForgetPreview {
    pub events: usize,
    /// How many of them are in each place.
    pub places: BTreeMap<PlaceId, usize>,
    /// The first few of the events.
    pub samples: Vec<Event>,
    /// How many places have the text in their folder or remote. It is not erased from those.
    pub places_containing_text: usize,
    /// Whether a repair has kept copies of a damaged store. The sweep deletes them.
    pub has_damaged_copies: bool,
}

/// Builds an order to forget a phrase. The order holds only hashes of the phrase.
pub fn text(text: &str) -> Result<ForgetOrder> {
    if text.trim().len() < MIN_PHRASE_BYTES || FORGOTTEN.contains(&text.to_ascii_uppercase()) {
        let message = "that text is too short to tell from ordinary words";
        return Err(Error::of(ErrorKind::Usage, message).hint("give more of it"));
    }
    let mut forms = BTreeSet::new();
    for form in letter_cases(text) {
        // Tool output is often JSON, where the text appears escaped.
        let quoted = serde_json::to_string(&form)?;
        forms.extend([&form, &quoted[1..quoted.len() - 1]].map(str::to_ascii_lowercase));
    }
    let phrases = forms.iter().map(|form| HashedPhrase::new(form, RandomState::new().hash_one(0)));
    Ok(ForgetOrder { phrases: phrases.collect(), ..ForgetOrder::default() })
}

/// The text as typed, and in lower, upper and title case. Matching ignores case only for ASCII, so
/// other letters need each form.
fn letter_cases(text: &str) -> [String; 4] {
    // Map one non-ASCII letter to another only: `ß` as `SS`, or `ı` as `I`, would erase other
    // words.
    let recase = |letter: char, is_upper: bool| {
        let cased: Vec<char> = if is_upper {
            letter.to_uppercase().collect()
        } else {
            letter.to_lowercase().collect()
        };
        match cased[..] {
            [other] if !other.is_ascii() => other,
            _ => letter,
        }
    };
    let all = |is_upper| text.chars().map(|letter| recase(letter, is_upper)).collect();
    let after = text.chars().zip([' '].into_iter().chain(text.chars()));
    let title = after.map(|(letter, before)| recase(letter, !before.is_alphanumeric()));
    [text.to_owned(), all(false), all(true), title.collect()]
}

/// Finds what an order would erase, without changing anything.
pub fn preview(context: &Context, store: &Store, what: &ForgetOrder) -> Result<ForgetPreview> {
    let mut preview = ForgetPreview::default();
    store.each_to_forget(what, |event| {
        preview.events += 1;
        *preview.places.entry(event.place).or_default() += 1;
        if preview.samples.len() < MAX_SAMPLES {
            preview.samples.push(event);
        }
    })?;
    let is_named = |known: &&KnownPlace| {
        let place = &known.evidence;
        let names = [Some(&place.path), place.repository.as_ref(), place.remote.as_ref()];
        names.into_iter().flatten().any(|name| what.is_in(name))
    };
    preview.places_containing_text = store.all_places()?.iter().filter(is_named).count();
    preview.has_damaged_copies = context.paths.damaged().exists();
    Ok(preview)
}

/// Carries out an order and sweeps. The order is stored under each project that it touches, so that
/// exporting or syncing any of them includes it.
pub fn erase(
    context: &Context,
    store: &Store,
    what: &ForgetOrder,
    found: &ForgetPreview,
) -> Result<()> {
    let mut places = store.all_places()?;
    let is_touched = |known: &KnownPlace| {
        found.places.contains_key(&known.id) || what.place_ids.contains(&known.id)
    };
    // An order that matches nothing yet still blocks the text in future, so store it under any one
    // project.
    if places.iter().any(is_touched) {
        places.retain(is_touched)
    } else {
        places.truncate(1)
    }
    if places.is_empty() {
        return Err(Error::new("nothing is recorded yet").hint("run it again after an import"));
    }
    places.sort_by_key(|known| known.project);
    record::after_spool(context, store, |writer| {
        let time = time::now();
        let lanes =
            Lane::ALL.into_iter().filter(|lane| !matches!(lane, Lane::Place | Lane::Upkeep));
        let mut ahead = BTreeMap::from_iter(writer.latest_times(&lanes.collect::<Vec<_>>())?);
        ahead.retain(|_, latest| *latest > time.timestamp_micros());
        for project in places.chunk_by(|a, b| a.project == b.project) {
            let ids = project.iter().map(|known| known.id).filter(|id| what.place_ids.contains(id));
            let place_ids: Vec<_> = ids.collect();
            let parts = place_ids.chunks(crate::redact::MAX_ITEMS);
            for part in parts.chain(place_ids.is_empty().then_some(&[][..])) {
                let order =
                    ForgetOrder { place_ids: part.to_vec(), ahead: ahead.clone(), ..what.clone() };
                let body = Body::TextForgotten(order);
                record::upkeep(writer, &context.redactor, &project[0], time, body)?;
            }
        }
        Ok(())
    })?;
    sweep(context, store)
}

/// Sweeps, if an order has been carried out since the last sweep.
pub fn finish(context: &Context, store: &Store) -> Result<()> {
    if store.has_unfinished_forget()? { sweep(context, store) } else { Ok(()) }
}

fn sweep(context: &Context, store: &Store) -> Result<()> {
    let paths = &context.paths;
    let swept = record::drain_spool(context, store).and_then(|()| {
        let alone = DerivedLock::exclusive(paths);
        store.sweep(|| {
            // Without the lock, the database is still cleaned, and the sweep stays unfinished.
            alone.as_ref().map_err(Error::clone)?;
            for file in [paths.log(), paths.older_log()] {
                files::if_present(fs::remove_file(&file)).cannot("remove", &file)?;
            }
            spool::remove_unreadable(paths)?;
            files::remove_folder(&paths.cache())?;
            if files::remove_folder(&paths.damaged())? {
                tracing::warn!(target: STDERR_ONLY, "the damaged copies that `doctor --repair` had kept are deleted");
            }
            export::rewrite_generated(context, store)
        })
    });
    // What hooks spooled during the sweep may hold the text again.
    swept.and_then(|()| record::drain_spool(context, store)).map_err(|error| {
        let remedy = error.hint.as_deref().unwrap_or("see to that");
        Error::of(error.kind, format!("erased, but not yet from every file: {}", error.message))
            .hint(format!("{remedy}, then run `hookctl doctor --repair`"))
    })
}
