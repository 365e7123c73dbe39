//! Which events are worth reading for a query, the likeliest first. Only the index is asked, and for
//! a bounded number of events, so the cost does not grow with the number of matches.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::index::{IndexError, SearchIndex, any_of};
use super::phrase::QueryPhrase;
use super::{Query, document, score};
use crate::event::Seq;
use crate::store::Filter;

/// The events that have every word are taken in pages of this many, from the last stored: one page
/// of what was said, and one of the rest.
const PAGE: usize = 300;
/// For a sentence: the most events taken for one phrase, and for all phrases together.
const SAMPLE: usize = 2000;
const ALL_SAMPLES: usize = 24_000;
/// A filter of more sessions than this is left to the check of each event.
const MAX_SESSIONS: usize = 200;
/// An event with less than this share of the best one's words, by rarity, is no match.
const MIN_COVERAGE: f64 = 0.25;

/// The part of the index that a filter selects.
#[derive(Clone)]
pub struct Scope<'a> {
    index: &'a SearchIndex,
    /// `AND` clauses, to append to an FTS5 expression.
    clauses: String,
    seqs: RangeInclusive<Seq>,
}

impl<'a> Scope<'a> {
    pub fn new(index: &'a SearchIndex, filter: &Filter) -> Result<Self, IndexError> {
        let places = filter.places.as_ref().map(|ids| ids.iter().copied().map(document::place));
        let sessions = filter.sessions.as_ref().filter(|ids| ids.len() <= MAX_SESSIONS);
        let facets = [
            places.map(any_of),
            (!filter.kinds.is_empty()).then(|| any_of(filter.kinds.iter().map(document::kind))),
            filter.session.as_deref().map(document::session),
            sessions.map(|ids| any_of(ids.iter().map(|id| document::session(id)))),
            filter.cycle.map(document::cycle),
        ];
        let clauses = facets.into_iter().flatten().map(|facet| format!(" AND {facet}")).collect();
        Ok(Self { index, clauses, seqs: index.during(filter.since, filter.until)? })
    }

    /// Only the events that have these phrases too.
    pub fn with<'p>(&self, phrases: impl Iterator<Item = &'p QueryPhrase>) -> Self {
        let mut narrower = self.clone();
        narrower.clauses.extend(phrases.map(|phrase| format!(" AND {}", phrase.expression())));
        narrower
    }

    /// The last stored first.
    pub fn find(&self, expression: &str, limit: usize) -> Result<Vec<Seq>, IndexError> {
        self.index.newest(&format!("{expression}{}", self.clauses), &self.seqs, limit)
    }

    /// The events that have every phrase, a page for each call, and then empty pages.
    pub fn with_all_words(&self, query: &Query) -> impl FnMut() -> Result<Vec<Seq>, IndexError> {
        let wanted: Vec<_> = query.phrases.iter().map(QueryPhrase::expression).collect();
        let tier = |word| format!("({}) {word} {}", wanted.join(" AND "), document::HIGH_WEIGHT);
        let mut tiers = ["AND", "NOT"].map(|word| (format!("({})", tier(word)), self.clone()));
        move || {
            let mut page = BTreeMap::new();
            for (expression, rest) in tiers.iter_mut().filter(|(_, rest)| !rest.seqs.is_empty()) {
                let found = rest.find(expression, PAGE)?;
                rest.seqs =
                    *rest.seqs.start()..=found.get(PAGE - 1).map_or(-1, |oldest| oldest - 1);
                page.extend(found.into_iter().map(|seq| (seq, 1.0)));
            }
            self.likeliest_first(page)
        }
    }

    /// The events that have at least `needed` of the phrases, and each phrase's rarity.
    pub fn with_some_words(
        &self,
        query: &Query,
        needed: u32,
    ) -> Result<(Vec<Seq>, Vec<f64>), IndexError> {
        let sample = SAMPLE.min(ALL_SAMPLES / query.phrases.len().max(1));
        let mut found: Vec<(Seq, u64)> = Vec::new();
        let (mut rarities, mut cut_short, mut rarest) = (Vec::new(), Vec::new(), (0.0, 0));
        for (number, phrase) in query.phrases.iter().enumerate() {
            let seqs = self.find(&phrase.expression(), sample)?;
            let oldest = seqs.get(sample - 1).copied();
            let among = self.seqs.end() - oldest.unwrap_or(*self.seqs.start()) + 1;
            let rarity = score::rarity(seqs.len(), among);
            if rarity > rarest.0 && !seqs.is_empty() {
                rarest = (rarity, number);
            }
            // A long name or path is more evidence than one word that is as rare.
            rarities.push(rarity * (phrase.length() as f64).sqrt());
            cut_short.extend(oldest.map(|oldest| (number, oldest)));
            found.extend(seqs.into_iter().map(|seq| (seq, 1 << number)));
        }
        // Beyond its sample, a common phrase is looked for only beside the rarest.
        for (number, oldest) in cut_short.into_iter().filter(|(number, _)| *number != rarest.1) {
            let mut older = self.with(query.phrases.get(rarest.1).into_iter());
            older.seqs = *self.seqs.start()..=oldest;
            let seqs = older.find(&query.phrases[number].expression(), PAGE)?;
            found.extend(seqs.into_iter().map(|seq| (seq, 1 << number | 1 << rarest.1)));
        }
        found.sort_unstable();
        let events = found.chunk_by(|one, next| one.0 == next.0).filter_map(|own| {
            let (seq, phrases) = (own[0].0, own.iter().fold(0, |all, (_, bits)| all | bits));
            let is_match = phrases.count_ones() >= needed && Some(seq) != query.excluded;
            is_match.then(|| (seq, score::coverage(phrases, &rarities)))
        });
        let mut events: BTreeMap<_, _> = events.collect();
        let best = events.values().copied().fold(0.0, f64::max);
        events.retain(|_, coverage| *coverage >= MIN_COVERAGE * best);
        Ok((self.likeliest_first(events)?, rarities))
    }

    /// Orders events by how much of the query they have, times their prior.
    fn likeliest_first(&self, coverages: BTreeMap<Seq, f64>) -> Result<Vec<Seq>, IndexError> {
        let priors = self.index.priors(&Vec::from_iter(coverages.keys().copied()))?;
        let estimate = |((seq, coverage), prior)| (coverage * f64::from(prior), seq);
        let mut events: Vec<(f64, Seq)> = coverages.into_iter().zip(priors).map(estimate).collect();
        events.sort_unstable_by(|one, other| other.0.total_cmp(&one.0).then(other.1.cmp(&one.1)));
        Ok(events.into_iter().map(|(_, seq)| seq).collect())
    }
}
