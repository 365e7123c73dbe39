//! From a query to ranked events. Looser matching is tried only if stricter finds nothing.

use std::collections::BTreeSet;

use super::candidates::Scope;
use super::index::{self, IndexError};
use super::phrase::QueryPhrase;
use super::{Hit, Hits, Query, score};
use crate::config::Paths;
use crate::event::Seq;
use crate::store::{Filter, Store};
use crate::util::Result;

/// Candidates are read and ranked in rounds of this many. A higher limit only adds rounds, so the
/// first results stay the same.
const ROUND: usize = 120;

const ONLY_PREFIXES: &str = "nothing has exactly that; these have words that begin so";
const ONLY_SOME_WORDS: &str = "nothing has every word; these have some of them";

/// The best `filter.limit` events that pass the filter and match the query.
pub fn hits(paths: &Paths, store: &Store, query: &Query, filter: &Filter) -> Result<Hits> {
    index::with(paths, store, |index| {
        if query.phrases.is_empty() {
            return Ok(Hits::default());
        }
        let search = Search { store, filter, scope: Scope::new(index, filter)? };
        let names_a_second = query.phrases.iter().any(|phrase| phrase.second().is_some());
        let is_strict = !query.is_sentence || names_a_second;
        let mut hits =
            if is_strict { search.all_words(query)? } else { search.some_words(query)? };
        if let Some(wider) = query.as_prefixes().filter(|_| hits.ranked.is_empty()) {
            hits = search.all_words(&wider)?;
            hits.caveats.extend(hits.ranked.first().map(|_| ONLY_PREFIXES.to_owned()));
        }
        if hits.ranked.is_empty() && is_strict && query.phrases.len() > 2 {
            hits = search.some_words(query)?;
        }
        Ok(hits)
    })
}

struct Search<'a> {
    store: &'a Store,
    filter: &'a Filter,
    scope: Scope<'a>,
}

impl Search<'_> {
    fn all_words(&self, query: &Query) -> Result<Hits, IndexError> {
        let mut hits = self.no_hits(vec![1.0; query.phrases.len()]);
        let has_all = |hit: &Hit| has_every_phrase(hit, query);
        if let Some(phrase) = query.phrases.iter().find(|phrase| phrase.second().is_some()) {
            let mut seqs = BTreeSet::from_iter(self.scope.find(&phrase.expression(), usize::MAX)?);
            let (since, until) = phrase.second().unzip();
            let in_second = Filter { since, until, limit: None, ..self.filter.clone() };
            seqs.extend(self.store.find(&in_second)?);
            self.rank(&mut hits, query, &Vec::from_iter(seqs), has_all)?;
            return Ok(hits);
        }
        let mut next_page = self.scope.with_all_words(query);
        while hits.ranked.len() < hits.limit {
            let page = next_page()?;
            if page.is_empty() {
                break;
            }
            self.rank(&mut hits, query, &page, has_all)?;
        }
        Ok(hits)
    }

    /// Events that have the rarest of the words. They must have its quotations and breadcrumbs,
    /// unless none does: a pasted message has quotation marks too.
    fn some_words(&self, query: &Query) -> Result<Hits, IndexError> {
        let exact = (0..).zip(&query.phrases).filter(|(_, phrase)| phrase.is_exact());
        let required = exact.fold(0, |bits, (bit, _): (u32, &QueryPhrase)| bits | 1 << bit);
        let scope = self.scope.with(query.phrases.iter().filter(|phrase| phrase.is_exact()));
        let mut hits = self.some_words_in(&scope, query, required)?;
        if hits.ranked.is_empty() && required != 0 {
            hits = self.some_words_in(&self.scope, query, 0)?;
        }
        if !hits.ranked.is_empty() && !hits.ranked.iter().any(|hit| has_every_phrase(hit, query)) {
            hits.caveats.push(ONLY_SOME_WORDS.to_owned());
        }
        Ok(hits)
    }

    fn some_words_in(
        &self,
        scope: &Scope,
        query: &Query,
        required: u64,
    ) -> Result<Hits, IndexError> {
        let needed = if query.is_question || query.phrases.len() == 1 { 1 } else { 2 };
        let (seqs, rarities) = scope.with_some_words(query, needed)?;
        let mut hits = self.no_hits(rarities);
        let is_match =
            |hit: &Hit| hit.phrases.count_ones() >= needed && hit.phrases & required == required;
        self.rank(&mut hits, query, &seqs, is_match)?;
        Ok(hits)
    }

    fn no_hits(&self, rarities: Vec<f64>) -> Hits {
        Hits { rarities, limit: self.filter.limit.unwrap_or(usize::MAX), ..Hits::default() }
    }

    /// Reads candidates and adds those that match, until there are enough.
    fn rank(
        &self,
        hits: &mut Hits,
        query: &Query,
        candidates: &[Seq],
        is_match: impl Fn(&Hit) -> bool,
    ) -> Result<()> {
        for round in candidates.chunks(ROUND) {
            let start = hits.ranked.len();
            if start >= hits.limit {
                break;
            }
            for event in self.store.fetch(round)? {
                if self.filter.admits(&event) && Some(event.seq) != query.excluded {
                    let hit = score::hit(self.store, event, query, &hits.rarities)?;
                    hits.ranked.extend(Some(hit).filter(&is_match));
                }
            }
            score::sort(&mut hits.ranked[start..]);
        }
        Ok(())
    }
}

fn has_every_phrase(hit: &Hit, query: &Query) -> bool {
    hit.phrases.count_ones() as usize == query.phrases.len()
}
