//! Rebuilding the derived tables from the events.

use super::{Store, Writer, schema};
use crate::util::error::Result;

impl Store {
    /// In one transaction, so that no reader sees them half built. Returns the number of events.
    pub fn reindex(&self) -> Result<u64> {
        self.write(|writer| {
            self.db.execute_batch("DROP TABLE IF EXISTS sessions; DROP TABLE IF EXISTS places")?;
            self.db.execute_batch(&schema::whatever_is_missing())?;
            self.db.execute_batch("REINDEX events")?;
            writer.derive_all()
        })
    }
}

impl Writer<'_> {
    /// The derived tables must be empty.
    pub(super) fn derive_all(&self) -> Result<u64> {
        let mut count = 0;
        self.each_stored(|event| {
            count += 1;
            self.derive_from(&event, event.seq)
        })?;
        self.note_orders()?;
        Ok(count)
    }
}
