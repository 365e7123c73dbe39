//! Opening the store, with a read-only fallback for folders that cannot be written to.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::header::DatabaseHeader;
use super::repair::highwater::Highwater;
use super::{Store, damaged, schema, wal_of};
use crate::config::{Paths, StoreConfig};
use crate::sys;
use crate::util::{Error, ErrorKind, Result};

/// Whether this process has opened the database. From then on the file must not be read directly,
/// because closing a second handle to it would release SQLite's locks.
static HAS_CONNECTED: AtomicBool = AtomicBool::new(false);

impl Store {
    /// Opens the store, creating or migrating it if need be.
    pub fn open(paths: &Paths, config: &StoreConfig, lock_timeout: Duration) -> Result<Self> {
        let path = paths.database();
        check_before_opening(paths, lock_timeout)?;
        let connect = |name: &Path, access: OpenFlags| {
            let db = Connection::open_with_flags(name, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
            // A checkpoint on close would cost each hook four fsyncs: see `write`.
            db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            db.busy_timeout(lock_timeout)?;
            if access == OpenFlags::SQLITE_OPEN_READ_ONLY {
                // Keeps the WAL index in memory, so that no `-shm` file is needed.
                db.execute_batch("PRAGMA locking_mode=EXCLUSIVE")?;
            }
            let store = Self::new(db, paths, lock_timeout);
            store.migrate_and_configure(config)?;
            Ok(store)
        };
        let opened = connect(&path, OpenFlags::SQLITE_OPEN_READ_WRITE).or_else(|error: Error| {
            match read_only_uri(paths).filter(|_| error.kind == ErrorKind::Failed) {
                Some(uri) => {
                    connect(Path::new(&uri), OpenFlags::SQLITE_OPEN_READ_ONLY).or(Err(error))
                }
                None => Err(error),
            }
        });
        opened.map_err(|error| error.in_file(&path))
    }
}

/// Creates the database file if it is missing. Refuses a file that is garbled, emptied or of a
/// newer format, because SQLite would write to it or treat it as a new database.
fn check_before_opening(paths: &Paths, lock_timeout: Duration) -> Result<()> {
    let path = paths.database();
    let is_first = !HAS_CONNECTED.swap(true, Ordering::Relaxed);
    let refusal = match is_first.then(|| DatabaseHeader::read(&path)).flatten() {
        Some(header) if header.is_garbled() => damaged("its header is garbled"),
        Some(header) => {
            return schema::check_format(header.format).map(drop).map_err(|e| e.in_file(&path));
        }
        None if !path.exists() => return schema::create_file(paths, lock_timeout),
        // Read the high-water mark first: a store that is being created gets its first page before
        // its first event, so it is never mistaken for an emptied one.
        None if Highwater::peek(paths).stored > 0 && is_blank(&path) => damaged("it is empty"),
        None => return Ok(()),
    };
    Err(refusal.in_file(&path))
}

/// Whether SQLite would treat the file as empty, as it also does with a file of one byte.
fn is_blank(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() <= 1)
}

/// A URI that opens the database without locks and without creating files, if that is safe. Even a
/// reader normally creates a WAL and its index. If one of them is missing and the folder is
/// read-only, no other process can be writing.
fn read_only_uri(paths: &Paths) -> Option<String> {
    let path = paths.database();
    let has_wal = wal_of(&path).metadata().is_ok_and(|wal| wal.len() > 0);
    let how = if has_wal { "vfs=unix-none" } else { "immutable=1" };
    let is_unused = !has_wal || !path.with_extension("db-shm").exists();
    let escaped = path.to_str()?.replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    (is_unused && !sys::is_writable(&paths.data)).then(|| format!("file://{escaped}?{how}"))
}
