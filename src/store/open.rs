//! Opening the store, also where it can only be read.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::header::Header;
use super::{Store, schema, wal_of};
use crate::config::{Paths, StoreConfig};
use crate::error::{Error, ErrorKind, Result};
use crate::platform;

/// Until then the file can be read without disturbing SQLite's locks on it.
static HAS_CONNECTED: AtomicBool = AtomicBool::new(false);

impl Store {
    /// Opens the store, creating or migrating it if need be.
    pub fn open(paths: &Paths, config: &StoreConfig, patience: Duration) -> Result<Self> {
        let path = paths.database();
        let is_first = !HAS_CONNECTED.swap(true, Ordering::Relaxed);
        match is_first.then(|| Header::read(&path)).flatten() {
            Some(header) => _ = schema::known(header.format).map_err(|e| e.in_file(&path))?,
            None if path.exists() => {}
            None => schema::create_file(paths)?,
        }
        let connect = |name: &Path, access: OpenFlags| {
            let db = Connection::open_with_flags(name, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
            // A checkpoint on close would cost each hook four fsyncs: see `write`.
            db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            db.busy_timeout(patience)?;
            let store = Self { db, paths: paths.clone(), patience };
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

/// Even a reader makes a WAL and its index. Where the folder allows neither, and no WAL is there,
/// nobody can be writing and the file is the whole store.
fn uri_without_writing(paths: &Paths) -> Option<String> {
    let path = paths.database();
    let is_whole = !wal_of(&path).metadata().is_ok_and(|wal| wal.len() > 0);
    let escaped = path.to_str()?.replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    (is_whole && !platform::is_writable(&paths.data))
        .then(|| format!("file://{escaped}?immutable=1"))
}
