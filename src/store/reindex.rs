//! Rebuilding the derived tables from the events.

use super::forget::ForgetState;
use super::{Store, Writer, schema};
use crate::util::Result;

impl Store {
    /// Rebuilds the derived tables and the indexes, and returns the number of events. It is one
    /// transaction, so that no reader sees them half built.
    pub fn reindex(&self) -> Result<u64> {
        self.write(|writer| {
            self.db.execute_batch("DROP TABLE IF EXISTS sessions; DROP TABLE IF EXISTS places")?;
            self.db.execute_batch(&schema::create_missing_sql())?;
            self.db.execute_batch("REINDEX events")?;
            writer.derive_all()
        })
    }
}

impl Writer<'_> {
    /// Fills the derived tables, which must be empty. Returns the number of events.
    pub(super) fn derive_all(&self) -> Result<u64> {
        let mut count = 0;
        self.each_stored(|event| {
            count += 1;
            self.derive_from(&event, event.seq)
        })?;
        // A damaged or rebuilt file may have lost the header's record that something was forgotten.
        if self.forget_state()? == ForgetState::Nothing && !self.store.orders()?.is_empty() {
            self.set_forget_state(ForgetState::Something)?;
        }
        Ok(count)
    }
}
