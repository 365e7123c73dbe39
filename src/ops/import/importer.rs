//! Writes many events while hooks keep recording: in short transactions, with pauses between.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::Tally;
use crate::error::Result;
use crate::event::{Draft, Event};
use crate::ops::Context;
use crate::ops::record::{self, Recorded};
use crate::redact::Redacted;
use crate::store::{Store, Writer};

/// A hook waits 90 ms for the lock, and the commit comes on top of this.
const TURN: Duration = Duration::from_millis(20);
/// Longer than a waiting hook sleeps between two tries.
const PAUSE: Duration = Duration::from_millis(6);
/// An event is at most about 150 KB, so this bounds the memory too.
const QUEUE: usize = 256;

enum Entry {
    Draft(Box<Redacted<Draft>>),
    Event(Box<Redacted<Event>>),
}

pub struct Importer<'a> {
    pub context: &'a Context,
    /// It lacks what is still queued: [`Importer::flush`] before reading that back.
    pub store: &'a Store,
    pub tally: Tally,
    /// In bytes. A format that can take long adds to its length, and then to its position.
    pub progress: ProgressBar,
    queue: VecDeque<Entry>,
    rested_at: Instant,
}

impl<'a> Importer<'a> {
    pub fn new(context: &'a Context, store: &'a Store, progress: ProgressBar) -> Self {
        let (tally, queue) = Default::default();
        Self { context, store, tally, progress, queue, rested_at: Instant::now() }
    }

    /// Queues a draft, to be placed and stamped as any other.
    pub fn add(&mut self, draft: Draft) -> Result<()> {
        if self.store.has(draft.header.id)? {
            self.tally.count(false);
            return Ok(());
        }
        self.enqueue(Entry::Draft(self.context.redactor.draft(draft)?.into()))
    }

    /// Queues an event of another store, which keeps its place and stamps.
    pub fn add_event(&mut self, event: Event) -> Result<()> {
        self.enqueue(Entry::Event(self.context.redactor.event(event)?.into()))
    }

    fn enqueue(&mut self, entry: Entry) -> Result<()> {
        self.queue.push_back(entry);
        if self.queue.len() < QUEUE { Ok(()) } else { self.write_some() }
    }

    /// Writes all that is queued.
    pub fn flush(&mut self) -> Result<()> {
        while !self.queue.is_empty() {
            self.write_some()?;
        }
        Ok(())
    }

    fn write_some(&mut self) -> Result<()> {
        std::thread::sleep(self.rested_at.saturating_duration_since(Instant::now()));
        let (store, mut outcomes) = (self.store, Vec::new());
        store.write(|writer| {
            let end = Instant::now() + TURN;
            while let Some(entry) = self.queue.pop_front() {
                outcomes.push(self.write(writer, entry)?);
                if Instant::now() >= end {
                    break;
                }
            }
            Ok(())
        })?;
        self.rested_at = Instant::now() + PAUSE;
        outcomes.into_iter().for_each(|was_added| self.tally.count(was_added));
        Ok(())
    }

    fn write(&self, writer: &Writer, entry: Entry) -> Result<bool> {
        Ok(match entry {
            Entry::Draft(draft) => {
                let recorded = record::append(writer, &self.context.redactor, *draft)?;
                matches!(recorded, Recorded::Added(_))
            }
            Entry::Event(event) => writer.insert(&event)?.is_some(),
        })
    }
}
