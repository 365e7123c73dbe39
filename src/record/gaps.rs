//! Remembers that a session's events could be kept nowhere, so that the user is told once and the
//! next briefing admits the gap.
//!
//! The data folder has just failed, so the marks are empty files in the temporary folder: those
//! can be made even on most full disks.

use std::fs;
use std::path::PathBuf;

use crate::config::Paths;
use crate::sys;
use crate::util::error::Error;
use crate::util::files;
use crate::util::time::Time;

pub struct Gap {
    lost: PathBuf,
    told: PathBuf,
}

impl Gap {
    pub fn of(paths: &Paths, session: &str) -> Self {
        let owner = format!("{}\0{session}", paths.data.display());
        let name = format!("hookctl-{:032x}", xxhash_rust::xxh3::xxh3_128(owner.as_bytes()));
        let mark = |what| std::env::temp_dir().join(&name).with_extension(what);
        Self { lost: mark("lost"), told: mark("told") }
    }

    /// Without a mark only starts tell of the fault, and only while it lasts.
    pub fn open(&self) {
        let _ = files::private_file().create_new(true).open(&self.lost);
    }

    /// True for one caller only.
    pub fn claim_report(&self) -> bool {
        files::private_file().create_new(true).open(&self.told).is_ok()
    }

    /// When the first event was lost, if any was. The gap is then no longer remembered.
    pub fn close(&self) -> Option<Time> {
        let mark = fs::symlink_metadata(&self.lost).ok()?;
        // Others can write to that folder too.
        if !sys::is_owned_by_us(&mark) {
            return None;
        }
        let _ = [&self.lost, &self.told].map(fs::remove_file);
        mark.modified().ok().map(Time::from)
    }
}

pub fn nothing_is_recorded(error: &Error) -> String {
    format!("Nothing is being recorded: {error}")
}
