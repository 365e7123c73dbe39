//! Opening the store, also where it can only be read.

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
use crate::util::error::{Error, ErrorKind, Result};

/// Until then the file can be read without disturbing SQLite's locks on it.
static HAS_CONNECTED: AtomicBool = AtomicBool::new(false);

impl Store {
    /// Opens the store, creating or migrating it if need be.
    pub fn open(paths: &Paths, config: &StoreConfig, lock_timeout: Duration) -> Result<Self> {
        let path = paths.database();
        look_before_opening(paths, lock_timeout)?;
        let connect = |name: &Path, access: OpenFlags| {
            let db = Connection::open_with_flags(name, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
            // A checkpoint on close would cost each hook four fsyncs: see `write`.
            db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            db.busy_timeout(lock_timeout)?;
            if access == OpenFlags::SQLITE_OPEN_READ_ONLY {
                // Keeps the WAL's index in memory.
                db.execute_batch("PRAGMA locking_mode=EXCLUSIVE")?;
            }
            let store = Self { db, paths: paths.clone(), lock_timeout };
            store.bring_up_to_date(config)?;
            Ok(store)
        };
        let opened = connect(&path, OpenFlags::SQLITE_OPEN_READ_WRITE).or_else(|error: Error| {
            match uri_without_writing(paths).filter(|_| error.kind == ErrorKind::Failed) {
                Some(uri) => {
                    connect(Path::new(&uri), OpenFlags::SQLITE_OPEN_READ_ONLY).or(Err(error))
                }
                None => Err(error),
            }
        });
        opened.map_err(|error| error.in_file(&path))
    }
}

/// Creates the file, and refuses one that SQLite would write to or start afresh when it should not.
fn look_before_opening(paths: &Paths, lock_timeout: Duration) -> Result<()> {
    let path = paths.database();
    let is_first = !HAS_CONNECTED.swap(true, Ordering::Relaxed);
    let refusal = match is_first.then(|| DatabaseHeader::read(&path)).flatten() {
        Some(header) if header.is_garbled() => damaged("its header is garbled"),
        Some(header) => {
            return schema::known(header.format).map(drop).map_err(|e| e.in_file(&path));
        }
        None if !path.exists() => return schema::create_file(paths, lock_timeout),
        // In this order: a store that is being created has its first page before its first event.
        None if Highwater::glance(paths).stored > 0 && is_blank(&path) => damaged("it is empty"),
        None => return Ok(()),
    };
    Err(refusal.in_file(&path))
}

/// SQLite takes a file of one byte for empty too.
fn is_blank(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() <= 1)
}

/// Even a reader makes a WAL and its index. Where the folder allows neither and one is missing,
/// nobody can be writing, so the files are read without locks.
fn uri_without_writing(paths: &Paths) -> Option<String> {
    let path = paths.database();
    let has_wal = wal_of(&path).metadata().is_ok_and(|wal| wal.len() > 0);
    let how = if has_wal { "vfs=unix-none" } else { "immutable=1" };
    let is_unused = !has_wal || !path.with_extension("db-shm").exists();
    let escaped = path.to_str()?.replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    (is_unused && !sys::is_writable(&paths.data)).then(|| format!("file://{escaped}?{how}"))
}
