//! What the host gives the model by itself after a compaction, and a briefing need not repeat.

use super::Situation;
use crate::event::StartSource;
use crate::language::{Mentions, words};

/// Known only if the host wrote a summary. Such a host also gives the last reply, the plan's file,
/// git's status and the paths of the last few files. Without a summary nothing counts as given.
pub struct Given<'a> {
    summary: Option<Mentions<'a>>,
}

impl<'a> Given<'a> {
    /// How many of the files last read or changed the host names again.
    pub const FILES: usize = 5;

    pub fn of(situation: &'a Situation) -> Self {
        let recap = situation.recap().filter(|_| situation.source == StartSource::Compact);
        Self { summary: recap.and_then(|recap| recap.fresh_summary.as_deref()).map(Mentions::of) }
    }

    pub fn has_summary(&self) -> bool {
        self.summary.is_some()
    }

    pub fn has(&self, sentence: &str) -> bool {
        self.summary.as_ref().is_some_and(|summary| summary.has(sentence))
    }

    pub fn has_each_sentence(&self, text: &str) -> bool {
        self.has_summary() && words::split(text).into_iter().all(|it| self.has(&text[it.range]))
    }

    pub fn has_exactly(&self, name: &str) -> bool {
        self.summary.as_ref().is_some_and(|summary| summary.has_exactly(name))
    }

    pub fn has_file(&self, path: &str, others: &[&str]) -> bool {
        self.summary.as_ref().is_some_and(|summary| summary.has_file(path, others))
    }
}
