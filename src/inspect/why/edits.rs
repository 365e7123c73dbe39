//! A file's edits in the log, under every name that it has there.

use std::cmp::Reverse;

use super::{RecordedEdit, Tracer};
use crate::event::{Action, Event, PlaceId};
use crate::search;
use crate::util::Result;

/// What the events of some places call a file.
struct Name {
    path: String,
    /// `None` for every place.
    places: Option<Vec<PlaceId>>,
}

impl Tracer<'_> {
    /// The file's edits, the last stored first, read only as they are needed.
    pub(super) fn edits(&self, path: &str) -> Result<impl Iterator<Item = Result<RecordedEdit>>> {
        let names = self.names(path)?;
        let asked: Vec<_> =
            names.iter().map(|name| (&*name.path, name.places.as_deref())).collect();
        let mut found = search::edits_of(&self.context.paths, self.store, &asked)?;
        found.sort_by_key(|&(seq, _)| Reverse(seq));
        // A folder above the file may be linked to its project, so two names can find one edit.
        found.dedup_by_key(|&mut (seq, _)| seq);
        let edit = move |event: Event, name: usize| {
            let body = event.body()?;
            let Action::Edit { files } = &body.tool_call()?.action else { return None };
            let change = files.iter().find(|file| file.path == names[name].path)?.clone();
            let is_in_this_worktree = name > 0 || event.place == self.here.id;
            Some(RecordedEdit { event, change, is_in_this_worktree })
        };
        let read =
            move |(seq, name)| self.store.event(seq).map(|event| edit(event?, name)).transpose();
        Ok(found.into_iter().filter_map(read))
    }

    /// First its path in the project. A session that ran in another folder above the file has it by
    /// its path from there, and any other session by its absolute path.
    fn names(&self, path: &str) -> Result<Vec<Name>> {
        let file = self.here.root().join(path);
        let mut names = vec![Name { path: path.into(), places: Some(self.here.places.clone()) }];
        for known in self.store.all_places()? {
            let is_here = known.evidence.machine == self.here.location.place.machine;
            let below = file.strip_prefix(&known.evidence.path).ok().filter(|_| is_here);
            if let Some(below) =
                below.filter(|_| known.evidence.path != self.here.location.place.path)
            {
                let path = below.to_string_lossy().into_owned();
                names.push(Name { path, places: Some(vec![known.id]) });
            }
        }
        names.push(Name { path: file.to_string_lossy().into_owned(), places: None });
        Ok(names)
    }
}
