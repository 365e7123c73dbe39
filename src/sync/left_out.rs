//! Finds the places whose events are excluded from sync.

use std::collections::HashSet;
use std::path::Path;

use crate::event::PlaceId;
use crate::git;
use crate::project::Context;
use crate::redact::Exclusions;
use crate::store::{KnownPlace, Store};
use crate::util::{Error, Result};

pub struct Excluded<'a> {
    /// Every place of every project that an exclusion matches.
    pub places: HashSet<PlaceId>,
    /// The entries of `exclude.sync` that match no place, and so may be misspelt.
    pub unmatched: Vec<&'a str>,
}

pub fn find<'a>(context: &'a Context, store: &Store) -> Result<Excluded<'a>> {
    let known = store.all_places()?;
    // A place that is excluded from recording may have older events, which are just as private.
    let is_unrecorded = |place: &&KnownPlace| {
        context.redactor.exclusions.entry_for_place(&place.evidence).is_some()
    };
    let mut projects: HashSet<_> = known.iter().filter(is_unrecorded).map(|p| p.project).collect();
    let mut unmatched = Vec::new();
    for entry in &context.config.exclude.sync {
        let rule = |entry: &str| {
            Exclusions::of_folders(entry).map_err(|cause| {
                let error = Error::new(format!("exclude.sync, {entry:?}: {}", cause.message));
                error.in_file(&context.paths.config).hint("correct it")
            })
        };
        let remote = git::normalise_remote(entry).unwrap_or_else(|| entry.to_lowercase());
        let (by_folder, by_remote) = (rule(entry)?, rule(remote.trim_end_matches(".git"))?);
        let is_covered = |KnownPlace { evidence, .. }: &&KnownPlace| {
            by_folder.entry_for_place(evidence).is_some()
                || evidence.remote.iter().any(|name| by_remote.entry_for(Path::new(name)).is_some())
        };
        let mut covered = known.iter().filter(is_covered).peekable();
        if covered.peek().is_none() {
            unmatched.push(entry.as_str());
        }
        projects.extend(covered.map(|place| place.project));
    }
    let places = known.iter().filter(|place| projects.contains(&place.project));
    Ok(Excluded { places: places.map(|place| place.id).collect(), unmatched })
}
