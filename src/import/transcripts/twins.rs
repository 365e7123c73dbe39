//! Pairs the events that hooks recorded with those written in a transcript, one to one.
//!
//! The clocks may disagree, and either side may lack any part of the session, so the pairs that
//! are sure serve as landmarks for the others.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroU64;

use chrono::TimeDelta;

use crate::event::EventId;
use crate::util::time::Time;

/// Within this, a hook's time and a row's are taken to be of one moment.
const NEAR: TimeDelta = TimeDelta::seconds(30);

/// Never zero, which keeps a mark small: a long session has very many.
pub type Digest = NonZeroU64;

/// What tells one event from another. In a recorded event, `None` is unknown and so fits any.
#[derive(Debug, Clone)]
pub struct MatchKey {
    pub id: EventId,
    pub time: Time,
    /// The session and the kind.
    pub class: Digest,
    pub gist: Option<Digest>,
    pub call: Option<Digest>,
    pub agent: Option<Digest>,
    pub prompt: Option<Digest>,
    /// A written event that the log has under this very id.
    pub is_stored: bool,
}

/// The ids of the written events that were recorded under another. Both lists are in order.
pub fn find(recorded: &[MatchKey], written: &[MatchKey]) -> HashSet<EventId> {
    let mut pairs = Pairs::new(recorded, written);
    let all = 0..recorded.len();
    all.clone().for_each(|ours| pairs.by_being_unique(ours));
    all.clone().for_each(|ours| pairs.by_time(ours));
    pairs.by_position();
    all.for_each(|ours| pairs.by_nearness(ours));
    pairs.taken.into_iter().map(|theirs| written[theirs].id).collect()
}

/// `ours` is a position in `recorded`, and `theirs` one in `written`.
struct Pairs<'a> {
    recorded: &'a [MatchKey],
    written: &'a [MatchKey],
    twins: Vec<Option<usize>>,
    taken: HashSet<usize>,
    /// By class and gist, and by class alone.
    alike: HashMap<(Digest, Option<Digest>), Vec<usize>>,
    prompts: HashSet<Digest>,
}

impl<'a> Pairs<'a> {
    fn new(recorded: &'a [MatchKey], written: &'a [MatchKey]) -> Self {
        let mut by_id = HashMap::new();
        let mut alike: HashMap<_, Vec<_>> = HashMap::new();
        for (theirs, mark) in written.iter().enumerate() {
            if mark.is_stored {
                by_id.insert(mark.id, theirs);
                continue;
            }
            alike.entry((mark.class, None)).or_default().push(theirs);
            if mark.gist.is_some() {
                alike.entry((mark.class, mark.gist)).or_default().push(theirs);
            }
        }
        let twins = recorded.iter().map(|mark| by_id.get(&mark.id).copied()).collect();
        let prompts = written.iter().filter_map(|mark| mark.prompt).collect();
        Self { recorded, written, twins, taken: HashSet::new(), alike, prompts }
    }

    /// The written events that this one can be, in order; none if it has its twin.
    fn candidates(&self, ours: usize) -> impl DoubleEndedIterator<Item = usize> {
        let mark = &self.recorded[ours];
        let alike = self.alike.get(&(mark.class, mark.gist)).filter(|_| self.twins[ours].is_none());
        alike.into_iter().flatten().copied().filter(move |theirs| {
            let other = &self.written[*theirs];
            (mark.call.is_none() || mark.call == other.call)
                && (mark.agent.is_none() || mark.agent == other.agent)
                && !self.taken.contains(theirs)
        })
    }

    /// The recorded event's prompt, if the transcript knows it.
    fn prompt(&self, ours: usize) -> Option<Digest> {
        self.recorded[ours].prompt.filter(|prompt| self.prompts.contains(prompt))
    }

    fn append_after_spool(&self, ours: usize) -> impl DoubleEndedIterator<Item = usize> {
        let prompt = self.prompt(ours);
        self.candidates(ours).filter(move |&theirs| {
            prompt.zip(self.written[theirs].prompt).is_none_or(|(one, other)| one == other)
        })
    }

    fn join(&mut self, ours: usize, theirs: Option<usize>) {
        self.twins[ours] = self.twins[ours].or(theirs);
        self.taken.extend(theirs);
    }

    /// Nothing else says the same.
    fn by_being_unique(&mut self, ours: usize) {
        let mark = &self.recorded[ours];
        let first_two: Vec<_> = self.append_after_spool(ours).take(2).collect();
        if let (&[only], Some(_)) = (first_two.as_slice(), mark.gist.or(mark.call)) {
            self.join(ours, Some(only));
        }
    }

    fn by_time(&mut self, ours: usize) {
        let gap = |theirs: &usize| (self.written[*theirs].time - self.recorded[ours].time).abs();
        let nearest = self.candidates(ours).filter(|theirs| gap(theirs) <= NEAR).min_by_key(gap);
        self.join(ours, nearest);
    }

    /// Between the twins of its neighbours. Before the first landmark the hooks had only just been
    /// installed, so there the search goes backwards.
    fn by_position(&mut self) {
        let first = self.twins.iter().position(Option::is_some).unwrap_or(self.twins.len());
        let mut ends = vec![usize::MAX; self.twins.len() + 1];
        for ours in (0..self.twins.len()).rev() {
            if ours < first {
                let last = self.append_after_spool(ours).rfind(|&theirs| theirs < ends[ours + 1]);
                self.join(ours, last);
            }
            ends[ours] = self.twins[ours].unwrap_or(ends[ours + 1]);
        }
        let mut start = 0;
        for (ours, &end) in ends.iter().enumerate().take(self.twins.len()).skip(first) {
            let next = self.append_after_spool(ours).find(|theirs| (start..end).contains(theirs));
            self.join(ours, next);
            start = self.twins[ours].unwrap_or(start);
        }
    }

    /// Parallel calls and queued messages are written in another order than they are hooked.
    fn by_nearness(&mut self, ours: usize) {
        let mark = &self.recorded[ours];
        if self.twins[ours].is_none() && mark.gist.or(mark.agent).or(self.prompt(ours)).is_some() {
            let (before, after) = self.twins.split_at(ours);
            let landmark = before.iter().rev().chain(after).find_map(|twin| *twin);
            let distance = |theirs: &usize| theirs.abs_diff(landmark.unwrap_or(usize::MAX));
            let nearest = self.append_after_spool(ours).min_by_key(distance);
            self.join(ours, nearest);
        }
    }
}
