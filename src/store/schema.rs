//! Creating the store, and migrating it from earlier formats.

use std::time::Duration;

use super::repair::highwater::Highwater;
use super::{Store, lock};
use crate::config::{JournalMode, Paths, StoreConfig};
use crate::util::{Error, IoContext, Result, files};

/// Step N takes a store from format N to N + 1. Released steps never change.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];

/// No release will reach this format number, so a higher one means a damaged header.
const HIGHEST_FORMAT: usize = 0xffff;

/// Pages are small because an event changes about seven of them, and every hook rereads the WAL
/// that they are written to.
pub(super) const PAGE_BYTES: u32 = 2048;
pub(super) const PAGE: usize = PAGE_BYTES as usize;

/// Creates an empty database file that only its owner can read. This must happen before SQLite
/// opens it, because SQLite copies the file's permissions to the WAL.
pub(super) fn create_file(paths: &Paths, lock_timeout: Duration) -> Result<()> {
    let path = paths.database();
    files::create_private_dir(&paths.data).cannot("create", &paths.data)?;
    let lock = lock::acquire(paths, lock_timeout)?;
    // A deleted store means a fresh start, so its events must not be reported as lost.
    if !path.exists() && Highwater::read(&lock.file) != Highwater::default() {
        tracing::warn!("{} was deleted, so a new log begins", path.display());
        Highwater::default().write(&lock.file);
    }
    files::private_file().open(&path).cannot("create", &path).map(drop)
}

/// Returns the format if this version supports it, and an error otherwise.
pub(super) fn check_format(format: u32) -> Result<usize> {
    let newest = MIGRATIONS.len();
    match format as usize {
        format if format <= newest => Ok(format),
        ..=HIGHEST_FORMAT => {
            let message =
                format!("a newer hookctl made it (format {format}; this one knows {newest})");
            Err(Error::new(message).hint("upgrade hookctl"))
        }
        _ => Err(super::damaged("its header is garbled")),
    }
}

/// SQL that creates whichever tables, indexes and triggers are missing.
pub(super) fn create_missing_sql() -> String {
    ["TABLE", "INDEX", "TRIGGER"].iter().fold(MIGRATIONS.concat(), |sql, part| {
        sql.replace(&format!("CREATE {part} "), &format!("CREATE {part} IF NOT EXISTS "))
    })
}

impl Store {
    pub(super) fn migrate_and_configure(&self, config: &StoreConfig) -> Result<()> {
        if self.format()? < MIGRATIONS.len() {
            self.migrate(config.journal_mode.unwrap_or(JournalMode::Wal))?;
        }
        if let Some(mode) = config.journal_mode
            && let Err(error) = self.set_journal_mode(mode)
        {
            tracing::warn!("the journal mode is not changed yet: {error}");
        }
        Ok(())
    }

    /// The store's format number. Fails if it is newer than this version supports.
    pub fn format(&self) -> Result<usize> {
        check_format(self.db.query_row("PRAGMA user_version", [], |row| row.get(0))?)
    }

    /// Runs the pending migrations. It takes the write lock because SQLite's busy timeout does not
    /// cover the switch to WAL, which would fail at once.
    fn migrate(&self, mode: JournalMode) -> Result<()> {
        let _lock = lock::acquire(&self.paths, self.lock_timeout)?;
        let format = self.format()?;
        if format == 0 {
            self.db.pragma_update(None, "page_size", PAGE_BYTES)?;
            self.set_journal_mode(mode)?;
        }
        for (reached, step) in (1u32..).zip(MIGRATIONS).skip(format) {
            let transaction = self.db.unchecked_transaction()?;
            transaction.execute_batch(step)?;
            transaction.pragma_update(None, "user_version", reached)?;
            transaction.commit()?;
        }
        Ok(())
    }

    fn set_journal_mode(&self, mode: JournalMode) -> Result<()> {
        let name = match mode {
            JournalMode::Wal => "wal",
            JournalMode::Delete => "delete",
        };
        Ok(self.db.pragma_update_and_check(None, "journal_mode", name, |_| Ok(()))?)
    }
}
