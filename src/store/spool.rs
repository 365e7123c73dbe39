//! Where an event waits when the database cannot take it: a file each, named to sort by time.

use std::fs;
use std::path::{Path, PathBuf};

use crate::config::Paths;
use crate::error::{Error, IoContext, Result};
use crate::event::{Draft, Lane};
use crate::redact::Redacted;
use crate::{diag, files};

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
    let name = format!("{:020}-{}.json", draft.header.time.timestamp_micros(), draft.header.id);
    files::replace_private(&folder.join(name), &serde_json::to_vec(&**draft)?)
        .cannot("write to", &folder)
}

/// The files that wait, oldest first.
pub fn waiting(paths: &Paths) -> Vec<PathBuf> {
    let entries = fs::read_dir(paths.spool()).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries.map(|entry| entry.path()).collect();
    found.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    found.sort();
    found
}

/// `None` if another process has taken the file in, or if it is broken and was set aside.
pub fn read(file: &Path) -> Result<Option<Draft>> {
    let Some(bytes) = files::if_present(fs::read(file)).cannot("read", file)? else {
        return Ok(None);
    };
    serde_json::from_slice(&bytes).or_else(|error| {
        let aside = file.with_extension("broken");
        fs::rename(file, &aside).cannot("set aside", file)?;
        diag::warn(format!(
            "a spooled event cannot be read ({error}); it is kept as {}",
            aside.display()
        ));
        Ok(None)
    })
}

/// Only once they are committed. A file that outlives this is known again by its id.
pub fn remove(taken: &[PathBuf]) {
    for file in taken {
        if let Err(error) = files::if_present(fs::remove_file(file)).cannot("remove", file) {
            diag::warn(error);
        }
    }
}

/// Deletes what was set aside or left half written, as no order to forget can reach into that.
pub fn remove_unreadable(paths: &Paths) -> Result<()> {
    for file in leftovers(paths) {
        files::if_present(fs::remove_file(&file)).cannot("remove", &file)?;
    }
    Ok(())
}

/// Files that are not events, apart from those that a running hook is still writing.
fn leftovers(paths: &Paths) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(paths.spool()).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|file| {
        file.extension().is_some_and(|extension| extension == "broken") || files::is_abandoned(file)
    })
}
