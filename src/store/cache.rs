//! Results that were worked out from the log, kept in the cache for the next reader.

use std::fs;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;
use crate::diag;
use crate::event::Seq;
use crate::util::error::{IoContext, Result};
use crate::util::files;

/// `None` unless this very program saved it: another may read the same events differently.
pub fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let (saved_by, value): (String, T) = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    (saved_by == build()).then_some(value)
}

/// `seen` was the store's newest event before the work began.
pub fn write(path: &Path, value: &impl Serialize, store: &Store, seen: Seq) -> Result<()> {
    if let Err(error) = files::replace_private(path, &serde_json::to_vec(&(build(), value))?) {
        diag::debug(format_args!("{} was not saved: {error}", path.display()));
    }
    // `forget` may have emptied the cache since.
    if store.has_forgotten_since(seen)? {
        files::if_present(fs::remove_file(path)).cannot("remove", path)?;
    }
    Ok(())
}

/// The version alone would not tell two builds from a checkout apart.
fn build() -> String {
    let size = std::env::current_exe().and_then(fs::metadata).map_or(0, |program| program.len());
    format!("{} {size}", env!("CARGO_PKG_VERSION"))
}
