//! The high-water mark: the newest event's number, kept in the write lock's file to detect lost
//! events. SQLite cannot detect that itself. It treats a damaged WAL as ending at the damage, and
//! an emptied file as a new database.

use std::fs::File;

use xxhash_rust::xxh3::xxh3_64;

use crate::config::Paths;
use crate::event::Seq;
use crate::store::{Store, lock};
use crate::sys::FileExt;
use crate::util::Result;

/// The stored mark. It may lag behind the log, and is all zero if it cannot be read.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Highwater {
    /// The newest event that was committed.
    pub stored: Seq,
    /// The highest number that a lost event had. No other event may get it.
    pub lost: Seq,
    /// How many events were lost since a briefing last reported a loss.
    pub unreported: i64,
}

impl Highwater {
    pub fn read(file: &File) -> Self {
        let mut words = [[0; 8]; 4];
        let is_read = file.read_exact_at(words.as_flattened_mut(), 0).is_ok();
        let [stored, lost, unreported, _] = words.map(i64::from_le_bytes);
        Some(Self { stored, lost, unreported })
            .filter(|found| is_read && found.words() == words)
            .unwrap_or_default()
    }

    /// Reads the mark without taking the lock, so the result may already be out of date.
    pub fn peek(paths: &Paths) -> Self {
        File::open(paths.write_lock()).map(|file| Self::read(&file)).unwrap_or_default()
    }

    pub fn write(self, file: &File) {
        if let Err(error) = file.write_all_at(self.words().as_flattened(), 0) {
            tracing::debug!("the log's length was not noted: {error}");
        }
    }

    /// The stored form: the three numbers and their checksum.
    fn words(self) -> [[u8; 8]; 4] {
        let [a, b, c] = [self.stored, self.lost, self.unreported].map(i64::to_le_bytes);
        [a, b, c, xxh3_64([a, b, c].as_flattened()).to_le_bytes()]
    }
}

/// The latest time in the log since its clock was last set back, kept after the [`Highwater`] so
/// that a hook needs no query to notice a step. It is valid while `newest` is the newest event.
pub struct LatestTime {
    pub micros: i64,
    pub newest: Seq,
}

impl LatestTime {
    const OFFSET: u64 = 32;

    pub fn read(file: &File, newest: Seq) -> Option<i64> {
        let mut words = [[0; 8]; 2];
        file.read_exact_at(words.as_flattened_mut(), Self::OFFSET).ok()?;
        let micros = i64::from_le_bytes(words[0]);
        (Self { micros, newest }.words() == words).then_some(micros)
    }

    pub fn write(&self, file: &File) {
        if let Err(error) = file.write_all_at(self.words().as_flattened(), Self::OFFSET) {
            tracing::debug!("the log's latest time was not noted: {error}");
        }
    }

    /// The stored form: the time, and a checksum that also covers `newest`.
    fn words(&self) -> [[u8; 8]; 2] {
        let both = [self.micros, self.newest].map(i64::to_le_bytes);
        [both[0], xxh3_64(both.as_flattened()).to_le_bytes()]
    }
}

impl Store {
    /// How many events were found to be lost since this was last asked.
    pub fn take_unreported_loss(&self) -> Result<i64> {
        if Highwater::peek(&self.paths).unreported == 0 {
            return Ok(0);
        }
        let lock = lock::acquire(&self.paths, self.lock_timeout)?;
        let mark = Highwater::read(&lock.file);
        Highwater { unreported: 0, ..mark }.write(&lock.file);
        Ok(mark.unreported)
    }
}
