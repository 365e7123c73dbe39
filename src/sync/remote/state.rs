//! What one sync leaves for the next: the remote, the key's path, and how far things have come.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::ranges::Ranges;
use super::{Address, Manifest};
use crate::config::Paths;
use crate::event::{EventId, PlaceId, Seq};
use crate::util::error::{Error, IoContext, Result};
use crate::util::files::{self, Care};

#[derive(Serialize, Deserialize)]
pub struct State {
    pub remote: Address,
    pub key: Option<PathBuf>,
    #[serde(default)]
    pub progress: Progress,
}

/// It only saves work. Without it a sync reads the whole branch, and so learns it all again.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The commit whose segments have all been read.
    pub tip: Option<String>,
    /// As of that commit.
    pub manifest: Option<Manifest>,
    /// The events that the remote has, or that are not to go there.
    pub settled: Ranges,
    /// The places whose events were kept back.
    pub held: BTreeSet<PlaceId>,
    /// The store's newest event. A store that was restored or rebuilt numbers its events anew.
    pub anchor: Option<(Seq, EventId)>,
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
