//! Builds a new store from what a damaged one's pages hold, and puts it in the old one's place.

use std::fs::{self, File};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::types::Value;
use rusqlite::{Connection, ffi, params_from_iter};
use serde_json::value::RawValue;

use super::highwater::Highwater;
use super::pages::{Pages, RawRow};
use crate::config::{JournalMode, Paths, StoreConfig};
use crate::event::{Lane, Seq};
use crate::store::forget::ForgetState;
use crate::store::header::DatabaseHeader;
use crate::store::{Store, Writer, lock, row, schema, wal_of};
use crate::util::{Error, IoContext, Result, Time, files, text, time};

/// What [`salvage`] recovered and what was lost.
pub struct Salvage {
    /// The folder with the damaged files.
    pub kept_in: PathBuf,
    pub events: u64,
    /// How many of those events have no text, because it was lost or forgotten.
    pub without_text: u32,
    pub newest: Option<Time>,
    /// The numbers of the events that are known to be missing.
    pub gaps: Vec<RangeInclusive<Seq>>,
    /// Whether the high-water mark was readable. If not, newer events may be lost without showing
    /// in `gaps`.
    pub is_count_known: bool,
}

/// The free space that a repair needs, as a multiple of the store's size: for the copy, the new
/// store, its WAL, and the WAL that is written when it replaces the old one.
const SPACE_FACTOR: u64 = 4;

/// Replaces a damaged store with one built from its readable rows. Hooks write to the spool
/// meanwhile. This process must have no connection to the store, because closing any other handle
/// to the file would release that connection's locks.
pub fn salvage(paths: &Paths, config: &StoreConfig, lock_timeout: Duration) -> Result<Salvage> {
    let lock = lock::acquire(paths, lock_timeout)?;
    let (database, kept_in) = (paths.database(), folder_for_copies(paths));
    let scratch = Paths::under(paths.damaged().join("new"));
    // A repair that was killed leaves it behind.
    files::remove_folder(&scratch.data)?;
    check_free_space(paths)?;
    let mark = Highwater::read(&lock.file);
    let built = build(&database, &kept_in, &scratch, config, mark.stored);
    let salvaged = match built {
        Ok((new, salvage)) => overwrite(&database, &new.db, lock_timeout)
            .map_err(|error| error.in_file(&database))
            .and_then(|()| {
                let lost = salvage.gaps.last().map_or(0, |gap| *gap.end()).max(mark.lost);
                Highwater { stored: new.last_seq()?, lost, unreported: 0 }.write(&lock.file);
                Ok(salvage)
            }),
        // The store is as it was, and a copy would only take the room that hooks need.
        Err(error) => files::remove_folder(&kept_in).and(Err(error)),
    };
    files::remove_folder(&scratch.data)?;
    salvaged
}

/// Fails early if the disk is too full. A repair that fills the disk would make hooks lose events.
fn check_free_space(paths: &Paths) -> Result<()> {
    let needed = SPACE_FACTOR * crate::store::shrink::bytes(paths);
    // Some file systems report no size at all.
    let disk = fs2::statvfs(&paths.data).ok().filter(|disk| disk.total_space() > 0);
    match disk.map(|disk| disk.available_space()).filter(|&free| free < needed) {
        Some(free) => {
            let (needed, free) = (text::size(needed), text::size(free));
            let message = format!("a repair needs {needed} of disk space, and {free} are free");
            Err(Error::new(message).in_file(&paths.data).hint("free some disk space"))
        }
        None => Ok(()),
    }
}

/// Copies the damaged files to `kept_in`, and builds the new store from that copy.
fn build(
    database: &Path,
    kept_in: &Path,
    scratch: &Paths,
    config: &StoreConfig,
    newest: Seq,
) -> Result<(Store, Salvage)> {
    [database.into(), wal_of(database)].iter().try_for_each(|file| keep_copy(file, kept_in))?;
    let kept = Paths::under(kept_in.into()).database();
    let had_wal = DatabaseHeader::read(&kept).is_none_or(|header| header.uses_wal());
    let old_mode = if had_wal { JournalMode::Wal } else { JournalMode::Delete };
    let config = StoreConfig { journal_mode: config.journal_mode.or(Some(old_mode)) };
    let new = Store::open(scratch, &config, Duration::ZERO)?;
    let pages = Pages::open(&kept).cannot("read", &kept)?;
    let salvage = new.write(|writer| writer.fill_from(&pages, kept_in.into(), newest))?;
    new.shrink()?;
    Ok((new, salvage))
}

pub(super) fn folder_for_copies(paths: &Paths) -> PathBuf {
    paths.damaged().join(time::now().format("%Y%m%dT%H%M%S%.3fZ").to_string())
}

/// Copies a file into `folder` and syncs it to disk, so that the original can be overwritten.
pub(super) fn keep_copy(file: &Path, folder: &Path) -> Result<()> {
    files::create_private_dir(folder).cannot("create", folder)?;
    let copy = folder.join(file.file_name().unwrap_or_default());
    let copied = fs::copy(file, &copy).and_then(|_| File::open(&copy)?.sync_all());
    files::if_present(copied).cannot("keep a copy as", &copy)?;
    File::open(folder).and_then(|folder| folder.sync_all()).cannot("write to", folder)
}

impl Writer<'_> {
    /// Fills an empty store with the rows in `pages`. `highest` is the highest event number that is
    /// known to have been stored, or 0.
    fn fill_from(&self, pages: &Pages, kept_in: PathBuf, mut highest: Seq) -> Result<Salvage> {
        let is_count_known = highest > 0;
        for row in pages.numbers().flat_map(|number| pages.rows(number)) {
            highest = highest.max(self.insert_raw(row)?.unwrap_or(0));
        }
        self.without_triggers(|| {
            self.db.execute_batch("DELETE FROM texts WHERE seq NOT IN (SELECT seq FROM events)")?;
            // An event without its text would stop an import from restoring it, as the id is taken.
            // Keep it only if it marks a compaction, or if its text may have been forgotten.
            let sql = "DELETE FROM events WHERE seq NOT IN (SELECT seq FROM texts) AND lane!=? \
                AND time>(SELECT ifnull(max(time),-1) FROM events WHERE kind='text_forgotten')";
            Ok(self.db.execute(sql, [Lane::Cycle])?)
        })?;
        let events = self.derive_all()?;
        // A free page may have held a row as it was before it was erased.
        for order in self.store.orders()? {
            self.execute(order)?;
            self.set_forget_state(ForgetState::Something)?;
        }
        let sql = "SELECT max(time),count(*)-(SELECT count(*) FROM texts) FROM events";
        let (newest, without_text): (Option<i64>, u32) =
            self.db.query_row(sql, [], |row| row.try_into())?;
        let newest = newest.and_then(Time::from_timestamp_micros);
        let gaps = self.gaps(highest)?;
        Ok(Salvage { kept_in, events, without_text, newest, gaps, is_count_known })
    }

    /// Inserts a raw row into `events` or `texts`, telling which from its columns. Returns the
    /// event number that the row shows to have existed; an entry of the id index shows one too.
    pub(super) fn insert_raw(&self, RawRow { rowid, mut columns }: RawRow) -> Result<Option<Seq>> {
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

    /// The event numbers up to `highest` that are missing. Numbers are assigned consecutively, so
    /// each one is a lost event.
    fn gaps(&self, highest: Seq) -> Result<Vec<RangeInclusive<Seq>>> {
        let mut query = self.db.prepare("SELECT seq FROM events ORDER BY seq")?;
        let (mut gaps, mut expected) = (Vec::new(), 1);
        for seq in query.query_map([], |row| row.get(0))?.chain([Ok(highest.saturating_add(1))]) {
            let seq: Seq = seq?;
            if seq > expected {
                gaps.push(expected..=seq - 1);
            }
            expected = seq.saturating_add(1);
        }
        Ok(gaps)
    }
}

fn is_object(data: &str) -> bool {
    data.starts_with('{') && serde_json::from_str::<&RawValue>(data).is_ok()
}

/// Copies the new database over the old one, in place and in one transaction. Renaming is unsafe: a
/// hook that had opened the old file would write its event there, and into the new file's WAL.
fn overwrite(database: &Path, new: &Connection, lock_timeout: Duration) -> Result<()> {
    let mut old = Connection::open(database)?;
    old.busy_timeout(lock_timeout)?;
    // Makes SQLite treat the file as empty, whatever its header says.
    old.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
    old.pragma_update(None, "page_size", schema::PAGE_BYTES)?;
    match Backup::new(new, &mut old)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_BUSY), None).into()),
    }
}
