//! The answer, for people and for scripts.

use serde_json::{Value, json};

use super::{Clue, LineEvidence, Reason, Subject, Why, plan};
use crate::event::{Action, Body, Event};
use crate::git::Revision;
use crate::inspect::event_to_json;
use crate::inspect::report::{Page, quote_start, stamp};
use crate::recap::{EventRef, title, turn};
use crate::store::Store;
use crate::util::{Result, text};

const QUOTE_LIMIT: usize = 1000;
const NOTE_LIMIT: usize = 400;

impl Why {
    pub fn text(&self) -> String {
        let mut page = Page::default();
        let subject = &self.target.subject;
        let commits = self.commits.iter().map(name);
        match subject {
            Subject::File { path, .. } => page.line(path),
            Subject::Lines { path, lines, first_line } => {
                let lines = ranges(lines.clone());
                page.line(format!("{path}:{lines}: {}", text::one_line(first_line, 160)));
                commits.for_each(|commit| page.line(format!("Last changed in commit {commit}")));
                if self.commits.is_empty() {
                    page.line("It is in no commit.");
                }
            }
            Subject::Commits(_) => commits.for_each(|commit| page.line(format!("Commit {commit}"))),
            Subject::LoggedCommit(sha) => page.line(format!("Git knows no commit {sha} here.")),
        }
        page.line(self.verdict());
        self.reasons.iter().for_each(|reason| reason.write(&mut page, subject, self.commits.len()));
        if self.has_more {
            page.gap();
            page.line("The log has earlier changes too; a higher limit shows them.");
        }
        page.list("Notes on this file", self.notes.iter().map(decision));
        page.finish()
    }

    fn verdict(&self) -> String {
        let subject = &self.target.subject;
        let this = match subject {
            Subject::File { .. } => "this file",
            Subject::Lines { lines, .. } if lines.start() == lines.end() => "this line",
            Subject::Lines { .. } => "these lines",
            Subject::Commits(_) | Subject::LoggedCommit(_) => "the committed lines",
        };
        match (subject, self.reasons.first().map(|reason| reason.clue.evidence)) {
            (Subject::File { exists: false, .. }, None) => {
                "There is no such file or commit, and the log has no edit of it.".into()
            }
            (Subject::Commits(commits), _) if commits.is_empty() => {
                "That range has no commit.".into()
            }
            (Subject::LoggedCommit(_), None) => "Nor does the log.".into(),
            (_, None) => format!("The log does not know why: it has no edit of {this}."),
            (Subject::File { .. } | Subject::LoggedCommit(_), _) => String::new(),
            (_, Some(LineEvidence::File)) => format!(
                "The log does not know which edit wrote {this}: one of those below, or a change \
                 that it did not see."
            ),
            (_, Some(LineEvidence::Commit)) => {
                format!("The log has no edit of {this}, only the turn that committed it.")
            }
            (Subject::Lines { lines, .. }, _) if self.known_lines < lines.clone().count() => {
                format!("The log knows which edit wrote {} of {this}.", self.known_lines)
            }
            _ => String::new(),
        }
    }

    /// The JSON field names are a stable interface.
    pub fn json(&self, store: &Store) -> Result<Value> {
        let mut event = event_to_json(store);
        let commit = |commit: &Revision| json!({"sha": commit.sha, "subject": commit.subject});
        let lines = match &self.target.subject {
            Subject::Lines { lines, .. } => Some(lines),
            _ => None,
        };
        let mut changes = Vec::new();
        for reason in &self.reasons {
            changes.push(json!({
                "evidence": reason.clue.evidence,
                "event": event(&reason.clue.event)?,
                "request": reason.turn.request.as_ref().map(&mut event).transpose()?,
                "prompt": reason.turn.prompt.as_ref().map(&mut event).transpose()?,
                "answer": reason.turn.answer.as_ref().map(&mut event).transpose()?,
                "decisions": reason.decisions.iter().map(&mut event).collect::<Result<Value>>()?,
                "commit": reason.clue.commit.as_ref().map(commit),
                "paths": reason.clue.paths,
                "lines": lines.map(|_| &reason.clue.lines),
            }));
        }
        Ok(json!({
            "path": self.target.subject.path(),
            "line": lines.map(|lines| lines.start()),
            "last_line": lines.map(|lines| lines.end()),
            "commit": self.commits.first().map(commit),
            "commits": self.commits.iter().map(commit).collect::<Value>(),
            "changes": changes,
            "notes": self.notes.iter().map(&mut event).collect::<Result<Value>>()?,
        }))
    }
}

impl Reason {
    fn write(&self, page: &mut Page, subject: &Subject, commits: usize) {
        let Clue { event, commit, .. } = &self.clue;
        let by = if event.is_main_thread() { "" } else { " by a subagent" };
        page.heading(format!("{}{by}, {}", self.action(subject), stamp(EventRef::of(event))));
        page.line(event.breadcrumb().to_string());
        if self.is_withdrawn {
            page.line("This turn was later taken back, perhaps with its edits.");
        }
        if subject.path().is_none() && !self.clue.paths.is_empty() {
            let paths: Vec<_> = self.clue.paths.iter().map(String::as_str).collect();
            page.line(format!("In {}", text::one_line(&paths.join(", "), NOTE_LIMIT)));
        }
        if let Some(request) = &self.turn.request {
            quote(page, "Earlier request", request, subject);
        }
        match &self.turn.prompt {
            Some(prompt) => quote(page, "Prompt", prompt, subject),
            None => page.line("The log has no prompt before it."),
        }
        match &self.turn.answer {
            Some(answer) => quote_start(page, "Agent", answer, QUOTE_LIMIT),
            None => page.line("The log has no closing message for that turn."),
        }
        for event in &self.decisions {
            page.line(decision(event));
            if let Some(Body::ToolUsed(call)) = event.body()
                && let Action::Plan { plan } = &call.action
            {
                let part = subject.path().and_then(|path| plan::part_about(plan, path));
                page.quote(&text::shorten(part.unwrap_or(plan), QUOTE_LIMIT));
            }
        }
        match (subject, commit) {
            (Subject::File { .. }, None) => page.line("No later commit of the file is known."),
            (Subject::File { .. }, Some(commit)) => {
                page.line(format!("The file's next commit: {}", name(commit)));
            }
            (_, Some(commit)) if commits > 1 => page.line(format!("Commit: {}", name(commit))),
            _ => {}
        }
    }

    fn action(&self, subject: &Subject) -> String {
        let lines = &self.clue.lines;
        match (self.clue.evidence, subject) {
            (LineEvidence::Line, Subject::Lines { lines: asked, .. })
                if asked.start() < asked.end() =>
            {
                let noun = if lines.len() == 1 { "Line" } else { "Lines" };
                format!("{noun} {} written", ranges(lines.iter().copied()))
            }
            (LineEvidence::Line, Subject::Lines { .. }) => "Line written".into(),
            (LineEvidence::Line, _) => "Lines written".into(),
            (LineEvidence::File, _) => "File edited".into(),
            (LineEvidence::Commit, _) => "Committed".into(),
        }
    }
}

/// Quotes a prompt. If it is long and comes to the file late, its title and that part are quoted.
fn quote(page: &mut Page, label: &str, prompt: &Event, subject: &Subject) {
    let whole = turn::said(prompt);
    let start = text::shorten(&whole, QUOTE_LIMIT);
    let part = subject.path().and_then(|path| plan::part_about(&whole, path));
    let Some(part) = part.filter(|part| !start.contains(text::prefix(part, QUOTE_LIMIT / 2)))
    else {
        return quote_start(page, label, prompt, QUOTE_LIMIT);
    };
    page.line(format!("{label}, {}:", stamp(EventRef::of(prompt))));
    page.quote(&title::of_request(&whole).unwrap_or_default());
    page.line("Its part on this file:");
    page.quote(&text::shorten(part, QUOTE_LIMIT));
    page.line(format!("(`hookctl show {}` prints the rest.)", prompt.seq));
}

/// Rising numbers as "3-5, 9".
fn ranges(lines: impl Iterator<Item = u32>) -> String {
    let lines: Vec<_> = lines.collect();
    let runs = lines.chunk_by(|one, next| one + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(", ")
}

fn name(commit: &Revision) -> String {
    format!("{} \"{}\"", commit.sha, commit.subject)
}

fn decision(event: &Event) -> String {
    let body = event.body();
    let line = match (&body, body.as_ref().and_then(Body::tool_call).map(|call| &call.action)) {
        (Some(Body::NoteAdded(note)), _) => {
            let mut line = format!("{} ({}): {}", note.kind.name(), note.author.name(), note.text);
            line.extend(note.why.iter().map(|why| format!(" Why: {why}")));
            line.extend(note.alternatives.iter().map(|other| format!(" Not chosen: {other}")));
            line
        }
        (_, Some(Action::Plan { plan })) => {
            format!("approved plan: {}", title::of_request(plan).as_ref().unwrap_or(plan))
        }
        (_, Some(Action::Ask { answers })) => answers
            .iter()
            .map(|each| {
                format!("asked \"{}\", the user answered \"{}\" ", each.question, each.answer)
            })
            .collect(),
        _ => event.summary(),
    };
    format!("{} #{}", text::one_line(&line, NOTE_LIMIT), event.seq)
}
