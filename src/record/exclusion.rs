//! Whether the config keeps an event out of the record altogether.

use std::fs;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_128;

use crate::event::{Body, Draft};
use crate::project::Context;
use crate::util::{Care, IoContext, files};

/// Whether the config excludes the draft's place, its session, or any of `folders` (such as the
/// working folder). With no exclusions in the config this touches no file.
pub fn is_excluded(context: &Context, draft: &Draft, folders: &[&Path]) -> bool {
    let exclusions = &context.redactor.exclusions;
    let entry = exclusions
        .entry_for_place(&draft.place)
        .or_else(|| folders.iter().find_map(|folder| exclusions.entry_for(folder)));
    // A session that started in an excluded folder stays excluded after a `cd`, for as long as the
    // config has that entry. An empty file, named by a digest of session and entry, records this.
    let marker = |entry: &str| {
        let key = format!("{}\0{entry}", draft.header.session_id.as_ref()?);
        Some(context.paths.excluded().join(format!("{:032x}", xxh3_128(key.as_bytes()))))
    };
    if let (Some(marker), Body::SessionStarted(_)) = (entry.and_then(marker), &draft.body)
        && let Err(error) = files::replace(&marker, b"", Care::Own).cannot("create", &marker)
    {
        tracing::warn!("this session is excluded only while it stays in its folder: {error}");
    }
    exclusions.has_config_error
        || entry.is_some()
        || exclusions.folder_entries().filter_map(marker).any(|marker| fs::metadata(marker).is_ok())
}
