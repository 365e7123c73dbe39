//! Rewriting the database file, to free unused space and remove leftover copies of erased text.

use super::forget::ForgetState;
use super::{Store, lock, wal_of};
use crate::config::Paths;
use crate::util::{Error, ErrorKind, Result};

/// The size of the database with its WAL.
pub(super) fn bytes(paths: &Paths) -> u64 {
    let files = [wal_of(&paths.database()), paths.database()];
    files.iter().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum()
}

impl Store {
    /// The size of the database with its WAL.
    pub fn bytes(&self) -> u64 {
        bytes(&self.paths)
    }

    /// Returns unused space to the file system. Hooks write to the spool meanwhile.
    pub fn shrink(&self) -> Result<()> {
        self.recover_dropped()?;
        let _lock = lock::acquire(&self.paths, self.lock_timeout)?;
        self.rewrite()
    }

    /// Removes every trace of erased text from the database and its WAL, then runs
    /// `clean_other_files`. Hooks write to the spool meanwhile.
    pub fn sweep(&self, clean_other_files: impl FnOnce() -> Result<()>) -> Result<()> {
        let _lock = lock::acquire(&self.paths, self.lock_timeout)?;
        // Both run even if the first fails, so that a full disk or an open reader leaves as little
        // text behind as possible.
        self.rewrite().and(clean_other_files())?;
        if self.has_unfinished_forget()? {
            self.set_forget_state(ForgetState::Something)?;
        }
        Ok(())
    }

    /// Rebuilds the file and empties the WAL. `secure_delete` is not enough, because SQLite leaves
    /// copies of rows behind when it splits a page.
    fn rewrite(&self) -> Result<()> {
        self.db.execute_batch("VACUUM")?;
        if self.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
            let message = "another program is reading the store, so its old pages are still there";
            return Err(Error::of(ErrorKind::Busy, message).hint("close that program"));
        }
        Ok(())
    }
}
