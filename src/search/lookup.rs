//! Events found by their facets alone, which the log itself has no index for.

use super::document;
use super::index::{any_of, with};
use crate::config::Paths;
use crate::event::{Event, Kind, PlaceId, Seq};
use crate::store::Store;
use crate::util::Result;

/// The edits of a file that has several names: each a path, and the places that use it or `None`
/// for all. Gives each edit's number, and the position of its name.
pub fn edits_of(
    paths: &Paths,
    store: &Store,
    names: &[(&str, Option<&[PlaceId]>)],
) -> Result<Vec<(Seq, usize)>> {
    with(paths, store, |index| {
        let mut edits = Vec::new();
        for (name, (path, places)) in names.iter().enumerate() {
            let mut facets = vec![document::file(path)];
            facets.extend(places.map(|places| any_of(places.iter().copied().map(document::place))));
            let seqs = index.newest(&facets.join(" AND "), &(1..=index.last), usize::MAX)?;
            edits.extend(seqs.into_iter().map(|seq| (seq, name)));
        }
        Ok(edits)
    })
}

/// The numbers of the commands that made a commit, the last stored first. They may have run in any
/// place, as a hash is the same everywhere.
pub fn commits_of(paths: &Paths, store: &Store, sha: &str) -> Result<Vec<Seq>> {
    with(paths, store, |index| index.newest(&document::commit(sha), &(1..=index.last), usize::MAX))
}

/// For each event, the number of the prompt that began its turn.
pub fn prompts_of(paths: &Paths, store: &Store, events: &[&Event]) -> Result<Vec<Option<Seq>>> {
    with(paths, store, |index| {
        let prompt_of = |event: &&Event| {
            let Some(session) = &event.header.session_id else { return Ok(None) };
            let mut facets =
                vec![document::session(session), document::kind(&Kind::PromptSubmitted)];
            facets.extend(event.header.prompt_id.as_deref().map(document::prompt));
            Ok(index.newest(&facets.join(" AND "), &(1..=event.seq), 1)?.pop())
        };
        events.iter().map(prompt_of).collect()
    })
}
