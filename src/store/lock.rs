//! One writer at a time. Taking turns here, rather than in SQLite's busy handler, lets the WAL be
//! reset between writers and so keeps it small.

use std::fs::File;
use std::path::Path;
use std::time::Instant;

use crate::config::Paths;
use crate::sys;
use crate::util::error::{Error, ErrorKind, IoContext, Result};
use crate::util::files;

/// Held until dropped, or until the process dies.
pub struct Lock {
    pub(super) file: File,
}

pub fn acquire(paths: &Paths, end: Instant) -> Result<Lock> {
    lock_file(&paths.write_lock(), end)
}

pub fn lock_file(path: &Path, end: Instant) -> Result<Lock> {
    let file = files::private_file().read(true).open(path).cannot("open", path)?;
    let taken = sys::retry_until(end, || match fs2::FileExt::try_lock_exclusive(&file) {
        Err(error) if error.raw_os_error() == fs2::lock_contended_error().raw_os_error() => {
            Ok(None)
        }
        other => other.map(Some),
    });
    match taken.cannot("lock", path)? {
        Some(()) => Ok(Lock { file }),
        None => {
            Err(Error::of(ErrorKind::Busy, format!("another process holds {}", path.display()))
                .hint("try again when it is done"))
        }
    }
}
