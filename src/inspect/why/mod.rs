//! Why a file, some lines or a commit are as they are: the turns that changed them.

mod authors;
mod edits;
mod line;
mod page;
pub mod plan;
mod target;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;

use line::Trace;
use target::Subject;
pub use target::WhyTarget;

use crate::event::{Action, Body, Event, FileChange, Kind, Lane, NoteKind};
use crate::git::{Checkout, Revision};
use crate::project::{Context, CurrentProject};
use crate::recap::turn::Turn;
use crate::store::{Filter, Store};
use crate::util::{Result, STDERR_ONLY};

/// How far back git is asked for the commit that took an edit in.
const MAX_COMMIT_LOOKBACK: usize = 200;

pub struct Why {
    target: WhyTarget,
    /// The commits asked about, or those that last changed the lines. The newest first.
    commits: Vec<Revision>,
    reasons: Vec<Reason>,
    /// For how many lines the edit is known.
    known_lines: usize,
    /// The log has more than the limit.
    has_more: bool,
    /// Open notes that name the file.
    notes: Vec<Event>,
}

/// One turn that changed the target.
struct Reason {
    clue: Clue,
    turn: Turn,
    decisions: Vec<Event>,
    /// The user rewound the conversation to before it, with or without the files.
    is_withdrawn: bool,
}

/// An event that changed the target, and which part of it.
struct Clue {
    evidence: LineEvidence,
    /// An edit, or the command that committed.
    event: Event,
    paths: BTreeSet<String>,
    /// Those of the lines asked about that it wrote, or may have.
    lines: BTreeSet<u32>,
    commit: Option<Revision>,
}

/// What ties a turn to what was asked about, the surest first. The names are public.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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
    is_in_this_worktree: bool,
}

struct Tracer<'a> {
    context: &'a Context,
    store: &'a Store,
    here: &'a CurrentProject,
}

/// Finds the turns that changed the target, newest first and at most `limit` of them.
pub fn explain(context: &Context, store: &Store, target: WhyTarget, limit: usize) -> Result<Why> {
    let tracer = Tracer { context, store, here: &target.here };
    let trace = match &target.subject {
        Subject::File { path, .. } => tracer.trace_file(path, limit)?,
        Subject::Lines { path, lines, .. } => tracer.trace_lines(path, lines)?,
        Subject::Commits(commits) => tracer.trace_commits(commits)?,
        Subject::LoggedCommit(sha) => {
            Trace { commits: Vec::new(), clues: Vec::from_iter(tracer.committer(sha, None)?) }
        }
    };
    let clues = one_for_each_turn(trace.clues);
    let certain = clues.iter().filter(|clue| clue.evidence == LineEvidence::Line);
    let known_lines = certain.map(|clue| clue.lines.len()).sum();
    let has_more = clues.len() > limit;
    let withdrawn = store.withdrawn()?;
    let mut reasons = Vec::new();
    for clue in clues.into_iter().take(limit) {
        let turn = Turn::of(store, &clue.event)?;
        let decisions = tracer.decisions(&clue.event, &turn)?;
        reasons.push(Reason { is_withdrawn: withdrawn.covers(&clue.event), clue, turn, decisions });
    }
    let notes = target.subject.path().map(|path| tracer.notes_on(path)).transpose()?;
    let notes = notes.unwrap_or_default();
    Ok(Why { target, commits: trace.commits, reasons, known_lines, has_more, notes })
}

/// Keeps each turn's best evidence. The surest turns come first, and of those the newest.
fn one_for_each_turn(mut clues: Vec<Clue>) -> Vec<Clue> {
    clues.sort_by_key(|clue| (clue.evidence, Reverse((clue.event.header.time, clue.event.seq))));
    let mut merged: Vec<Clue> = Vec::new();
    for clue in clues {
        match merged.iter_mut().find(|known| is_same_turn(&known.event, &clue.event)) {
            Some(known) if known.evidence == clue.evidence => {
                known.paths.extend(clue.paths);
                known.lines.extend(clue.lines);
            }
            Some(_) => {}
            None => merged.push(clue),
        }
    }
    merged
}

fn is_same_turn(one: &Event, other: &Event) -> bool {
    let (one, other) = (&one.header, &other.header);
    one.session_id == other.session_id && one.prompt_id == other.prompt_id
}

impl Clue {
    fn new(
        evidence: LineEvidence,
        event: Event,
        path: Option<&str>,
        commit: Option<Revision>,
    ) -> Self {
        let paths = path.into_iter().map(Into::into).collect();
        Self { evidence, event, paths, lines: BTreeSet::new(), commit }
    }
}

impl Tracer<'_> {
    /// The last edit of each of the latest turns that edited the file: one more than `limit`.
    fn trace_file(&self, path: &str, limit: usize) -> Result<Trace> {
        let mut clues: Vec<Clue> = Vec::new();
        for edit in self.edits(path)? {
            let event = edit?.event;
            if clues.iter().all(|known| !is_same_turn(&known.event, &event)) {
                clues.push(Clue::new(LineEvidence::File, event, Some(path), None));
            }
            if clues.len() > limit {
                break;
            }
        }
        let history = if clues.is_empty() { Vec::new() } else { self.history(path) };
        clues.iter_mut().for_each(|clue| clue.commit = next_commit(&history, &clue.event));
        Ok(Trace { commits: Vec::new(), clues })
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
