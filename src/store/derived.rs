//! Keeps the writers of derived files (caches, indexes, exports) and `forget` out of each other's
//! way. A writer holds a shared lock from before it reads the log until its file is in place.
//! `forget` erases the text from the log, and then takes the lock alone to clean those files. So
//! whoever read the text has finished before the cleaning, and whoever comes later cannot read it.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::lock::{Lock, Sharing, lock_as};
use crate::config::Paths;
use crate::sys;
use crate::util::{Error, ErrorKind, Result, STDERR_ONLY, files};

/// After this long, a command says what it is waiting for.
const QUIET_WAIT: Duration = Duration::from_secs(2);
/// Long enough for the index of a very large log to be built, or for such a log to be rewritten.
const LOCK_TIMEOUT: Duration = Duration::from_secs(120);

thread_local! {
    /// How many of these locks the thread holds. Only the outermost touches the files, since an
    /// inner one would wait for a `forget` that is waiting for the outer.
    static HELD: Cell<u32> = const { Cell::new(0) };
}

/// The right to write derived files, until it is dropped. Do not hold it while waiting for a person
/// or writing to a pipe.
#[must_use = "the lock is released when this is dropped"]
pub struct DerivedLock {
    _files: Vec<Lock>,
}

impl DerivedLock {
    /// For a command that writes a derived file, or keeps one open. Take it before reading the log.
    pub fn shared(paths: &Paths) -> Result<Self> {
        Self::patiently(paths, Sharing::Shared)
    }

    /// Like [`Self::shared`], for a hook. Fails with [`ErrorKind::Busy`] after `timeout`.
    pub fn shared_within(paths: &Paths, timeout: Duration) -> Result<Self> {
        Self::take(paths, Sharing::Shared, timeout)
    }

    /// For deleting or rewriting derived files. Waits until their writers have finished.
    pub fn exclusive(paths: &Paths) -> Result<Self> {
        Self::patiently(paths, Sharing::Exclusive)
    }

    fn patiently(paths: &Paths, sharing: Sharing) -> Result<Self> {
        match Self::take(paths, sharing, QUIET_WAIT) {
            Err(error) if error.kind == ErrorKind::Busy => {
                tracing::warn!(target: STDERR_ONLY, "{}; waiting for it", error.message);
                Self::take(paths, sharing, LOCK_TIMEOUT)
            }
            taken => taken,
        }
    }

    fn take(paths: &Paths, sharing: Sharing, timeout: Duration) -> Result<Self> {
        let mut files = Vec::new();
        // Nothing can be forgotten in a read-only folder.
        if HELD.get() == 0 && sys::is_writable(&paths.data) {
            let end = Instant::now() + timeout;
            let lock = |path| lock_as(path, sharing, end).map_err(|error| explain(error, sharing));
            let [entry, held] = &paths.derived_locks();
            // Writers only pass through the first lock, and `forget` keeps it. Otherwise a stream
            // of overlapping searches could keep `forget` waiting for ever.
            let entry = lock(entry)?;
            files.push(lock(held)?);
            files.extend((sharing == Sharing::Exclusive).then_some(entry));
        }
        HELD.set(HELD.get() + 1);
        Ok(Self { _files: files })
    }
}

impl Drop for DerivedLock {
    fn drop(&mut self) {
        HELD.set(HELD.get() - 1);
    }
}

fn explain(error: Error, sharing: Sharing) -> Error {
    let message = match sharing {
        _ if error.kind != ErrorKind::Busy => return error,
        Sharing::Shared => "another hookctl is cleaning the caches and exports",
        Sharing::Exclusive => "another hookctl is still searching, exporting or syncing",
    };
    Error::of(ErrorKind::Busy, message).hint("let it finish or stop it")
}

/// Deletes the cache folder, once nobody is using it.
pub fn clear_cache(paths: &Paths) -> Result<()> {
    let _alone = DerivedLock::exclusive(paths)?;
    files::remove_folder(&paths.cache()).map(drop)
}
