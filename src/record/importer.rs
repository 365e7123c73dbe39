//! Writes many events while hooks keep recording: in short transactions, with pauses between.

use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::{Recorded, Tally};
use crate::event::{Body, Draft, Event, Lane, Place, PlaceId};
use crate::project::Context;
use crate::record;
use crate::redact::Redacted;
use crate::store::{BATCH_PAUSE, Snapshot, Store, Writer};
use crate::util::Result;

/// How long one transaction goes on inserting. With its commit it must stay within the 90 ms that a
/// hook waits for the lock.
const MAX_TRANSACTION_TIME: Duration = Duration::from_millis(35);
/// An event is at most about 150 KB, so this bounds the memory too.
const MAX_QUEUED: usize = 512;

enum Queued {
    Draft(Box<Redacted<Draft>>),
    Event(Box<Redacted<Event>>),
}

/// Queues events and writes them in batches. Call [`Importer::flush`] at the end.
pub struct Importer<'a> {
    pub context: &'a Context,
    /// Queued events are not in the store yet: call [`Importer::flush`] before reading them back.
    pub store: &'a Store,
    pub tally: Tally,
    /// Counts bytes. A slow format adds its files' size to the length, and advances as it reads.
    pub progress: ProgressBar,
    queue: VecDeque<Queued>,
    /// The places of other stores' events. Only filled if the config excludes anything.
    places: HashMap<PlaceId, Place>,
    /// The next transaction waits until this time, so that hooks can get the lock.
    pause_until: Instant,
    snapshot: Snapshot<'a>,
}

impl<'a> Importer<'a> {
    pub fn new(context: &'a Context, store: &'a Store, progress: ProgressBar) -> Self {
        store.enlarge_page_cache();
        let (tally, queue, places) = Default::default();
        Self {
            context,
            store,
            tally,
            progress,
            queue,
            places,
            pause_until: Instant::now(),
            snapshot: None,
        }
    }

    /// Reads in this transaction until the first write.
    pub fn reading_in(self, snapshot: Snapshot<'a>) -> Self {
        Self { snapshot, ..self }
    }

    /// Queues a draft. It gets its place and cycle like a hook's draft.
    pub fn add(&mut self, draft: Draft) -> Result<()> {
        self.add_from(draft, &[])
    }

    /// Like [`Self::add`], but also skips the draft if the config excludes any of `folders`.
    pub fn add_from(&mut self, draft: Draft, folders: &[&Path]) -> Result<()> {
        if record::is_excluded(self.context, &draft, folders) {
            self.tally.excluded += 1;
            return Ok(());
        }
        if self.store.has(draft.header.id)? {
            self.tally.count(false);
            return Ok(());
        }
        self.enqueue(Queued::Draft(self.context.redactor.draft(draft)?.into()))
    }

    /// Queues an event of another store, which keeps its place and cycle.
    pub fn add_event(&mut self, mut event: Event) -> Result<()> {
        let redactor = &self.context.redactor;
        if !redactor.exclusions.is_empty() {
            let place = self.evidence(&event)?;
            // Upkeep events are never excluded, as a forget order may apply to other projects too.
            if event.lane != Lane::Upkeep && redactor.exclusions.entry_for_place(place).is_some() {
                self.tally.excluded += 1;
                return Ok(());
            }
            let followed = event.followed_forgets();
            event = redactor.without_excluded(event, Path::new(&place.path))?;
            event.follow_forgets(followed)?;
        }
        self.enqueue(Queued::Event(redactor.event(event)?.into()))
    }

    /// Where the event happened. Once a place is excluded, later evidence does not change that.
    fn evidence(&mut self, event: &Event) -> Result<&Place> {
        let exclusions = &self.context.redactor.exclusions;
        let place = match self.places.entry(event.place) {
            Occupied(seen) => seen.into_mut(),
            Vacant(new) => new.insert(
                self.store.place(event.place)?.map(|known| known.evidence).unwrap_or_default(),
            ),
        };
        if event.lane == Lane::Place
            && let Some(Body::PlaceObserved(observed)) = event.body()
            && exclusions.entry_for_place(place).is_none()
        {
            *place = observed;
        }
        Ok(place)
    }

    fn enqueue(&mut self, entry: Queued) -> Result<()> {
        self.queue.push_back(entry);
        if self.queue.len() < MAX_QUEUED { Ok(()) } else { self.write_some() }
    }

    /// Writes all that is queued.
    pub fn flush(&mut self) -> Result<()> {
        while !self.queue.is_empty() {
            self.write_some()?;
        }
        Ok(())
    }

    fn write_some(&mut self) -> Result<()> {
        self.snapshot = None;
        std::thread::sleep(self.pause_until.saturating_duration_since(Instant::now()));
        let (store, mut outcomes) = (self.store, Vec::new());
        store.write(|writer| {
            let end = Instant::now() + MAX_TRANSACTION_TIME;
            while let Some(entry) = self.queue.pop_front() {
                outcomes.push(self.write(writer, entry)?);
                if Instant::now() >= end {
                    break;
                }
            }
            Ok(())
        })?;
        self.pause_until = Instant::now() + BATCH_PAUSE;
        outcomes.into_iter().for_each(|was_added| self.tally.count(was_added));
        Ok(())
    }

    fn write(&self, writer: &Writer, entry: Queued) -> Result<bool> {
        Ok(match entry {
            Queued::Draft(draft) => {
                let recorded = record::append(writer, &self.context.redactor, *draft)?;
                matches!(recorded, Recorded::Added(_))
            }
            Queued::Event(event) => writer.insert(&event)?.is_some(),
        })
    }
}
