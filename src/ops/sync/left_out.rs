//! Which places' events stay on this machine, by the config's `sync.exclude`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::config::home;
use crate::error::Result;
use crate::event::{Place, PlaceId};
use crate::git;
use crate::store::Store;

/// An entry names a folder or a remote, and all that is below it.
enum Rule {
    /// As written, and with its links followed.
    Folder([PathBuf; 2]),
    Remote(PathBuf),
}

impl Rule {
    fn parse(entry: &str) -> Result<Self> {
        let folder = match Path::new(entry).strip_prefix("~") {
            Ok(below) => home()?.join(below),
            Err(_) if entry.starts_with('/') => entry.into(),
            Err(_) => {
                let name = git::normalise_remote(entry).unwrap_or_else(|| entry.to_lowercase());
                return Ok(Self::Remote(name.trim_end_matches(".git").into()));
            }
        };
        Ok(Self::Folder([folder.canonicalize().unwrap_or_else(|_| folder.clone()), folder]))
    }

    fn covers(&self, place: &Place) -> bool {
        let is_below = |path: &String, top: &PathBuf| Path::new(path).starts_with(top);
        match self {
            Self::Remote(top) => place.remote.iter().any(|remote| is_below(remote, top)),
            // A worktree can lie anywhere, and be the only place that the log knows.
            Self::Folder(tops) => (place.repository.iter().chain([&place.path]))
                .any(|path| tops.iter().any(|top| is_below(path, top))),
        }
    }
}

pub struct LeftOut<'a> {
    /// Every place of every project that an entry touches.
    pub places: HashSet<PlaceId>,
    /// The entries that touch none, which may be misspelt.
    pub idle: Vec<&'a str>,
}

pub fn find<'a>(entries: &'a [String], store: &Store) -> Result<LeftOut<'a>> {
    let known = store.all_places()?;
    let (mut projects, mut idle) = (HashSet::new(), Vec::new());
    for entry in entries {
        let rule = Rule::parse(entry)?;
        let mut covered = known.iter().filter(|place| rule.covers(&place.evidence)).peekable();
        idle.extend(covered.peek().is_none().then_some(entry.as_str()));
        projects.extend(covered.map(|place| place.project));
    }
    let places = known.iter().filter(|place| projects.contains(&place.project));
    Ok(LeftOut { places: places.map(|place| place.id).collect(), idle })
}
