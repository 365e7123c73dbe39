//! Results that were worked out from the log or from git, kept in a file for the next reader.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{DerivedLock, Store};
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
        let saved = match DerivedLock::shared_within(&store.paths, Duration::ZERO) {
            // The value was computed without the lock, so it may hold text that is forgotten now.
            Ok(_lock) if store.has_pending() || store.has_forgotten_since(seen)? => Ok(()),
            Ok(_lock) => {
                let bytes = serde_json::to_vec(&(build_id(), value))?;
                // ext4 writes a file out at once when it replaces another, which costs as much as
                // a whole hook. A reader that finds no file only works the value out again.
                let _ = fs::remove_file(&self.0);
                files::replace(&self.0, bytes, Care::Own).cannot("write", &self.0)
            }
            Err(error) => Err(error),
        };
        if let Err(error) = saved {
            tracing::debug!("{} was not saved: {error}", self.0.display());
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
