//! Converts a session-ctx file's sessions for import.

use std::collections::{HashMap, HashSet};

use serde_json::json;

use super::*;
use crate::event::{NoteKind, SessionSummary};
use crate::exchange::formats::history::{ImportedNote, ImportedSession, NoteOutcome};

impl Ctx {
    /// The sessions to import. A note that several sessions repeat goes to the first of them, with
    /// the status that the last one gives it.
    pub fn histories(&self) -> Vec<ImportedSession> {
        let blockers = self.sessions.iter().flat_map(|session| &session.blockers);
        let statuses: HashMap<_, _> =
            blockers.map(|blocker| (blocker.description.as_str(), blocker.status)).collect();
        let mut seen = HashSet::new();
        let mut histories = Vec::new();
        for (number, session) in (1..).zip(&self.sessions) {
            let mut history = self.history(session, &statuses);
            // If a finished session has a successor, its next steps are no longer open notes.
            let is_finished = matches!(session.state, State::Completed | State::Cancelled);
            if is_finished && number < self.sessions.len() {
                history.summary.open.clone_from(&session.next);
            } else {
                history.add(NoteKind::Next, &session.next);
            }
            history.items.retain(|ImportedNote { note, .. }| {
                seen.insert((note.kind.name(), note.text.clone(), note.why.clone()))
            });
            histories.push(history);
        }
        histories
    }

    fn history(
        &self,
        session: &CtxSession,
        statuses: &HashMap<&str, BlockerStatus>,
    ) -> ImportedSession {
        let decisions = session.decisions.iter().map(|decision| {
            let mut item = ImportedNote::new(NoteKind::Decision, &decision.what);
            item.note.why = Some(decision.why.clone()).filter(|why| !why.is_empty());
            item.note.alternatives.clone_from(&decision.alternatives);
            item.note.files.clone_from(&decision.impact);
            item
        });
        let patterns =
            session.patterns.iter().map(|(name, description)| match description.as_str() {
                "" => ImportedNote::new(NoteKind::Pattern, name),
                _ => ImportedNote::new(NoteKind::Pattern, &format!("{name}: {description}")),
            });
        let blockers = session.blockers.iter().map(|blocker| ImportedNote {
            outcome: match statuses.get(blocker.description.as_str()).unwrap_or(&blocker.status) {
                BlockerStatus::Open => NoteOutcome::Open,
                BlockerStatus::Resolved => NoteOutcome::Resolved,
                BlockerStatus::Wontfix => NoteOutcome::Wontfix,
            },
            ..ImportedNote::new(NoteKind::Blocker, &blocker.description)
        });
        let files =
            session.files.iter().map(|CtxFileEntry { path, action, role, status, .. }| {
                format!("{path}: {}, {} {role}", action.name(), status.name()).trim_end().to_owned()
            });
        let mut raw = Extra::from_iter([
            ("state".into(), json!(session.state.name())),
            ("kv".into(), json!(session.kv)),
            ("files".into(), files.collect()),
        ]);
        raw.extend(session.extra.clone());
        // In whole seconds, so that a file and its conversion hold the same sessions.
        let discriminator =
            session.start.map_or(session.goal.clone(), |start| start.timestamp().to_string());
        ImportedSession {
            format: "session-ctx",
            identity: format!("{}\0{}\0{discriminator}", self.project, session.id),
            seal: session.seal(),
            start: session.start.or(session.end).or(self.updated).or(self.created),
            end: session.end,
            summary: SessionSummary {
                source_id: session.id.clone(),
                summary: session.goal.clone(),
                files: session.files.iter().map(|file| file.path.clone()).collect(),
                ..SessionSummary::default()
            },
            items: decisions.chain(patterns).chain(blockers).collect(),
            lists_every_next_step: true,
            raw,
            ..ImportedSession::default()
        }
    }
}
