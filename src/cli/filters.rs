//! The flags that choose events, shared by every command that lists them.

use crate::event::{Kind, PlaceId};
use crate::project::{Context, CurrentProject, Selection};
use crate::store::{Filter, Store};
use crate::util::Result;

pub const GET_STARTED: &str = "Nothing is recorded yet. Run `hookctl install` and start Claude Code; \
    `hookctl import` brings in your earlier sessions.";

#[derive(clap::Args)]
pub struct ProjectScope {
    /// Every project, not just this folder's
    #[arg(long)]
    pub all: bool,
}

impl ProjectScope {
    /// The current project's places, or `None` for `--all`.
    pub fn places(&self, context: &Context, store: &Store) -> Result<Option<Vec<PlaceId>>> {
        Ok(if self.all { None } else { Some(CurrentProject::current(context, store)?.places) })
    }

    /// Like [`Self::places`], but lists every place for `--all`.
    pub fn place_ids(&self, context: &Context, store: &Store) -> Result<Vec<PlaceId>> {
        match self.places(context, store)? {
            Some(places) => Ok(places),
            None => Ok(store.all_places()?.iter().map(|known| known.id).collect()),
        }
    }

    /// What to say in place of an empty listing of `things`.
    pub fn empty_message(&self, store: &Store, things: &str) -> Result<String> {
        Ok(match store.last_seq()? {
            0 => GET_STARTED.into(),
            _ if self.all => format!("No {things} match."),
            _ => format!("No {things} match in this project; --all looks in every project."),
        })
    }
}

impl Selection {
    /// The selected events, with the current folder's project as the default.
    pub(super) fn filter(&self, context: &Context, store: &Store) -> Result<Filter> {
        self.resolve(store, || Ok(CurrentProject::current(context, store)?.places))
    }

    /// What to say in place of an empty listing of `things`.
    pub(super) fn empty_message(&self, store: &Store, things: &str) -> Result<String> {
        ProjectScope { all: self.all || self.session.is_some() }.empty_message(store, things)
    }
}

#[derive(clap::Args)]
pub struct Filters {
    #[command(flatten)]
    pub scope: Selection,
    /// Only these kinds of event; repeat it or use commas
    #[arg(long, value_delimiter = ',', value_parser = Kind::known)]
    kind: Vec<Kind>,
    /// Only events of this cycle
    #[arg(long, value_name = "N")]
    cycle: Option<u32>,
}

impl Filters {
    pub fn filter(&self, context: &Context, store: &Store) -> Result<Filter> {
        let selected = self.scope.filter(context, store)?;
        Ok(Filter { kinds: self.kind.clone(), cycle: self.cycle, ..selected })
    }
}

/// Converts the value of `--limit`, where 0 means no limit.
pub fn limit(flag: usize) -> Option<usize> {
    (flag > 0).then_some(flag)
}
