//! Advice for a folder outside git that another machine has at the same path. The path does not
//! prove that they are one project, as every container has a `/workspace`. So the user is told how
//! to link them.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Context, CurrentProject};
use crate::event::PlaceId;
use crate::store::Store;
use crate::util::Result;

/// A line of advice for each of the `arrived` places that has such a folder here.
pub fn advice(context: &Context, store: &Store, arrived: &[PlaceId]) -> Result<BTreeSet<String>> {
    let mut lines = BTreeSet::new();
    for &id in arrived {
        let Some(known) = store.place(id)? else { continue };
        let place = &known.evidence;
        let folder = Path::new(&place.path);
        if place.remote.is_some() || place.root_commit.is_some() || !folder.is_dir() {
            continue;
        }
        if CurrentProject::at(context, store, folder)?.project != known.project
            && let Ok(quoted) = shlex::try_quote(&place.path)
        {
            lines.insert(format!(
                "{} has its own history of {}. If that is the same project as here: \
                 hookctl -C {quoted} project link {}",
                place.machine, place.path, known.project
            ));
        }
    }
    Ok(lines)
}
