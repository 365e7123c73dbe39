//! Reading and writing files the careful way.

use std::fs::{self};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use super::error::{IoContext, Result};
use crate::sys;
pub use crate::sys::{create_private_dir, private_file};

/// Whose file is being replaced, which decides how much care it gets.
#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    /// One of hookctl's own. It is always private.
    Own,
    /// One that can be exported again. It keeps its mode and owner; a new one is private.
    Export,
    /// The user's. As an export, and also flushed to the disk before it replaces the old one.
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
    pid().is_some_and(|pid| !crate::sys::process_exists(pid))
}

/// Deletes a folder of ours with all that is in it, and says whether it was there.
pub fn remove_folder(path: &Path) -> Result<bool> {
    Ok(if_present(fs::remove_dir_all(path)).cannot("remove", path)?.is_some())
}

/// Removes what killed processes left of [`replace`] below our own `folder`, and counts it.
pub fn remove_leftovers(folder: &Path) -> usize {
    const STILL_IN_USE: Duration = Duration::from_secs(60);
    let remove = |entry: fs::DirEntry| {
        let (path, about) = (entry.path(), entry.metadata().ok()?);
        if about.is_dir() {
            return Some(remove_leftovers(&path));
        }
        let is_stale =
            path.extension()? == "tmp" && about.modified().ok()?.elapsed().ok()? > STILL_IN_USE;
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
