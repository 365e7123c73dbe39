//! What `doctor` asks of the store.

use rusqlite::OptionalExtension;

use super::{Store, damaged};
use crate::event::Origin;
use crate::util::error::{ErrorKind, Result};
use crate::util::time::Time;

impl Store {
    /// The first damage found, if any. Reads the whole file.
    pub fn damage(&self) -> Result<Option<String>> {
        match self.read_everything() {
            Err(error) if error.kind == ErrorKind::Damaged => Ok(Some(error.message)),
            other => other,
        }
    }

    /// SQLite's check covers the trees; only reading shows a garbled row or a missing table.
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

    /// Takes the locks that a hook would, and asks for a write that changes nothing.
    pub fn check_writable(&self) -> Result<()> {
        self.write(|_| Ok(self.db.execute_batch("DELETE FROM sessions WHERE 0")?))
    }

    pub fn uses_wal(&self) -> Result<bool> {
        Ok(self.db.query_row("PRAGMA journal_mode", [], |row| row.get::<_, String>(0))? == "wal")
    }

    /// When a hook last recorded something here. Imports and notes do not show that hooks work.
    pub fn last_hook_time(&self, machine: &str) -> Result<Option<Time>> {
        let sql = "SELECT time FROM events WHERE origin=? AND place IN
            (SELECT id FROM places WHERE evidence->>'machine'=?) ORDER BY seq DESC LIMIT 1";
        let time = self.db.query_row(sql, (Origin::Hook as i64, machine), |row| row.get(0));
        Ok(time.optional()?.and_then(Time::from_timestamp_micros))
    }
}
