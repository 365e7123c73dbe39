//! Reading and writing files the careful way.

use std::fs::{self};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use super::error::{IoContext, Result};
use crate::sys;
pub use crate::sys::{create_private_dir, private_file};

/// Replaces one of our own files in one step, so that no reader sees half of it.
pub fn replace_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        create_private_dir(folder)?;
    }
    let temporary = path.with_extension(format!("{}.tmp", std::process::id()));
    let written = private_file()
        .truncate(true)
        .open(&temporary)
        .and_then(|mut file| file.write_all(bytes))
        .and_then(|()| fs::rename(&temporary, path));
    if written.is_err() {
        let _ = fs::remove_file(&temporary);
    }
    written
}

/// Replaces a file in one step, keeping its mode and owner. A new one is private unless `shared`.
pub fn replace_durably(path: &Path, text: &str, shared: bool) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let old = if_present(fs::metadata(path))?;
    let mode = sys::new_file_permissions(shared && old.is_none());
    let mut new = tempfile::Builder::new().permissions(mode).tempfile_in(folder)?;
    new.write_all(text.as_bytes())?;
    if let Some(old) = old {
        if let Err(error) = sys::copy_owner(&old, new.as_file()) {
            crate::diag::warn(format_args!("cannot keep the owner of {}: {error}", path.display()));
        }
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Whether this is a temporary file of [`replace_private`] whose writer has died.
pub fn is_abandoned(path: &Path) -> bool {
    let pid = || path.to_str()?.strip_suffix(".tmp")?.rsplit_once('.')?.1.parse().ok();
    pid().is_some_and(|pid| !crate::sys::process_exists(pid))
}

/// Deletes a folder of ours with all that is in it, and says whether it was there.
pub fn remove_folder(path: &Path) -> Result<bool> {
    Ok(if_present(fs::remove_dir_all(path)).cannot("remove", path)?.is_some())
}

/// Removes what killed processes left of [`replace_private`] below our own `folder`, and counts it.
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

/// Text as editors save it: UTF-8 or UTF-16, with or without a byte-order mark, LF or CRLF.
pub fn decode(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=255, 0, 1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=255, 0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    if text.contains('\n') { text.replace("\r\n", "\n") } else { text.replace('\r', "\n") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_decodes_to_the_same_text() {
        let units = || "\u{feff}a = \"é\"\r\n".encode_utf16();
        let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
        for bytes in [&little, &little[2..], &big, &big[2..], "\u{feff}a = \"é\"\r\n".as_bytes()] {
            assert_eq!(decode(bytes), "a = \"é\"\n");
        }
    }
}
