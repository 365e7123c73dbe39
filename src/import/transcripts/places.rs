//! The place of each folder that a transcript names. The folder may be gone, or another machine's.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::event::Place;
use crate::host::HostEvent;
use crate::project::DiskLocation;
use crate::store::Store;
use crate::util::Result;

/// A cache of places, so that each folder is examined once.
pub struct TranscriptPlaces {
    machine: String,
    by_folder: HashMap<PathBuf, Place>,
    /// The folder that each session started in.
    starts: HashMap<String, PathBuf>,
}

impl TranscriptPlaces {
    pub fn new(machine: String) -> Self {
        Self { machine, by_folder: HashMap::new(), starts: HashMap::new() }
    }

    /// Takes the event's folder as its session's start, if it is the session's first.
    pub fn note(&mut self, host_event: &HostEvent) {
        if !self.starts.contains_key(&host_event.session_id) {
            self.set_start(&host_event.session_id, folder_of(host_event));
        }
    }

    pub fn set_start(&mut self, session: &str, folder: &Path) {
        self.starts.insert(session.to_owned(), folder.to_owned());
    }

    /// The event's place. Outside git that is the folder where the session started, as for a hook.
    pub fn of(&mut self, store: &Store, host_event: &HostEvent) -> Result<Place> {
        let cwd = folder_of(host_event);
        let place = self.at(store, cwd)?;
        match self.starts.get(&host_event.session_id) {
            Some(start) if place.repository.is_none() && cwd != start && cwd.starts_with(start) => {
                self.at(store, &start.clone())
            }
            _ => Ok(place),
        }
    }

    fn at(&mut self, store: &Store, folder: &Path) -> Result<Place> {
        if let Some(place) = self.by_folder.get(folder) {
            return Ok(place.clone());
        }
        let place = if folder.is_absolute() {
            let mut location = DiskLocation::at(folder, &self.machine);
            let id = location.place.id();
            match self.by_folder.values().find(|known| known.id() == id) {
                Some(known) => location.place = known.clone(),
                None => location.read_project_evidence(store.place(id)?.as_ref()),
            }
            location.place
        } else {
            // A Windows path must not be taken for one below the current folder.
            let path = folder.to_string_lossy().into_owned();
            Place { machine: self.machine.clone(), path, ..Place::default() }
        };
        self.by_folder.insert(folder.to_owned(), place.clone());
        Ok(place)
    }
}

fn folder_of(host_event: &HostEvent) -> &Path {
    host_event.cwd.as_deref().unwrap_or(Path::new("(unknown)"))
}
