//! Creating the store, and migrating it from earlier formats.

use std::time::{Duration, Instant};

use super::repair::highwater::Highwater;
use super::{Store, lock};
use crate::config::{JournalMode, Paths, StoreConfig};
use crate::util::error::{Error, IoContext, Result};
use crate::util::files;

/// Step N takes a store from format N to N + 1. Released steps never change.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];

/// No version will come this far, so a higher number is damage.
const HIGHEST_FORMAT: usize = 0xffff;

/// An event touches about seven pages, and every hook rereads the WAL that they go to.
pub(super) const PAGE_BYTES: u32 = 2048;
pub(super) const PAGE: usize = PAGE_BYTES as usize;

/// SQLite gives its WAL the database's mode, so the file is made private before SQLite sees it.
pub(super) fn create_file(paths: &Paths, lock_timeout: Duration) -> Result<()> {
    let path = paths.database();
    files::create_private_dir(&paths.data).cannot("create", &paths.data)?;
    let lock = lock::acquire(paths, Instant::now() + lock_timeout)?;
    // Whoever deletes the store means to start afresh.
    if !path.exists() && Highwater::read(&lock.file) != Highwater::default() {
        tracing::warn!("{} was deleted, so a new log begins", path.display());
        Highwater::default().write(&lock.file);
    }
    files::private_file().open(&path).cannot("create", &path).map(drop)
}

/// Refuses a format that this version must not touch.
pub(super) fn known(format: u32) -> Result<usize> {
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

/// Creates those parts of the schema that are not there.
pub(super) fn whatever_is_missing() -> String {
    ["TABLE", "INDEX", "TRIGGER"].iter().fold(MIGRATIONS.concat(), |sql, part| {
        sql.replace(&format!("CREATE {part} "), &format!("CREATE {part} IF NOT EXISTS "))
    })
}

impl Store {
    pub(super) fn bring_up_to_date(&self, config: &StoreConfig) -> Result<()> {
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

    pub fn format(&self) -> Result<usize> {
        known(self.db.query_row("PRAGMA user_version", [], |row| row.get(0))?)
    }

    /// Under the lock: a busy timeout does not cover the switch to WAL, which fails at once.
    fn migrate(&self, mode: JournalMode) -> Result<()> {
        let _lock = lock::acquire(&self.paths, Instant::now() + self.lock_timeout)?;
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
