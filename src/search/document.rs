//! What the index holds for an event: its words, and its facets. A facet is an artificial term for
//! an attribute, such as the session, that filters and breadcrumbs select by.

use chrono::TimeDelta;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::score;
use crate::event::{Action, Body, Event, EventId, Identity, Kind, PlaceId, ToolCall};
use crate::language::terms::Words;
use crate::store::{Filter, Store};
use crate::util::{Result, text};

/// An event's searchable fields, joined by newlines.
pub fn searchable_text(body: &Body) -> String {
    let mut parts: Vec<&str> = Vec::new();
    match body {
        Body::PromptSubmitted(prompt) => parts.push(&prompt.prompt),
        Body::UserRemarked(remark) => parts.push(&remark.text),
        Body::AgentRemarked(remark) => parts.push(&remark.text),
        Body::NoticeReceived(notice) => parts.push(&notice.text),
        Body::TurnEnded(turn) => parts.push(&turn.message),
        Body::TurnFailed(failure) => parts.extend([&*failure.error, &failure.message]),
        Body::ToolStarted(call) | Body::ToolUsed(call) | Body::ToolFailed(call) => {
            tool_parts(call, &mut parts);
        }
        Body::CompactionRequested(step) => parts.extend(step.instructions.as_deref()),
        Body::CompactionDrafted(step) | Body::CompactionSummarized(step) => {
            parts.extend(step.summary.as_deref());
        }
        Body::DelegationCompleted(delegation) => {
            parts.push(&delegation.task_description);
            parts.extend(delegation.report());
        }
        Body::NoteAdded(note) => {
            parts.push(&note.text);
            let details = note.why.iter().chain(&note.alternatives).chain(&note.files);
            parts.extend(details.map(String::as_str));
        }
        Body::SessionImported(account) => {
            parts.push(&account.summary);
            let lists = [
                &account.completed,
                &account.open,
                &account.files,
                &account.topics,
                &account.keywords,
            ];
            parts.extend(lists.into_iter().flatten().map(String::as_str));
        }
        Body::HandoffMarked(handoff) => {
            parts.extend(handoff.message.as_deref());
            parts.push(&handoff.summary);
        }
        _ => {}
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn tool_parts<'a>(call: &'a ToolCall, parts: &mut Vec<&'a str>) {
    match &call.action {
        Action::Command(command) => {
            parts.push(&command.command);
            parts.extend(command.description.as_deref());
            parts.push(&command.output);
            // Failed tests were parsed before the output was cut, so it may no longer name them.
            let failures = command.checks.iter().flat_map(|check| &check.failures);
            parts
                .extend(failures.map(String::as_str).filter(|name| !command.output.contains(name)));
        }
        Action::Edit { files } => parts.extend(files.iter().map(|file| file.path.as_str())),
        Action::Read { path } => parts.push(path),
        Action::Task(task) => parts.extend(task.subject.as_deref()),
        Action::TaskList { tasks } => {
            parts.extend(tasks.iter().filter_map(|task| task.subject.as_deref()));
        }
        Action::Plan { plan } => parts.push(plan),
        Action::Ask { answers } => {
            parts.extend(answers.iter().flat_map(|each| [&*each.question, &each.answer]));
        }
        Action::Delegate(delegate) => {
            parts.extend([&*delegate.task_description, &delegate.instructions]);
            parts.extend(delegate.report());
        }
        Action::BackgroundEnded { .. } => {}
        Action::Other { input, output } => {
            parts.push(&call.tool);
            strings(input, parts);
            parts.push(output);
        }
    }
    parts.extend(call.error.as_deref());
}

fn strings<'a>(value: &'a Value, parts: &mut Vec<&'a str>) {
    match value {
        Value::String(string) => parts.push(string),
        Value::Array(items) => items.iter().for_each(|item| strings(item, parts)),
        Value::Object(fields) => fields.values().for_each(|field| strings(field, parts)),
        _ => {}
    }
}

/// The event's searchable text. It is empty if a later event repeats it, as the end of a tool call
/// repeats its start, and a compaction's summary its draft. So is that of a search, which only repeats
/// other events.
pub fn indexed_text(store: &Store, event: &Event, body: &Body) -> Result<String> {
    let header = &event.header;
    let is_repeated = match (body, header.session_id.as_deref()) {
        (Body::ToolStarted(ToolCall { tool_use_id: Some(key), .. }), session_id) => {
            let (host, agent_id) = (header.host.as_str(), header.agent_id.as_deref());
            let call = Identity { host, session_id, agent_id, key: Some(key) };
            store.has(EventId::derive(call, &Kind::ToolUsed))?
                || store.has(EventId::derive(call, &Kind::ToolFailed))?
        }
        (Body::CompactionDrafted(_), Some(session)) => {
            let soon_after = Filter {
                kinds: vec![Kind::CompactionSummarized],
                after: Some(event.seq),
                until: header.time.checked_add_signed(TimeDelta::minutes(1)),
                ..Filter::session(session)
            };
            !store.find(&soon_after)?.is_empty()
        }
        _ => false,
    } || body.tool_call().is_some_and(is_search);
    Ok(if is_repeated { String::new() } else { searchable_text(body) })
}

/// Whether the agent was searching this log, through MCP or the shell.
fn is_search(call: &ToolCall) -> bool {
    match &call.action {
        Action::Command(command) => command.command.starts_with("hookctl search "),
        _ => call.tool.contains("hookctl") && call.tool.ends_with("search"),
    }
}

/// What the index holds for an event: its terms, and its [`score::prior`].
pub fn entry(store: &Store, event: &Event) -> Result<(String, u8)> {
    let header = &event.header;
    let mut terms = vec![place(event.place), kind(&event.kind), cycle(event.cycle)];
    terms.extend(header.session_id.as_deref().map(session));
    terms.extend(header.head.as_deref().map(head));
    terms.extend(header.prompt_id.as_deref().map(prompt));
    let Some(body) = event.body() else { return Ok((terms.join(" "), score::prior(1.0, 0))) };
    match &body {
        Body::ToolUsed(ToolCall { action: Action::Edit { files }, .. }) => {
            terms.extend(files.iter().map(|change| file(&change.path)));
        }
        Body::ToolUsed(ToolCall { action: Action::Command(command), .. }) => {
            let made = command.commit.as_ref();
            let sha = made.and_then(|made| made.sha.as_deref().or(header.head.as_deref()));
            terms.extend(sha.map(commit));
        }
        _ => {}
    }
    let weight = score::weight(&body);
    if weight > 1.0 {
        terms.push(HIGH_WEIGHT.to_owned());
    }
    let words = Words::of(&indexed_text(store, event, &body)?);
    let prior = score::prior(weight, words.tokens.len());
    terms.push(words.terms);
    Ok((terms.join(" "), prior))
}

/// The facet of events that weigh more than 1. They are fetched separately, so that the far more
/// numerous tool calls cannot crowd them out.
pub const HIGH_WEIGHT: &str = "said_";

/// Builds a facet. It cannot collide with a word, as no word's term has a single underscore.
fn facet(name: &str, value: &str) -> String {
    let value = value.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    format!("{name}_{value}")
}

pub fn place(id: PlaceId) -> String {
    format!("in_{id}")
}

pub fn kind(kind: &Kind) -> String {
    facet("k", kind.name())
}

pub fn cycle(cycle: u32) -> String {
    format!("c_{cycle}")
}

pub fn session(id: &str) -> String {
    facet("s", id)
}

pub fn head(sha: &str) -> String {
    facet("g", text::prefix(sha, 7))
}

pub fn prompt(id: &str) -> String {
    facet("p", text::prefix(id, 8))
}

/// The facet of events that edited this file.
pub fn file(path: &str) -> String {
    format!("f_{:x}", xxh3_64(path.as_bytes()) >> 16)
}

/// The facet of the command that made this commit.
pub fn commit(sha: &str) -> String {
    facet("m", text::prefix(sha, 7))
}
