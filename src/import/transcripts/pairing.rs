//! Pairs the events that hooks recorded with those written in a transcript, one to one.
//!
//! The clocks may disagree, and either side may lack any part of the session. So the certain pairs
//! are made first, and the others are found by their position relative to those.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroU64;

use chrono::TimeDelta;

use crate::event::EventId;
use crate::util::Time;

/// A hook's time and a row's time can belong to one event if they differ by no more than this.
pub const MAX_TIME_GAP: TimeDelta = TimeDelta::seconds(30);

/// Never zero, so that an `Option` of it takes no more space. A long session has very many.
pub type Digest = NonZeroU64;

/// Digests of what identifies an event. In a recorded event, `None` is unknown and matches
/// anything.
#[derive(Debug, Clone)]
pub struct MatchKey {
    pub id: EventId,
    pub time: Time,
    /// The session and the kind. Only events of the same class can be paired.
    pub class: Digest,
    /// The end of the event's text, or the tool and what it acted on.
    pub content: Option<Digest>,
    pub call: Option<Digest>,
    pub agent: Option<Digest>,
    pub prompt: Option<Digest>,
    /// This is a transcript's event, and the log already has it under the same id.
    pub is_stored: bool,
    /// This is a transcript's report of a prompt that another hook blocked.
    pub is_blocked: bool,
}

/// For each recorded event, the position of the written one that it is. Both lists are in order.
pub fn find(recorded: &[MatchKey], written: &[MatchKey]) -> Vec<Option<usize>> {
    let mut pairs = Pairs::new(recorded, written);
    let all = 0..recorded.len();
    all.clone().for_each(|ours| pairs.pair_if_unique(ours));
    all.clone().for_each(|ours| pairs.pair_by_time(ours));
    pairs.pair_by_position();
    all.for_each(|ours| pairs.pair_with_nearest(ours));
    pairs.partners
}

/// `ours` is a position in `recorded`, and `theirs` one in `written`.
struct Pairs<'a> {
    recorded: &'a [MatchKey],
    written: &'a [MatchKey],
    /// For each recorded event, the written event that it is paired with.
    partners: Vec<Option<usize>>,
    /// The written events that are paired with an event of another id.
    taken: HashSet<usize>,
    /// The written events by class and content, and again by class alone.
    alike: HashMap<(Digest, Option<Digest>), Vec<usize>>,
    prompts: HashSet<Digest>,
}

impl<'a> Pairs<'a> {
    fn new(recorded: &'a [MatchKey], written: &'a [MatchKey]) -> Self {
        let mut by_id = HashMap::new();
        let mut alike: HashMap<_, Vec<_>> = HashMap::new();
        for (theirs, key) in written.iter().enumerate() {
            if key.is_stored {
                by_id.insert(key.id, theirs);
                continue;
            }
            alike.entry((key.class, None)).or_default().push(theirs);
            if key.content.is_some() {
                alike.entry((key.class, key.content)).or_default().push(theirs);
            }
        }
        let partners = recorded.iter().map(|key| by_id.get(&key.id).copied()).collect();
        let prompts = written.iter().filter_map(|key| key.prompt).collect();
        Self { recorded, written, partners, taken: HashSet::new(), alike, prompts }
    }

    /// The written events that could be this recorded one, in order. Empty once it is paired.
    fn candidates(&self, ours: usize) -> impl DoubleEndedIterator<Item = usize> {
        let key = &self.recorded[ours];
        let alike =
            self.alike.get(&(key.class, key.content)).filter(|_| self.partners[ours].is_none());
        alike.into_iter().flatten().copied().filter(move |theirs| {
            let other = &self.written[*theirs];
            (key.call.is_none() || key.call == other.call)
                && (key.agent.is_none() || key.agent == other.agent)
                && !self.taken.contains(theirs)
        })
    }

    /// The recorded event's prompt, if the transcript knows it.
    fn prompt(&self, ours: usize) -> Option<Digest> {
        self.recorded[ours].prompt.filter(|prompt| self.prompts.contains(prompt))
    }

    /// The candidates, without those that are known to belong to another prompt.
    fn candidates_in_turn(&self, ours: usize) -> impl DoubleEndedIterator<Item = usize> {
        let prompt = self.prompt(ours);
        self.candidates(ours).filter(move |&theirs| {
            prompt.zip(self.written[theirs].prompt).is_none_or(|(one, other)| one == other)
        })
    }

    fn join(&mut self, ours: usize, theirs: Option<usize>) {
        self.partners[ours] = self.partners[ours].or(theirs);
        self.taken.extend(theirs);
    }

    /// Pairs an event that has content or a call id, if it has exactly one candidate.
    fn pair_if_unique(&mut self, ours: usize) {
        let key = &self.recorded[ours];
        let first_two: Vec<_> = self.candidates_in_turn(ours).take(2).collect();
        if let (&[only], Some(_)) = (first_two.as_slice(), key.content.or(key.call)) {
            self.join(ours, Some(only));
        }
    }

    /// Pairs an event with the candidate that is closest in time, if that is close enough.
    fn pair_by_time(&mut self, ours: usize) {
        let gap = |theirs: &usize| (self.written[*theirs].time - self.recorded[ours].time).abs();
        let nearest =
            self.candidates(ours).filter(|theirs| gap(theirs) <= MAX_TIME_GAP).min_by_key(gap);
        self.join(ours, nearest);
    }

    /// Pairs each event with a candidate that lies between the partners of its neighbours. Before
    /// the first pair the search goes backwards, as hooks may have been installed in mid-session.
    fn pair_by_position(&mut self) {
        let first = self.partners.iter().position(Option::is_some).unwrap_or(self.partners.len());
        let mut ends = vec![usize::MAX; self.partners.len() + 1];
        for ours in (0..self.partners.len()).rev() {
            if ours < first {
                let last = self.candidates_in_turn(ours).rfind(|&theirs| theirs < ends[ours + 1]);
                self.join(ours, last);
            }
            ends[ours] = self.partners[ours].unwrap_or(ends[ours + 1]);
        }
        let mut start = 0;
        for (ours, &end) in ends.iter().enumerate().take(self.partners.len()).skip(first) {
            let next = self.candidates_in_turn(ours).find(|theirs| (start..end).contains(theirs));
            self.join(ours, next);
            start = self.partners[ours].unwrap_or(start);
        }
    }

    /// Pairs an event with the candidate nearest to a neighbour's partner, in any order. Parallel
    /// calls and queued messages are written in another order than hooks receive them.
    fn pair_with_nearest(&mut self, ours: usize) {
        let key = &self.recorded[ours];
        if self.partners[ours].is_none()
            && key.content.or(key.agent).or(self.prompt(ours)).is_some()
        {
            let (before, after) = self.partners.split_at(ours);
            let anchor = before.iter().rev().chain(after).find_map(|partner| *partner);
            let distance = |theirs: &usize| theirs.abs_diff(anchor.unwrap_or(usize::MAX));
            let nearest = self.candidates_in_turn(ours).min_by_key(distance);
            self.join(ours, nearest);
        }
    }
}
