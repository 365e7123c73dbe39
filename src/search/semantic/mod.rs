//! Search by meaning, fused with text search. The model runs in `hookctl-embed`.

mod companion;
mod passages;
mod vectors;

use std::collections::HashMap;

use companion::Companion;
use vectors::{Vector, Vectors};

use super::rank::{Hits, MatchKind};
use super::{Query, searchable_text};
use crate::config::{Paths, SemanticConfig};
use crate::event::{Event, Kind, Seq};
use crate::store::{Filter, Store};
use crate::util::{Result, STDERR_ONLY, progress};

/// What people and agents said. Tools' output would take a hundred times as long to embed.
const KINDS: [Kind; 5] = [
    Kind::PromptSubmitted,
    Kind::UserRemarked,
    Kind::TurnEnded,
    Kind::NoteAdded,
    Kind::HandoffMarked,
];
/// Events embedded between two commits: the most that an interrupted run loses.
const BATCH: usize = 16;
/// The lowest cosine that counts as a match. Even unrelated texts score a little above 0.
const MIN_SIMILARITY: f32 = 0.2;
/// Both rankings are followed at least this far before they are fused.
const DEPTH: usize = 100;
/// Reciprocal rank fusion's constant. The usual 60 would put anything that is in both rankings
/// above the best command or error, which only text search can find.
const RANK_OFFSET: f64 = 10.0;
/// The weight of a text ranking in which no event had all the words.
const PARTIAL_WEIGHT: f64 = 0.5;

/// As [`super::hits`], by words and by meaning. If the model cannot be used, it warns and goes by
/// words alone.
pub fn hits(
    paths: &Paths,
    config: &SemanticConfig,
    store: &Store,
    query: &Query,
    filter: &Filter,
) -> Result<Hits> {
    let deep = Filter { limit: filter.limit.map(|limit| limit.max(DEPTH)), ..filter.clone() };
    let mut hits = super::hits(paths, store, query, &deep)?;
    match nearest(paths, config, store, &query.typed, &deep) {
        Ok(near) if near.is_empty() => {}
        Ok(near) => {
            let weight = if hits.match_kind == MatchKind::SomeWords { PARTIAL_WEIGHT } else { 1.0 };
            let events = fuse([(hits.events, weight), (near, 1.0)]);
            hits = Hits { events, match_kind: MatchKind::Semantic };
        }
        Err(error) => tracing::warn!("using text search only: {error}"),
    }
    hits.events.truncate(filter.limit.unwrap_or(usize::MAX));
    Ok(hits)
}

/// The events nearest in meaning, best first. Only those that pass the filter get embedded.
fn nearest(
    paths: &Paths,
    config: &SemanticConfig,
    store: &Store,
    query: &str,
    filter: &Filter,
) -> Result<Vec<Event>> {
    let is_wanted = |kind: &Kind| filter.kinds.is_empty() || filter.kinds.contains(kind);
    let kinds: Vec<Kind> = KINDS.into_iter().filter(is_wanted).collect();
    if kinds.is_empty() {
        tracing::warn!(target: STDERR_ONLY, "using text search only: --semantic covers prompts, answers and notes");
        return Ok(Vec::new());
    }
    let seqs = store.find(&Filter { kinds, limit: None, ..filter.clone() })?;
    if seqs.is_empty() || query.is_empty() {
        return Ok(Vec::new());
    }
    let mut companion = Companion::start(paths, config)?;
    let Some(target) = companion.embed(&[query])?.pop() else { return Ok(Vec::new()) };
    let vectors = Vectors::open(paths, store, &companion.model)?;
    let (mut scores, missing) = vectors.similarities(&seqs, &target)?;
    let bar = progress::slow_bar("Embedding", missing.len() as u64);
    // The newest first, as they are the likeliest to be wanted by the next search.
    for batch in missing.rchunks(BATCH) {
        let embedded = embed(&mut companion, &store.fetch(batch)?)?;
        vectors.add(&embedded)?;
        scores.extend(vectors.similarities(batch, &target)?.0);
        bar.inc(batch.len() as u64);
    }
    scores.retain(|(_, similarity)| *similarity >= MIN_SIMILARITY);
    scores.sort_by(|one, other| other.1.total_cmp(&one.1).then(other.0.cmp(&one.0)));
    scores.truncate(filter.limit.unwrap_or(usize::MAX));
    store.fetch(&scores.into_iter().map(|(seq, _)| seq).collect::<Vec<_>>())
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

/// Reciprocal rank fusion of weighted rankings. A tie goes to the earlier ranking.
fn fuse(rankings: [(Vec<Event>, f64); 2]) -> Vec<Event> {
    let mut scores: HashMap<Seq, f64> = HashMap::new();
    let mut events = Vec::new();
    for (ranking, weight) in rankings {
        for (rank, event) in (1..).zip(ranking) {
            let seq = event.seq;
            if !scores.contains_key(&seq) {
                events.push(event);
            }
            *scores.entry(seq).or_default() += weight / (RANK_OFFSET + f64::from(rank));
        }
    }
    let score = |event: &Event| scores.get(&event.seq).copied().unwrap_or_default();
    events.sort_by(|one, other| score(other).total_cmp(&score(one)));
    events
}
