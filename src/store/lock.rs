//! A file lock that admits one writer at a time. Waiting here, rather than in SQLite's busy
//! handler, lets the WAL be reset between writers, which keeps it small.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::config::Paths;
use crate::sys;
use crate::util::{Error, ErrorKind, IoContext, Result, files};

/// A file lock, held until it is dropped or the process dies.
pub struct Lock {
    pub(super) file: File,
}

/// Whether others may hold the same lock meanwhile.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sharing {
    Shared,
    Exclusive,
}

/// Takes the store's write lock, waiting at most `timeout`.
pub fn acquire(paths: &Paths, timeout: Duration) -> Result<Lock> {
    lock_file(&paths.write_lock(), Instant::now() + timeout)
}

/// Locks a file, creating it if needed. Fails with [`ErrorKind::Busy`] if it is still held at
/// `end`.
pub fn lock_file(path: &Path, end: Instant) -> Result<Lock> {
    lock_as(path, Sharing::Exclusive, end)
}

pub(super) fn lock_as(path: &Path, sharing: Sharing, end: Instant) -> Result<Lock> {
    let file = files::private_file().read(true).open(path).cannot("open", path)?;
    let try_lock = match sharing {
        Sharing::Shared => fs2::FileExt::try_lock_shared,
        Sharing::Exclusive => fs2::FileExt::try_lock_exclusive,
    };
    let taken = sys::retry_until(end, || match try_lock(&file) {
        Err(error) if error.raw_os_error() == fs2::lock_contended_error().raw_os_error() => {
            Ok(None)
        }
        other => other.map(Some),
    });
    if taken.cannot("lock", path)?.is_none() {
        let message = format!("another process holds {}", path.display());
        return Err(Error::of(ErrorKind::Busy, message).hint("try again when it is done"));
    }
    Ok(Lock { file })
}
