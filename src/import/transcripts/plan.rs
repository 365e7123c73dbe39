//! The order of the transcripts, and how they hang together.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use crate::host::claude::transcript::{self, Copies, TranscriptOutline};
use crate::record::Importer;
use crate::store::Store;
use crate::util::error::{IoContext, Result};

/// By their start.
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
    let at_hand: HashSet<String> = sessions.map(|outline| outline.session.clone()).collect();
    let decide = |outline| Ok((copies(importer.store, &outline, &at_hand)?, outline));
    outlines.into_iter().map(|outline| decide(outline).map(|(how, it)| (it, how))).collect()
}

/// Of two transcripts that begin alike, the original is the one that the log knows as such, or
/// else the one that was left first.
fn find_unmarked_copies(importer: &mut Importer, outlines: &mut [TranscriptOutline]) -> Result<()> {
    let mut ranks = HashMap::new();
    for outline in outlines.iter() {
        let known = importer.store.session(&outline.session)?;
        let is_fork =
            outline.copied.is_some() || known.as_ref().is_some_and(|s| s.continues.is_some());
        let began = known.map(|session| session.first);
        let modified = outline.path.metadata().and_then(|file| file.modified()).ok();
        ranks.insert(
            outline.path.clone(),
            (is_fork, began.is_none(), began, modified, outline.bytes),
        );
    }
    outlines.sort_by_key(|outline| (outline.first_row, ranks.get(&outline.path)));
    for family in outlines.chunk_by_mut(|a, b| a.first_row.is_some() && a.first_row == b.first_row)
    {
        let [first, others @ ..] = &*family else { continue };
        if others.iter().any(|other| other.session != first.session && other.copied.is_none()) {
            let path = first.path.clone();
            if let Err(error) = transcript::mark_copies(family).cannot("find the forks of", &path) {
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

fn copies(store: &Store, outline: &TranscriptOutline, at_hand: &HashSet<String>) -> Result<Copies> {
    let imported =
        |id| Ok::<_, crate::util::error::Error>(store.session(id)?.filter(|known| known.imported));
    Ok(match &outline.copied {
        Some(copied) if at_hand.contains(&copied.origin) => Copies::Skip,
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
