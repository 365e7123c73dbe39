//! What the page knows of one session. Only the page's own script reads it.

use serde::Serialize;

use crate::event::{Seq, SessionSummary, TaskStatus};
use crate::inspect::report;
use crate::recap::{EventRef, EventText, KeptNote, Profile, Recap, Task, WorkType};
use crate::store::Session;
use crate::util::{Time, text};

/// A longer pause ends a span of work.
const PAUSE_MILLIS: i64 = 30 * 60 * 1000;
/// How many of a session's keywords may name its row group in the chart. Later ones say too little.
const MAX_KEYWORDS: usize = 5;
const TITLE_LIMIT: usize = 120;
/// In graphemes. `hookctl show` has the rest.
const TEXT_LIMIT: usize = 600;
const ANSWER_LIMIT: usize = 1500;

pub struct CardInput<'a> {
    pub session: &'a Session,
    pub recap: &'a Recap,
    pub title: String,
    /// For when the recap names none.
    pub branch: Option<String>,
    pub folder: String,
    /// The shell command that gets back into the session.
    pub resume: String,
    /// The project's name: the same for all its places, and different from any other's.
    pub project: &'a str,
    /// The times of the session's activity, in order.
    pub times: &'a [Time],
    pub profile: Profile,
    /// For a session imported from another tool's file: all that is known of it.
    pub account: Option<SessionSummary>,
    /// Its notes, and whether each is resolved.
    pub notes: Vec<(&'a KeptNote, bool)>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Card {
    id: String,
    title: String,
    pub(super) project: String,
    host: String,
    branch: Option<String>,
    folder: String,
    resume: String,
    work_type: WorkType,
    pub(super) topics: Vec<String>,
    /// Single words, which sessions share more readily than topics. The most telling is first.
    pub(super) keywords: Vec<String>,
    /// The topic that the chart groups it under; empty for none.
    pub(super) cluster: String,
    /// The start and end of each period of work, in milliseconds since 1970. Never empty.
    spans: Vec<[i64; 2]>,
    continues: Option<String>,
    /// Other cards by position, each with the number of files that both changed.
    pub(super) related: Vec<(usize, usize)>,
    prompts: u32,
    tool_calls: u32,
    marks: Vec<CardLine>,
    requests: Vec<CardLine>,
    omitted_requests: usize,
    answer: Option<CardLine>,
    open: Vec<CardLine>,
    done: Vec<CardLine>,
    learned: Vec<CardLine>,
    pub(super) files: Vec<CardLine>,
}

#[derive(Serialize)]
pub(super) struct CardLine {
    kind: String,
    pub(super) text: String,
    time: i64,
    seq: Seq,
}

impl CardLine {
    fn new(kind: &str, text: &str, mark: EventRef) -> Self {
        Self::within(TEXT_LIMIT, kind, text, mark)
    }

    fn within(limit: usize, kind: &str, text: &str, mark: EventRef) -> Self {
        let text = text::shorten(text::printable(text).trim(), limit).into_owned();
        Self { kind: kind.into(), text, time: mark.time.timestamp_millis(), seq: mark.seq }
    }
}

impl Card {
    pub fn new(source: CardInput) -> Self {
        let CardInput { session, recap, .. } = source;
        let title = text::one_line(&source.title, TITLE_LIMIT);
        let answer = |said: &EventText| CardLine::within(ANSWER_LIMIT, "", &said.text, said.mark);
        let files = recap.files.all.iter().rev();
        let Profile { topics, keywords, .. } = source.profile;
        let mut card = Self {
            id: session.id.clone(),
            title: if title.is_empty() { "(no prompt on record)".into() } else { title },
            project: source.project.to_owned(),
            host: session.host.clone(),
            branch: recap.branch.clone().or(source.branch),
            folder: source.folder,
            resume: source.resume,
            work_type: source.profile.work_type,
            spans: spans(source.times, session.first),
            continues: session.continues.clone(),
            prompts: session.prompts,
            tool_calls: session.tool_calls,
            marks: marks(recap),
            requests: report::requests(recap)
                .iter()
                .map(|(mark, text)| CardLine::new("", text, *mark))
                .collect(),
            omitted_requests: recap.requests.omitted,
            answer: recap.closing.as_ref().filter(|said| !said.text.is_empty()).map(answer),
            open: open(recap),
            done: done(recap),
            learned: learned(recap, &source.notes),
            files: files
                .map(|file| CardLine::new(file.change.name(), &file.path, file.mark))
                .collect(),
            keywords: keywords.into_iter().take(MAX_KEYWORDS).chain(topics.clone()).collect(),
            topics,
            ..Self::default()
        };
        if let Some((account, seq)) = source.account.zip(session.account) {
            card.add_account(&account, EventRef::new(session.first, seq));
        }
        card
    }

    fn add_account(&mut self, account: &SessionSummary, mark: EventRef) {
        if !account.summary.trim().is_empty() {
            self.title = text::one_line(&account.summary, TITLE_LIMIT);
            self.learned.push(CardLine::new("summary", &account.summary, mark));
        }
        self.open.extend(account.open.iter().map(|item| CardLine::new("to do", item, mark)));
        self.done.extend(account.completed.iter().map(|item| CardLine::new("done", item, mark)));
        self.files.extend(account.files.iter().map(|path| CardLine::new("listed", path, mark)));
    }

    pub(super) fn start(&self) -> Option<i64> {
        self.spans.first().map(|[start, _]| *start)
    }
}

fn spans(times: &[Time], otherwise: Time) -> Vec<[i64; 2]> {
    let mut millis: Vec<i64> = times.iter().map(Time::timestamp_millis).collect();
    if millis.is_empty() {
        millis.push(otherwise.timestamp_millis());
    }
    let runs = millis.chunk_by(|earlier, later| later - earlier <= PAUSE_MILLIS);
    runs.filter_map(|run| Some([*run.first()?, *run.last()?])).collect()
}

fn marks(recap: &Recap) -> Vec<CardLine> {
    let compactions = recap.compactions.iter().map(|&mark| CardLine::new("compaction", "", mark));
    let commits = recap.commands.commits.iter().map(|made| {
        let sha = text::prefix(made.sha.as_deref().unwrap_or_default(), 7);
        CardLine::new("commit", &format!("{sha} {}", made.subject), made.mark)
    });
    let delegations = recap.delegations.all.iter().map(|each| {
        CardLine::new("delegation", &format!("{} ({})", each.task, each.subagent_type), each.mark)
    });
    let mut marks: Vec<CardLine> = compactions.chain(commits).chain(delegations).collect();
    marks.sort_by_key(|line| (line.time, line.seq));
    marks
}

fn task(task: &Task) -> Option<CardLine> {
    let kind = match task.status {
        TaskStatus::InProgress => "doing",
        TaskStatus::Completed => "done",
        _ => "to do",
    };
    (!task.subject.is_empty()).then(|| CardLine::new(kind, &task.subject, task.mark))
}

fn open(recap: &Recap) -> Vec<CardLine> {
    let failing = recap.failures.open.iter().map(|failed| {
        let names = failed.names.join(", ");
        let separator = if names.is_empty() { "" } else { ": " };
        let doubt = if failed.is_current { "" } else { " (when last seen)" };
        let text = format!("{}{separator}{names}{doubt}", failed.run.rerun);
        CardLine::new("failing", &text, failed.mark)
    });
    let error =
        recap.turn_error.iter().map(|error| CardLine::new("error", &error.text, error.mark));
    failing.chain(error).chain(recap.tasks.open().filter_map(task)).collect()
}

fn done(recap: &Recap) -> Vec<CardLine> {
    let fixed =
        recap.failures.fixed.iter().map(|test| CardLine::new("fixed", &test.text, test.mark));
    recap.tasks.completed().filter_map(task).chain(fixed).collect()
}

fn learned(recap: &Recap, notes: &[(&KeptNote, bool)]) -> Vec<CardLine> {
    let notes = notes.iter().map(|(KeptNote { note, mark, .. }, is_resolved)| {
        let state = if *is_resolved { ", resolved" } else { "" };
        CardLine::new(
            note.kind.name(),
            &format!("{} ({}{state})", note.text, note.author.name()),
            *mark,
        )
    });
    let findings = &recap.findings;
    let causes =
        findings.causes.iter().map(|cause| CardLine::new("agent", &cause.text, cause.mark));
    let dead_ends = findings.dead_ends.iter();
    let dead_ends =
        dead_ends.filter_map(|end| Some(CardLine::new("agent", end.quote.as_ref()?, end.mark)));
    notes.chain(causes).chain(dead_ends).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_pause_ends_a_span() {
        let at = |minute: i64| Time::from_timestamp_millis(minute * 60_000).unwrap();
        assert_eq!(spans(&[0, 30, 61].map(at), at(0)), [[0, 1_800_000], [3_660_000; 2]]);
        assert_eq!(spans(&[], at(1)), [[60_000; 2]]);
    }
}
