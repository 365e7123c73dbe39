//! Search by meaning, fused with text search. The model runs in `hookctl-embed`.

mod companion;
mod passages;
mod vectors;

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use companion::Companion;
use vectors::{Vector, Vectors};

use super::{Hit, Hits, Query, score, searchable_text};
use crate::config::{Paths, SemanticConfig};
use crate::event::{Event, Kind, Seq};
use crate::store::{Filter, Store};
use crate::util::{Result, progress};

/// What people and agents said. Tools' output would take a hundred times as long to embed.
const KINDS: [Kind; 5] = [
    Kind::PromptSubmitted,
    Kind::UserRemarked,
    Kind::TurnEnded,
    Kind::NoteAdded,
    Kind::HandoffMarked,
];
/// Events embedded between two commits and two looks at the clock.
const BATCH: usize = 4;
/// So many of the best text matches are embedded before the newest events, so that meaning can
/// judge them from the first search on.
const TEXT_MATCHES_FIRST: usize = 12;
/// The lowest cosine that counts as a match. Even unrelated texts score a little above 0.
const MIN_SIMILARITY: f32 = 0.2;
/// The cosine of a good answer. If the nearest text is further, it is only the least bad.
const GOOD_SIMILARITY: f32 = 0.6;
/// Both rankings are followed at least this far before they are fused.
const DEPTH: usize = 100;
/// An event without an embedding is taken to be this much as near in meaning as it is in words. With
/// none, any prompt would outrank the best command or error, which only text search can find.
const ASSUMED_MEANING: f64 = 0.8;

/// How near to the query each embedded event is, and how many events have no embedding yet.
#[derive(Default)]
struct Nearness {
    cosines: HashMap<Seq, f32>,
    missing: usize,
}

/// As [`super::hits`], by words and by meaning. It embeds for `config.seconds` at most. If the
/// model cannot be used, it goes by words alone and has a caveat.
pub fn hits(
    paths: &Paths,
    config: &SemanticConfig,
    store: &Store,
    query: &Query,
    filter: &Filter,
) -> Result<Hits> {
    let deep = Filter { limit: filter.limit.map(|limit| limit.max(DEPTH)), ..filter.clone() };
    let mut hits = super::hits(paths, store, query, &deep)?;
    let mut seqs = embeddable(store, filter)?;
    seqs.retain(|seq| Some(*seq) != query.excluded);
    if kinds(filter).is_empty() {
        hits.caveats
            .push("using text search only: meaning covers prompts, answers and notes".into());
    } else if !seqs.is_empty() && !query.typed.is_empty() {
        match nearness(paths, config, store, &query.typed, &seqs, &hits) {
            Ok(near) => fuse(store, &mut hits, &near)?,
            Err(error) => hits.caveats.push(format!("using text search only: {error}")),
        }
    }
    hits.limit = filter.limit.unwrap_or(usize::MAX);
    Ok(hits)
}

/// Embeds every event that passes the filter, however long that takes. Returns how many pass it.
pub fn embed_all(
    paths: &Paths,
    config: &SemanticConfig,
    store: &Store,
    filter: &Filter,
) -> Result<usize> {
    let seqs = embeddable(store, filter)?;
    let mut companion = Companion::start(paths, config)?;
    let open = |model: &str| Vectors::open(paths, store, model);
    let (_, mut missing) = open(&companion.model)?.similarities(&seqs, &Vector::new(&[]))?;
    missing.reverse();
    let bar = progress::slow_bar("Embedding", missing.len() as u64);
    for batch in missing.chunks(BATCH) {
        // Opened for each batch, as `forget` waits while it is open.
        let vectors = open(&companion.model)?;
        vectors.add(&embed(&mut companion, &store.fetch(batch)?)?)?;
        bar.inc(batch.len() as u64);
    }
    Ok(seqs.len())
}

fn kinds(filter: &Filter) -> Vec<Kind> {
    let is_wanted = |kind: &Kind| filter.kinds.is_empty() || filter.kinds.contains(kind);
    KINDS.into_iter().filter(is_wanted).collect()
}

/// The events that pass the filter and are searched by meaning, the oldest first.
fn embeddable(store: &Store, filter: &Filter) -> Result<Vec<Seq>> {
    match kinds(filter) {
        kinds if kinds.is_empty() => Ok(Vec::new()),
        kinds => store.find(&Filter { kinds, limit: None, ..filter.clone() }),
    }
}

/// Compares the query with these events, embedding as many as the time allows.
fn nearness(
    paths: &Paths,
    config: &SemanticConfig,
    store: &Store,
    query: &str,
    seqs: &[Seq],
    by_text: &Hits,
) -> Result<Nearness> {
    let started = Instant::now();
    let mut companion = Companion::start(paths, config)?;
    let Some(target) = companion.embed(&[query])?.pop() else { return Ok(Nearness::default()) };
    let vectors = Vectors::open(paths, store, &companion.model)?;
    let (mut cosines, mut missing) = vectors.similarities(seqs, &target)?;
    let first = by_text.ranked.iter().take(TEXT_MATCHES_FIRST).map(|hit| hit.event.seq);
    let first: HashSet<_> = first.collect();
    missing.reverse();
    missing.sort_by_key(|seq| !first.contains(seq));
    let bar = progress::slow_bar("Embedding", missing.len() as u64);
    for batch in missing.chunks(BATCH) {
        let batch_started = Instant::now();
        vectors.add(&embed(&mut companion, &store.fetch(batch)?)?)?;
        cosines.extend(vectors.similarities(batch, &target)?.0);
        bar.inc(batch.len() as u64);
        if started.elapsed() + batch_started.elapsed() >= Duration::from_secs(config.seconds) {
            break;
        }
    }
    Ok(Nearness { missing: seqs.len() - cosines.len(), cosines: cosines.into_iter().collect() })
}

/// A vector for each passage of each event.
fn embed(companion: &mut Companion, events: &[Event]) -> Result<Vec<(Seq, Vec<Vector>)>> {
    let text_of = |event: &Event| event.body().map(|body| searchable_text(&body));
    let passages: Vec<_> =
        events.iter().map(|event| passages::of(&text_of(event).unwrap_or_default())).collect();
    let texts: Vec<&str> = passages.iter().flatten().map(String::as_str).collect();
    let mut vectors = companion.embed(&texts)?.into_iter();
    let own_vectors = passages.iter().map(|own| vectors.by_ref().take(own.len()).collect());
    Ok(events.iter().map(|event| event.seq).zip(own_vectors).collect())
}

/// How much the text scores count, from 0 to 1. If even the best match lacks much of the query, the
/// question is in other words than its answer, and the words that do match are mostly chance.
fn trust_in_words(hits: &Hits) -> f64 {
    let coverage = |phrases| score::coverage(phrases, &hits.rarities);
    hits.ranked.first().map_or(0.0, |best| (coverage(best.phrases) / coverage(u64::MAX)).powi(2))
}

/// Adds the nearest events, and ranks all by the sum of their scores for words and for meaning, each
/// as a share of the best. Ranks would not do: while few events are embedded, the nearest of them
/// may be far.
fn fuse(store: &Store, hits: &mut Hits, near: &Nearness) -> Result<()> {
    let mut nearest: Vec<_> = near.cosines.iter().map(|(seq, cosine)| (*cosine, *seq)).collect();
    nearest.retain(|(cosine, _)| *cosine >= MIN_SIMILARITY);
    nearest.sort_by(|one, other| other.0.total_cmp(&one.0).then(other.1.cmp(&one.1)));
    nearest.truncate(hits.limit);
    let best_cosine = nearest.first().map_or(0.0, |(cosine, _)| *cosine).max(GOOD_SIMILARITY);
    let best_score = hits.ranked.iter().map(|hit| hit.score).fold(f64::MIN_POSITIVE, f64::max);
    let trust = trust_in_words(hits);
    let known: HashSet<_> = hits.ranked.iter().map(|hit| hit.event.seq).collect();
    let new: Vec<_> =
        nearest.iter().map(|near| near.1).filter(|seq| !known.contains(seq)).collect();
    let by_meaning = |event| Hit { event, score: 0.0, phrases: 0, is_talk: true };
    hits.ranked.extend(store.fetch(&new)?.into_iter().map(by_meaning));
    for hit in &mut hits.ranked {
        let words = trust * hit.score / best_score;
        let share = |cosine: &f32| (cosine - MIN_SIMILARITY) / (best_cosine - MIN_SIMILARITY);
        let meaning = near.cosines.get(&hit.event.seq).map(share);
        hit.score = words + meaning.map_or(ASSUMED_MEANING * words, |share| share.max(0.0).into());
    }
    score::sort(&mut hits.ranked);
    if !nearest.is_empty() {
        hits.caveats.clear();
    }
    if near.missing > 0 {
        let (done, all) = (near.cosines.len(), near.cosines.len() + near.missing);
        hits.caveats.push(format!(
            "meaning covers {done} of {all} prompts, answers and notes so far, mostly the newest; \
             each search adds more, and `hookctl search --embed-all` the rest"
        ));
    }
    Ok(())
}
