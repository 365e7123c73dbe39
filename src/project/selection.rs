//! The filters that every listing, export and MCP tool takes.

use serde::{Deserialize, Deserializer, de};

use super::lookup;
use crate::event::{Lane, PlaceId, ProjectId};
use crate::store::{Filter, Session, Store};
use crate::util::{Result, Time, time};

// These comments are the flags' help. The type has none, as clap would take it for a command's.
#[derive(Debug, Clone, Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct Selection {
    /// Every project, not just this folder's
    #[arg(long)]
    pub all: bool,
    /// One session, in any project, by any unique prefix of its id
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// Only sessions that worked on this branch
    #[arg(long, value_name = "NAME")]
    pub branch: Option<String>,
    /// From this time on: 2h, 3d, yesterday, 2026-03-01, "2026-03-01 14:30"
    #[arg(long, value_name = "TIME", value_parser = time::start)]
    #[serde(deserialize_with = "start")]
    pub since: Option<Time>,
    /// Up to this time; a day is included whole
    #[arg(long, value_name = "TIME", value_parser = time::end)]
    #[serde(deserialize_with = "end")]
    pub until: Option<Time>,
}

fn start<'de, D: Deserializer<'de>>(text: D) -> Result<Option<Time>, D::Error> {
    time::start(&String::deserialize(text)?).map(Some).map_err(de::Error::custom)
}

fn end<'de, D: Deserializer<'de>>(text: D) -> Result<Option<Time>, D::Error> {
    time::end(&String::deserialize(text)?).map(Some).map_err(de::Error::custom)
}

impl Selection {
    /// The fields' names, which are also the MCP tools' arguments.
    pub const NAMES: [&str; 5] = ["all", "session", "branch", "since", "until"];

    /// Whether it asks for less than whole projects.
    pub fn is_narrowed(&self) -> bool {
        self.session.is_some() || self.branch.is_some() || self.since.or(self.until).is_some()
    }

    /// The events that it selects. `here` gives the current project's places, if those are needed.
    pub fn resolve(
        &self,
        store: &Store,
        here: impl FnOnce() -> Result<Vec<PlaceId>>,
    ) -> Result<Filter> {
        let session = self.session.as_deref().map(|prefix| lookup::session(store, prefix));
        let session = session.transpose()?.map(|session| session.id);
        let places = if self.all || session.is_some() { None } else { Some(here()?) };
        let Self { since, until, .. } = *self;
        Filter { places, session, since, until, ..Filter::default() }
            .on_branch(store, self.branch.as_deref())
    }
}

/// The newest `limit` sessions that worked within the filter and that `wanted` accepts, newest
/// first.
pub fn selected_sessions(
    store: &Store,
    filter: &Filter,
    limit: usize,
    wanted: impl Fn(&Session) -> bool,
) -> Result<Vec<Session>> {
    let mut failure = None;
    let mut admits = |session: &Session| {
        session.has_work()
            && wanted(session)
            && filter.sessions.as_ref().is_none_or(|ids| ids.contains(&session.id))
            && worked_within(store, session, filter).unwrap_or_else(|error| {
                failure = Some(error);
                false
            })
    };
    let found = match &filter.session {
        Some(id) => store.session(id)?.into_iter().filter(&mut admits).collect(),
        None => store.newest_sessions(filter.places.as_deref(), limit, admits)?,
    };
    failure.map_or(Ok(found), Err)
}

/// A session may stay open for days, so one that reaches beyond the period must have worked in it.
fn worked_within(store: &Store, session: &Session, filter: &Filter) -> Result<bool> {
    let since = filter.since.unwrap_or(Time::MIN_UTC);
    let until = filter.until.unwrap_or(Time::MAX_UTC);
    if session.last < since || session.first > until {
        return Ok(false);
    }
    if (since <= session.first && session.last <= until) || session.account.is_some() {
        return Ok(true);
    }
    let lanes = vec![Lane::Talk, Lane::Edit, Lane::Check];
    let Filter { since, until, .. } = *filter;
    let work = Filter { lanes, since, until, limit: Some(1), ..Filter::session(&session.id) };
    Ok(!store.find(&work)?.is_empty())
}

/// The places of the projects that a filter looks into. `None` for all.
pub fn selected_places(store: &Store, filter: &Filter) -> Result<Option<Vec<PlaceId>>> {
    let Some(session) =
        filter.session.as_deref().map(|id| store.session(id)).transpose()?.flatten()
    else {
        return Ok(filter.places.clone());
    };
    let project = store.place(session.place)?.map(|known| known.project);
    store.places_of(project.unwrap_or(ProjectId(session.place.0))).map(Some)
}
