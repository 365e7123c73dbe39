//! The append-only log in SQLite, and the spool that stands in when it cannot be written.
//!
//! `events` and `texts` are the truth. `sessions` and `places` are kept in step with them, and can
//! be rebuilt. Every hook parses the whole schema, so it stays small.

mod filter;
mod forget;
mod header;
mod health;
mod highwater;
mod ledger;
mod lock;
mod neighbours;
mod open;
mod pages;
mod places;
#[cfg(test)]
mod plans;
mod prune;
mod read;
mod recover;
mod reindex;
mod row;
mod salvage;
mod schema;
mod sessions;
mod shrink;
pub mod spool;
mod wal;
mod write;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode};

pub use filter::Filter;
pub use forget::Forgotten;
pub use ledger::{Ledger, Shelf, Target};
pub use lock::{Lock, lock_file};
pub use neighbours::Point;
#[cfg(fuzzing)]
pub use pages::Pages;
pub use places::KnownPlace;
pub use salvage::{Salvage, salvage};
pub use sessions::Session;
pub use write::{BETWEEN_TURNS, Writer};

use crate::config::Paths;
use crate::error::{Error, ErrorKind};

pub struct Store {
    db: Connection,
    paths: Paths,
    /// How long to wait for another process.
    patience: Duration,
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
