//! Detects the format of each path, and searches folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::ImportFormat;
use crate::exchange::InputPath;
use crate::record::Tally;
use crate::util::{Error, IoContext, Result};

/// Returns one list of paths for each of `formats`, in the same order.
pub fn sort_by_format(
    paths: &[PathBuf],
    formats: &[ImportFormat],
    tally: &mut Tally,
) -> Vec<Vec<PathBuf>> {
    let found = vec![Vec::new(); formats.len()];
    let mut search = FolderWalk { formats, tally, found, seen: HashSet::new() };
    search.visit_all(paths, true);
    search.found
}

struct FolderWalk<'a> {
    formats: &'a [ImportFormat],
    tally: &'a mut Tally,
    found: Vec<Vec<PathBuf>>,
    /// Canonical paths already visited, as a path may be named twice and links may form a loop.
    seen: HashSet<PathBuf>,
}

impl FolderWalk<'_> {
    /// `was_named` is true for paths that the user gave: only those must be of a known format.
    fn visit_all(&mut self, paths: &[PathBuf], was_named: bool) {
        for path in paths {
            if let Err(error) = self.visit(path, was_named) {
                self.tally.failed(error);
            }
        }
    }

    fn visit(&mut self, path: &Path, was_named: bool) -> Result<()> {
        let source = InputPath::open(path)?;
        if !self.seen.insert(path.canonicalize().cannot("read", path)?) {
            return Ok(());
        }
        let mut formats = self.formats.iter().zip(&mut self.found);
        match formats.find(|(format, _)| (format.recognises)(&source)) {
            Some((_, paths)) => paths.push(path.to_owned()),
            None if source.is_folder => self.visit_all(&source.children()?, false),
            None if was_named => return Err(self.unknown(&source)),
            None => self.tally.passed_over += 1,
        }
        Ok(())
    }

    fn unknown(&self, source: &InputPath) -> Error {
        let names: Vec<_> = self.formats.iter().map(|format| format.name).collect();
        source.unknown(&format!("import reads: {}", names.join(", ")))
    }
}
