//! Where was I: each branch with recent work, and how to get back into it.

use chrono::TimeDelta;
use serde::Serialize;

use super::{BranchWork, PullRequest, by_branch};
use crate::event::ProjectId;
use crate::inspect::report::{RecapItem, ago};
use crate::inspect::resume::Resumer;
use crate::inspect::sessions::is_live;
use crate::project::{Context, Selection};
use crate::store::{Filter, Store};
use crate::util::{Result, Time, rfc3339, text};

/// Recent counts back from the latest work, not from now, so that a holiday empties nothing.
const RECENT: TimeDelta = TimeDelta::days(14);
const MAX_OPEN_SHOWN: usize = 3;

/// The JSON field names are a stable interface.
#[derive(Serialize)]
pub struct BranchStatus {
    project: ProjectId,
    branch: Option<String>,
    folder: String,
    session_id: String,
    title: String,
    /// The session's latest request, if that is not its title.
    last_request: Option<String>,
    #[serde(serialize_with = "rfc3339")]
    last_work: Time,
    /// A session is running on it.
    live: bool,
    sessions: usize,
    /// The most pressing first.
    open: Vec<RecapItem>,
    pull_request: Option<PullRequest>,
    resume: String,
    #[serde(skip)]
    short_resume: String,
}

/// The newest branches first.
pub struct Status {
    pub branches: Vec<BranchStatus>,
    /// How many more have recent work.
    pub omitted: usize,
}

/// `filter` is what `selection` resolved to.
pub fn gather(
    context: &Context,
    store: &Store,
    selection: &Selection,
    filter: &Filter,
    limit: usize,
) -> Result<Status> {
    let mut work = by_branch(store, filter, selection.branch.as_deref())?;
    if let Some(newest) = work.first().filter(|_| selection.since.is_none()) {
        // A wrong clock may have dated some work in the future.
        let oldest = newest.stretches[0].last().min(crate::util::time::now()) - RECENT;
        work.retain(|each| each.stretches[0].last() >= oldest);
    }
    let mut resumer = Resumer::new(context, store)?;
    let status = |each| BranchStatus::of(context, store, each, filter.until, &mut resumer);
    let branches = work.iter().take(limit).map(status).collect::<Result<_>>()?;
    Ok(Status { branches, omitted: work.len().saturating_sub(limit) })
}

impl BranchStatus {
    fn of(
        context: &Context,
        store: &Store,
        work: &BranchWork,
        until: Option<Time>,
        resumer: &mut Resumer,
    ) -> Result<Self> {
        let latest = work.latest();
        let (session, recap) = (&latest.session, latest.recap(context, store)?);
        let title = latest.title(store, &recap)?;
        let last_request = latest.requests(&recap).next_back().map(|(_, request)| request);
        let mut live = false;
        for stretch in work.stretches.iter().filter(|stretch| stretch.until.is_none()) {
            live = live || is_live(context, store, &stretch.session)?;
        }
        Ok(Self {
            project: work.project,
            branch: work.branch.clone(),
            folder: store.place(session.place)?.map(|it| it.evidence.path).unwrap_or_default(),
            session_id: session.id.clone(),
            last_request: last_request.filter(|request| *request != title),
            title,
            last_work: recap.last.time.max(session.first),
            live,
            sessions: work.stretches.len(),
            open: work.open(context, store, &work.notes(store, until)?)?,
            pull_request: work.pull_request(context, store)?,
            resume: resumer.command(session)?,
            short_resume: resumer.short_command(session)?,
        })
    }

    /// Its heading: the branch, when, and whether it is live.
    pub fn heading(&self, with_folder: bool) -> String {
        let mut parts = vec![self.branch.clone().unwrap_or("(no branch)".into())];
        parts.push(ago(self.last_work));
        parts.extend(self.live.then(|| "live".into()));
        parts.extend((self.sessions > 1).then(|| text::count(self.sessions, "session")));
        parts.extend(with_folder.then(|| self.folder.clone()));
        text::one_line(&parts.join(" · "), usize::MAX)
    }

    /// The lines under the heading. Prose is cut to `width`; what is to be copied never is.
    pub fn lines(&self, width: usize) -> Vec<String> {
        let mut prose = Vec::from_iter((!self.title.is_empty()).then(|| self.title.clone()));
        prose.extend(self.last_request.iter().map(|request| format!("Last asked: {request}")));
        prose.extend(self.open.iter().take(MAX_OPEN_SHOWN).map(|it| format!("Open: {}", it.text)));
        if let more @ 1.. = self.open.len().saturating_sub(MAX_OPEN_SHOWN) {
            prose.push(format!("Open: {more} more"));
        }
        let pull_request =
            self.pull_request.iter().map(|it| format!("Pull request: {}", it.line()));
        let exact = pull_request.chain([format!("Resume: {}", self.short_resume)]);
        let prose = prose.iter().map(|line| text::one_line(line, width));
        prose.chain(exact.map(|line| text::one_line(&line, usize::MAX))).collect()
    }
}

impl Status {
    /// Whether the headings need their folders to tell them apart.
    pub fn has_several_folders(&self) -> bool {
        self.branches.windows(2).any(|two| two[0].folder != two[1].folder)
    }
}
