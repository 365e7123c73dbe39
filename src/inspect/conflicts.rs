//! Files that two unrelated sessions changed at the same time, or on top of the same commit.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;
use serde::Serialize;

use crate::event::{Action, Body, Event, Kind, Lane, PlaceId, ProjectId, Seq, ToolCall};
use crate::project::{PlaceLookup, selected_places};
use crate::recap::EventRef;
use crate::store::{Filter, Session, Store};
use crate::sys;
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
    /// Each session began before the other's last event, or while the other was still open.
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

/// The conflicts among the edits of the filter's projects and period, oldest first. If it selects
/// sessions, one side must be theirs.
pub fn among(store: &Store, filter: &Filter) -> Result<Vec<Conflict>> {
    let places = selected_places(store, filter)?;
    let edits = Filter { places, session: None, sessions: None, ..filter.clone() };
    let is_selected = |SessionEdit { session_id, .. }: &SessionEdit| {
        filter.session.as_ref().is_none_or(|id| id == session_id)
            && filter.sessions.as_ref().is_none_or(|ids| ids.contains(session_id))
    };
    let mut found = ConflictFinder::new(store).find(edits)?;
    found.retain(|conflict| is_selected(&conflict.earlier) || is_selected(&conflict.later));
    Ok(found)
}

/// The conflicts of a session's lineage among the project's newest edits, oldest first. Its cost
/// grows only with the lineage, and it reads no edit unless the sessions' rows allow a conflict.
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
        let is_near =
            is_near || began - other.last <= MAX_OVERLAP_GAP && finder.is_open(&other.id)?;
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
        let mark = store.locate(theirs.time, theirs.seq)?;
        shared.push(SharedFile { path, session: theirs.session_id, mark, is_elsewhere });
    }
    Ok(shared)
}

struct ConflictFinder<'a> {
    store: &'a Store,
    sessions: HashMap<String, Session>,
    /// The first session of each session's lineage.
    firsts: HashMap<String, String>,
}

impl<'a> ConflictFinder<'a> {
    fn new(store: &'a Store) -> Self {
        Self { store, sessions: HashMap::new(), firsts: HashMap::new() }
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
        let is_same_place = earlier.place == later.place;
        let same_commit =
            later.head.clone().filter(|_| is_same_place && earlier.head == later.head);
        let is_near = later.time - earlier.time <= MAX_OVERLAP_GAP;
        let second_began = self.session(&later.session_id)?.first;
        // An open session that is idle still holds its edit, unless that was committed here since.
        let is_settled = is_same_place && earlier.head != later.head;
        let overlapping = is_near
            && (second_began < self.session(&earlier.session_id)?.last
                || !is_settled && self.is_open(&earlier.session_id)?);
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

    /// Whether a hook saw the session start, and neither its end nor its process's has come since.
    fn is_open(&mut self, id: &str) -> Result<bool> {
        let session = self.session(id)?;
        if session.ended.is_some() || !session.hooked {
            return Ok(false);
        }
        if let Some(pid) = session.pid {
            return Ok(sys::process_exists(pid));
        }
        let starts = Filter { kinds: vec![Kind::SessionStarted], ..Filter::session(id) };
        Ok(!self.store.find(&starts)?.is_empty())
    }

    /// The first session of the lineage. Each link is followed once, however often it is asked.
    fn lineage(&mut self, id: &str) -> Result<String> {
        let (mut walked, mut at) = (HashSet::new(), id.to_owned());
        let first = loop {
            if let Some(known) = self.firsts.get(&at) {
                break known.clone();
            }
            // An imported log may link sessions in a circle. Any of them can stand for it.
            let is_new = walked.insert(at.clone());
            match self.session(&at)?.continues.clone().filter(|_| is_new) {
                Some(earlier) => at = earlier,
                None => break at,
            }
        };
        self.firsts.extend(walked.into_iter().map(|id| (id, first.clone())));
        Ok(first)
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
