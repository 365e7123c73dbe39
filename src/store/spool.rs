//! The spool holds events while the database is busy or damaged. Each event is one file, named so
//! that the files sort in the order of their events.

use std::fs;
use std::path::{Path, PathBuf};

use crate::config::Paths;
use crate::event::{Draft, Header, Lane};
use crate::redact::{Redacted, Redactor};
use crate::util::{Care, Error, IoContext, Result, files, time};

/// With this many files in the spool, only prompts, notes and compactions are accepted. With twice
/// as many, nothing is.
const SOFT_FILE_LIMIT: usize = 10_000;

/// Adds a draft to the spool. Fails if the spool is full.
pub fn put(paths: &Paths, draft: &Redacted<Draft>) -> Result<()> {
    let folder = paths.spool();
    let is_essential = matches!(draft.body.lane(true), Lane::Talk | Lane::Note | Lane::Cycle);
    let room = if is_essential { 2 * SOFT_FILE_LIMIT } else { SOFT_FILE_LIMIT };
    let waiting: Vec<_> = entries(paths).collect();
    if waiting.len() >= room {
        let message = format!("{} is full", folder.display());
        return Err(Error::new(message).hint("run `hookctl doctor`"));
    }
    // If the clock was set back, the name still sorts after the others.
    let newest = waiting.iter().filter_map(|file| number_of(file)).max();
    let ahead = newest.filter(|&newest| newest > time::now().timestamp_micros());
    let number =
        ahead.map_or(draft.header.time.timestamp_micros(), |ahead| ahead.saturating_add(1));
    let file = folder.join(format!("{number:020}-{}.json", draft.header.id));
    let bytes = serde_json::to_vec(&**draft)?;
    let write = || files::replace(&file, &bytes, Care::Own);
    // Retry, because a process that has just emptied the folder may remove it mid-write.
    write().or_else(|_| write()).or_else(|_| write()).cannot("write to", &folder)
}

/// The number that begins a file's name, which is usually its event's time.
fn number_of(file: &Path) -> Option<i64> {
    file.file_name()?.to_str()?.split_once('-')?.0.parse().ok()
}

/// The headers of the spooled events that sort before this one, the nearest first.
pub fn headers_before(paths: &Paths, header: &Header) -> impl Iterator<Item = Header> {
    let (mut files, own) = (waiting(paths), format!("-{}.json", header.id));
    let at = files.iter().rposition(|file| file.to_string_lossy().ends_with(&own));
    files.truncate(at.unwrap_or(0));
    let earlier = files.into_iter().rev();
    earlier.filter_map(|file| {
        Some(serde_json::from_slice::<Draft>(&fs::read(file).ok()?).ok()?.header)
    })
}

/// The files of the spooled events, oldest first.
pub fn waiting(paths: &Paths) -> Vec<PathBuf> {
    let mut found: Vec<_> = entries(paths).collect();
    found.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    found.sort();
    found
}

/// Reads a spooled event. `None` if another process has already stored it, or if it is unreadable.
/// An unreadable file is renamed to `.broken`, so that it does not block the later ones.
pub fn read(file: &Path, redactor: &Redactor) -> Result<Option<Redacted<Draft>>> {
    let parse = |bytes: Vec<u8>| redactor.draft(serde_json::from_slice(&bytes)?);
    let bytes = files::if_present(fs::read(file)).map_err(Error::from);
    bytes.and_then(|bytes| bytes.map(parse).transpose()).or_else(|error| {
        let aside = file.with_extension("broken");
        fs::rename(file, &aside).cannot("set aside", file)?;
        tracing::warn!(
            "a spooled event cannot be read ({error}); it is kept as {}",
            aside.display()
        );
        Ok(None)
    })
}

/// Deletes spool files. Call it only after their events are committed. A file that survives is
/// harmless, because the store ignores an id that it already has.
pub fn remove(paths: &Paths, taken: &[PathBuf]) {
    if taken.is_empty() {
        return;
    }
    let abandoned = entries(paths).filter(|file| files::is_abandoned(file));
    for file in taken.iter().cloned().chain(abandoned) {
        if let Err(error) = files::if_present(fs::remove_file(&file)).cannot("remove", &file) {
            tracing::warn!("{error}");
        }
    }
    // This fails unless the folder is empty. Removing it helps because every hook lists it, and a
    // folder that was once large stays slow to list.
    let _ = fs::remove_dir(paths.spool());
}

/// Deletes broken and half-written files, because `forget` cannot erase text inside them.
pub fn remove_unreadable(paths: &Paths) -> Result<()> {
    let is_broken = |file: &Path| file.extension().is_some_and(|extension| extension == "broken");
    for file in entries(paths).filter(|file| is_broken(file) || files::is_abandoned(file)) {
        files::if_present(fs::remove_file(&file)).cannot("remove", &file)?;
    }
    Ok(())
}

fn entries(paths: &Paths) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(paths.spool()).into_iter().flatten().flatten().map(|entry| entry.path())
}
