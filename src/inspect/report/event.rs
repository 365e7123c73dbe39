//! One event, with all its text.

use serde_json::Value;

use super::{Page, stamp};
use crate::event::{Action, Body, Event};
use crate::recap::{EventRef, turn};
use crate::util::text;

/// An event on one line of a list.
pub fn event_line(event: &Event) -> String {
    let thread = if event.is_main_thread() { "" } else { "↳ " };
    let (time, summary) = (text::local_time(event.header.time), event.summary());
    let summary = text::shorten(&summary, 100);
    format!("#{}  {time}  {}  {thread}{summary}", event.seq, event.kind.name())
}

pub fn event_in_full(page: &mut Page, event: &Event) {
    let header = &event.header;
    let time = text::local_time(header.time);
    page.line(format!("#{} {}, {time}", event.seq, event.kind.name()));
    page.line(event.breadcrumb().to_string());
    if let Some(agent) = &header.agent_id {
        page.line(format!("In subagent {}", text::one_line(agent, 60)));
    }
    page.gap();
    let Some(data) = &event.data else { return page.line("Its text was erased.") };
    let mut data: Value = serde_json::from_str(data.get()).unwrap_or_default();
    let body = event.body();
    // Text that a person or the agent wrote is printed unquoted, so that it can be copied.
    let (own_words, hidden): (_, &[&str]) = match &body {
        Some(Body::PromptSubmitted(_)) => ("prompt", &["raw"]),
        Some(Body::TurnEnded(_)) => ("message", &["raw"]),
        Some(Body::NoteAdded(_)) => ("text", &["raw"]),
        Some(Body::CompactionDrafted(_) | Body::CompactionSummarized(_)) => ("summary", &["raw"]),
        Some(Body::HookReceived(_)) | None => ("", &[]),
        Some(other) => match other.tool_call().map(|call| &call.action) {
            Some(Action::Plan { .. }) => ("plan", &["raw", "action", "tool_use_id"]),
            _ => ("", &["raw", "action", "tool_use_id"]),
        },
    };
    let Some(fields) = data.as_object_mut() else { return };
    if let Some(Value::String(words)) = fields.shift_remove(own_words) {
        page.line(words);
        page.gap();
    }
    for (name, value) in fields.iter().filter(|(name, _)| !hidden.contains(&name.as_str())) {
        field(page, name, value);
    }
}

/// Prints a JSON field of any type, so that everything stored is shown.
fn field(page: &mut Page, name: &str, value: &Value) {
    let name = text::one_line(name, 60);
    match value {
        Value::Null => {}
        Value::String(text) if text.trim_end().contains('\n') => {
            page.line(format!("{name}:"));
            page.quote(text);
        }
        Value::String(text) => page.line(format!("{name}: {text}")),
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| field(page, &format!("{name}.{key}"), value));
        }
        Value::Array(items) if !items.iter().any(Value::is_number) => {
            items.iter().for_each(|item| field(page, &name, item));
        }
        other => page.line(format!("{name}: {other}")),
    }
}

/// Quotes the start of a prompt or a closing message, and says where the rest is.
pub fn quote_start(page: &mut Page, label: &str, event: &Event, limit: usize) {
    let whole = turn::said(event);
    let start = text::shorten(&whole, limit);
    page.line(format!("{label}, {}:", stamp(EventRef::of(event))));
    page.quote(&start);
    if start != whole {
        page.line(format!("(`hookctl show {}` prints the rest.)", event.seq));
    }
}
