//! Feeds one open transcript to the importer, an event at a time.

use std::collections::HashSet;

use super::matching;
use super::places::TranscriptPlaces;
use crate::event::{Body, Draft, EventId, Origin, SessionLink};
use crate::host::claude::transcript::{
    Assignments, Copies, TimedEvent, TranscriptOutline, TranscriptReader,
};
use crate::record::Importer;
use crate::util::{IoContext, Result, Time};

pub struct Stream {
    outline: TranscriptOutline,
    reader: TranscriptReader,
    next: Option<TimedEvent>,
    /// The ids of its events that hooks have already recorded under another id.
    recorded: HashSet<EventId>,
    bytes_shown: u64,
}

impl Stream {
    /// Returns `None`, and notes the failure in the tally, if the file cannot be read.
    pub fn open(
        importer: &mut Importer,
        outline: TranscriptOutline,
        copies: Copies,
        assignments: &mut Assignments,
    ) -> Result<Option<Self>> {
        let reader = match TranscriptReader::open(&outline, copies).cannot("read", &outline.path) {
            Ok(reader) => reader,
            Err(error) => {
                importer.tally.failed(error);
                return Ok(None);
            }
        };
        let recorded = matching::recorded_by_hooks(importer, &outline, copies)?;
        let mut stream = Self { outline, reader, next: None, recorded, bytes_shown: 0 };
        stream.read_next(importer, assignments);
        Ok(Some(stream))
    }

    /// The time of the next event. `None` at the end of the transcript.
    pub fn next_time(&self) -> Option<Time> {
        self.next.as_ref().map(|timed| timed.time)
    }

    /// Imports the next event, and reads the one after it.
    pub fn advance(
        &mut self,
        importer: &mut Importer,
        places: &mut TranscriptPlaces,
        assignments: &mut Assignments,
    ) -> Result<()> {
        let Some(TimedEvent { time, mut host_event }) = self.next.take() else { return Ok(()) };
        let place = places.of(importer.store, &host_event)?;
        let cwd = host_event.cwd.take();
        let draft = host_event.into_draft(Origin::Import, time, place);
        if self.recorded.contains(&draft.header.id) {
            importer.tally.count(false);
            add_missing_link(importer, draft)?;
        } else {
            importer.add_from(draft, cwd.as_deref().as_slice())?;
        }
        self.read_next(importer, assignments);
        Ok(())
    }

    fn read_next(&mut self, importer: &mut Importer, assignments: &mut Assignments) {
        let path = &self.outline.path;
        while self.next.is_none() && !self.reader.is_done() {
            match self.reader.step(assignments).cannot("read", path) {
                Ok(timed) => self.next = timed,
                Err(error) => return importer.tally.failed(error),
            }
            for (line, error) in self.reader.broken.drain(..) {
                importer.tally.broken(path, line, error);
            }
        }
        let read = self.reader.bytes_read.min(self.outline.bytes);
        importer.progress.inc(read - std::mem::replace(&mut self.bytes_shown, read));
    }
}

/// A hook cannot always tell which session a new one continues; the transcript can.
fn add_missing_link(importer: &mut Importer, mut draft: Draft) -> Result<()> {
    let (Body::SessionStarted(start), Some(id)) = (&draft.body, &draft.header.session_id) else {
        return Ok(());
    };
    let is_unlinked = importer.store.session(id)?.is_some_and(|known| known.continues.is_none());
    let Some(continues) = start.continues.clone().filter(|_| is_unlinked) else { return Ok(()) };
    // The link reuses the start's id. That is free, as the hook's start has another.
    draft.body = Body::SessionLinked(SessionLink { continues });
    importer.add(draft)
}
