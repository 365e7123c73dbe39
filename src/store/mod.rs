//! The append-only event log in SQLite, and the spool that holds events while the log cannot be
//! written.
//!
//! The tables `events` and `texts` are the source of truth. `sessions` and `places` are derived
//! from them and can be rebuilt. The schema is kept small because every hook has to parse it.

mod branches;
mod cache;
mod clock;
mod derived;
mod filter;
mod forget;
mod header;
mod health;
mod lock;
mod neighbours;
mod open;
mod pending;
mod places;
mod prune;
#[cfg(test)]
mod query_plan_tests;
mod read;
mod reindex;
mod repair;
mod row;
mod schema;
mod sessions;
mod shrink;
pub mod spool;
mod withdrawn;
mod write;

use std::cell::RefCell;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Row};

pub use cache::Cache;
pub use derived::{DerivedLock, clear_cache};
pub use filter::Filter;
pub use forget::Forgotten;
pub use lock::{Lock, lock_file};
pub use neighbours::ThreadPosition;
pub use places::KnownPlace;
pub use read::Snapshot;
#[cfg(fuzzing)]
pub use repair::pages::Pages;
pub use repair::salvage::{Salvage, salvage};
pub use sessions::Session;
pub use withdrawn::Withdrawn;
pub use write::{BATCH_PAUSE, WAL_PRAGMAS, Writer};

use crate::config::Paths;
use crate::util::{Error, ErrorKind, Result};

type ReadRow<T> = fn(&Row) -> rusqlite::Result<T>;

/// An open connection to the event log.
pub struct Store {
    db: Connection,
    pub paths: Paths,
    /// How long to wait for a lock that another process holds.
    pub lock_timeout: Duration,
    clock: RefCell<clock::ClockCache>,
    pending: RefCell<pending::Pending>,
}

fn wal_of(database: &Path) -> PathBuf {
    database.with_extension("db-wal")
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        let error = Self::new(&cause);
        match cause.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                Self::of(ErrorKind::Busy, cause).hint("try again when the other program is done")
            }
            Some(ErrorCode::DiskFull) => error.hint("free some disk space"),
            _ if shows_damage(&cause) => damaged(cause),
            _ => error.hint("run `hookctl doctor`"),
        }
    }
}

impl Store {
    fn new(db: Connection, paths: &Paths, lock_timeout: Duration) -> Self {
        let (clock, pending) = Default::default();
        Self { db, paths: paths.clone(), lock_timeout, clock, pending }
    }

    /// Runs a query as a cached statement, and converts every row with `read`.
    fn query_all<T>(&self, sql: &str, args: impl Params, read: ReadRow<T>) -> Result<Vec<T>> {
        Ok(self.db.prepare_cached(sql)?.query_map(args, read)?.collect::<Result<_, _>>()?)
    }

    /// Like [`Self::query_all`], but for the first row only.
    fn query_one<T>(&self, sql: &str, args: impl Params, read: ReadRow<T>) -> Result<Option<T>> {
        Ok(self.db.prepare_cached(sql)?.query_row(args, read).optional()?)
    }
}

fn damaged(how: impl Display) -> Error {
    Error::of(ErrorKind::Damaged, format!("the store is damaged ({how})"))
        .hint("run `hookctl doctor --repair`")
}

/// Whether an error means that the store is damaged. SQLite reports only a broken B-tree as
/// corruption; a garbled row or a missing table shows up as another kind of error.
fn shows_damage(cause: &rusqlite::Error) -> bool {
    use rusqlite::Error::*;
    const SCHEMA_ERRORS: [&str; 4] = ["no such ", "already exists", "malformed", "file format"];
    matches!(cause.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
        || matches!(cause, FromSqlConversionFailure(..) | InvalidColumnType(..))
        || matches!(cause, IntegralValueOutOfRange(..) | Utf8Error(..))
        || SCHEMA_ERRORS.iter().any(|words| cause.to_string().contains(words))
}
