//! From a query to ranked events, at a cost that does not grow with the number of matches.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::document;
use super::index::{self, IndexError, SearchIndex, any_of};
use super::query::Query;
use crate::config::Paths;
use crate::event::{Event, Seq};
use crate::language::terms::Words;
use crate::store::{Filter, Store};
use crate::util::{Result, Time, time};

/// Matches are ranked in rounds, newest first. Each takes this many high-weight events and as many
/// others. A higher limit only adds rounds, so the first results stay the same.
const ROUND: usize = 100;
/// How many of a word's events are sampled to estimate its rarity.
const SAMPLE: usize = 2000;
/// BM25's constants, and a usual event's length in words.
const BM25_K1: f64 = 1.2;
const BM25_B: f64 = 0.6;
const AVERAGE_LENGTH: f64 = 60.0;

/// How the hits match the query. Looser matching is tried only if stricter finds nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum MatchKind {
    AllWords,
    Prefixes,
    SomeWords,
    Semantic,
}

pub struct Hits {
    /// Best first.
    pub events: Vec<Event>,
    pub(super) match_kind: MatchKind,
}

impl Hits {
    /// What the reader should know if these are not quite what was asked for.
    pub fn caveat(&self) -> Option<&'static str> {
        match self.match_kind {
            _ if self.events.is_empty() => None,
            MatchKind::AllWords | MatchKind::Semantic => None,
            MatchKind::Prefixes => Some("nothing has exactly that; these have words that begin so"),
            MatchKind::SomeWords => Some("nothing has every word; these have some of them"),
        }
    }
}

/// The best `filter.limit` events that pass the filter and match the query.
pub fn hits(paths: &Paths, store: &Store, query: &Query, filter: &Filter) -> Result<Hits> {
    index::with(paths, store, |index| {
        let (scope, seqs) = (scope(filter), index.during(filter.since, filter.until)?);
        let search = Search { index, store, filter, scope, seqs, now: time::now() };
        let mut hits = Hits { events: search.all_words(query)?, match_kind: MatchKind::AllWords };
        if let Some(wider) = query.as_prefixes().filter(|_| hits.events.is_empty()) {
            hits = Hits { events: search.all_words(&wider)?, match_kind: MatchKind::Prefixes };
        }
        if hits.events.is_empty() && query.phrases.len() > 2 {
            hits = Hits { events: search.some_words(query)?, match_kind: MatchKind::SomeWords };
        }
        hits.events.truncate(filter.limit.unwrap_or(usize::MAX));
        Ok(hits)
    })
}

/// The filter as `AND` clauses, to append to an FTS5 expression.
fn scope(filter: &Filter) -> String {
    let places = filter.places.as_ref().map(|places| places.iter().copied().map(document::place));
    let facets = [
        places.map(any_of),
        (!filter.kinds.is_empty()).then(|| any_of(filter.kinds.iter().map(document::kind))),
        filter.session.as_deref().map(document::session),
        filter.cycle.map(document::cycle),
    ];
    facets.into_iter().flatten().map(|facet| format!(" AND {facet}")).collect()
}

struct Search<'a> {
    index: &'a SearchIndex,
    store: &'a Store,
    filter: &'a Filter,
    scope: String,
    seqs: RangeInclusive<Seq>,
    now: Time,
}

impl Search<'_> {
    fn all_words(&self, query: &Query) -> Result<Vec<Event>, IndexError> {
        let (timed, plain): (Vec<_>, Vec<_>) =
            query.phrases.iter().partition(|phrase| phrase.second().is_some());
        let wanted: Vec<_> = plain.iter().map(|phrase| phrase.expression()).collect();
        let rarities = vec![1.0; query.phrases.len()];
        if let Some(phrase) = timed.first() {
            let mut seqs = BTreeSet::from_iter(self.find(&phrase.expression(), usize::MAX)?);
            let (since, until) = phrase.second().unzip();
            let in_second = Filter { since, until, limit: None, ..self.filter.clone() };
            seqs.extend(self.store.find(&in_second)?);
            return Ok(self.rank(query, &Vec::from_iter(seqs), &rarities, rarities.len())?);
        }
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let wanted = wanted.join(" AND ") + &self.scope;
        let tier =
            |word| (format!("({wanted}) {word} {}", document::HIGH_WEIGHT), self.seqs.clone());
        let mut tiers = ["AND", "NOT"].map(tier);
        let mut events = Vec::new();
        while events.len() < self.filter.limit.unwrap_or(usize::MAX) {
            let mut round = Vec::new();
            for (expression, seqs) in tiers.iter_mut().filter(|(_, seqs)| !seqs.is_empty()) {
                let found = self.index.newest(expression, seqs, ROUND)?;
                *seqs = *seqs.start()..=found.get(ROUND - 1).map_or(-1, |oldest| oldest - 1);
                round.extend(found);
            }
            if round.is_empty() {
                break;
            }
            events.extend(self.rank(query, &round, &rarities, rarities.len())?);
        }
        Ok(events)
    }

    /// The fallback when no event has every word: events that have the rarest of them.
    fn some_words(&self, query: &Query) -> Result<Vec<Event>, IndexError> {
        let mut sums: HashMap<Seq, f64> = HashMap::new();
        let mut rarities = Vec::new();
        for phrase in &query.phrases {
            let found = self.find(&phrase.expression(), SAMPLE)?;
            let among = self.seqs.end() - found.get(SAMPLE - 1).unwrap_or(self.seqs.start()) + 1;
            let rarity = (1.0 + among as f64 / (found.len() as f64 + 0.5)).ln();
            found.into_iter().for_each(|seq| *sums.entry(seq).or_default() += rarity);
            rarities.push(rarity);
        }
        let mut best = Vec::from_iter(sums);
        best.sort_by(|one, other| other.1.total_cmp(&one.1).then(other.0.cmp(&one.0)));
        let seqs: Vec<_> = best.into_iter().take(3 * ROUND).map(|(seq, _)| seq).collect();
        Ok(self.rank(query, &seqs, &rarities, 2)?)
    }

    fn find(&self, expression: &str, limit: usize) -> Result<Vec<Seq>, IndexError> {
        self.index.newest(&format!("{expression}{}", self.scope), &self.seqs, limit)
    }

    /// Those of the events that have at least `needed` of the phrases, best first.
    fn rank(
        &self,
        query: &Query,
        seqs: &[Seq],
        rarities: &[f64],
        needed: usize,
    ) -> Result<Vec<Event>> {
        let mut scored = Vec::new();
        for event in self.store.fetch(seqs)?.into_iter().filter(|event| self.filter.admits(event)) {
            let body = event.body();
            let text = body.as_ref().map(|body| document::indexed_text(self.store, &event, body));
            let text = text.transpose()?.unwrap_or_default();
            let words = Words::of(&text);
            let length = words.tokens.len() as f64 / AVERAGE_LENGTH;
            let damping = BM25_K1 * (1.0 - BM25_B + BM25_B * length);
            let (mut score, mut found) = (0.0, 0);
            for (phrase, rarity) in query.phrases.iter().zip(rarities) {
                let share = match phrase.matches(&words).len() as f64 {
                    0.0 if phrase.is_in_breadcrumb(&event) => 0.1,
                    0.0 => continue,
                    times => times / (times + damping),
                };
                score += rarity * share;
                found += 1;
            }
            if found >= needed {
                let as_typed = if text.contains(&query.typed) { 1.3 } else { 1.0 };
                let months = (self.now - event.header.time).num_days().max(0) as f64 / 30.0;
                let freshness = 1.0 + 0.2 / (1.0 + months);
                let weight = body.as_ref().map_or(1.0, document::weight);
                scored.push((score * as_typed * freshness * weight, event));
            }
        }
        let age = |event: &Event| (event.header.time, event.seq);
        scored
            .sort_by(|one, other| other.0.total_cmp(&one.0).then(age(&other.1).cmp(&age(&one.1))));
        Ok(scored.into_iter().map(|(_, event)| event).collect())
    }
}
