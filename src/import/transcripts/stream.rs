//! Feeds one open transcript to the importer, an event at a time.

use super::matching;
use super::merge::Merge;
use super::places::TranscriptPlaces;
use crate::host::TimedEvent;
use crate::host::claude::transcript::{Assignments, Copies, TranscriptOutline, TranscriptReader};
use crate::record::Importer;
use crate::util::{IoContext, Result, Time};

pub struct Stream {
    outline: TranscriptOutline,
    reader: TranscriptReader,
    next: Option<TimedEvent>,
    merge: Merge,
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
        let merge = matching::merge_with_hooks(importer, &outline, copies)?;
        let mut stream = Self { outline, reader, next: None, merge, bytes_shown: 0 };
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
        let Some(timed) = self.next.take() else { return Ok(()) };
        self.merge.add(importer, places, timed)?;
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
            self.reader.undated.drain(..).for_each(|line| importer.tally.undated(path, line));
        }
        let read = self.reader.bytes_read.min(self.outline.bytes);
        importer.progress.inc(read - std::mem::replace(&mut self.bytes_shown, read));
    }
}
