//! Session deltas: a Markdown file for each session, with its facts in YAML, and their index.

mod id;
pub mod index;
mod read;
mod render;
mod write;

pub use id::DeltaId;
pub use read::{read, recognises};
pub use write::with_references;

use super::history::ImportedSession;
use super::seal::Seal;
use crate::event::{NoteKind, Raw, SessionSummary};
use crate::recap::WorkType;
use crate::util::Time;

pub const FORMAT: &str = "session-delta";
pub const FOLDER: &str = "session-deltas";

/// The content of one delta file.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Delta {
    pub id: DeltaId,
    pub platform: String,
    pub start: Option<Time>,
    pub end: Option<Time>,
    pub work_type: WorkType,
    pub primary_topic: String,
    pub topics: Vec<String>,
    pub summary: String,
    pub insights: Vec<String>,
    pub decisions: Vec<String>,
    pub questions: Vec<String>,
    pub artifacts: Vec<String>,
    pub files: Vec<String>,
    pub next: Vec<String>,
    pub continuation_of: Option<DeltaId>,
    pub builds_on: Vec<(DeltaId, String)>,
    pub referenced_by: Vec<DeltaId>,
    pub flow: String,
    pub blockers: Vec<String>,
    pub keywords: Vec<String>,
    /// Markdown. It is written, and not read back.
    pub narrative: String,
    /// Set if hookctl wrote the file. This field and those below are filled only by reading.
    pub seal: Option<Seal>,
    /// The id of each delta that it mentions, with the line number.
    pub references: Vec<(DeltaId, Option<usize>)>,
    pub id_line: Option<usize>,
    pub extra: Raw,
}

impl Delta {
    /// Converts it for import. If a later session continued this one, its next steps go into the
    /// summary and do not become open notes.
    pub fn history(&self, is_continued: bool) -> ImportedSession {
        let summary = SessionSummary {
            source_id: self.id.to_string(),
            summary: self.summary.clone(),
            completed: self.artifacts.clone(),
            open: if is_continued { self.next.clone() } else { Vec::new() },
            files: self.files.clone(),
            work_type: Some(self.work_type.name().into()),
            topics: self.all_topics(),
            keywords: self.keywords.clone(),
        };
        let mut raw = Raw::from_iter([("session_flow".into(), self.flow.clone().into())]);
        raw.extend(self.extra.clone());
        let start = self.start.unwrap_or(self.id.time());
        let mut history = ImportedSession {
            format: FORMAT,
            identity: format!("{} {}", self.id, start.timestamp()),
            seal: self.seal.clone(),
            start: Some(start),
            end: self.end,
            summary,
            lists_every_next_step: is_continued,
            raw,
            ..ImportedSession::default()
        };
        history.add(NoteKind::Decision, &self.decisions);
        history.add(NoteKind::Insight, &self.insights);
        history.add(NoteKind::Question, &self.questions);
        history.add(NoteKind::Blocker, &self.blockers);
        if !is_continued {
            history.add(NoteKind::Next, &self.next);
        }
        history
    }

    /// Every topic, with the primary one first.
    fn all_topics(&self) -> Vec<String> {
        let others = self.topics.iter().filter(|topic| **topic != self.primary_topic);
        let topics = std::iter::once(&self.primary_topic).chain(others);
        topics.filter(|topic| !topic.is_empty()).cloned().collect()
    }

    fn hours(&self) -> Option<f64> {
        let seconds = (self.end? - self.start?).num_seconds().max(0);
        Some((seconds as f64 / 36.0).round() / 100.0)
    }
}

#[cfg(test)]
mod tests;
