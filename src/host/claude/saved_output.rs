//! The file in which the client saves an output that is too long for a payload.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::sys;

/// Enough for a test runner's list of failures and its verdict.
const MAX_READ_BYTES: u64 = 256 * 1024;

/// The output with its real end. `start` is the part that the payload holds. `None` if the file is
/// gone, as it usually is for an old transcript, or is not one of the client's.
pub fn complete(start: &str, file: &Path) -> Option<String> {
    if !file.is_absolute() || !file.parent()?.ends_with("tool-results") {
        return None;
    }
    match read_end(file) {
        Ok((0, whole)) => Some(whole).filter(|whole| whole.len() >= start.len()),
        Ok((_, end)) => Some(format!("{start}\n[… cut …]\n{}", end.split_once('\n')?.1)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => {
            tracing::warn!("an output's end is not recorded: {}: {error}", file.display());
            None
        }
    }
}

/// The end of a file, and the offset at which that begins.
fn read_end(path: &Path) -> io::Result<(u64, String)> {
    let mut file = sys::open_plain_file(path)?;
    let from = file.metadata()?.len().saturating_sub(MAX_READ_BYTES);
    file.seek(SeekFrom::Start(from))?;
    let mut bytes = Vec::new();
    file.take(MAX_READ_BYTES).read_to_end(&mut bytes)?;
    Ok((from, String::from_utf8_lossy(&bytes).into_owned()))
}
