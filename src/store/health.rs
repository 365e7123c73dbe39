//! Checks of the store, for `doctor`.

use super::{Store, damaged};
use crate::event::Origin;
use crate::util::{ErrorKind, Result, Time};

impl Store {
    /// The first damage found, if any. Reads the whole file.
    pub fn damage(&self) -> Result<Option<String>> {
        match self.read_everything() {
            Err(error) if error.kind == ErrorKind::Damaged => Ok(Some(error.message)),
            other => other,
        }
    }

    /// SQLite's integrity check covers only the B-trees. Finding a garbled row or a missing table
    /// takes reading every row.
    fn read_everything(&self) -> Result<Option<String>> {
        let verdict: String =
            self.db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            return Ok(Some(damaged(verdict).message));
        }
        self.each_stored(|_| Ok(()))?;
        self.all_places()?;
        self.newest_sessions(None, usize::MAX, |_| false)?;
        Ok(None)
    }

    /// Tests that a hook could write, by taking the same locks and making an empty change.
    pub fn check_writable(&self) -> Result<()> {
        self.write(|_| Ok(self.db.execute_batch("DELETE FROM sessions WHERE 0")?))
    }

    pub fn uses_wal(&self) -> Result<bool> {
        Ok(self.db.query_row("PRAGMA journal_mode", [], |row| row.get::<_, String>(0))? == "wal")
    }

    /// When a hook last recorded an event on this machine. Imports and notes are ignored, because
    /// they do not show that hooks work.
    pub fn last_hook_time(&self, machine: &str) -> Result<Option<Time>> {
        let sql = "SELECT time FROM events WHERE origin=? AND place IN
            (SELECT id FROM places WHERE evidence->>'machine'=?) ORDER BY seq DESC LIMIT 1";
        let time = self.query_one(sql, (Origin::Hook, machine), |row| row.get(0))?;
        Ok(time.and_then(Time::from_timestamp_micros))
    }
}
