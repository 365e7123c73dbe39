//! Replacing files atomically, and cleaning up after writers that were killed.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use super::{IoContext, Result};
use crate::sys;
pub use crate::sys::{create_private_dir, private_file};

/// How [`replace`] treats a file's permissions, and whether it flushes the file to disk.
#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    /// One of hookctl's own files. Only its owner can read it.
    Own,
    /// A file that can be exported again. It keeps its mode and owner; a new one is private.
    Export,
    /// One of the user's files. Like `Export`, but flushed to disk before it replaces the old one.
    Durable,
    /// As `Durable`, but a new one may be read by others.
    Shared,
}

/// Replaces a file in one step, so that no reader sees half of it.
pub fn replace(path: &Path, bytes: impl AsRef<[u8]>, care: Care) -> io::Result<()> {
    let is_durable = matches!(care, Care::Durable | Care::Shared);
    let folder = path.parent().unwrap_or(Path::new("."));
    if is_durable {
        fs::create_dir_all(folder)?
    } else {
        create_private_dir(folder)?
    }
    let old = if care == Care::Own { None } else { if_present(fs::metadata(path))? };
    // The writer's process id is in the name, for `is_abandoned`.
    let (stem, suffix) =
        (path.file_stem().unwrap_or_default(), format!(".{}.tmp", std::process::id()));
    let mode = sys::new_file_permissions(care == Care::Shared && old.is_none());
    let mut new = tempfile::Builder::new()
        .prefix(stem)
        .suffix(&suffix)
        .permissions(mode)
        .tempfile_in(folder)?;
    new.as_file_mut().write_all(bytes.as_ref())?;
    if let Some(old) = old {
        if let Err(error) = sys::copy_owner(&old, new.as_file()) {
            tracing::warn!("cannot keep the owner of {}: {error}", path.display());
        }
        new.as_file().set_permissions(old.permissions())?;
    }
    if is_durable {
        new.as_file().sync_all()?;
    }
    new.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Whether this is a temporary file of [`replace`] whose writer has died.
pub fn is_abandoned(path: &Path) -> bool {
    let pid = || path.to_str()?.strip_suffix(".tmp")?.rsplit_once('.')?.1.parse().ok();
    pid().is_some_and(|pid| !sys::process_exists(pid))
}

/// Deletes a folder of ours with all that is in it, and says whether it was there.
pub fn remove_folder(path: &Path) -> Result<bool> {
    Ok(if_present(fs::remove_dir_all(path)).cannot("remove", path)?.is_some())
}

/// Removes the temporary files of [`replace`] that killed processes left below `folder`, and
/// returns their number. `folder` must be hookctl's own: any old `.tmp` file in it is removed.
pub fn remove_leftovers(folder: &Path) -> usize {
    const MIN_AGE: Duration = Duration::from_secs(60);
    let remove = |entry: fs::DirEntry| {
        let (path, metadata) = (entry.path(), entry.metadata().ok()?);
        if metadata.is_dir() {
            return Some(remove_leftovers(&path));
        }
        let is_stale =
            path.extension()? == "tmp" && metadata.modified().ok()?.elapsed().ok()? > MIN_AGE;
        (is_stale && fs::remove_file(path).is_ok()).then_some(1)
    };
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(remove).sum()
}

/// Turns "no such file" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
