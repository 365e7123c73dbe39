//! What reading a tool call takes, whichever host made it.

use serde_json::{Map, Value};

use super::Fields;
use crate::event::{Action, TaskStatus};

/// Fields that hold the text of a file, or a tool's whole answer.
const FILE_BODIES: [&str; 12] = [
    "content",
    "old_string",
    "new_string",
    "edits",
    "new_source",
    "originalFile",
    "structuredPatch",
    "tool_response",
    "tool_output",
    "base64",
    "file_text",
    "patch",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Started,
    Succeeded,
    Failed,
}

pub fn status(task: &mut Fields) -> Option<TaskStatus> {
    match task.text("status")?.as_str() {
        "pending" => Some(TaskStatus::Pending),
        "in_progress" => Some(TaskStatus::InProgress),
        "completed" => Some(TaskStatus::Completed),
        "deleted" | "cancelled" => Some(TaskStatus::Dropped),
        _ => None,
    }
}

/// A tool that has no action of its own.
pub fn other(tool: &str, mut input: Fields, response: Value) -> Action {
    let names_file = ["file_path", "path"].iter().any(|name| input.0.contains_key(*name));
    if names_file {
        drop_file_bodies(&mut input.0);
    }
    let is_ours = tool.starts_with("mcp__") && tool.contains("hookctl__");
    let is_kept = !(names_file || is_ours);
    Action::Other {
        input: input.0.into(),
        output: if is_kept { text_in(response) } else { String::new() },
    }
}

/// The words in an answer of any shape; images and the like are left out.
pub fn text_in(response: Value) -> String {
    match response {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Array(blocks) => blocks.into_iter().map(text_in).collect::<Vec<_>>().join("\n"),
        Value::Object(mut fields) => {
            match ["text", "content", "result"].iter().find_map(|name| fields.shift_remove(*name)) {
                Some(inner) => text_in(inner),
                None if fields.contains_key("type") => String::new(),
                None => Value::Object(fields).to_string(),
            }
        }
        other => other.to_string(),
    }
}

/// For payloads that are kept as they came: all but what a file held.
pub fn drop_file_bodies(fields: &mut Map<String, Value>) {
    fields.retain(|name, _| !FILE_BODIES.contains(&name.as_str()));
    for value in fields.values_mut() {
        let inner = match value {
            Value::Array(items) => items.as_mut_slice(),
            other => std::slice::from_mut(other),
        };
        inner.iter_mut().filter_map(Value::as_object_mut).for_each(drop_file_bodies);
    }
}
