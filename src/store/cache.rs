//! Results that were worked out from the log or from git, kept in a file for the next reader.

use std::fs;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;
use crate::config::Paths;
use crate::event::Seq;
use crate::util::{Care, IoContext, Result, files};

/// One JSON file in the cache folder.
pub struct Cache(PathBuf);

impl Cache {
    pub fn new(paths: &Paths, folder: &str, name: impl std::fmt::Display) -> Self {
        Self(paths.cache().join(format!("{folder}/{name}.json")))
    }

    /// The saved value. `None` unless this same build saved it, because another build may interpret
    /// the same events differently.
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        let (saved_by, value): (String, T) =
            serde_json::from_slice(&fs::read(&self.0).ok()?).ok()?;
        (saved_by == build_id()).then_some(value)
    }

    /// Saves a value; a failure to write is only logged. `seen` is the number of the store's newest
    /// event from before the value was computed.
    pub fn write(&self, value: &impl Serialize, store: &Store, seen: Seq) -> Result<()> {
        let path = &self.0;
        let bytes = serde_json::to_vec(&(build_id(), value))?;
        if let Err(error) = files::replace(path, bytes, Care::Own) {
            tracing::debug!("{} was not saved: {error}", path.display());
        }
        // If `forget` has emptied the cache meanwhile, this file may have put its text back.
        if store.has_forgotten_since(seen)? {
            files::if_present(fs::remove_file(path)).cannot("remove", path)?;
        }
        Ok(())
    }
}

/// Identifies the running executable. It includes the modification time, because two builds can
/// have the same version and size, as when only a constant was changed.
fn build_id() -> String {
    let program = std::env::current_exe().and_then(fs::metadata).ok();
    let stamp = program.map(|program| (program.len(), program.modified().ok()));
    format!("{} {stamp:?}", env!("CARGO_PKG_VERSION"))
}
