//! Remembers that a session lost events, so that the user is told once and the next briefing
//! mentions the gap.
//!
//! Writing to the data folder has just failed, so the markers are empty files in the temporary
//! folder. Those can be created even on most full disks.

use std::fs;
use std::path::PathBuf;

use crate::config::Paths;
use crate::event::Place;
use crate::sys;
use crate::util::{Error, Time, files};

/// The paths of one session's markers: that events were lost, and that the user was told.
pub struct Gap {
    lost: PathBuf,
    reported: PathBuf,
}

impl Gap {
    pub fn of(paths: &Paths, session: &str) -> Self {
        let owner = format!("{}\0{session}", paths.data.display());
        let name = format!("hookctl-{:032x}", xxhash_rust::xxh3::xxh3_128(owner.as_bytes()));
        let marker = |what| std::env::temp_dir().join(&name).with_extension(what);
        Self { lost: marker("lost"), reported: marker("told") }
    }

    /// For lost events that name no session: the gap of whichever session is next briefed in the
    /// worktree or folder `place`.
    pub fn in_place(paths: &Paths, place: &Place) -> Self {
        Self::of(paths, &format!("\0{}", place.path))
    }

    /// Notes that an event was lost. If the marker cannot be created, only SessionStart reports the
    /// problem, and only while it lasts.
    pub fn open(&self) {
        let _ = files::private_file().create_new(true).open(&self.lost);
    }

    /// Whether the caller should tell the user of the gap. Only the first caller gets true.
    pub fn claim_report(&self) -> bool {
        files::private_file().create_new(true).open(&self.reported).is_ok()
    }

    /// When the first event was lost, if any was. The gap is then no longer remembered.
    pub fn close(&self) -> Option<Time> {
        let marker = fs::symlink_metadata(&self.lost).ok()?;
        // Other users can write to the temporary folder too.
        if !sys::is_owned_by_us(&marker) {
            return None;
        }
        let _ = [&self.lost, &self.reported].map(fs::remove_file);
        marker.modified().ok().map(Time::from)
    }
}

/// The message that tells the user that events are being lost.
pub fn nothing_is_recorded(error: &Error) -> String {
    format!("Nothing is being recorded: {error}")
}
