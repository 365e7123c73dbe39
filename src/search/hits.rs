//! What a search found.

use super::score;
use crate::event::Event;
use crate::store::Withdrawn;

/// A later hit is on the same subject if it has this much of an earlier one's words, by rarity,
const SAME_WORDS: f64 = 0.6;
/// and this much of its score, so that it does not just mention them in passing.
const SAME_WEIGHT: f64 = 0.5;

pub struct Hit {
    pub event: Event,
    pub(super) score: f64,
    /// A bit for each of the query's phrases that it has.
    pub(super) phrases: u64,
    /// Whether someone said it, rather than a tool printed it.
    pub(super) is_talk: bool,
}

#[derive(Default)]
pub struct Hits {
    /// Best first. It may go on beyond the limit.
    pub(super) ranked: Vec<Hit>,
    pub(super) limit: usize,
    /// That of each of the query's phrases.
    pub(super) rarities: Vec<f64>,
    /// What the reader should know if these are not quite what was asked for.
    pub caveats: Vec<String>,
}

impl Hits {
    /// Best first.
    pub fn best(&self) -> &[Hit] {
        &self.ranked[..self.limit.min(self.ranked.len())]
    }

    /// Where other sessions took up a hit's subject after it, and may have reversed what it says:
    /// the best such match and the last, the earlier first.
    pub fn later_than(&self, hit: &Hit, withdrawn: &Withdrawn) -> Vec<&Event> {
        let coverage = |phrases| score::coverage(phrases, &self.rarities);
        let (session, time) = (&hit.event.header.session_id, hit.event.header.time);
        let later = self.ranked.iter().filter(|other| {
            let header = &other.event.header;
            (other.is_talk && header.time > time && header.session_id != *session)
                && !withdrawn.covers(&other.event)
                && other.score >= SAME_WEIGHT * hit.score
                && coverage(other.phrases & hit.phrases) >= SAME_WORDS * coverage(hit.phrases)
        });
        let later: Vec<_> = later.map(|other| &other.event).collect();
        let last = later.iter().max_by_key(|event| event.header.time);
        let mut chosen: Vec<_> = later.first().into_iter().chain(last).copied().collect();
        chosen.dedup_by_key(|event| event.header.session_id.clone());
        chosen
    }
}
