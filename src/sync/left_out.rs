//! Which places' events stay on this machine.

use std::collections::HashSet;
use std::path::Path;

use crate::event::PlaceId;
use crate::git;
use crate::project::Context;
use crate::redact::Exclusions;
use crate::store::{KnownPlace, Store};
use crate::util::error::{Error, Result};

pub struct Unsent<'a> {
    /// Every place of every project that an entry touches.
    pub places: HashSet<PlaceId>,
    /// The entries of `exclude.sync` that touch none, which may be misspelt.
    pub idle: Vec<&'a str>,
}

pub fn find<'a>(context: &'a Context, store: &Store) -> Result<Unsent<'a>> {
    let known = store.all_places()?;
    // What is no longer recorded may have been before, and is as private.
    let is_unrecorded = |place: &&KnownPlace| {
        context.redactor.exclusions.entry_for_place(&place.evidence).is_some()
    };
    let mut projects: HashSet<_> = known.iter().filter(is_unrecorded).map(|p| p.project).collect();
    let mut idle = Vec::new();
    for entry in &context.config.exclude.sync {
        let rule = |entry: &str| {
            Exclusions::of_folders(entry).map_err(|fault| {
                let error = Error::new(format!("exclude.sync, {entry:?}: {}", fault.message));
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
        idle.extend(covered.peek().is_none().then_some(entry.as_str()));
        projects.extend(covered.map(|place| place.project));
    }
    let places = known.iter().filter(|place| projects.contains(&place.project));
    Ok(Unsent { places: places.map(|place| place.id).collect(), idle })
}
