//! Work by branch: where each stands (`status`), and what a period brought (`report`).

pub mod report;
pub mod status;

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use super::report::{RecapItem, item, open_items};
use super::sessions::is_live;
use crate::event::{PlaceId, ProjectId, TaskStatus};
use crate::project::{Context, PlaceLookup, selected_sessions};
use crate::recap::other_runs::OtherRuns;
use crate::recap::{KeptNote, ProjectState, Recap, load, title};
use crate::store::{Filter, Session, Store};
use crate::util::{Result, Time};

/// How many of a branch's latest stretches are read for its pull request.
const MAX_PULL_REQUEST_LOOKBACK: usize = 8;

/// The part of a session that was spent on one branch, within the period that was asked for.
struct Stretch {
    session: Session,
    since: Option<Time>,
    /// `None` if it reaches to the session's end.
    until: Option<Time>,
}

/// The work on one branch of a project. Work on no known branch is grouped by folder.
struct BranchWork {
    project: ProjectId,
    branch: Option<String>,
    /// Newest first, and never empty.
    stretches: Vec<Stretch>,
}

/// The JSON field names are a stable interface.
#[derive(Serialize)]
pub struct PullRequest {
    number: u64,
    url: Option<String>,
    /// A session opened it from this branch. Otherwise a session only dealt with it.
    opened_here: bool,
}

impl Stretch {
    /// When it last worked. If the clock was later set back, so is this.
    fn last(&self) -> Time {
        let worked = self.session.worked_at.max(self.session.began_at).corrected_time();
        self.until.map_or(worked, |until| until.min(worked))
    }

    fn contains(&self, time: Time) -> bool {
        self.since.is_none_or(|since| time >= since) && self.until.is_none_or(|until| time <= until)
    }

    /// The session's title, unless the session was at other work before: then the request that
    /// began this work.
    fn title(&self, store: &Store, recap: &Recap) -> Result<String> {
        let requests = recap.requests.all.iter().filter(|it| self.contains(it.mark.time));
        let working =
            requests.filter(|it| it.led_to_edits).find_map(|it| title::of_request(&it.text));
        let first = working.or_else(|| Some(self.requests(recap).next()?.1));
        match first.filter(|_| !self.contains(self.session.first)) {
            Some(request) => Ok(request),
            None => title::of(store, &self.session),
        }
    }

    /// The requests that say something by themselves, oldest first.
    fn requests(&self, recap: &Recap) -> impl DoubleEndedIterator<Item = (Time, String)> {
        let requests = recap.requests.all.iter().filter(|it| self.contains(it.mark.time));
        requests.filter_map(|it| Some((it.mark.time, title::of_request(&it.text)?)))
    }

    /// The session as it stood at the stretch's end.
    fn recap(&self, context: &Context, store: &Store) -> Result<Recap> {
        match self.until {
            Some(until) => load::load_until(store, &self.session.id, until),
            None => load::load(context, store, &self.session.id),
        }
    }
}

/// The selected work, with the most recently worked branch first. `only` is the selected branch.
fn by_branch(store: &Store, filter: &Filter, only: Option<&str>) -> Result<Vec<BranchWork>> {
    let mut places = PlaceLookup::new(store);
    let mut groups: HashMap<(ProjectId, Option<String>, Option<PlaceId>), Vec<Stretch>> =
        HashMap::new();
    for session in selected_sessions(store, filter, usize::MAX, |_| true)? {
        let project = places.project(session.place)?;
        let names = session.branch_names().map(Some);
        let mut since = filter.since;
        for branch in names.chain(session.branch().is_none().then_some(None)) {
            let left = branch.and_then(|name| session.left(name));
            let until = left.into_iter().chain(filter.until.filter(|&it| it < session.last)).min();
            let is_in_period = since.zip(until).is_none_or(|(since, until)| since <= until);
            if is_in_period && (only.is_none() || only == branch) {
                let key =
                    (project, branch.map(Into::into), branch.is_none().then_some(session.place));
                let stretch = Stretch { session: session.clone(), since, until };
                groups.entry(key).or_default().push(stretch);
            }
            since = since.max(left.map(|left| left + chrono::TimeDelta::microseconds(1)));
        }
    }
    let mut work = Vec::new();
    for ((project, branch, _), mut stretches) in groups {
        stretches.sort_by_key(|stretch| Reverse(stretch.last()));
        work.push(BranchWork { project, branch, stretches });
    }
    work.sort_by_key(|each| (Reverse(each.stretches[0].last()), each.branch.clone()));
    Ok(work)
}

impl BranchWork {
    /// The stretch that a person would go back to: the latest that no script ran.
    fn latest(&self) -> &Stretch {
        self.stretches.iter().find(|it| !it.session.unattended).unwrap_or(&self.stretches[0])
    }

    fn notes(&self, store: &Store, until: Option<Time>) -> Result<ProjectState> {
        load::project_state(store, &store.places_of(self.project)?, until)
    }

    fn has_note(&self, kept: &KeptNote) -> bool {
        let is_in = |stretch: &Stretch| {
            kept.session_id.as_ref() == Some(&stretch.session.id)
                && stretch.contains(kept.mark.time)
        };
        self.stretches.iter().any(is_in)
    }

    /// What is unfinished: the notes that say so, and what the last session that changed anything
    /// left open, as a quick question since then settles nothing. Tasks not yet begun come last.
    fn open(
        &self,
        context: &Context,
        store: &Store,
        notes: &ProjectState,
    ) -> Result<Vec<RecapItem>> {
        let notes = notes.open().into_iter().rev();
        let notes = notes.filter(|it| it.note.kind.is_work() && self.has_note(it));
        let note =
            |it: &KeptNote| item(it.mark, format!("{}: {}", it.note.kind.name(), it.note.text));
        let mut open: Vec<_> = notes.map(note).collect();
        let has_changed = |it: &&Stretch| it.session.edits + it.session.steps > 0;
        let latest = self.latest();
        let changed = self.stretches.iter().find(has_changed);
        let changed = changed.filter(|it| it.session.id != latest.session.id);
        for stretch in [latest].into_iter().chain(changed) {
            let mut recap = stretch.recap(context, store)?;
            if stretch.until.is_none() {
                OtherRuns::update(store, &stretch.session, &mut recap.failures)?;
            }
            if stretch.until.is_some() || !is_live(context, store, &stretch.session)? {
                recap.commands.background.clear();
                // An imported transcript may simply have been copied in the middle of a turn.
                let is_cut_off = stretch.until.is_none() && stretch.session.hooked;
                if is_cut_off && stretch.session.id == latest.session.id && !recap.is_answered() {
                    open.push(item(recap.last, "the last turn was not finished"));
                }
            }
            let pending = recap.tasks.open().filter(|task| task.status == TaskStatus::Pending);
            let pending: Vec<_> = pending.map(|task| task.mark.seq).collect();
            let mut items = open_items(&recap);
            items.sort_by_key(|item| pending.contains(&item.seq));
            open.extend(items);
        }
        let mut seen = std::collections::HashSet::new();
        open.retain(|item| seen.insert(item.text.clone()));
        Ok(open)
    }

    /// The last one opened from this branch, or else the last that its latest session dealt with.
    fn pull_request(&self, context: &Context, store: &Store) -> Result<Option<PullRequest>> {
        let mut dealt_with = None;
        for (age, stretch) in self.stretches.iter().take(MAX_PULL_REQUEST_LOOKBACK).enumerate() {
            let known = stretch.recap(context, store)?.links.pull_requests;
            for each in known.into_iter().rev().filter(|it| stretch.contains(it.mark.time)) {
                let found =
                    PullRequest { number: each.number, url: each.url, opened_here: each.is_own };
                if found.opened_here {
                    return Ok(Some(found));
                }
                dealt_with = dealt_with.or((age == 0).then_some(found));
            }
        }
        Ok(dealt_with)
    }
}

impl PullRequest {
    fn line(&self) -> String {
        let name = self.url.clone().unwrap_or_else(|| format!("#{}", self.number));
        if self.opened_here { name } else { format!("{name} (mentioned)") }
    }
}
