//! How far the log has come, noted in the lock's file. SQLite cannot tell that its newest commits
//! are gone: it takes a WAL to end where it is damaged, and an emptied file for a new one.

use std::fs::File;
use std::time::Instant;

use xxhash_rust::xxh3::xxh3_64;

use crate::config::Paths;
use crate::event::Seq;
use crate::store::{Store, lock};
use crate::sys::FileExt;
use crate::util::error::Result;

/// It may lag behind the log, and is all zero if it cannot be read.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Highwater {
    /// The newest event that was committed.
    pub stored: Seq,
    /// The highest number that a lost event had. No other event may get it.
    pub lost: Seq,
    /// How many were lost since a briefing last said so.
    pub untold: i64,
}

impl Highwater {
    pub fn read(file: &File) -> Self {
        let mut words = [[0; 8]; 4];
        let is_read = file.read_exact_at(words.as_flattened_mut(), 0).is_ok();
        let [stored, lost, untold, _] = words.map(i64::from_le_bytes);
        Some(Self { stored, lost, untold })
            .filter(|found| is_read && found.words() == words)
            .unwrap_or_default()
    }

    /// Without the lock, so it may be out of date at once.
    pub fn glance(paths: &Paths) -> Self {
        File::open(paths.write_lock()).map(|file| Self::read(&file)).unwrap_or_default()
    }

    pub fn write(self, file: &File) {
        if let Err(error) = file.write_all_at(self.words().as_flattened(), 0) {
            tracing::debug!("the log's length was not noted: {error}");
        }
    }

    fn words(self) -> [[u8; 8]; 4] {
        let [a, b, c] = [self.stored, self.lost, self.untold].map(i64::to_le_bytes);
        [a, b, c, xxh3_64([a, b, c].as_flattened()).to_le_bytes()]
    }
}

impl Store {
    /// How many events were found to be lost since this was last asked.
    pub fn take_unreported_loss(&self) -> Result<i64> {
        if Highwater::glance(&self.paths).untold == 0 {
            return Ok(0);
        }
        let lock = lock::acquire(&self.paths, Instant::now() + self.lock_timeout)?;
        let mark = Highwater::read(&lock.file);
        Highwater { untold: 0, ..mark }.write(&lock.file);
        Ok(mark.untold)
    }
}
