//! The append-only log in SQLite, and the spool that stands in when it cannot be written.
//!
//! `events` and `texts` are the truth. `sessions` and `places` are kept in step with them, and can
//! be rebuilt. Every hook parses the whole schema, so it stays small.

mod cache;
mod filter;
mod forget;
mod header;
mod health;
mod lock;
mod neighbours;
mod open;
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
mod write;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode};

pub use cache::Cache;
pub use filter::Filter;
pub use forget::Forgotten;
pub use lock::{Lock, lock_file};
pub use neighbours::ThreadPosition;
pub use places::KnownPlace;
#[cfg(fuzzing)]
pub use repair::pages::Pages;
pub use repair::salvage::{Salvage, salvage};
pub use sessions::Session;
pub use write::{BATCH_PAUSE, WAL_PRAGMAS, Writer};

use crate::config::Paths;
use crate::util::error::{Error, ErrorKind};

pub struct Store {
    db: Connection,
    pub paths: Paths,
    /// How long to wait for another process.
    pub lock_timeout: Duration,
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

fn damaged(how: impl Display) -> Error {
    Error::of(ErrorKind::Damaged, format!("the store is damaged ({how})"))
        .hint("run `hookctl doctor --repair`")
}

/// SQLite itself notices only a broken tree, not a garbled row or a table that is gone.
fn shows_damage(cause: &rusqlite::Error) -> bool {
    use rusqlite::Error::*;
    const OF_THE_SCHEMA: [&str; 4] = ["no such ", "already exists", "malformed", "file format"];
    matches!(cause.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
        || matches!(cause, FromSqlConversionFailure(..) | InvalidColumnType(..))
        || matches!(cause, IntegralValueOutOfRange(..) | Utf8Error(..))
        || OF_THE_SCHEMA.iter().any(|words| cause.to_string().contains(words))
}
