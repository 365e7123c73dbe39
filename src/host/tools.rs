//! Helpers for translating tool calls, shared by all hosts.

use serde_json::{Map, Value};

use super::Fields;
use crate::event::{Action, TaskChange, TaskStatus};

/// Fields that hold the text of a file.
const FILE_BODIES: [&str; 9] = [
    "old_string",
    "new_string",
    "edits",
    "new_source",
    "originalFile",
    "structuredPatch",
    "base64",
    "file_text",
    "patch",
];
/// Words in the name of a field that holds a tool's answer, whatever a host may call it.
const ANSWER_WORDS: [&str; 7] =
    ["content", "response", "output", "result", "stdout", "stderr", "body"];

/// Where the text is in the responses that we know: content blocks, fetches, searches and listings.
const TEXT_FIELDS: [&str; 6] = ["text", "content", "result", "results", "filenames", "url"];

/// Which point of a tool call a payload reports.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Started,
    Succeeded,
    Failed,
}

/// Takes the status out of one task's fields.
pub fn status(task: &mut Fields) -> Option<TaskStatus> {
    match task.text("status")?.as_str() {
        "pending" => Some(TaskStatus::Pending),
        "in_progress" => Some(TaskStatus::InProgress),
        "completed" => Some(TaskStatus::Completed),
        "deleted" | "cancelled" => Some(TaskStatus::Dropped),
        _ => None,
    }
}

/// Reads a whole task list from the array `list`, whose items have their text in `subject`.
pub fn task_list(mut input: Fields, list: &str, subject: &str) -> Action {
    let task = |mut task: Fields| TaskChange {
        // Only a list with subjects has ids that later calls refer to.
        task_id: task.id("id").filter(|_| subject == "subject"),
        subject: task.text(subject),
        status: status(&mut task),
    };
    Action::TaskList { tasks: input.objects(list).into_iter().flatten().map(task).collect() }
}

/// The action for a tool that is not specially handled. Its output is dropped if the tool names a
/// file, or is one of hookctl's own MCP tools.
pub fn other(tool: &str, mut input: Fields, response: Value) -> Action {
    let names_file = ["file_path", "path"].iter().any(|name| input.0.contains_key(*name));
    if names_file {
        drop_file_bodies(&mut input.0);
    }
    let is_ours = tool.starts_with("mcp__") && tool.contains("hookctl__");
    let is_kept = !(names_file || is_ours);
    let output = match &response {
        _ if !is_kept => String::new(),
        // MCP's structured result is the server's own JSON.
        Value::Object(fields) if tool.starts_with("mcp__") && !is_block(fields) => {
            response.to_string()
        }
        _ => text_in(response),
    };
    Action::Other { input: input.0.into(), output }
}

fn is_block(fields: &Map<String, Value>) -> bool {
    ["type", "text", "content", "result"].iter().any(|name| fields.contains_key(*name))
}

/// The text in a tool's response. Images are left out, and so is an object of unknown shape, which
/// may hold a file.
pub fn text_in(response: Value) -> String {
    match response {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Array(blocks) => blocks.into_iter().map(text_in).collect::<Vec<_>>().join("\n"),
        Value::Object(mut fields) => {
            let inner = TEXT_FIELDS.iter().find_map(|it| fields.shift_remove(*it));
            inner.map(text_in).unwrap_or_default()
        }
        other => other.to_string(),
    }
}

/// Removes, at any depth, the fields that hold a file's text or a tool's whole response.
pub fn drop_file_bodies(fields: &mut Map<String, Value>) {
    fields.retain(|name, value| {
        let lower = name.to_ascii_lowercase();
        let is_body = FILE_BODIES.contains(&name.as_str())
            || ANSWER_WORDS.iter().any(|word| lower.contains(word));
        !is_body || value.is_number() || value.is_boolean()
    });
    for value in fields.values_mut() {
        let inner = match value {
            Value::Array(items) => items.as_mut_slice(),
            other => std::slice::from_mut(other),
        };
        inner.iter_mut().filter_map(Value::as_object_mut).for_each(drop_file_bodies);
    }
}
