//! The derived `places` table: what identifies each place, its project, and that project's cycle.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Filter, Store, Writer, row};
use crate::event::{Body, Event, Kind, Lane, Place, PlaceId, ProjectId, ProjectLink, group_places};
use crate::util::{Result, Time};

const SELECT_PLACES: &str = "SELECT id,project,cycle,top_stamp,evidence FROM places";

type PlaceEvidence = (Vec<(PlaceId, Place)>, Vec<ProjectLink>);

/// A place that the log has events from.
#[derive(Debug, Clone)]
pub struct KnownPlace {
    pub id: PlaceId,
    pub project: ProjectId,
    /// The project's current cycle.
    pub cycle: u32,
    /// The highest cycle stamped on an event here.
    top_stamp: u32,
    /// The facts that identify the place and decide which project it belongs to.
    pub evidence: Place,
}

fn known_place(row: &rusqlite::Row) -> rusqlite::Result<KnownPlace> {
    Ok(KnownPlace {
        id: row.get(0)?,
        project: row.get(1)?,
        cycle: row.get(2)?,
        top_stamp: row.get(3)?,
        evidence: row::json(row, 4)?,
    })
}

impl Store {
    pub fn place(&self, id: PlaceId) -> Result<Option<KnownPlace>> {
        self.query_one(&format!("{SELECT_PLACES} WHERE id=?"), [id], known_place)
    }

    pub fn all_places(&self) -> Result<Vec<KnownPlace>> {
        self.query_all(SELECT_PLACES, [], known_place)
    }

    pub fn places_of(&self, project: ProjectId) -> Result<Vec<PlaceId>> {
        self.query_all("SELECT id FROM places WHERE project=?", [project], |row| row.get(0))
    }

    /// The project that a place would join, without recording it.
    pub fn project_for(&self, place: &Place) -> Result<ProjectId> {
        let (mut places, links) = self.place_evidence(None)?;
        let id = place.id();
        places.push((id, place.clone()));
        Ok(group_places(&places, &links)[&id])
    }

    /// How many times the project's main threads had compacted by then.
    pub fn compactions_until(&self, project: ProjectId, time: Time) -> Result<u32> {
        let sql = "SELECT count(*) FROM events WHERE place IN (SELECT id FROM places WHERE project=?) \
                   AND lane=? AND time<=?";
        let values = (project, Lane::Cycle, time.timestamp_micros());
        Ok(self.db.prepare_cached(sql)?.query_row(values, |row| row.get(0))?)
    }

    /// The given places and all others in their projects, ignoring links made after the forget
    /// order of this `time`.
    pub(super) fn places_with(&self, named: &[PlaceId], time: Time) -> Result<HashSet<PlaceId>> {
        let (places, links) = self.place_evidence(Some(time))?;
        let projects = group_places(&places, &links);
        let wanted: HashSet<_> = named.iter().filter_map(|id| projects.get(id)).collect();
        let others = projects.iter().filter(|(_, project)| wanted.contains(project));
        Ok(others.map(|(id, _)| id).chain(named).copied().collect())
    }

    /// Whether a main thread of the project compacted after `time`.
    pub fn has_compacted_since(&self, project: ProjectId, time: Time) -> Result<bool> {
        let sql = "SELECT 1 FROM places JOIN events ON place=places.id \
                   WHERE project=? AND lane=? AND time>?";
        Ok(self.db.prepare_cached(sql)?.exists((project, Lane::Cycle, time.timestamp_micros()))?)
    }

    /// Each place's latest evidence, in the order the places were first seen, and the project links
    /// made before the forget order of the time `order`.
    fn place_evidence(&self, order: Option<Time>) -> Result<PlaceEvidence> {
        let mut events = self.list(&Filter { lanes: vec![Lane::Place], ..Filter::default() })?;
        // Ties are broken by id, because event numbers differ from machine to machine.
        events.sort_by_key(|event| (event.header.time, event.header.id));
        let (mut places, mut links) = (Vec::<(PlaceId, Place)>::new(), Vec::new());
        let mut positions = HashMap::new();
        let is_before =
            |event: &Event, order| event.header.time <= order && !event.follows_forget(order);
        for event in events {
            match event.body() {
                Some(Body::PlaceObserved(evidence)) => match positions.get(&event.place) {
                    Some(&at) => places[at] = (event.place, evidence),
                    None => {
                        positions.insert(event.place, places.len());
                        places.push((event.place, evidence));
                    }
                },
                Some(Body::ProjectLinked(link))
                    if order.is_none_or(|order| is_before(&event, order)) =>
                {
                    links.push(link)
                }
                _ => {}
            }
        }
        Ok((places, links))
    }
}

impl Writer<'_> {
    pub(super) fn update_places(&self, event: &Event) -> Result<()> {
        let known = self.place(event.place)?;
        if known.is_none() {
            // Until its evidence arrives, a place is a project of its own.
            let sql = "INSERT INTO places VALUES(?1,?1,1,0,'{}')";
            self.db.prepare_cached(sql)?.execute([event.place])?;
        }
        let is_higher = known.as_ref().is_none_or(|known| event.cycle > known.top_stamp);
        if is_higher {
            let sql = "UPDATE places SET top_stamp=? WHERE id=?";
            self.db.prepare_cached(sql)?.execute((event.cycle, event.place))?;
        }
        if is_higher || event.lane == Lane::Cycle {
            self.recount(known.map_or(ProjectId(event.place.0), |known| known.project))?;
        }
        let is_evidence = event.lane == Lane::Place && event.kind != Kind::ClockSetBack;
        if is_evidence { self.regroup() } else { Ok(()) }
    }

    /// Groups all places into projects again, and updates the rows that changed.
    fn regroup(&self) -> Result<()> {
        let (places, links) = self.place_evidence(None)?;
        let projects = group_places(&places, &links);
        let before: HashMap<_, _> =
            self.all_places()?.into_iter().map(|known| (known.id, known)).collect();
        let mut changed = BTreeSet::new();
        for (id, evidence) in &places {
            let (Some(known), project) = (before.get(id), projects[id]) else { continue };
            if known.project != project || known.evidence != *evidence {
                let sql = "UPDATE places SET project=?,evidence=? WHERE id=?";
                let values = (project, serde_json::to_string(evidence)?, id);
                self.db.prepare_cached(sql)?.execute(values)?;
                changed.extend([known.project, project]);
            }
        }
        changed.into_iter().try_for_each(|project| self.recount(project))
    }

    /// Sets the project's cycle to one more than its number of compactions, or to the highest cycle
    /// on any of its events if an import brought a greater one.
    fn recount(&self, project: ProjectId) -> Result<()> {
        let counted = 1 + self.compactions_until(project, Time::MAX_UTC)?;
        let sql = "UPDATE places SET cycle=max(?1,(SELECT max(top_stamp) FROM places WHERE project=?2)) \
                   WHERE project=?2";
        self.db.prepare_cached(sql)?.execute((counted, project))?;
        Ok(())
    }
}
