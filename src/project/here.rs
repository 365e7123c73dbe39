//! From a folder to its place and project.

use std::path::{Path, PathBuf};

use super::Context;
use crate::event::{Breadcrumb, Place, PlaceId, ProjectId};
use crate::git::{Checkout, Head, jj};
use crate::store::{KnownPlace, Session, Store};
use crate::util::{Error, IoContext, Result, Time};

/// What the file system says about a folder, without consulting the store.
#[derive(Debug, Clone)]
pub struct DiskLocation {
    pub place: Place,
    pub checkout: Option<Checkout>,
    pub head: Head,
    /// The folder, from the top of its checkout. Empty at the top, and outside git.
    pub subfolder: PathBuf,
}

impl DiskLocation {
    /// Reads a few files and starts no process.
    pub fn at(folder: &Path, machine: &str) -> Self {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let checkout = Checkout::discover(&folder);
        let checkout_root = checkout.as_ref().map(|checkout| checkout.root.as_path());
        if let Some(place) = jj::workspace(&folder, checkout_root, machine) {
            return Self {
                place,
                checkout: None,
                head: Head::default(),
                subfolder: PathBuf::new(),
            };
        }
        let place = checkout
            .as_ref()
            .map_or_else(|| place_outside_git(&folder, machine), |git| git.place(machine));
        let head = checkout.as_ref().map(Checkout::head).unwrap_or_default();
        let subfolder = folder.strip_prefix(&place.path).map(Into::into).unwrap_or_default();
        Self { place, checkout, head, subfolder }
    }

    /// Fills in the remote and the root commit, which decide the project. Git is asked for the root
    /// commit only while that can still change the answer.
    pub fn read_project_evidence(&mut self, known: Option<&KnownPlace>) {
        let Some(checkout) = &self.checkout else { return };
        self.place.remote = checkout.remote();
        let is_settled = known.is_some_and(|known| {
            known.evidence.root_commit.is_some() || self.place.remote.is_some()
        });
        if !is_settled && self.head.commit.is_some() {
            match checkout.root_commit() {
                Ok(root) => self.place.root_commit = Some(root),
                // No warning here: if git is broken, the briefing's own call of git reports it.
                Err(error) => tracing::debug!("the root commit is unknown: {error}"),
            }
        }
    }
}

fn place_outside_git(folder: &Path, machine: &str) -> Place {
    Place { machine: machine.into(), path: folder.to_string_lossy().into(), ..Place::default() }
}

/// The place that a command acts on, and its project. The log need not have seen either.
#[derive(Debug, Clone)]
pub struct CurrentProject {
    pub location: DiskLocation,
    pub id: PlaceId,
    pub project: ProjectId,
    /// All of the project's places that the log knows.
    pub places: Vec<PlaceId>,
    pub cycle: u32,
}

impl CurrentProject {
    pub fn current(context: &Context, store: &Store) -> Result<Self> {
        let folder = std::env::current_dir().cannot("read", Path::new("the current folder"))?;
        Self::at(context, store, &folder)
    }

    pub fn at(context: &Context, store: &Store, folder: &Path) -> Result<Self> {
        let mut location = DiskLocation::at(folder, &context.machine()?);
        if location.place.repository.is_none() {
            // Outside git, a subfolder belongs to the nearest folder that a session started in.
            let start = location.place.clone();
            for above in Path::new(&start.path).ancestors() {
                let candidate = place_outside_git(above, &start.machine);
                if store.place(candidate.id())?.is_some() {
                    location.place = candidate;
                    break;
                }
            }
        }
        Self::of(store, location)
    }

    pub fn of(store: &Store, mut location: DiskLocation) -> Result<Self> {
        let id = location.place.id();
        let project = match store.place(id)? {
            Some(known) => known.project,
            None => {
                location.read_project_evidence(None);
                store.project_for(&location.place)?
            }
        };
        Self::in_project(store, location, id, project)
    }

    /// The project of a recorded place. Its git state is filled in only if it is still on this
    /// disk.
    pub fn known(context: &Context, store: &Store, id: PlaceId) -> Result<Self> {
        let known = store.place(id)?.ok_or_else(|| {
            Error::new(format!("place {id} is missing from the index"))
                .hint("run `hookctl reindex`")
        })?;
        let on_disk = DiskLocation::at(Path::new(&known.evidence.path), &context.machine()?);
        let is_on_disk = on_disk.place.shares_repository(&known.evidence)
            && on_disk.place.path == known.evidence.path;
        let location = if is_on_disk {
            on_disk
        } else {
            DiskLocation {
                place: known.evidence,
                checkout: None,
                head: Head::default(),
                subfolder: PathBuf::new(),
            }
        };
        Self::in_project(store, location, id, known.project)
    }

    /// A fallback for when the store cannot be read. It treats the place as a new project.
    pub fn unrecorded(location: DiskLocation) -> Self {
        let id = location.place.id();
        Self { location, id, project: ProjectId(id.0), places: Vec::new(), cycle: 1 }
    }

    fn in_project(
        store: &Store,
        location: DiskLocation,
        id: PlaceId,
        project: ProjectId,
    ) -> Result<Self> {
        let places = store.places_of(project)?;
        let member = places.first().map(|&first| store.place(first)).transpose()?.flatten();
        Ok(Self { location, id, project, places, cycle: member.map_or(1, |known| known.cycle) })
    }

    /// The breadcrumb of a session in this place at `time`.
    pub fn breadcrumb(&self, session: Option<&Session>, time: Time) -> Breadcrumb {
        let recorded_head = session.and_then(|session| session.head.as_deref());
        let head = self.location.head.commit.as_deref().or(recorded_head);
        let prompt = session.and_then(|session| session.prompt_id.as_deref());
        Breadcrumb::new(session.map(|session| session.id.as_str()), self.cycle, head, prompt, time)
    }

    pub fn root(&self) -> &Path {
        Path::new(&self.location.place.path)
    }
}
