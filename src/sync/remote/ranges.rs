//! A set of event numbers, stored compactly as runs of consecutive numbers.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::event::Seq;

/// Maps each run's first number to its last. Adjacent and overlapping runs are merged.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Ranges(BTreeMap<Seq, Seq>);

impl Ranges {
    pub fn insert(&mut self, run: RangeInclusive<Seq>) {
        if run.is_empty() {
            return;
        }
        let (mut first, mut last) = run.into_inner();
        while let Some((&start, &end)) = self.0.range(..=last.saturating_add(1)).next_back()
            && end.saturating_add(1) >= first
        {
            self.0.remove(&start);
            (first, last) = (first.min(start), last.max(end));
        }
        self.0.insert(first, last);
    }

    /// The runs from 1 to `last` that are not in the set.
    pub fn gaps(&self, last: Seq) -> Vec<RangeInclusive<Seq>> {
        let mut gaps = Vec::new();
        let mut next = 1;
        for (&start, &end) in self.0.range(..=last) {
            gaps.push(next..=start.saturating_sub(1));
            next = end.saturating_add(1);
        }
        gaps.push(next..=last);
        gaps.retain(|gap| !gap.is_empty());
        gaps
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_plain_set_for_every_three_runs() {
        let runs = || (1..=7).flat_map(|first| (first - 1..=7).map(move |last| first..=last));
        for three in runs().flat_map(|a| runs().map(move |b| [a.clone(), b, 4..=4])) {
            let mut ranges = Ranges::default();
            three.iter().for_each(|run| ranges.insert(run.clone()));
            let missing = (1..=6).filter(|seq| !three.iter().any(|run| run.contains(seq)));
            assert!(ranges.gaps(6).into_iter().flatten().eq(missing), "{three:?}");
            ranges.insert(1..=6);
            assert_eq!(ranges.0.len(), 1);
        }
    }
}
