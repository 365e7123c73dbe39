//! How well an event answers a query: BM25, weighted by what sort of event it is.

use std::collections::HashMap;

use super::{Hit, Query, document};
use crate::event::{Action, Body, Event};
use crate::language::terms::Words;
use crate::store::Store;
use crate::util::{Result, time};

/// BM25's constants, and a usual message's length in words.
const BM25_K1: f64 = 1.2;
const BM25_B: f64 = 0.6;
const AVERAGE_LENGTH: f64 = 150.0;
/// What a match of the breadcrumb counts, where a word in the text counts about a half.
const BREADCRUMB_SHARE: f64 = 0.1;
/// For an event that has the query letter for letter.
const AS_TYPED: f64 = 1.3;
/// What today's events gain. A month old they gain half of it.
const FRESHNESS: f64 = 0.2;
/// A session that returns to a subject is likelier to be about it, so its best event gains these
/// shares of its second and third.
const SUPPORT: [f64; 2] = [0.3, 0.15];

/// The ranking weight of a match. Prompts, notes and answers count more than tool output.
pub fn weight(body: &Body) -> f64 {
    match (body, body.tool_call().map(|call| &call.action)) {
        (Body::PromptSubmitted(_) | Body::UserRemarked(_) | Body::NoteAdded(_), _)
        | (_, Some(Action::Ask { .. })) => 1.5,
        (Body::TurnEnded(_) | Body::HandoffMarked(_), _) | (_, Some(Action::Plan { .. })) => 1.35,
        (Body::AgentRemarked(_) | Body::DelegationCompleted(_), _)
        | (_, Some(Action::Delegate(_))) => 1.15,
        (_, Some(Action::Read { .. } | Action::Other { .. })) => 0.8,
        _ => 1.0,
    }
}

/// BM25's rarity of a phrase that `count` events have `among` so many.
pub fn rarity(count: usize, among: i64) -> f64 {
    (1.0 + among.max(1) as f64 / (count as f64 + 0.5)).ln()
}

/// BM25's share of a phrase's rarity, for a text of `length` words that has it so many `times`.
fn share(times: usize, length: usize) -> f64 {
    let damping = BM25_K1 * (1.0 - BM25_B + BM25_B * length as f64 / AVERAGE_LENGTH);
    times as f64 / (times as f64 + damping)
}

/// An estimate of what a match in an event is worth, which decides whose text is read first. The
/// index does not count occurrences, and a long text tends to repeat its words, so length costs
/// less here than in the score.
pub fn prior(weight: f64, length: usize) -> u8 {
    (150.0 * weight * share(1, length.min(4 * AVERAGE_LENGTH as usize)).sqrt()) as u8
}

/// Scores an event by its stored text. `rarities` has one number for each of the query's phrases.
pub fn hit(store: &Store, event: Event, query: &Query, rarities: &[f64]) -> Result<Hit> {
    let body = event.body();
    let text = body.as_ref().map(|body| document::indexed_text(store, &event, body));
    let text = text.transpose()?.unwrap_or_default();
    let words = Words::of(&text);
    let (mut score, mut phrases) = (0.0, 0);
    for (number, (phrase, rarity)) in query.phrases.iter().zip(rarities).enumerate() {
        score += match phrase.matches(&words).len() {
            0 if phrase.is_in_breadcrumb(&event) => rarity * BREADCRUMB_SHARE,
            0 => continue,
            times => rarity * share(times, words.tokens.len()),
        };
        phrases |= 1 << number;
    }
    let as_typed = if text.contains(&query.typed) { AS_TYPED } else { 1.0 };
    let months = (time::now() - event.header.time).num_days().max(0) as f64 / 30.0;
    let weight = body.as_ref().map_or(1.0, weight);
    let score = score * weight * as_typed * (1.0 + FRESHNESS / (1.0 + months));
    Ok(Hit { event, score, phrases, is_talk: weight > 1.0 })
}

/// The summed rarity of the phrases whose bits are set.
pub fn coverage(phrases: u64, rarities: &[f64]) -> f64 {
    (0..).zip(rarities).filter(|(bit, _)| phrases >> bit & 1 == 1).map(|(_, rarity)| rarity).sum()
}

/// Sorts the best first, counting each session's [`SUPPORT`]. Of two equals the newer comes first.
pub fn sort(hits: &mut [Hit]) {
    let age = |hit: &Hit| (hit.event.header.time, hit.event.seq);
    hits.sort_by(|one, other| other.score.total_cmp(&one.score).then(age(other).cmp(&age(one))));
    let mut sessions: HashMap<&str, Vec<&Hit>> = HashMap::new();
    for hit in hits.iter() {
        if let Some(session) = &hit.event.header.session_id {
            sessions.entry(session).or_default().push(hit);
        }
    }
    let support = |own: Vec<&Hit>| {
        let gain = own[1..].iter().zip(SUPPORT).map(|(hit, share)| hit.score * share).sum::<f64>();
        (own[0].event.seq, gain)
    };
    let gains: HashMap<_, _> = sessions.into_values().map(support).collect();
    let total = |hit: &Hit| hit.score + gains.get(&hit.event.seq).unwrap_or(&0.0);
    hits.sort_by(|one, other| total(other).total_cmp(&total(one)));
}
