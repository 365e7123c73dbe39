//! Why a file or a line is as it is: the turns that changed it.

mod line;
mod page;
mod target;

use serde::Serialize;

pub use target::WhyTarget;

use crate::event::{Action, Body, Event, FileChange, Kind, Lane, NoteKind, Seq};
use crate::git::{Checkout, Revision};
use crate::project::{Context, CurrentProject};
use crate::recap::turn::Turn;
use crate::search;
use crate::store::{Filter, Store};
use crate::util::{Result, STDERR_ONLY};

/// How far back git is asked for the commit that took an edit in.
const MAX_COMMIT_LOOKBACK: usize = 200;

pub struct Why {
    target: WhyTarget,
    /// For a line, the commit that last changed it.
    blamed: Option<Revision>,
    /// The newest first.
    reasons: Vec<Reason>,
    /// The log has older ones too.
    has_more: bool,
    /// Open notes that name the file.
    notes: Vec<Event>,
}

/// One turn that changed the file.
struct Reason {
    evidence: LineEvidence,
    /// Its last edit of the file, or the command that committed.
    event: Event,
    turn: Turn,
    decisions: Vec<Event>,
    commit: Option<Revision>,
}

/// What ties a turn to what was asked about. The names are public.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum LineEvidence {
    /// It edited that very line.
    Line,
    /// It edited the file.
    File,
    /// It made the line's commit, and no edit of the line is recorded.
    Commit,
}

/// An event that changed the file, and how.
struct RecordedEdit {
    event: Event,
    change: FileChange,
}

struct Tracer<'a> {
    context: &'a Context,
    store: &'a Store,
    here: &'a CurrentProject,
}

/// Finds the turns that changed the target, newest first and at most `limit` of them.
pub fn explain(context: &Context, store: &Store, target: WhyTarget, limit: usize) -> Result<Why> {
    let tracer = Tracer { context, store, here: &target.here };
    let (blamed, candidates): (_, Box<dyn Iterator<Item = Result<_>>>) = match target.line {
        Some(line) => {
            let (blamed, events) = tracer.trace_line(&target.path, line)?;
            (blamed, Box::new(events.into_iter().map(Ok)))
        }
        None => {
            let edits = tracer.edits(&target.path)?;
            (None, Box::new(edits.map(|edit| Ok((LineEvidence::File, edit?.event)))))
        }
    };
    let (mut reasons, mut has_more) = (Vec::<Reason>::new(), false);
    for candidate in candidates {
        let (evidence, event) = candidate?;
        let turn_of =
            |event: &Event| (event.header.session_id.clone(), event.header.prompt_id.clone());
        if reasons.iter().any(|known| turn_of(&known.event) == turn_of(&event)) {
            continue;
        }
        if reasons.len() == limit {
            has_more = true;
            break;
        }
        let turn = Turn::of(store, &event)?;
        let decisions = tracer.decisions(&event, &turn)?;
        reasons.push(Reason { evidence, event, turn, decisions, commit: blamed.clone() });
    }
    if target.line.is_none() && !reasons.is_empty() {
        let history = tracer.history(&target.path);
        reasons.iter_mut().for_each(|reason| reason.commit = next_commit(&history, &reason.event));
    }
    let notes = tracer.notes_on(&target.path)?;
    Ok(Why { target, blamed, reasons, has_more, notes })
}

impl Tracer<'_> {
    /// The file's edits in the whole project, the last stored first, read only as they are needed.
    fn edits(&self, path: &str) -> Result<impl Iterator<Item = Result<RecordedEdit>>> {
        let seqs = search::edits_of(&self.context.paths, self.store, &self.here.places, path)?;
        let edit = move |event: Event| {
            let body = event.body()?;
            let Action::Edit { files } = &body.tool_call()?.action else { return None };
            let change = files.iter().find(|file| file.path == path)?.clone();
            Some(RecordedEdit { change, event })
        };
        let read = move |seq: Seq| self.store.event(seq).map(|event| edit(event?)).transpose();
        Ok(seqs.into_iter().filter_map(read))
    }

    /// Decisions noted during the turn, and the user's answers and approved plans before the edit.
    fn decisions(&self, event: &Event, turn: &Turn) -> Result<Vec<Event>> {
        let (Some(session), Some(prompt)) = (&event.header.session_id, &turn.prompt) else {
            return Ok(Vec::new());
        };
        let start = turn.request.as_ref().unwrap_or(prompt);
        let end = turn.answer.as_ref().unwrap_or(event);
        let mut found = self.store.list(&Filter {
            kinds: vec![Kind::NoteAdded, Kind::ToolUsed],
            lanes: vec![Lane::Note, Lane::Work],
            after: Some(start.seq),
            since: Some(start.header.time),
            until: Some(end.header.time),
            ..Filter::session(session)
        })?;
        found.retain(|each| match each.body() {
            Some(Body::NoteAdded(note)) => note.kind == NoteKind::Decision,
            Some(Body::ToolUsed(call)) if each.header.time <= event.header.time => {
                matches!(call.action, Action::Ask { .. } | Action::Plan { .. })
            }
            _ => false,
        });
        Ok(found)
    }

    fn notes_on(&self, path: &str) -> Result<Vec<Event>> {
        let state = crate::recap::load::project_state(self.store, &self.here.places, None)?;
        let mut notes = state.open();
        notes.retain(|kept| {
            kept.note.files.iter().any(|file| file == path) || kept.note.text.contains(path)
        });
        self.store.fetch(&notes.iter().map(|kept| kept.mark.seq).collect::<Vec<_>>())
    }

    /// The checkout to ask about a file, unless it has no commits or the file is outside it.
    fn checkout_for(&self, path: &str) -> Option<&Checkout> {
        let location = &self.here.location;
        location
            .checkout
            .as_ref()
            .filter(|_| location.head.commit.is_some() && !path.starts_with('/'))
    }

    /// The commits that changed the file, the newest first.
    fn history(&self, path: &str) -> Vec<Revision> {
        let Some(git) = self.checkout_for(path) else { return Vec::new() };
        git.revisions("HEAD", Some(path), MAX_COMMIT_LOOKBACK).unwrap_or_else(|error| {
            tracing::warn!(target: STDERR_ONLY, "the file's commits are unknown: {error}");
            Vec::new()
        })
    }
}

/// The first commit of the file after an edit. Git's times are whole seconds, so HEAD decides ties.
fn next_commit(history: &[Revision], edit: &Event) -> Option<Revision> {
    let (head, time) = (edit.header.head.as_ref(), edit.header.time.timestamp());
    let later =
        history.iter().take_while(|commit| Some(&commit.sha) != head && commit.committed >= time);
    let later: Vec<_> = later.collect();
    let on_head = later.iter().find(|commit| head.is_some() && commit.parent.as_ref() == head);
    let oldest = later.last().filter(|_| later.len() < MAX_COMMIT_LOOKBACK);
    on_head.or(oldest).copied().cloned()
}
