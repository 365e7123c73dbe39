//! The projects and paths that the config keeps out of the record.

use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::config::{self, ExcludeConfig};
use crate::event::Place;
use crate::util::{Error, Result};

const OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: !cfg!(target_os = "macos"),
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// The compiled patterns of the config's `exclude` section.
#[derive(Debug, Clone, Default)]
pub struct Exclusions {
    /// Matched against whole paths: every project, and the paths that begin at `/` or `~`.
    folders: Vec<Pattern>,
    /// Matched against paths relative to the top of their worktree.
    inner: Vec<Pattern>,
    /// The `exclude` section has an error, so any path may have been meant to be excluded.
    pub has_config_error: bool,
}

impl Exclusions {
    /// Compiles the entries. An invalid one is added to `errors` and sets `has_config_error`.
    pub fn new(config: &ExcludeConfig, errors: &mut Vec<Error>) -> Self {
        let mut all = Self { has_config_error: config.is_unknown, ..Self::default() };
        for (key, entries) in [("projects", &config.projects), ("paths", &config.paths)] {
            for entry in entries {
                let is_inner = key == "paths" && !entry.starts_with(['/', '~']);
                match patterns(entry) {
                    Ok(found) if is_inner => all.inner.extend(found),
                    Ok(found) => all.folders.extend(found),
                    Err(error) => {
                        all.has_config_error = true;
                        let message = format!("exclude.{key}, {entry:?}: {}", error.message);
                        errors.push(Error::new(message).hint("correct it"));
                    }
                }
            }
        }
        all
    }

    /// The exclusions that one entry of `exclude.projects` would give.
    pub fn of_folders(entry: &str) -> Result<Self> {
        Ok(Self { folders: patterns(entry)?, ..Self::default() })
    }

    pub fn is_empty(&self) -> bool {
        self.folders.is_empty() && self.inner.is_empty()
    }

    /// The entries that exclude whole folders.
    pub fn folder_entries(&self) -> impl Iterator<Item = &str> {
        self.folders.iter().map(Pattern::as_str)
    }

    /// The entry that excludes this folder, or one above it.
    pub fn entry_for(&self, folder: &Path) -> Option<&str> {
        self.folders.iter().find(|pattern| covers(pattern, folder)).map(Pattern::as_str)
    }

    /// The entry that excludes this place. Excluding a repository excludes all its worktrees.
    pub fn entry_for_place(&self, place: &Place) -> Option<&str> {
        let mut folders = [Some(&place.path), place.repository.as_ref()].into_iter().flatten();
        folders.find_map(|folder| self.entry_for(Path::new(folder)))
    }

    /// Whether a path is excluded. `root` is the top of its worktree.
    pub fn has_path(&self, path: &Path, root: &Path) -> bool {
        if self.is_empty() {
            return false;
        }
        let whole = without_dots(&root.join(path));
        let inside = whole.strip_prefix(root).unwrap_or(&whole);
        self.entry_for(&whole).is_some() || self.inner.iter().any(|pattern| covers(pattern, inside))
    }
}

fn covers(pattern: &Pattern, path: &Path) -> bool {
    path.ancestors().any(|above| pattern.matches_path_with(above, OPTIONS))
}

/// The patterns for one entry: as written, and with symbolic links resolved, because places are
/// recorded by their resolved paths.
fn patterns(entry: &str) -> Result<Vec<Pattern>> {
    // A pattern for a folder already covers everything below it.
    let entry = entry.strip_suffix("/**").unwrap_or(entry);
    let path = match Path::new(entry).strip_prefix("~") {
        Ok(below) => config::home()?.join(below),
        Err(_) if entry.trim().is_empty() => return Err(Error::new("it is empty")),
        Err(_) => Path::new("**").join(entry),
    };
    let path = without_dots(&path);
    let mut found =
        vec![Pattern::new(&path.to_string_lossy()).map_err(|error| Error::new(error.msg))?];
    let resolved =
        |above: &Path| Some((above.canonicalize().ok()?, path.strip_prefix(above).ok()?));
    if let Some((real, rest)) = path.ancestors().filter(|path| path.has_root()).find_map(resolved) {
        let real = without_dots(&Path::new(&Pattern::escape(&real.to_string_lossy())).join(rest));
        found.extend(Pattern::new(&real.to_string_lossy()).ok().filter(|_| real != path));
    }
    Ok(found)
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_covers_what_is_below_it_and_no_namesake() {
        let list = |entries: &[&str]| entries.iter().map(|&entry| entry.to_owned()).collect();
        let config = ExcludeConfig {
            projects: list(&["/clients/acme/", "nda-*"]),
            paths: list(&["private/**", "*.key", "./hr/pay.csv"]),
            ..ExcludeConfig::default()
        };
        let exclusions = Exclusions::new(&config, &mut Vec::new());
        let has = |path| exclusions.has_path(Path::new(path), Path::new("/private/app"));
        for path in [
            "/clients/acme/a/b",
            "../../clients/acme",
            "/x/nda-1/y",
            "a/private/b",
            "a.key",
            "hr/pay.csv",
        ] {
            assert!(has(path), "{path}");
        }
        for path in ["/clients/acme2", "/private/app/main.rs", "privateer", "a.keys", "pay.csv"] {
            assert!(!has(path), "{path}");
        }
    }
}
