//! Everything that a briefing is made from. The clock, the log and git were read beforehand.

use serde::Serialize;

use super::gather::Lookups;
use crate::documents::ProjectDocuments;
use crate::event::{Author, Breadcrumb, NoteKind, PlaceId, StartSource};
use crate::git::{Head, LogEntry, Status};
use crate::inspect::conflicts::SharedFile;
use crate::memory::Lessons;
use crate::recap::{KeptHandoff, KeptNote, ProjectState, Recap};
use crate::store::Session;
use crate::util::Time;

#[derive(Debug, Clone, Default)]
pub struct Situation {
    pub source: StartSource,
    pub now: Time,
    pub place: PlaceId,
    pub breadcrumb: Breadcrumb,
    /// The subagent that is briefed after its own compaction.
    pub agent: Option<String>,
    /// The session that the briefing tells of, with its lineage.
    pub work: Option<Work>,
    /// Read only after a compaction.
    pub lookups: Lookups,
    /// The folder of this place.
    pub root: String,
    pub project: ProjectState,
    /// What other sessions have taught, less what the agent knows already.
    pub lessons: Lessons,
    /// The other sessions that bear on this one, newest first.
    pub other_sessions: Vec<OtherSession>,
    /// Oldest first.
    pub shared_files: Vec<SharedFile>,
    pub git: Option<GitState>,
    pub workspace: ProjectDocuments,
    /// Errors that left this briefing incomplete.
    pub faults: Vec<String>,
    pub is_log_unreadable: bool,
    /// The command by which the agent's shell can run hookctl.
    pub program: String,
}

/// The session that a briefing describes. Its recap includes the sessions that it continues.
#[derive(Debug, Clone, Default)]
pub struct Work {
    pub session: Session,
    pub recap: Recap,
    /// The ids of the sessions that it continues.
    pub lineage: Vec<String>,
    /// Where it happened, if not here.
    pub elsewhere: Option<String>,
    /// It looks finished or unrelated, so it is told only if its edits are uncommitted here.
    pub needs_uncommitted: bool,
}

impl Work {
    /// Whether this is the session, or one that it continues.
    pub fn includes(&self, id: &str) -> bool {
        self.session.id == id || self.lineage.iter().any(|earlier| earlier == id)
    }
}

#[derive(Debug, Clone)]
pub struct OtherSession {
    pub session: Session,
    pub title: String,
    pub elsewhere: Option<String>,
    /// It works on this machine and, as far as can be told, has not ended.
    pub is_live: bool,
    /// Its branch is known to be in the trunk.
    pub is_merged: bool,
    /// It only came before, and shares no branch with this work.
    pub is_unrelated: bool,
    /// It is the session that the briefing describes, or one that that session continues.
    pub is_told: bool,
}

#[derive(Debug, Clone, Default)]
pub struct GitState {
    pub head: Head,
    /// `None` if git did not answer.
    pub status: Option<Status>,
    /// Newest first.
    pub log: Vec<LogEntry>,
    pub operation: Option<&'static str>,
}

impl GitState {
    /// Whether there is no commit yet. That is known only if git has answered.
    pub fn has_no_commits(&self) -> bool {
        self.head.branch.is_some() && self.head.commit.is_none() && self.status.is_some()
    }
}

/// The best source available. In order: the log, a handoff file, commits, or none of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    Rich,
    Medium,
    Basic,
    Minimal,
}

impl Situation {
    pub fn recap(&self) -> Option<&Recap> {
        self.work.as_ref().map(|work| &work.recap)
    }

    pub fn status(&self) -> Option<&Status> {
        self.git.as_ref()?.status.as_ref()
    }

    pub fn log(&self) -> &[LogEntry] {
        self.git.as_ref().map_or(&[], |git| &git.log)
    }

    pub fn tier(&self) -> Tier {
        if self.work.as_ref().is_some_and(|work| work.recap.last.seq > 0)
            || self.project.last_own_note().is_some()
        {
            Tier::Rich
        } else if self.workspace.handoff.is_some() {
            Tier::Medium
        } else if self.log().is_empty() {
            Tier::Minimal
        } else {
            Tier::Basic
        }
    }

    /// A sentence that says which sources are missing, unless the tier is `Rich`.
    pub fn missing(&self) -> Option<String> {
        let log = if self.is_log_unreadable {
            "The session log cannot be read"
        } else if !self.other_sessions.is_empty() {
            return None;
        } else {
            "No session log of work here yet"
        };
        let rest = match self.tier() {
            Tier::Rich => return None,
            Tier::Medium => "; this is from a handoff file and git",
            Tier::Basic => ", and no handoff file; this is from git's history",
            Tier::Minimal => match &self.git {
                Some(git) if git.has_no_commits() => {
                    ", no handoff file and no commits; this is from git's status"
                }
                Some(_) => ", no handoff file, and git's history cannot be read",
                None => ", no handoff file and no git repository",
            },
        };
        Some(format!("{log}{rest}."))
    }

    /// When anything was last done, by the best source there is.
    pub fn last_activity(&self) -> Option<Time> {
        let work = self.recap().map(|recap| recap.last).filter(|last| last.seq > 0);
        let logged =
            work.max(self.project.last_own_note().map(|kept| kept.mark)).map(|mark| mark.time);
        let committed = || Time::from_timestamp(self.log().first()?.epoch, 0);
        logged.or_else(|| self.workspace.handoff.as_ref()?.time).or_else(committed)
    }

    /// The last handoff of the work that is told, or of this place if it names no session.
    pub fn last_handoff(&self) -> Option<&KeptHandoff> {
        self.project.handoffs.iter().rfind(|kept| match &kept.session_id {
            Some(id) => self.work.as_ref().is_some_and(|work| work.includes(id)),
            None => kept.place == self.place,
        })
    }

    /// That handoff, unless the user has asked for something since.
    pub fn handoff(&self) -> Option<&KeptHandoff> {
        let asked = self.recap().and_then(|recap| Some(recap.requests.latest_request()?.mark));
        self.last_handoff().filter(|kept| Some(kept.mark) > asked)
    }

    /// The open notes, as current and archived. After a compaction this leaves out the to-dos that
    /// were imported, or added by an agent in another session since this one began.
    pub fn notes(&self) -> (Vec<&KeptNote>, Vec<&KeptNote>) {
        let (mut current, archived) = self.project.by_age(self.last_activity().unwrap_or(self.now));
        if let (Some(work), StartSource::Compact) = (&self.work, self.source) {
            current.retain(|kept| {
                let is_ours = kept
                    .session_id
                    .as_ref()
                    .is_none_or(|id| *id == work.session.id || work.lineage.contains(id));
                let is_others_todo = kept.note.kind.is_work()
                    && match kept.note.author {
                        Author::User => false,
                        Author::Agent => kept.mark >= work.session.began_at,
                        Author::Imported => true,
                    };
                is_ours || !is_others_todo
            });
        }
        (current, archived)
    }

    pub fn open_notes(&self, kind: NoteKind) -> Vec<&KeptNote> {
        self.notes().0.into_iter().filter(|kept| kept.note.kind == kind).collect()
    }

    /// The session's files that are still uncommitted, most recently changed first. If git gave no
    /// status, the files changed since the latest request.
    pub fn files_in_hand(&self) -> Vec<&str> {
        let Some(recap) = self.recap() else { return Vec::new() };
        let asked = recap.requests.latest_request().map(|request| request.mark);
        let in_hand = recap.files.all.iter().rev().filter(|touch| match self.status() {
            Some(status) => status.is_uncommitted(&touch.path),
            None => Some(touch.mark) > asked,
        });
        in_hand.map(|touch| touch.path.as_str()).collect()
    }
}
