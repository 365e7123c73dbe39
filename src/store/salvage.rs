//! Builds a new store from what a damaged one's pages hold, and puts it in the old one's place.

use std::ffi::c_int;
use std::fs::{self, File};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::types::Value;
use rusqlite::{Connection, ffi, params_from_iter};
use serde_json::value::RawValue;

use super::forget::Forgets;
use super::header::Header;
use super::pages::{Pages, Row};
use super::{Store, Writer, lock, row, schema, wal_of};
use crate::config::{JournalMode, Paths, StoreConfig};
use crate::error::{Error, IoContext, Result};
use crate::event::{self, Lane, Seq, Time};
use crate::files;

pub struct Salvage {
    /// The folder with the damaged files.
    pub kept_in: PathBuf,
    pub events: u64,
    /// Of those, the ones whose text was lost, or had been forgotten.
    pub bare: u64,
    pub newest: Option<Time>,
    /// The numbers of the events that are known to be missing.
    pub gaps: Vec<RangeInclusive<Seq>>,
}

/// This process must have no connection to the store: closing any other handle on the file would
/// drop that connection's locks. Hooks spool meanwhile.
pub fn salvage(paths: &Paths, config: &StoreConfig, patience: Duration) -> Result<Salvage> {
    let _lock = lock::acquire(paths, Instant::now() + patience)?;
    let database = paths.database();
    let kept_in = paths.damaged().join(event::now().format("%Y%m%dT%H%M%S%.3fZ").to_string());
    let kept = Paths::under(kept_in.clone()).database();
    keep_copy(&database, &kept)?;

    let had_wal = Header::read(&kept).is_none_or(|header| header.uses_wal);
    let old_mode = if had_wal { JournalMode::Wal } else { JournalMode::Delete };
    let config = StoreConfig { journal_mode: config.journal_mode.or(Some(old_mode)) };
    let scratch = Paths::under(kept_in.join("new"));
    let salvaged = Store::open(&scratch, &config, patience).and_then(|new| {
        let pages = Pages::open(&kept).cannot("read", &kept)?;
        let salvage = new.write(|writer| writer.fill_from(&pages, kept_in))?;
        new.shrink()?;
        overwrite(&database, &new.db, patience).map_err(|error| error.in_file(&database))?;
        Ok(salvage)
    });
    files::remove_folder(&scratch.data)?;
    salvaged
}

/// On the disk for certain, before the original is overwritten.
fn keep_copy(database: &Path, copy: &Path) -> Result<()> {
    let folder = copy.parent().unwrap_or(copy);
    files::create_private_dir(folder).cannot("create", folder)?;
    for (from, to) in [(database.into(), copy.into()), (wal_of(database), wal_of(copy))] {
        let copied = fs::copy(&from, &to).and_then(|_| File::open(&to)?.sync_all());
        files::if_present(copied).cannot("keep a copy as", &to)?;
    }
    File::open(folder).and_then(|folder| folder.sync_all()).cannot("write to", folder)
}

impl Writer<'_> {
    fn fill_from(&self, pages: &Pages, kept_in: PathBuf) -> Result<Salvage> {
        let mut highest = 0;
        for row in pages.numbers().flat_map(|number| pages.rows(number)) {
            highest = highest.max(self.take_row(row)?.unwrap_or(0));
        }
        self.without_triggers(|| {
            self.db.execute_batch("DELETE FROM texts WHERE seq NOT IN (SELECT seq FROM events)")?;
            // A row without its text would keep an import from bringing that back. It stays only
            // if it counts a cycle, or may have been forgotten.
            let sql = "DELETE FROM events WHERE seq NOT IN (SELECT seq FROM texts) AND lane!=? \
                AND time>(SELECT ifnull(max(time),-1) FROM events WHERE kind='text_forgotten')";
            Ok(self.db.execute(sql, [Lane::Cycle])?)
        })?;
        let events = self.derive_all()?;
        // A free page may have held a row as it was before it was erased.
        for order in self.store.orders()? {
            self.carry_out(order)?;
            self.set_forgets(Forgets::Something)?;
        }
        let sql = "SELECT max(time),count(*)-(SELECT count(*) FROM texts) FROM events";
        let (newest, bare): (Option<i64>, u32) =
            self.db.query_row(sql, [], |row| row.try_into())?;
        let newest = newest.and_then(Time::from_timestamp_micros);
        Ok(Salvage { kept_in, events, bare: bare.into(), newest, gaps: self.gaps(highest)? })
    }

    /// Knows a row's table by its shape. Returns the event number that it is evidence of.
    fn take_row(&self, Row { rowid, mut columns }: Row) -> Result<Option<Seq>> {
        let sql = match (rowid, columns.as_mut_slice()) {
            (None, [Value::Blob(id), Value::Integer(seq)]) if id.len() == 16 => {
                return Ok(Some(*seq));
            }
            (Some(seq), [key @ Value::Null, Value::Text(data)]) if is_object(data) => {
                *key = seq.into();
                "INSERT OR IGNORE INTO texts VALUES(?,?)"
            }
            (Some(seq), [key @ Value::Null, rest @ ..]) if rest.len() == 13 => {
                *key = seq.into();
                let mut as_row =
                    self.db.prepare_cached("SELECT ?,?,?,?,?,?,?,?,?,?,?,?,?,?,NULL")?;
                if as_row.query_row(params_from_iter(&columns), row::event).is_err() {
                    return Ok(None);
                }
                "INSERT OR IGNORE INTO events VALUES(?,?,?,?,?,?,?,?,?,?,?,?,?,?)"
            }
            _ => return Ok(None),
        };
        // A garbled number near the limit would leave none for the events to come.
        if rowid.is_none_or(|seq| !(1..=u32::MAX.into()).contains(&seq)) {
            return Ok(None);
        }
        self.db.prepare_cached(sql)?.execute(params_from_iter(&columns))?;
        Ok(rowid)
    }

    /// Numbers are given out without gaps, so each one missing is an event lost.
    fn gaps(&self, highest: Seq) -> Result<Vec<RangeInclusive<Seq>>> {
        let mut query = self.db.prepare("SELECT seq FROM events ORDER BY seq")?;
        let (mut gaps, mut expected) = (Vec::new(), 1);
        for seq in query.query_map([], |row| row.get(0))?.chain([Ok(highest.saturating_add(1))]) {
            let seq: Seq = seq?;
            gaps.extend((seq > expected).then(|| expected..=seq - 1));
            expected = seq.saturating_add(1);
        }
        Ok(gaps)
    }
}

fn is_object(data: &str) -> bool {
    data.starts_with('{') && serde_json::from_str::<&RawValue>(data).is_ok()
}

/// In place and in one transaction. After a rename, a hook that had opened the old file would
/// write its event there, and into the new file's WAL.
fn overwrite(database: &Path, new: &Connection, patience: Duration) -> Result<()> {
    let old = Connection::open(database)?;
    old.busy_timeout(patience)?;
    // Makes SQLite take the file for empty, whatever its header says.
    old.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
    old.pragma_update(None, "page_size", schema::PAGE_BYTES)?;
    let main = c"main".as_ptr();
    // SAFETY: both connections are open and used by nothing else until the backup is finished,
    // and SQLite is not handed a null backup.
    let status: c_int = unsafe {
        match ffi::sqlite3_backup_init(old.handle(), main, new.handle(), main) {
            backup if backup.is_null() => ffi::SQLITE_ERROR,
            backup => {
                let status = ffi::sqlite3_backup_step(backup, -1);
                ffi::sqlite3_backup_finish(backup);
                status
            }
        }
    };
    match status {
        ffi::SQLITE_DONE => Ok(()),
        _ => Err(Error::from(rusqlite::Error::SqliteFailure(ffi::Error::new(status), None))),
    }
}
