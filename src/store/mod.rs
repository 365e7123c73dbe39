//! The append-only log in SQLite, and the spool that stands in when it cannot be written.
//!
//! `events` and `texts` are the truth. `sessions` and `places` are kept in step with them, and can
//! be rebuilt. Every hook parses the whole schema, so it stays small.

mod filter;
mod forget;
mod health;
mod lock;
mod neighbours;
mod places;
mod read;
mod row;
mod schema;
mod sessions;
mod shrink;
pub mod spool;
mod write;

use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

pub use filter::Filter;
pub use neighbours::Point;
pub use places::KnownPlace;
pub use sessions::Session;
pub use write::Writer;

use crate::config::{Paths, StoreConfig};
use crate::error::{Error, ErrorKind, Result};

pub struct Store {
    db: Connection,
    paths: Paths,
    /// How long to wait for another process.
    patience: Duration,
}

impl Store {
    /// Opens the store, creating or migrating it if need be.
    pub fn open(paths: &Paths, config: &StoreConfig, patience: Duration) -> Result<Self> {
        let path = paths.database();
        if !path.exists() {
            schema::create_file(paths)?;
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let opened =
            Connection::open_with_flags(&path, flags).map_err(Error::from).and_then(|db| {
                // A checkpoint on close would cost each hook four fsyncs: see `write`.
                db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
                db.busy_timeout(patience)?;
                let store = Self { db, paths: paths.clone(), patience };
                store.bring_up_to_date(config)?;
                Ok(store)
            });
        opened.map_err(|error| error.in_file(&path))
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        let error = Self::new(&cause);
        match cause.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                Self::of(ErrorKind::Busy, cause).hint("try again when the other program is done")
            }
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                error.hint("run `hookctl doctor --repair`")
            }
            Some(ErrorCode::DiskFull) => error.hint("free some disk space"),
            _ => error.hint("run `hookctl doctor`"),
        }
    }
}
