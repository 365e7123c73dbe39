//! Files that two unrelated sessions changed at the same time, or on top of the same commit.

use std::collections::HashMap;

use chrono::TimeDelta;
use serde::Serialize;

use crate::event::{Action, Body, Event, Lane, PlaceId, ProjectId, Seq, ToolCall};
use crate::project::PlaceLookup;
use crate::recap::EventRef;
use crate::store::{Filter, Session, Store};
use crate::util::{Result, Time, rfc3339};

/// Sessions stay open for days, so edits further apart than this do not count as concurrent.
const MAX_OVERLAP_GAP: TimeDelta = TimeDelta::hours(12);
/// What a briefing can afford to look at: the project's newest sessions and edits.
const NEWEST_SESSIONS: usize = 8;
const NEWEST_EDITS: usize = 64;

/// The latest time that a file passed from one session to the other.
/// The JSON field names are a stable interface.
#[derive(Debug, Clone, Serialize)]
pub struct Conflict {
    pub path: String,
    project: ProjectId,
    /// Each session began before the other's last event.
    pub overlapping: bool,
    /// The commit that both edits were made on top of, if they were made in one worktree.
    pub same_commit: Option<String>,
    pub earlier: SessionEdit,
    pub later: SessionEdit,
}

#[derive(Debug, Clone, Serialize)]
pub struct SessionEdit {
    pub seq: Seq,
    #[serde(serialize_with = "rfc3339")]
    pub time: Time,
    pub session_id: String,
    #[serde(skip)]
    place: PlaceId,
    #[serde(skip)]
    head: Option<String>,
}

/// The conflicts among the edits that pass the filter, oldest first.
pub fn among(store: &Store, filter: Filter) -> Result<Vec<Conflict>> {
    ConflictFinder::new(store).find(filter)
}

/// The conflicts of a session's lineage among the project's newest edits, oldest first. It costs
/// the same on a store of any size, and reads no edit unless the sessions' rows allow a conflict.
pub fn shared_by(store: &Store, places: &[PlaceId], session: &Session) -> Result<Vec<SharedFile>> {
    let mut finder = ConflictFinder::new(store);
    let newest = store.newest_sessions(Some(places), NEWEST_SESSIONS, |_| true)?;
    let known = newest.iter().chain([session]).map(|each| (each.id.clone(), each.clone()));
    finder.sessions.extend(known);
    let ours = finder.lineage(&session.id)?;
    let began = finder.session(&ours)?.first;
    let mut may_conflict = false;
    for other in newest.iter().filter(|other| other.edits > 0) {
        let is_near = other.last > began || other.head.is_some() && other.head == session.head;
        may_conflict = may_conflict || is_near && finder.lineage(&other.id)? != ours;
    }
    if !may_conflict {
        return Ok(Vec::new());
    }
    let edits = Filter { limit: Some(NEWEST_EDITS), ..Filter::lanes_in(places, &[]) };
    let mut shared = Vec::new();
    for Conflict { path, earlier, later, .. } in finder.find(edits)? {
        let is_elsewhere = earlier.place != later.place;
        let theirs =
            match (finder.lineage(&earlier.session_id)?, finder.lineage(&later.session_id)?) {
                (lineage, _) if lineage == ours => later,
                (_, lineage) if lineage == ours => earlier,
                _ => continue,
            };
        let mark = EventRef { time: theirs.time, seq: theirs.seq };
        shared.push(SharedFile { path, session: theirs.session_id, mark, is_elsewhere });
    }
    Ok(shared)
}

struct ConflictFinder<'a> {
    store: &'a Store,
    sessions: HashMap<String, Session>,
}

impl<'a> ConflictFinder<'a> {
    fn new(store: &'a Store) -> Self {
        Self { store, sessions: HashMap::new() }
    }

    fn find(&mut self, filter: Filter) -> Result<Vec<Conflict>> {
        let mut places = PlaceLookup::new(self.store);
        // For each file, its last edit in each worktree.
        let mut last: HashMap<(ProjectId, String), Vec<SessionEdit>> = HashMap::new();
        let mut found = HashMap::new();
        self.store.each(&Filter { lanes: vec![Lane::Edit], ..filter }, |event| {
            let Some((later, paths)) = edit(&event) else { return Ok(()) };
            let project = places.project(event.place)?;
            for path in paths {
                let edits = last.entry((project, path.clone())).or_default();
                for earlier in edits.iter() {
                    if let Some(conflict) =
                        self.conflict_between(project, &path, earlier, &later)?
                    {
                        let mut pair = [earlier.session_id.clone(), later.session_id.clone()];
                        pair.sort();
                        found.insert((path.clone(), pair), conflict);
                    }
                }
                edits.retain(|old| old.place != later.place);
                edits.push(later.clone());
            }
            Ok(())
        })?;
        let mut found: Vec<Conflict> = found.into_values().collect();
        found.sort_by_key(|each| {
            (each.later.time, each.later.seq, each.earlier.seq, each.path.clone())
        });
        Ok(found)
    }

    fn conflict_between(
        &mut self,
        project: ProjectId,
        path: &str,
        earlier: &SessionEdit,
        later: &SessionEdit,
    ) -> Result<Option<Conflict>> {
        if earlier.session_id == later.session_id {
            return Ok(None);
        }
        let is_same_base = earlier.place == later.place && earlier.head == later.head;
        let same_commit = later.head.clone().filter(|_| is_same_base);
        let second_began = self.session(&later.session_id)?.first;
        let overlapping = later.time - earlier.time <= MAX_OVERLAP_GAP
            && second_began < self.session(&earlier.session_id)?.last;
        let is_conflict = (overlapping || same_commit.is_some())
            && self.lineage(&earlier.session_id)? != self.lineage(&later.session_id)?;
        Ok(is_conflict.then(|| {
            let (path, earlier, later) = (path.to_owned(), earlier.clone(), later.clone());
            Conflict { path, project, overlapping, same_commit, earlier, later }
        }))
    }

    fn session(&mut self, id: &str) -> Result<&Session> {
        if !self.sessions.contains_key(id) {
            self.sessions.insert(id.to_owned(), self.store.session(id)?.unwrap_or_default());
        }
        Ok(&self.sessions[id])
    }

    /// The first session of the lineage. An imported log may link sessions in a circle.
    fn lineage(&mut self, id: &str) -> Result<String> {
        let mut chain = vec![id.to_owned()];
        while let Some(earlier) = self.session(&chain[chain.len() - 1])?.continues.clone() {
            if let Some(at) = chain.iter().position(|seen| *seen == earlier) {
                return Ok(chain.drain(at..).min().unwrap_or(earlier));
            }
            chain.push(earlier);
        }
        Ok(chain.pop().unwrap_or_default())
    }
}

fn edit(event: &Event) -> Option<(SessionEdit, Vec<String>)> {
    let Body::ToolUsed(ToolCall { action: Action::Edit { files }, .. }) = event.body()? else {
        return None;
    };
    let header = &event.header;
    let edit = SessionEdit {
        seq: event.seq,
        time: header.time,
        session_id: header.session_id.clone()?,
        place: event.place,
        head: header.head.clone(),
    };
    Some((edit, files.into_iter().map(|file| file.path).filter(|path| !path.is_empty()).collect()))
}

/// A file that both this lineage and an unrelated session changed.
#[derive(Debug, Clone)]
pub struct SharedFile {
    pub path: String,
    pub session: String,
    /// That session's edit.
    pub mark: EventRef,
    /// Whether the two edits were made in different worktrees.
    pub is_elsewhere: bool,
}
