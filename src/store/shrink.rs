//! Rewriting the file, so that it is no larger than its rows and holds nothing else.

use std::time::Instant;

use super::forget::Forgets;
use super::{Store, lock, wal_of};
use crate::config::Paths;
use crate::util::error::{Error, ErrorKind, Result};

/// The size of the database with its WAL.
pub(super) fn bytes(paths: &Paths) -> u64 {
    let files = [wal_of(&paths.database()), paths.database()];
    files.iter().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum()
}

impl Store {
    pub fn bytes(&self) -> u64 {
        bytes(&self.paths)
    }

    /// Gives unused space back to the disk. Hooks spool meanwhile.
    pub fn shrink(&self) -> Result<()> {
        self.recover_dropped()?;
        let _lock = lock::acquire(&self.paths, Instant::now() + self.lock_timeout)?;
        self.rewrite()
    }

    /// Leaves no trace of erased text in the database or its WAL, then runs `elsewhere` to see to
    /// other files. Hooks spool meanwhile.
    pub fn sweep(&self, elsewhere: impl FnOnce() -> Result<()>) -> Result<()> {
        let _lock = lock::acquire(&self.paths, Instant::now() + self.lock_timeout)?;
        // Both are tried, so that a full disk or a stubborn reader leaves as little as may be.
        self.rewrite().and(elsewhere())?;
        if self.has_unfinished_forget()? { self.set_forgets(Forgets::Something) } else { Ok(()) }
    }

    /// `secure_delete` would not do: SQLite leaves copies of rows behind when it splits a page.
    fn rewrite(&self) -> Result<()> {
        self.db.execute_batch("VACUUM")?;
        if self.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
            let message = "another program is reading the store, so its old pages are still there";
            return Err(Error::of(ErrorKind::Busy, message).hint("close that program"));
        }
        Ok(())
    }
}
