//! An event, a breadcrumb's moment or a session, in full and with its surroundings.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use super::reference::{self, Referent};
use super::report::{self, Page, SessionRecap, quote_start};
use super::resume::Resumer;
use super::{cycles, event_to_json, profiles};
use crate::event::{Breadcrumb, Event, Kind, Lane, ProjectId, SessionSummary};
use crate::project::{Context, CurrentProject};
use crate::recap::turn::Turn;
use crate::recap::{load, title};
use crate::store::{Session, Store, ThreadPosition};
use crate::util::{Error, Result, STDERR_ONLY, Time, rfc3339, text};

const NEIGHBOURS: u32 = 5;
const QUOTE_LIMIT: usize = 600;
const GIT_TIMEOUT: Duration = Duration::from_secs(2);

pub enum Shown {
    Event(Box<EventPage>),
    Session(Box<SessionPage>),
}

/// An event with its turn and the events around it.
pub struct EventPage {
    event: Event,
    /// Whether it was asked for by breadcrumb. If so, the prompt is shown in full, with the commit.
    is_moment: bool,
    turn: Turn,
    before: Vec<Event>,
    after: Vec<Event>,
    commit: Option<HeadCommit>,
    compaction: Option<cycles::Compacted>,
}

#[derive(Serialize)]
struct HeadCommit {
    sha: String,
    subject: Option<String>,
}

/// The JSON field names are a stable interface.
#[derive(Serialize)]
pub struct SessionPage {
    session_id: String,
    title: String,
    project: ProjectId,
    folder: String,
    /// The shell command that gets back into it.
    resume: String,
    #[serde(serialize_with = "rfc3339")]
    started: Time,
    #[serde(serialize_with = "rfc3339")]
    last_event: Time,
    continues: Option<String>,
    #[serde(flatten)]
    recap: SessionRecap,
    /// What another tool's file said of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    imported: Option<SessionSummary>,
    #[serde(skip)]
    session: Session,
}

/// Loads the event, session or breadcrumb that `reference` names.
pub fn find(context: &Context, store: &Store, reference: &str) -> Result<Shown> {
    Ok(match reference::find(store, reference)? {
        Referent::Session(found) => session(context, store, *found)?,
        Referent::Event(event) => Shown::Event(event_page(store, *event)?.into()),
        Referent::Moment(event) => {
            let mut shown = EventPage { is_moment: true, ..event_page(store, *event)? };
            // A commit made by hand since the session's last event is in the breadcrumb alone.
            let named = Breadcrumb::parse(reference).and_then(|crumb| crumb.commit);
            if let Some(sha) = named.or(shown.event.header.head.clone()) {
                let subject = subject(context, store, &shown.event, &sha)?;
                shown.commit = Some(HeadCommit { sha, subject });
            }
            Shown::Event(shown.into())
        }
    })
}

/// The session that `reference` names, or that the event it names belongs to.
pub fn session_of(store: &Store, reference: &str) -> Result<Session> {
    let event = match reference::find(store, reference)? {
        Referent::Session(session) => return Ok(*session),
        Referent::Event(event) | Referent::Moment(event) => event,
    };
    let session = event.header.session_id.as_deref().map(|id| store.session(id)).transpose()?;
    session.flatten().ok_or_else(|| {
        Error::new(format!("event #{} belongs to no session", event.seq))
            .hint("`hookctl sessions` lists them")
    })
}

pub fn session(context: &Context, store: &Store, session: Session) -> Result<Shown> {
    Ok(Shown::Session(session_page(context, store, session)?.into()))
}

fn event_page(store: &Store, event: Event) -> Result<EventPage> {
    let is_informative = |kind: &Kind| !matches!(kind, Kind::ToolStarted | Kind::HookReceived);
    let kinds: Vec<_> =
        Kind::NAMES.iter().map(|name| Kind::named(name)).filter(is_informative).collect();
    let (mut before, mut after) = (Vec::new(), Vec::new());
    if let Some(point) = ThreadPosition::of(&event) {
        let point = ThreadPosition { agent: event.header.agent_id.as_deref(), ..point };
        before = store.before(point, &kinds, NEIGHBOURS)?;
        before.reverse();
        after = store.after(point, &kinds, NEIGHBOURS)?;
    }
    let commit = event.header.head.clone().map(|sha| HeadCommit { sha, subject: None });
    let compaction = match event.lane {
        Lane::Cycle => cycles::describe(store, std::slice::from_ref(&event))?.pop(),
        _ => None,
    };
    let turn = Turn::of(store, &event)?;
    Ok(EventPage { event, is_moment: false, turn, before, after, commit, compaction })
}

/// A commit's subject, if the repository is still on this disk and has the commit.
fn subject(context: &Context, store: &Store, event: &Event, sha: &str) -> Result<Option<String>> {
    let checkout = CurrentProject::known(context, store, event.place)?.location.checkout;
    let Some(git) = checkout.filter(|_| sha.bytes().all(|byte| byte.is_ascii_hexdigit())) else {
        return Ok(None);
    };
    let subject =
        git.run(&["log", "-1", "--no-show-signature", "--format=%s", sha, "--"], GIT_TIMEOUT);
    let warn = |error: &_| tracing::warn!(target: STDERR_ONLY, "the subject of commit {sha} is unknown: {error}");
    Ok(subject.inspect_err(warn).ok().map(|subject| subject.trim().to_owned()))
}

fn session_page(context: &Context, store: &Store, session: Session) -> Result<SessionPage> {
    let known = store.place(session.place)?;
    let project = known.as_ref().map_or(ProjectId(session.place.0), |known| known.project);
    let state = load::project_state(store, &store.places_of(project)?, None)?;
    let mut notes = state.open();
    notes.retain(|kept| kept.session_id.as_ref() == Some(&session.id));
    Ok(SessionPage {
        session_id: session.id.clone(),
        title: title::of(store, &session)?,
        resume: Resumer::new(context, store)?.command(&session)?,
        project,
        folder: known.map(|known| known.evidence.path).unwrap_or_default(),
        started: session.first,
        last_event: session.last,
        continues: session.continues.clone(),
        recap: report::session_recap(&load::load(context, store, &session.id)?, &notes),
        imported: profiles::account(store, &session)?,
        session,
    })
}

impl Shown {
    pub fn text(&self) -> String {
        let mut page = Page::default();
        match self {
            Self::Event(shown) => shown.write(&mut page),
            Self::Session(session) => session.write(&mut page),
        }
        page.finish()
    }

    pub fn json(&self, store: &Store) -> Result<Value> {
        let shown = match self {
            Self::Session(session) => return Ok(serde_json::to_value(session)?),
            Self::Event(shown) => shown,
        };
        let mut json = event_to_json(store);
        let mut whole = json(&shown.event)?;
        whole["prompt"] = shown.turn.prompt.as_ref().map(&mut json).transpose()?.into();
        whole["answer"] = shown.turn.answer.as_ref().map(&mut json).transpose()?.into();
        whole["commit"] = serde_json::to_value(&shown.commit)?;
        whole["before"] = shown.before.iter().map(&mut json).collect::<Result<_>>()?;
        whole["after"] = shown.after.iter().map(&mut json).collect::<Result<_>>()?;
        Ok(whole)
    }
}

impl EventPage {
    fn write(&self, page: &mut Page) {
        report::event_in_full(page, &self.event);
        if let Some(compaction) = &self.compaction {
            page.list("The summary does not mention", compaction.losses());
        }
        let prompt_limit = if self.is_moment { usize::MAX } else { QUOTE_LIMIT };
        let turn = [
            ("Earlier request", &self.turn.request, QUOTE_LIMIT),
            ("Latest prompt", &self.turn.prompt, prompt_limit),
            ("Answer", &self.turn.answer, QUOTE_LIMIT),
        ];
        for (label, event, limit) in turn {
            if let Some(event) = event.as_ref().filter(|event| event.seq != self.event.seq) {
                page.gap();
                quote_start(page, label, event, limit);
            }
        }
        if let Some(HeadCommit { sha, subject }) = self.commit.as_ref().filter(|_| self.is_moment) {
            page.gap();
            page.line(format!("Commit then: {sha} {}", subject.as_deref().unwrap_or_default()));
        }
        page.list("Before", self.before.iter().map(report::event_line));
        page.list("After", self.after.iter().map(report::event_line));
    }
}

impl SessionPage {
    fn write(&self, page: &mut Page) {
        let session = &self.session;
        page.line(format!("Session {} in {}", session.id, self.folder));
        if !self.title.is_empty() {
            page.line(format!("Title: {}", self.title));
        }
        page.line(format!(
            "{} to {}: {}, {}, {}",
            text::local_time(session.first),
            text::local_time(session.last),
            text::count(session.prompts, "prompt"),
            text::count(session.tool_calls, "tool call"),
            text::count(session.compactions, "compaction"),
        ));
        if let Some(earlier) = &session.continues {
            page.line(format!("Continues {}", text::short_id(earlier)));
        }
        page.line(format!("Resume: {}", text::one_line(&self.resume, usize::MAX)));
        if let Some(account) = &self.imported {
            let line = |text: &String| text::one_line(text, QUOTE_LIMIT);
            page.line(format!("Imported from {}: {}", session.host, line(&account.summary)));
            page.list("Done then", account.completed.iter().map(line));
            page.list("Open then", account.open.iter().map(line));
            page.list("Files", account.files.iter().map(line));
        }
        self.recap.write(page);
    }
}
