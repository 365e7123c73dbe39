//! A session as it went: who said what, with the agent's work in between summed up in a line.

use serde::Serialize;

use super::markdown;
use super::report::{Page, minute};
use super::resume::Resumer;
use crate::event::{Action, Body, Event, Lane, Seq, ToolCall, WithdrawalReason};
use crate::host::Voice;
use crate::project::Context;
use crate::recap::{load, title};
use crate::store::{Filter, Session, Store};
use crate::util::{Result, Time, rfc3339, text};

const MAX_NAMED_FILES: usize = 6;
const LINE_LIMIT: usize = 200;

/// The JSON field names are a stable interface.
#[derive(Serialize)]
pub struct Entry {
    pub seq: Seq,
    #[serde(serialize_with = "rfc3339")]
    pub time: Time,
    pub kind: EntryKind,
    pub text: String,
    /// The user went back to before this turn, so the model no longer has it.
    pub withdrawn: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    User,
    Pasted,
    Plan,
    Agent,
    OtherAgent,
    /// Nobody's words: what was done, or what happened.
    Activity,
}

impl Entry {
    /// Who speaks. Activity belongs under whoever spoke last.
    pub fn speaker(&self) -> Option<String> {
        let name = match self.kind {
            EntryKind::User => "User",
            EntryKind::Pasted => "Pasted by the user",
            EntryKind::Plan => "The agent's plan, approved",
            EntryKind::Agent => "Agent",
            EntryKind::OtherAgent => "Another agent",
            EntryKind::Activity => return None,
        };
        Some(if self.withdrawn { format!("{name} (withdrawn)") } else { name.to_owned() })
    }
}

/// Tool calls since the last words.
#[derive(Default)]
struct Work {
    /// The first call, and whether its turn was withdrawn.
    start: Option<(Event, bool)>,
    files: Vec<String>,
    commands: usize,
    others: Vec<String>,
}

/// The session's entries in order. Of a session with more than `limit` events, only the last ones
/// are read. The result may be passed on, so patterns added since the recording apply to it too.
pub fn entries(
    context: &Context,
    store: &Store,
    session: &str,
    limit: Option<usize>,
) -> Result<Vec<Entry>> {
    let lanes = [&load::LANES[..], &[Lane::Note]].concat();
    let withdrawn = store.withdrawn()?;
    let (mut entries, mut work) = (Vec::new(), Work::default());
    store.each(&Filter { lanes, limit, ..Filter::session(session) }, |event| {
        let event = &*context.redactor.event(event)?;
        let Some(body) = event.body() else { return Ok(()) };
        let is_withdrawn = withdrawn.covers(event);
        let said = if event.is_main_thread() { words(event, &body) } else { Vec::new() };
        if !said.is_empty() {
            entries.extend(std::mem::take(&mut work).entry());
        }
        entries.extend(said.into_iter().map(|(kind, text)| entry(event, is_withdrawn, kind, text)));
        if let Body::ToolUsed(call) | Body::ToolFailed(call) = &body {
            work.start.get_or_insert_with(|| (event.clone(), is_withdrawn));
            work.add(call, matches!(body, Body::ToolUsed(_)));
        }
        Ok(())
    })?;
    entries.extend(work.entry());
    Ok(entries)
}

fn entry(event: &Event, withdrawn: bool, kind: EntryKind, text: String) -> Entry {
    Entry { seq: event.seq, time: event.header.time, kind, text, withdrawn }
}

fn words(event: &Event, body: &Body) -> Vec<(EntryKind, String)> {
    use EntryKind::*;
    let passages = event.message().into_iter().flat_map(|message| message.passages);
    let mut said: Vec<_> = match body {
        Body::AgentRemarked(remark) => vec![(Agent, remark.text.clone())],
        Body::TurnEnded(turn) => vec![(Agent, turn.message.clone())],
        Body::TurnFailed(_) => vec![(Activity, format!("The turn failed: {}", event.summary()))],
        Body::CompactionDetected(_) => vec![(Activity, "The context was compacted".into())],
        Body::NoteAdded(_) => vec![(Activity, format!("Noted {}", event.summary()))],
        Body::HandoffMarked(_) => vec![(Activity, format!("Handoff: {}", event.summary()))],
        Body::SessionImported(_) => vec![(Activity, event.summary())],
        Body::TurnWithdrawn(turn) if turn.reason == WithdrawalReason::Blocked => {
            vec![(Activity, "A prompt was withdrawn: another hook blocked it".into())]
        }
        Body::ToolUsed(ToolCall { action: Action::Plan { plan }, .. }) => {
            vec![(Plan, plan.clone())]
        }
        Body::ToolUsed(ToolCall { action: Action::Ask { answers }, .. }) => answers
            .iter()
            .flat_map(|each| [(Agent, each.question.clone()), (User, each.answer.clone())])
            .collect(),
        _ => passages
            .filter_map(|passage| match passage.voice {
                Voice::Typed => Some((User, passage.text)),
                Voice::Pasted => Some((Pasted, passage.text)),
                Voice::Plan => Some((Plan, passage.text)),
                Voice::OtherAgent => Some((OtherAgent, passage.text)),
                Voice::Host => None,
            })
            .collect(),
    };
    said.retain(|(_, text)| !text.trim().is_empty());
    said
}

impl Work {
    fn add(&mut self, call: &ToolCall, succeeded: bool) {
        match &call.action {
            Action::Command(command) => {
                self.commands += 1;
                self.others.extend(command.commit.iter().map(|commit| {
                    let sha = commit.sha.as_ref().map_or(String::new(), |sha| format!(" {sha}"));
                    format!("committed{sha} \"{}\"", commit.subject)
                }));
            }
            Action::Edit { files } if succeeded => {
                for file in files {
                    if !self.files.contains(&file.path) {
                        self.files.push(file.path.clone());
                    }
                }
            }
            Action::Delegate(task) => {
                self.others.push(format!("delegated \"{}\"", task.task_description));
            }
            _ => {}
        }
    }

    fn entry(self) -> Option<Entry> {
        let (event, withdrawn) = self.start?;
        let mut parts = Vec::new();
        if !self.files.is_empty() {
            let named = self.files.iter().take(MAX_NAMED_FILES).map(|path| markdown::code(path));
            let more = self.files.len().checked_sub(MAX_NAMED_FILES).filter(|&more| more > 0);
            let names: Vec<_> = named.chain(more.map(|more| format!("{more} more"))).collect();
            parts.push(format!("edited {}", names.join(", ")));
        }
        if self.commands > 0 {
            parts.push(format!("ran {}", text::count(self.commands, "command")));
        }
        parts.extend(self.others.iter().map(|other| text::one_line(other, LINE_LIMIT)));
        let line = format!("The agent {}", parts.join("; "));
        (!parts.is_empty()).then(|| entry(&event, withdrawn, EntryKind::Activity, line))
    }
}

/// The whole session as a page of Markdown.
pub fn page(context: &Context, store: &Store, session: &Session) -> Result<String> {
    let mut page = Page::default();
    let title = title::of(store, session)?;
    let title = if title.is_empty() { "Session".into() } else { context.redactor.text(&title) };
    page.line(format!("# {}", markdown::inline(&title, 100)));
    page.gap();
    let on = session.branch().map_or(String::new(), |name| format!(" on {}", markdown::code(name)));
    let (first, last) = (minute(session.first), minute(session.last));
    page.line(format!("- Session {}{on}, {first} to {last}", markdown::code(&session.id)));
    if let Some(earlier) = &session.continues {
        page.line(format!("- Continues {}", markdown::code(&text::short_id(earlier))));
    }
    let resume = Resumer::new(context, store)?.command(session)?;
    page.line(format!("- Resume: {}", markdown::code(&resume)));
    let mut last_speaker = None;
    for entry in entries(context, store, &session.id, None)? {
        page.gap();
        let Some(speaker) = entry.speaker() else {
            let mark = if entry.withdrawn { " (withdrawn)" } else { "" };
            page.line(format!("{}{mark}", markdown::inline(&entry.text, usize::MAX)));
            continue;
        };
        // The agent speaks many times in a turn, and one heading does for all.
        if entry.kind != EntryKind::Agent || last_speaker.as_ref() != Some(&speaker) {
            page.line(format!("## {speaker}, {}", minute(entry.time)));
            page.gap();
        }
        page.line(markdown::quote(&entry.text));
        last_speaker = Some(speaker);
    }
    Ok(page.finish())
}
