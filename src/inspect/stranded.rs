//! Projects whose folders are not on this machine, so that no command run in a folder finds them.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::event::ProjectId;
use crate::project::Context;
use crate::store::{Session, Store};
use crate::util::{Result, text};

const MAX_LISTED: usize = 5;

/// Says where the sessions of such projects are, and how to reach them. Projects that are in
/// `known` were explained when they came. `None` if there is nothing to say.
pub fn advice(
    context: &Context,
    store: &Store,
    known: &HashSet<ProjectId>,
) -> Result<Option<String>> {
    let (machine, mut places) = (context.machine()?, store.all_places()?);
    let at_home: HashSet<_> = places
        .iter()
        .filter(|it| it.evidence.machine == machine && Path::new(&it.evidence.path).is_dir())
        .map(|it| it.project)
        .collect();
    places.retain(|it| !known.contains(&it.project) && !at_home.contains(&it.project));
    let mut projects: HashMap<ProjectId, (usize, &str)> = HashMap::new();
    for place in &places {
        let sessions = store.newest_sessions(Some(&[place.id]), usize::MAX, Session::has_work)?;
        if !sessions.is_empty() {
            projects.entry(place.project).or_insert((0, &place.evidence.path)).0 += sessions.len();
        }
    }
    let mut projects: Vec<_> = projects.into_iter().collect();
    projects.sort_by_key(|&(_, (sessions, path))| (std::cmp::Reverse(sessions), path));
    let Some((largest, _)) = projects.first() else { return Ok(None) };
    let mut lines = vec!["These sessions went to projects whose folders are not here:".to_owned()];
    lines.extend(projects.iter().take(MAX_LISTED).map(|(id, (sessions, path))| {
        format!("  {id}  {} ({})", text::one_line(path, 200), text::count(*sessions, "session"))
    }));
    if let more @ 1.. = projects.len().saturating_sub(MAX_LISTED) {
        lines.push(format!("  and {more} more: `hookctl project --all` lists them"));
    }
    lines.push(format!(
        "`hookctl sessions --all` shows them. To join one to your own checkout, run\n\
         `hookctl project link {largest}` there."
    ));
    Ok(Some(lines.join("\n")))
}
