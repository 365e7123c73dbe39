//! Decides the order in which transcripts are imported, and finds which continues which.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use crate::host::claude::transcript::{self, Copies, TranscriptOutline};
use crate::record::Importer;
use crate::store::Store;
use crate::util::{IoContext, Result};

/// Outlines the transcripts, sorts them by start time, and decides what to do with copied rows.
pub fn make(
    importer: &mut Importer,
    paths: &[PathBuf],
) -> Result<Vec<(TranscriptOutline, Copies)>> {
    let mut outlines = Vec::new();
    for path in paths {
        match TranscriptOutline::read(path).cannot("read", path) {
            Ok(outline) => outlines.push(outline),
            Err(error) => importer.tally.failed(error),
        }
    }
    find_unmarked_copies(importer, &mut outlines)?;
    outlines.sort_by_key(|outline| (outline.start, outline.is_subagent, outline.copied.is_some()));
    link_clears(&mut outlines);
    let sessions = outlines.iter().filter(|outline| !outline.is_subagent);
    let being_imported: HashSet<String> = sessions.map(|outline| outline.session.clone()).collect();
    let decide =
        |outline| copies(importer.store, &outline, &being_imported).map(|how| (outline, how));
    outlines.into_iter().map(decide).collect()
}

/// Finds the forks that older clients did not mark. Of two transcripts that begin alike, the
/// original is the one that the log knows as such, or else the one whose last write is older.
fn find_unmarked_copies(importer: &mut Importer, outlines: &mut [TranscriptOutline]) -> Result<()> {
    let mut ranks = HashMap::new();
    for outline in outlines.iter() {
        let known = importer.store.session(&outline.session)?;
        let is_fork =
            outline.copied.is_some() || known.as_ref().is_some_and(|s| s.continues.is_some());
        let began = known.map(|session| session.first);
        let modified = outline.path.metadata().and_then(|file| file.modified()).ok();
        let rank = (is_fork, began.is_none(), began, modified, outline.bytes);
        ranks.insert(outline.path.clone(), rank);
    }
    outlines.sort_by_key(|outline| (outline.first_row, ranks.get(&outline.path)));
    for group in outlines.chunk_by_mut(|a, b| a.first_row.is_some() && a.first_row == b.first_row) {
        let [first, others @ ..] = &*group else { continue };
        if others.iter().any(|other| other.session != first.session && other.copied.is_none()) {
            let path = first.path.clone();
            if let Err(error) = transcript::mark_copies(group).cannot("find the forks of", &path) {
                importer.tally.failed(error);
            }
        }
    }
    Ok(())
}

/// A session that began with `/clear` continues the one before it in the same process.
fn link_clears(outlines: &mut [TranscriptOutline]) {
    let mut latest: HashMap<String, String> = HashMap::new();
    for outline in outlines.iter_mut().filter(|outline| !outline.is_subagent) {
        let Some(process) = outline.process.clone() else { continue };
        let earlier = latest.insert(process, outline.session.clone());
        outline.follows = earlier.filter(|earlier| *earlier != outline.session);
    }
}

fn copies(
    store: &Store,
    outline: &TranscriptOutline,
    being_imported: &HashSet<String>,
) -> Result<Copies> {
    let imported = |id| store.session(id).map(|known| known.filter(|known| known.imported));
    Ok(match &outline.copied {
        Some(copied) if being_imported.contains(&copied.origin) => Copies::Skip,
        Some(copied) if imported(&copied.origin)?.is_some() => Copies::Skip,
        Some(_) => Copies::Keep,
        // The client deletes old transcripts, so the original may have gone since the last import.
        None => match imported(&outline.session)? {
            Some(known) if known.continues.is_some() && !known.hooked => {
                Copies::SkipBefore(known.first)
            }
            _ => Copies::Keep,
        },
    })
}
