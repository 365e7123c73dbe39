//! The MCP tools. Each parses its arguments, calls a feature, and formats the answer.

use std::path::PathBuf;

use clap::ValueEnum;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::caller::Caller;
use super::paging::PageRequest;
use crate::briefing::gather::{PreviewRequest, preview};
use crate::event::{Author, Kind, Note, NoteKind, StartSource};
use crate::inspect::matches::{Marks, MatchList};
use crate::inspect::why::WhyTarget;
use crate::notes::{self, NoteWriter};
use crate::project::{Context, CurrentProject, PlaceLookup, Selection, selected_sessions};
use crate::recap::title;
use crate::search::{self, Query};
use crate::store::{Filter, Session, Store};
use crate::util::{Error, Result, text};
use crate::{inspect, record};

const HITS_PER_PAGE: usize = 10;
const MATCH_WIDTH: usize = 300;
const SESSIONS_PER_PAGE: usize = 20;
const MAX_TURNS: usize = 20;

/// What a tool works with. The store is opened for each call, as a repair may replace it while the
/// server runs.
pub struct ToolRequest {
    pub(super) context: Context,
    pub(super) store: Store,
    session: Option<Session>,
    arguments: Value,
}

pub type Tool = fn(&ToolRequest) -> Result<String>;

pub fn named(name: &str) -> Option<Tool> {
    Some(match name {
        "search" => search,
        "show" => show,
        "why" => why,
        "brief" => brief,
        "sessions" => sessions,
        "status" => super::work::status,
        "report" => super::work::report,
        "note" => note,
        "resolve" => resolve,
        _ => return None,
    })
}

pub fn call(tool: Tool, caller: &Caller, mut arguments: Map<String, Value>) -> Result<String> {
    arguments.retain(|_, value| !value.is_null());
    // Models often send an event's number as a JSON number rather than a string.
    if let Some(number @ Value::Number(_)) = arguments.get_mut("ref") {
        *number = number.to_string().into();
    }
    let context = Context::load()?;
    let store = record::open_store(&context)?;
    let session = caller.session(&store)?;
    tool(&ToolRequest { context, store, session, arguments: arguments.into() })
}

impl ToolRequest {
    fn arguments<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.arguments)
            .map_err(|cause| Error::new(format!("bad arguments: {cause}")))
    }

    fn session_id(&self) -> Option<&str> {
        self.session.as_ref().map(|session| session.id.as_str())
    }

    /// The filters that every listing takes, the events that they select, and the tool's other
    /// arguments.
    pub(super) fn selected<T: DeserializeOwned>(&self) -> Result<(Selection, Filter, T)> {
        let selection: Selection = self.arguments()?;
        let mut others = self.arguments.as_object().cloned().unwrap_or_default();
        others.retain(|name, _| !Selection::NAMES.contains(&name.as_str()));
        let others = T::deserialize(Value::from(others)).map_err(|cause| {
            let filters = Selection::NAMES.map(|name| format!("`{name}`")).join(", ");
            Error::new(format!("bad arguments: {cause}")).hint(format!("it also takes {filters}"))
        })?;
        let here = || Ok(CurrentProject::at(&self.context, &self.store, &self.folder()?)?.places);
        let filter = selection.resolve(&self.store, here)?;
        Ok((selection, filter, others))
    }

    /// Where the server was started, unless the session has moved to another worktree since.
    fn folder(&self) -> Result<PathBuf> {
        let here = CurrentProject::current(&self.context, &self.store)?;
        if let Some(session) = self.session.as_ref().filter(|session| session.place != here.id) {
            let there = CurrentProject::known(&self.context, &self.store, session.place)?;
            if there.location.checkout.is_some() {
                return Ok(there.root().to_owned());
            }
        }
        Ok(std::env::current_dir()?)
    }
}

fn search(call: &ToolRequest) -> Result<String> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Arguments {
        query: String,
        #[serde(default)]
        semantic: bool,
        kind: Option<String>,
        #[serde(default)]
        page: PageRequest,
    }
    let (_, selected, Arguments { query, semantic, kind, page }) = call.selected()?;
    let filter = Filter {
        kinds: Vec::from_iter(kind.as_deref().map(Kind::known).transpose().map_err(Error::new)?),
        limit: Some(page.fetch_limit(HITS_PER_PAGE)),
        ..selected
    };
    let ToolRequest { context: Context { paths, config, .. }, store, .. } = call;
    let query = &Query::parse(&query).asked_by_agent(store, call.session_id())?;
    let hits = &if semantic {
        search::semantic::hits(paths, &config.semantic, store, query, &filter)?
    } else {
        search::hits(paths, store, query, &filter)?
    };
    let caveats = String::from_iter(hits.caveats.iter().map(|caveat| format!("({caveat})\n")));
    if hits.best().is_empty() {
        return Ok(caveats + "No events match.");
    }
    let list = MatchList {
        paths,
        store,
        query,
        hits,
        with_folder: filter.places.is_none(),
        width: MATCH_WIDTH,
        title_marks: Marks::default(),
        match_marks: Marks("**".into(), "**".into()),
    };
    Ok(caveats + &page.of_slice(hits.best(), HITS_PER_PAGE, |shown| list.text(shown))?)
}

fn show(call: &ToolRequest) -> Result<String> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Arguments {
        r#ref: String,
        #[serde(default)]
        conversation: bool,
        #[serde(default)]
        page: PageRequest,
    }
    let Arguments { r#ref, conversation, page } = call.arguments()?;
    if conversation {
        let session = inspect::show::session_of(&call.store, &r#ref)?;
        return page.of_text(&inspect::conversation::page(&call.context, &call.store, &session)?);
    }
    page.of_text(&inspect::show::find(&call.context, &call.store, &r#ref)?.text())
}

fn why(call: &ToolRequest) -> Result<String> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Arguments {
        path: String,
        #[serde(default)]
        page: PageRequest,
    }
    let Arguments { path, page } = call.arguments()?;
    let target = WhyTarget::parse(&call.context, &call.store, &call.folder()?, &path)?;
    page.of_text(&inspect::why::explain(&call.context, &call.store, target, MAX_TURNS)?.text())
}

fn brief(call: &ToolRequest) -> Result<String> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Arguments {
        source: Option<String>,
        session: Option<String>,
    }
    let Arguments { source, session } = call.arguments()?;
    let source = match source {
        Some(name) => StartSource::from_str(&name, true).map_err(Error::new)?,
        None if session.is_some() => StartSource::Compact,
        None => StartSource::Startup,
    };
    let session = session.or(call.session_id().map(Into::into));
    let asked = PreviewRequest { session, source, ..PreviewRequest::default() };
    let (_, briefing) = preview(&call.context, Ok(&call.store), &asked)?;
    Ok(if briefing.text.is_empty() { "There is nothing to tell.".into() } else { briefing.text })
}

fn sessions(call: &ToolRequest) -> Result<String> {
    #[derive(Default, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    struct Arguments {
        page: PageRequest,
    }
    let (_, filter, Arguments { page }) = call.selected()?;
    let limit = page.fetch_limit(SESSIONS_PER_PAGE);
    let found = selected_sessions(&call.store, &filter, limit, |_| true)?;
    if found.is_empty() {
        return Ok("No sessions match.".into());
    }
    let mut places = PlaceLookup::new(&call.store);
    page.of_items(&found, SESSIONS_PER_PAGE, |session| {
        Ok(format!(
            "{}{}  {}  {}{}, {}, {}: \"{}\"",
            text::short_id(&session.id),
            if call.session_id() == Some(&session.id) { " (this one)" } else { "" },
            text::local_time(session.last),
            text::one_line(&places.name(session.place)?, 40),
            session
                .branch()
                .map_or(String::new(), |name| format!(" on {}", text::one_line(name, 60))),
            text::count(session.prompts, "prompt"),
            text::count(session.edits, "edit"),
            title::of(&call.store, session)?,
        ))
    })
}

fn note(call: &ToolRequest) -> Result<String> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Arguments {
        kind: NoteKind,
        text: String,
        why: Option<String>,
        #[serde(default)]
        alternatives: Vec<String>,
        #[serde(default)]
        files: Vec<String>,
    }
    let Arguments { kind, text, why, alternatives, files } = call.arguments()?;
    let folder = call.folder()?;
    let files = files.iter().map(|file| folder.join(file).to_string_lossy().into_owned()).collect();
    let mut note_writer = NoteWriter::open(&call.context, &call.store, call.session_id())?;
    note_writer.here = CurrentProject::at(&call.context, &call.store, &folder)?;
    let author = Author::Agent;
    let note = Note { kind, text, author, why, alternatives, files, source_event: None };
    let added = note_writer.add(note)?;
    Ok(format!("Noted {} #{}.", kind.name(), added.seq))
}

fn resolve(call: &ToolRequest) -> Result<String> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Arguments {
        r#ref: String,
        #[serde(default)]
        wontfix: bool,
    }
    let Arguments { r#ref, wontfix } = call.arguments()?;
    notes::resolve(&call.context, &call.store, &r#ref, wontfix, Author::Agent, call.session_id())
}
