//! The state saved between syncs: the remote, the key's path, and the progress so far.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::ranges::Ranges;
use super::{Address, Manifest};
use crate::config::Paths;
use crate::event::{EventId, PlaceId, Seq};
use crate::util::{Care, Error, IoContext, Result, files};

#[derive(Serialize, Deserialize)]
pub struct State {
    pub remote: Address,
    pub key: Option<PathBuf>,
    #[serde(default)]
    pub progress: Progress,
}

/// What earlier syncs read and sent. It is safe to discard: the next sync then reads the whole
/// branch and rebuilds it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The commit whose segments have all been read.
    pub tip: Option<String>,
    /// The manifest at that commit.
    pub manifest: Option<Manifest>,
    /// The events that need no sending, because the remote has them or they are excluded.
    pub settled: Ranges,
    /// The excluded places whose events were not sent.
    pub held: BTreeSet<PlaceId>,
    /// The store's newest event when this was saved. If that event now has another number, the
    /// store was restored or rebuilt, and `settled` is no longer valid.
    pub anchor: Option<(Seq, EventId)>,
    /// The latest time in a segment's name, in microseconds. Segments are read in the order of
    /// their names, so the next one gets a later time whatever the clock says.
    pub latest_segment: i64,
}

fn file(paths: &Paths) -> PathBuf {
    paths.sync().join("state.json")
}

impl State {
    pub fn load(paths: &Paths) -> Result<Option<Self>> {
        let path = file(paths);
        let bytes = files::if_present(fs::read(&path)).cannot("read", &path)?;
        // The parser's own message could quote the remote's credentials.
        bytes.map(|bytes| serde_json::from_slice(&bytes)).transpose().map_err(|_| {
            Error::new("it is damaged")
                .in_file(&path)
                .hint("delete it, and name the remote and any key again; no event is lost")
        })
    }

    pub fn save(&self, paths: &Paths) -> Result<()> {
        let path = file(paths);
        files::replace(&path, serde_json::to_vec(self)?, Care::Own).cannot("write", &path)
    }
}
