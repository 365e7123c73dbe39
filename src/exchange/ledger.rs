//! The ledger of exports: which session has which delta id, and what each exported folder holds. It
//! is a separate database, which no recording hook opens. It holds no text from sessions: changed
//! files are stored as hashes of their paths.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Transaction, TransactionBehavior};

use crate::store::{Store, WAL_PRAGMAS};
use crate::sys;
use crate::util::{Error, ErrorKind, IoContext, Result, files};

const CHECKPOINT_BYTES: u64 = 512 * 1024;
const IF_DAMAGED: &str =
    "delete it and run `hookctl export delta --all`, which reads the ids back from the deltas";

/// An open connection to `exports.db`.
pub struct Ledger {
    db: Connection,
    path: PathBuf,
}

/// A folder of deltas or a session-ctx file that was written.
pub struct ExportTarget {
    pub path: PathBuf,
    pub is_folder: bool,
    /// True if hookctl keeps it up to date; false for a copy made with `--out`.
    pub is_kept: bool,
}

/// The ledger's rows for one [`ExportTarget`]. Ids are those of deltas, in minutes since 1970.
pub struct TargetEntries<'a> {
    ledger: &'a Ledger,
    target: i64,
    /// The ledger had no row for this target until now.
    pub is_new: bool,
}

impl Ledger {
    /// Opens the ledger, creating it if necessary.
    pub fn open(store: &Store, lock_timeout: Duration) -> Result<Self> {
        let path = store.paths.ledger();
        if !path.exists() {
            files::private_file().open(&path).cannot("create", &path)?;
        }
        let db = Connection::open(&path).map_err(|error| explain(error, &path))?;
        let ledger = Self { db, path };
        ledger.checked(ledger.db.busy_timeout(lock_timeout))?;
        // As in the event store, skip the checkpoint on close, which would wait for the disk.
        ledger.checked(ledger.db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true))?;
        ledger.follow_journal_mode(store)?;
        let is_blank = || Ok::<_, Error>(ledger.first("PRAGMA user_version", [])? == Some(0));
        if is_blank()? {
            ledger.transaction(|| {
                // Another process may have created the tables while this one waited for the lock.
                if is_blank()? {
                    ledger.checked(ledger.db.execute_batch(include_str!("ledger.sql")))?;
                }
                Ok(())
            })?;
        }
        Ok(ledger)
    }

    /// Uses WAL only if the event store does, since both are on the same disk.
    fn follow_journal_mode(&self, store: &Store) -> Result<()> {
        let uses_wal =
            || Ok::<_, Error>(self.first("PRAGMA journal_mode", [])? == Some("wal".to_owned()));
        let wanted = store.uses_wal()?;
        let change = if wanted { "PRAGMA journal_mode=WAL" } else { "PRAGMA journal_mode=DELETE" };
        // This fails while another process has the ledger open. A later open tries again.
        if uses_wal()? != wanted && self.db.execute_batch(change).is_err() {
            tracing::debug!("the ledger of exports keeps its journal mode for now");
        }
        if uses_wal()? { self.checked(self.db.execute_batch(WAL_PRAGMAS)) } else { Ok(()) }
    }

    /// Fails if it is damaged. Reads the whole file.
    pub fn check(&self) -> Result<()> {
        match self.first::<String>("PRAGMA quick_check(1)", [])?.filter(|verdict| verdict != "ok") {
            Some(verdict) => Err(Error::new(verdict).in_file(&self.path).hint(IF_DAMAGED)),
            None => Ok(()),
        }
    }

    /// Opens the ledger without creating it. `None` if nothing was ever exported.
    pub fn if_any(store: &Store) -> Result<Option<Self>> {
        store.paths.ledger().exists().then(|| Self::open(store, store.lock_timeout)).transpose()
    }

    /// Runs `job` in one transaction, while no other process exports.
    pub fn transaction<T>(&self, job: impl FnOnce() -> Result<T>) -> Result<T> {
        let wal = self.path.with_extension("db-wal").metadata();
        if wal.is_ok_and(|file| file.len() > CHECKPOINT_BYTES) {
            self.checked(self.db.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(())))?;
        }
        let transaction =
            self.checked(Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate))?;
        let value = job()?;
        self.checked(transaction.commit())?;
        Ok(value)
    }

    /// The first delta id that was given to this session.
    pub fn id_of(&self, session: &str) -> Result<Option<i64>> {
        self.first("SELECT id FROM ids WHERE session=? ORDER BY is_second, id", [session])
    }

    pub fn session_of(&self, id: i64) -> Result<Option<String>> {
        self.first("SELECT session FROM ids WHERE id=?", [id])
    }

    /// The lowest id, at or after `from`, that no session has.
    pub fn free_id(&self, from: i64) -> Result<i64> {
        let mut query =
            self.checked(self.db.prepare_cached("SELECT id FROM ids WHERE id>=? ORDER BY id"))?;
        let mut free = from;
        for taken in self.checked(query.query_map([from], |row| row.get::<_, i64>(0)))? {
            if self.checked(taken)? != free {
                break;
            }
            free += 1;
        }
        Ok(free)
    }

    /// Assigns the id to the session. Does nothing if the id is taken.
    pub fn assign_id(&self, id: i64, session: &str) -> Result<()> {
        self.run(
            "INSERT OR IGNORE INTO ids VALUES(?1,?2,EXISTS(SELECT 1 FROM ids WHERE session=?2))",
            (id, session),
        )
    }

    pub fn targets(&self) -> Result<Vec<ExportTarget>> {
        let mut query =
            self.checked(self.db.prepare("SELECT path,is_folder,is_kept FROM targets"))?;
        let rows = query.query_map([], |row| {
            let path = sys::path_from_bytes(row.get(0)?);
            Ok(ExportTarget { path, is_folder: row.get(1)?, is_kept: row.get(2)? })
        });
        self.checked(rows.and_then(Iterator::collect))
    }

    /// The rows of a target. Registers the target if it is new.
    pub fn entries_of_target(&self, target: &ExportTarget) -> Result<TargetEntries<'_>> {
        let path = target.path.as_os_str().as_encoded_bytes();
        let known = self.first("SELECT id FROM targets WHERE path=?", [path])?;
        if let Some(id) = known {
            self.run(
                "UPDATE targets SET is_kept=1 WHERE id=? AND is_kept<?",
                (id, target.is_kept),
            )?;
        } else {
            self.run(
                "INSERT INTO targets VALUES(NULL,?,?,?)",
                (path, target.is_folder, target.is_kept),
            )?;
        }
        let id = known.unwrap_or(self.db.last_insert_rowid());
        Ok(TargetEntries { ledger: self, target: id, is_new: known.is_none() })
    }

    /// Deletes a target and its rows. Sessions keep their ids.
    pub fn remove(&self, target: &ExportTarget) -> Result<()> {
        let id = self.entries_of_target(target)?.target;
        for table in ["deltas", "touches", "links"] {
            self.run(&format!("DELETE FROM {table} WHERE target=?"), [id])?;
        }
        self.run("DELETE FROM targets WHERE id=?", [id])
    }

    fn run(&self, sql: &str, values: impl Params) -> Result<()> {
        let mut statement = self.checked(self.db.prepare_cached(sql))?;
        self.checked(statement.execute(values)).map(drop)
    }

    fn first<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<Option<T>> {
        let mut query = self.checked(self.db.prepare_cached(sql))?;
        self.checked(query.query_row(values, |row| row.get(0)).optional()).map(Option::flatten)
    }

    fn all<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<Vec<T>> {
        let mut query = self.checked(self.db.prepare_cached(sql))?;
        self.checked(query.query_map(values, |row| row.get(0)).and_then(Iterator::collect))
    }

    /// Converts a SQLite error to one that names the ledger's file.
    fn checked<T>(&self, result: rusqlite::Result<T>) -> Result<T> {
        result.map_err(|error| explain(error, &self.path))
    }
}

fn explain(cause: rusqlite::Error, path: &Path) -> Error {
    use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
    if matches!(cause.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase)) {
        return Error::new(format!("it is damaged ({cause})")).in_file(path).hint(IF_DAMAGED);
    }
    let error = Error::from(cause).in_file(path);
    if error.kind == ErrorKind::Busy {
        return error.hint("try again when the other export is done");
    }
    error
}

impl TargetEntries<'_> {
    /// The id of the session's delta here.
    pub fn id_of(&self, session: &str) -> Result<Option<i64>> {
        let sql = "SELECT id FROM deltas INDEXED BY deltas_by_session WHERE target=? AND session=?";
        self.ledger.first(sql, (self.target, session))
    }

    /// A hash of the session's state at the time its delta was last written.
    pub fn stamp_of(&self, session: &str) -> Result<Option<i64>> {
        let sql =
            "SELECT stamp FROM deltas INDEXED BY deltas_by_session WHERE target=? AND session=?";
        self.ledger.first(sql, (self.target, session))
    }

    pub fn session_of(&self, id: i64) -> Result<Option<String>> {
        self.ledger.first("SELECT session FROM deltas WHERE target=? AND id=?", (self.target, id))
    }

    /// Records a delta. `session` is `None` for a delta that someone else wrote.
    pub fn put(&self, id: i64, session: Option<&str>, stamp: Option<i64>) -> Result<()> {
        self.ledger.run("REPLACE INTO deltas VALUES(?,?,?,?)", (self.target, id, session, stamp))
    }

    pub fn remove(&self, id: i64) -> Result<()> {
        self.ledger.run("DELETE FROM deltas WHERE target=? AND id=?", (self.target, id))
    }

    pub fn newest(&self, limit: usize) -> Result<Vec<i64>> {
        let limit = i64::try_from(limit).unwrap_or(-1);
        let sql = "SELECT id FROM deltas WHERE target=? ORDER BY id DESC LIMIT ?";
        self.ledger.all(sql, (self.target, limit))
    }

    pub fn oldest(&self) -> Result<Option<i64>> {
        self.ledger.first("SELECT id FROM deltas WHERE target=? ORDER BY id LIMIT 1", [self.target])
    }

    pub fn count(&self) -> Result<usize> {
        let count = self.ledger.first("SELECT count(*) FROM deltas WHERE target=?", [self.target]);
        Ok(count?.unwrap_or(0_u32) as usize)
    }

    /// Replaces the list of files, as hashes of their paths, that a delta's session changed.
    pub fn set_touches(&self, id: i64, start: i64, paths: &[i64]) -> Result<()> {
        self.ledger.run("DELETE FROM touches WHERE target=? AND id=?", (self.target, id))?;
        let sql = "REPLACE INTO touches VALUES(?,?,?,?)";
        paths.iter().try_for_each(|path| self.ledger.run(sql, (self.target, id, path, start)))
    }

    /// The delta of the last session that started before this time and changed the file.
    pub fn last_touch(&self, path: i64, before: i64) -> Result<Option<i64>> {
        let sql = "SELECT id FROM touches INDEXED BY touches_by_path WHERE target=? AND path=? AND start<? \
                   ORDER BY start DESC LIMIT 1";
        self.ledger.first(sql, (self.target, path, before))
    }

    /// Replaces the list of deltas that this one builds on, and returns the old list.
    pub fn set_links(&self, id: i64, earlier: &[i64]) -> Result<Vec<i64>> {
        let key = (self.target, id);
        let old = self.ledger.all("SELECT earlier FROM links WHERE target=? AND id=?", key)?;
        self.ledger.run("DELETE FROM links WHERE target=? AND id=?", key)?;
        for earlier in earlier {
            self.ledger.run("REPLACE INTO links VALUES(?,?,?)", (self.target, id, earlier))?;
        }
        Ok(old)
    }

    /// The deltas that build on this one.
    pub fn referrers(&self, id: i64) -> Result<Vec<i64>> {
        let sql = "SELECT id FROM links INDEXED BY links_by_earlier WHERE target=? AND earlier=? ORDER BY id";
        self.ledger.all(sql, (self.target, id))
    }
}
