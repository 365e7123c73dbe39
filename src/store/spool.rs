//! Where an event waits when the database cannot take it: a file each, named to sort by time.

use std::fs;
use std::path::{Path, PathBuf};

use crate::config::Paths;
use crate::event::{Draft, Header, Lane};
use crate::redact::{Redacted, Redactor};
use crate::util::error::{Error, IoContext, Result};
use crate::util::files::{self, Care};

/// Past this many files only prompts, notes and compactions are kept, and past twice as many,
/// nothing.
const CROWDED: usize = 10_000;

pub fn put(paths: &Paths, draft: &Redacted<Draft>) -> Result<()> {
    let folder = paths.spool();
    let is_vital = matches!(draft.body.lane(true), Lane::Talk | Lane::Note | Lane::Cycle);
    let room = if is_vital { 2 * CROWDED } else { CROWDED };
    if fs::read_dir(&folder).is_ok_and(|entries| entries.count() >= room) {
        return Err(
            Error::new(format!("{} is full", folder.display())).hint("run `hookctl doctor`")
        );
    }
    let (file, bytes) = (file_for(paths, &draft.header), serde_json::to_vec(&**draft)?);
    let write = || files::replace(&file, &bytes, Care::Own);
    // Whoever emptied the folder may remove it just as it is found to be there.
    write().or_else(|_| write()).or_else(|_| write()).cannot("write to", &folder)
}

fn file_for(paths: &Paths, header: &Header) -> PathBuf {
    paths.spool().join(format!("{:020}-{}.json", header.time.timestamp_micros(), header.id))
}

/// Of the events that wait before this one, the nearest first.
pub fn headers_before(paths: &Paths, header: &Header) -> impl Iterator<Item = Header> {
    let own = file_for(paths, header);
    let earlier = waiting(paths).into_iter().rev().filter(move |file| *file < own);
    earlier.filter_map(|file| {
        Some(serde_json::from_slice::<Draft>(&fs::read(file).ok()?).ok()?.header)
    })
}

/// The files that wait, oldest first.
pub fn waiting(paths: &Paths) -> Vec<PathBuf> {
    let mut found: Vec<_> = entries(paths).collect();
    found.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    found.sort();
    found
}

/// `None` if another process has taken the file in, or if it is broken and was set aside: one bad
/// file must not hold up all that come after it.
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

/// Only once they are committed. A file that outlives this is known again by its id.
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
    // Only if it is empty. Every hook looks for it, and a folder that once was large stays slow.
    let _ = fs::remove_dir(paths.spool());
}

/// Deletes what was set aside or left half written, as no order to forget can reach into that.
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
