//! Which sessions belong together: by topic, and by the files that they changed.

use std::collections::{BTreeMap, HashMap};

use super::Card;
use crate::recap::topics::stems;

/// Each cluster is a horizontal band of the chart. More than this do not fit on a screen.
const MAX_CLUSTERS: usize = 12;
const MAX_RELATED: usize = 4;
/// A file links a session to this many of its other sessions on either side in time, which keeps
/// the work linear when every session changes the same file.
const NEIGHBOURS: usize = 8;

/// Spells each topic in one way, the commonest, so that "hook" and "hooks" are one.
pub fn unify_topics(cards: &mut [Card]) {
    let mut spellings: HashMap<Vec<String>, BTreeMap<String, usize>> = HashMap::new();
    for word in cards.iter().flat_map(|card| &card.keywords) {
        *spellings.entry(stems(word)).or_default().entry(word.clone()).or_default() += 1;
    }
    for word in cards.iter_mut().flat_map(|card| card.keywords.iter_mut().chain(&mut card.topics)) {
        let known = spellings.get(&stems(word)).into_iter().flatten();
        if let Some((commonest, _)) = known.rev().max_by_key(|(_, count)| **count) {
            word.clone_from(commonest);
        }
    }
}

/// Picks the few topics that cover the most sessions, and gives each session its best of those.
pub fn cluster(cards: &mut [Card]) {
    let mut chosen: Vec<String> = Vec::new();
    while chosen.len() < MAX_CLUSTERS {
        let mut votes: BTreeMap<&String, f64> = BTreeMap::new();
        for card in cards.iter() {
            // A session votes for the topics that would suit it better than any chosen so far.
            let better = card.keywords.iter().take_while(|topic| !chosen.contains(topic));
            let is_placed = better.clone().count() < card.keywords.len();
            for (rank, topic) in (1..).zip(better) {
                *votes.entry(topic).or_default() +=
                    if is_placed { 0.5 } else { 1.0 } / f64::from(rank * rank);
            }
        }
        // The threshold keeps a session that is already in a cluster from getting one of its own.
        let candidates = votes.into_iter().filter(|(_, votes)| *votes >= 1.0);
        let Some((best, _)) = candidates.rev().max_by(|one, other| one.1.total_cmp(&other.1))
        else {
            break;
        };
        chosen.push(best.clone());
    }
    for card in cards {
        card.cluster =
            card.keywords.iter().find(|topic| chosen.contains(topic)).cloned().unwrap_or_default();
    }
}

/// Links sessions of a project that changed the same files. A file that few sessions changed counts
/// most. The cards must be sorted by time.
pub fn relate(cards: &mut [Card]) {
    let mut sessions_by_file: BTreeMap<(&str, &str), Vec<usize>> = BTreeMap::new();
    for (position, card) in cards.iter().enumerate() {
        for file in &card.files {
            sessions_by_file.entry((&card.project, &file.text)).or_default().push(position);
        }
    }
    let mut related = Vec::new();
    for (position, card) in cards.iter().enumerate() {
        let sharers: Vec<&Vec<usize>> = card
            .files
            .iter()
            .filter_map(|file| sessions_by_file.get(&(&*card.project, &*file.text)))
            .collect();
        let mut scores: HashMap<usize, f64> = HashMap::new();
        for all in &sharers {
            let first = all.partition_point(|&other| other < position).saturating_sub(NEIGHBOURS);
            let near = all.iter().skip(first).take(2 * NEIGHBOURS + 1);
            for &other in near.filter(|&&other| other != position) {
                *scores.entry(other).or_default() += 1.0 / all.len() as f64;
            }
        }
        let mut best = Vec::from_iter(scores);
        let nearness = |other: usize| (other.abs_diff(position), other);
        best.sort_by(|a, b| b.1.total_cmp(&a.1).then(nearness(a.0).cmp(&nearness(b.0))));
        let shared = |other| sharers.iter().filter(|all| all.binary_search(&other).is_ok()).count();
        let best = best.into_iter().take(MAX_RELATED);
        related.push(best.map(|(other, _)| (other, shared(other))).collect());
    }
    cards.iter_mut().zip(related).for_each(|(card, related)| card.related = related);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clusters(topics: &[&str]) -> Vec<String> {
        let card = |topics: &&str| {
            let mut card = Card::default();
            card.keywords = topics.split_whitespace().map(Into::into).collect();
            card
        };
        let mut cards: Vec<Card> = topics.iter().map(card).collect();
        unify_topics(&mut cards);
        cluster(&mut cards);
        cards.into_iter().map(|card| card.cluster).collect()
    }

    #[test]
    fn singular_and_plural_are_one_topic() {
        assert_eq!(clusters(&["hook", "hooks", "hooks", "hook", "hooks"]), ["hooks"; 5]);
    }

    #[test]
    fn sessions_gather_under_the_topic_that_they_share() {
        let found = clusters(&["retry upload", "upload queue", "upload", "billing tax", ""]);
        assert_eq!(found, ["upload", "upload", "upload", "billing", ""]);
    }

    #[test]
    fn a_topic_that_all_have_does_not_swallow_the_rest() {
        let topics = ["auth app", "tax app", "mail app"].repeat(5);
        assert_eq!(clusters(&topics), ["auth", "tax", "mail"].repeat(5));
    }
}
