//! Reading and writing whole documents, which may be other people's.

use std::fs;
use std::path::Path;

use super::error::{Error, IoContext, Result};
use super::files;

const LARGEST_BYTES: u64 = 256 << 20;

pub fn read(path: &Path) -> Result<String> {
    let refuse = |why: &str, remedy| Err(Error::new(why).in_file(path).hint(remedy));
    let file = fs::metadata(path).cannot("read", path)?;
    if !file.is_file() {
        return refuse("it is not a file", "check the path");
    } else if file.len() > LARGEST_BYTES {
        return refuse("it is larger than 256 MB", "split it");
    }
    let bytes = fs::read(path).cannot("read", path)?;
    let text = files::decode(&bytes);
    let is_wide = bytes.iter().take(4).any(|byte| matches!(byte, 0 | 0xfe | 0xff));
    match text.split_once('\u{fffd}') {
        Some((before, _)) if !is_wide && str::from_utf8(&bytes).is_err() => {
            let line = before.matches('\n').count() + 1;
            Err(Error::new(format!("{}:{line}: it is neither UTF-8 nor UTF-16", path.display()))
                .hint("save it as UTF-8"))
        }
        _ => Ok(text),
    }
}

pub fn read_if_present(path: &Path) -> Result<Option<String>> {
    is_present(path).then(|| read(path)).transpose()
}

/// Even as a link that leads nowhere.
pub fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Replaces a file in one step. It keeps its mode; a new one is private.
pub fn write(path: &Path, text: &str) -> Result<()> {
    let old = fs::metadata(path).ok();
    files::replace_private(path, text.as_bytes()).cannot("write", path)?;
    old.map_or(Ok(()), |old| fs::set_permissions(path, old.permissions()).cannot("write", path))
}
