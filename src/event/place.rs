//! Places, and which of them make one project.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{PlaceId, ProjectId, ProjectLink, is_default};

/// One worktree, or one folder outside git, on one machine. The optional fields are the evidence
/// for which project it belongs to.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    pub machine: String,
    pub path: String,
    /// Git's common dir, which a repository's worktrees share.
    #[serde(skip_serializing_if = "is_default")]
    pub repository: Option<String>,
    /// When the common dir was created, in microseconds since 1970. It distinguishes a repository
    /// from an earlier one at the same path.
    #[serde(skip_serializing_if = "is_default")]
    pub born: Option<u64>,
    /// Normalised: `host/owner/name`.
    #[serde(skip_serializing_if = "is_default")]
    pub remote: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub root_commit: Option<String>,
}

impl Place {
    /// Where the rules for every project are kept. It is the same place on every machine.
    pub fn all_projects() -> Self {
        Self { path: "(all projects)".into(), ..Self::default() }
    }

    pub fn id(&self) -> PlaceId {
        let key = format!("{}\0{}\0{}", self.machine, self.path, self.born.unwrap_or(0));
        PlaceId(xxh3_64(key.as_bytes()))
    }

    /// The folder's own name.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').find(|part| !part.is_empty()).unwrap_or("/")
    }

    /// Whether this is another worktree of the same repository, or the same folder.
    pub fn shares_repository(&self, other: &Self) -> bool {
        let same_repository = self.repository.is_some() && self.repository == other.repository;
        self.machine == other.machine && (same_repository || self.path == other.path)
    }
}

/// Something that two places of one project have in common.
#[derive(PartialEq, Eq, Hash)]
enum Clue<'a> {
    Repository(&'a str, &'a str, Option<u64>),
    Remote(&'a str),
    Root(&'a str),
    /// A folder with no history yet, which may become a repository.
    Blank(&'a str, &'a str),
}

/// Maps places to projects. It depends on the log alone, so every machine comes to the same
/// answer. `places` are in the order first seen, and `links` oldest first.
pub fn group_places(
    places: &[(PlaceId, Place)],
    links: &[ProjectLink],
) -> HashMap<PlaceId, ProjectId> {
    let mut projects = HashMap::new();
    let mut by_clue: HashMap<Clue, ProjectId> = HashMap::new();
    let mut remotes: HashMap<ProjectId, &str> = HashMap::new();
    for (id, place) in places {
        let remote = place.remote.as_deref();
        // Forks and templates share a root commit, but different remotes stay apart.
        let fits = |clue: &Clue, project: &ProjectId| {
            matches!(clue, Clue::Repository(..))
                || remote.zip(remotes.get(project)).is_none_or(|(ours, theirs)| ours == *theirs)
        };
        let mut clues = clues(place);
        let found = clues.iter().find_map(|clue| by_clue.get(clue).filter(|p| fits(clue, p)));
        let project = found.copied().unwrap_or(ProjectId(id.0));
        projects.insert(*id, project);
        if let Some(remote) = remote {
            remotes.entry(project).or_insert(remote);
        }
        if remote.is_some() || place.root_commit.is_some() {
            clues.pop().and_then(|blank| by_clue.remove(&blank));
        }
        for clue in clues {
            by_clue.entry(clue).or_insert(project);
        }
    }
    for link in links {
        apply(link, places, &mut projects);
    }
    projects
}

/// A place's clues, strongest first. The last is always `Blank`.
fn clues(place: &Place) -> Vec<Clue<'_>> {
    let machine = place.machine.as_str();
    let clues = [
        place.repository.as_deref().map(|path| Clue::Repository(machine, path, place.born)),
        place.remote.as_deref().map(Clue::Remote),
        place.root_commit.as_deref().map(Clue::Root),
        Some(Clue::Blank(machine, &place.path)),
    ];
    clues.into_iter().flatten().collect()
}

/// Applies a user's correction. A link moves the place's whole project into the other one. An
/// unlink splits the place's repository off as a project of its own.
fn apply(
    link: &ProjectLink,
    places: &[(PlaceId, Place)],
    projects: &mut HashMap<PlaceId, ProjectId>,
) {
    let Some((_, moved)) = places.iter().find(|(id, _)| *id == link.place_id) else { return };
    let from = projects[&link.place_id];
    let members: Vec<_> = places.iter().filter(|(id, _)| projects[id] == from).collect();
    if let Some(other) = link.joins {
        let target = projects.get(&other).copied().unwrap_or(from);
        projects.extend(members.iter().map(|(id, _)| (*id, target)));
        return;
    }
    let leaves = |place: &Place| place.shares_repository(moved) && place.born == moved.born;
    let (leaving, staying): (Vec<_>, Vec<_>) =
        members.into_iter().partition(|(_, place)| leaves(place));
    for group in [leaving, staying] {
        if let Some((first, _)) = group.first() {
            projects.extend(group.iter().map(|(id, _)| (*id, ProjectId(first.0))));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repository(path: &str, born: u64, remote: Option<&str>, root: Option<&str>) -> Place {
        Place {
            machine: "laptop".into(),
            path: path.into(),
            repository: Some(format!("{path}/.git")),
            born: Some(born),
            remote: remote.map(Into::into),
            root_commit: root.map(Into::into),
        }
    }

    /// For each place, the index of the first place in its project.
    fn groups(places: &[Place], links: &[ProjectLink]) -> Vec<usize> {
        let places: Vec<_> = places.iter().map(|place| (place.id(), place.clone())).collect();
        let projects = group_places(&places, links);
        let first = |id| places.iter().position(|(other, _)| projects[other] == projects[id]);
        places.iter().map(|(id, _)| first(id).unwrap()).collect()
    }

    #[test]
    fn clones_join_and_forks_and_namesakes_stay_apart() {
        let places = [
            repository("/a/app", 1, Some("host/me/app"), Some("root")),
            repository("/b/app", 2, Some("host/me/app"), None),
            repository("/c/app", 3, Some("host/you/app"), Some("root")),
            repository("/d/app", 4, None, Some("root")),
            repository("/a/app", 5, None, Some("another")),
        ];
        assert_eq!(groups(&places, &[]), [0, 0, 2, 0, 4]);
    }

    #[test]
    fn a_folder_keeps_its_history_when_it_becomes_a_repository() {
        let folder = Place { machine: "laptop".into(), path: "/a".into(), ..Place::default() };
        let places =
            [folder, repository("/a", 1, None, Some("x")), repository("/a", 2, None, Some("y"))];
        assert_eq!(groups(&places, &[]), [0, 0, 2]);
    }

    #[test]
    fn links_overrule_the_evidence() {
        let places = [
            repository("/a", 1, None, Some("x")),
            repository("/b", 2, None, Some("x")),
            repository("/c", 3, None, Some("y")),
        ];
        let link = |from: usize, to: Option<usize>| ProjectLink {
            place_id: places[from].id(),
            joins: to.map(|to| places[to].id()),
        };
        assert_eq!(groups(&places, &[link(0, None)]), [0, 1, 2]);
        assert_eq!(groups(&places, &[link(2, Some(1))]), [0, 0, 0]);
        assert_eq!(groups(&places, &[link(2, Some(1)), link(2, None)]), [0, 0, 2]);
    }
}
