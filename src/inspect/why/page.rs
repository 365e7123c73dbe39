//! The answer, for people and for scripts.

use serde_json::{Value, json};

use super::{LineEvidence, Reason, Why};
use crate::event::{Action, Body, Event};
use crate::git::Revision;
use crate::inspect::event_to_json;
use crate::inspect::report::{Page, quote_start, stamp};
use crate::recap::EventRef;
use crate::store::Store;
use crate::util::{Result, text};

const QUOTE_LIMIT: usize = 1000;
const NOTE_LIMIT: usize = 400;

impl Why {
    pub fn text(&self) -> String {
        let mut page = Page::default();
        let target = &self.target;
        match target.line.zip(target.text.as_ref()) {
            Some((line, text)) => {
                page.line(format!("{}:{line}: {}", target.path, text::one_line(text, 160)));
                page.line(match &self.blamed {
                    Some(commit) => format!("Last changed in commit {}", name(commit)),
                    None => "It is in no commit.".into(),
                });
            }
            None => page.line(&target.path),
        }
        page.line(self.verdict());
        self.reasons.iter().for_each(|reason| reason.write(&mut page, target.line.is_none()));
        if self.has_more {
            page.gap();
            page.line("The log has earlier changes too; a higher limit shows them.");
        }
        page.list("Notes on this file", self.notes.iter().map(decision));
        page.finish()
    }

    fn verdict(&self) -> &'static str {
        match (self.target.line, self.reasons.first().map(|reason| reason.evidence)) {
            (None, None) if !self.target.exists => {
                "There is no such file, and the log has no edit of it."
            }
            (None, None) => "The log does not know why: it has no edit of this file.",
            (Some(_), None) => "The log does not know why: it has no edit of this line.",
            (Some(_), Some(LineEvidence::File)) => {
                "The log does not know which edit wrote this line; it can be any of those below."
            }
            (_, Some(LineEvidence::Commit)) => {
                "The log has no edit of this line, only the turn that committed it."
            }
            _ => "",
        }
    }

    /// The JSON field names are a stable interface.
    pub fn json(&self, store: &Store) -> Result<Value> {
        let mut event = event_to_json(store);
        let commit = |commit: &Option<Revision>| {
            commit.as_ref().map(|commit| json!({"sha": commit.sha, "subject": commit.subject}))
        };
        let mut changes = Vec::new();
        for reason in &self.reasons {
            changes.push(json!({
                "evidence": reason.evidence,
                "event": event(&reason.event)?,
                "request": reason.turn.request.as_ref().map(&mut event).transpose()?,
                "prompt": reason.turn.prompt.as_ref().map(&mut event).transpose()?,
                "answer": reason.turn.answer.as_ref().map(&mut event).transpose()?,
                "decisions": reason.decisions.iter().map(&mut event).collect::<Result<Value>>()?,
                "commit": commit(&reason.commit),
            }));
        }
        Ok(json!({
            "path": self.target.path,
            "line": self.target.line,
            "commit": commit(&self.blamed),
            "changes": changes,
            "notes": self.notes.iter().map(&mut event).collect::<Result<Value>>()?,
        }))
    }
}

impl Reason {
    fn write(&self, page: &mut Page, with_commit: bool) {
        let action = match self.evidence {
            LineEvidence::Line => "Line written",
            LineEvidence::File => "File edited",
            LineEvidence::Commit => "Committed",
        };
        let by = if self.event.is_main_thread() { "" } else { " by a subagent" };
        page.heading(format!("{action}{by}, {}", stamp(EventRef::of(&self.event))));
        page.line(self.event.breadcrumb().to_string());
        if let Some(request) = &self.turn.request {
            quote_start(page, "Earlier request", request, QUOTE_LIMIT);
        }
        match &self.turn.prompt {
            Some(prompt) => quote_start(page, "Prompt", prompt, QUOTE_LIMIT),
            None => page.line("The log has no prompt before it."),
        }
        match &self.turn.answer {
            Some(answer) => quote_start(page, "Agent", answer, QUOTE_LIMIT),
            None => page.line("The log has no closing message for that turn."),
        }
        self.decisions.iter().for_each(|event| page.line(decision(event)));
        match &self.commit {
            _ if !with_commit => {}
            Some(commit) => page.line(format!("The file's next commit: {}", name(commit))),
            None => page.line("No later commit of the file is known."),
        }
    }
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
        (_, Some(Action::Plan { plan })) => format!("approved plan: {plan}"),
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
