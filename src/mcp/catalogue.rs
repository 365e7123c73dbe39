//! What the model is told of the tools. Every word costs context in every session, so the schemas
//! are written out rather than derived.

use clap::ValueEnum;
use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Map, Value, json};

use crate::event::{NoteKind, StartSource};

pub fn tools() -> Vec<Tool> {
    let text = |description: &str| json!({"type": "string", "description": description});
    let texts = |description: &str| json!({"type": "array", "items": {"type": "string"}, "description": description});
    let flag = |description: &str| json!({"type": "boolean", "description": description});
    let page = json!({"type": "integer", "minimum": 1});
    let with_filters = |mut own: Value| {
        own["all"] = flag("Every project");
        own["session"] = json!({"type": "string"});
        own["branch"] = json!({"type": "string"});
        own["since"] = text("2h, 3d, yesterday or a date");
        own["until"] = json!({"type": "string"});
        own
    };
    let readers = [
        tool(
            "search",
            "Search earlier prompts, answers, notes, commands, errors, paths and summaries.",
            &["query"],
            with_filters(json!({
                "query": text("A question, an error, words, \"a phrase\", a path or a breadcrumb"),
                "semantic": flag("Also by meaning; slower"),
                "kind": text("e.g. prompt_submitted, turn_ended, note_added, tool_failed"),
                "page": page,
            })),
        ),
        tool(
            "show",
            "An event, session or breadcrumb in full, with its surroundings.",
            &["ref"],
            json!({"ref": text("An event's number (#412), a session's id, or a breadcrumb"), "conversation": flag("All that was said in the session"), "page": page}),
        ),
        tool(
            "why",
            "Why a file or line is as it is: the prompt, explanation, decisions and commit.",
            &["path"],
            json!({"path": text("PATH, PATH:LINE, PATH:FIRST-LAST or a commit"), "page": page}),
        ),
        tool(
            "brief",
            "The briefing: startup tells the project's last work, compact a session's own record.",
            &[],
            json!({"source": one_of::<StartSource>(), "session": text("Another session than this one")}),
        ),
        tool(
            "sessions",
            "This project's sessions, newest first.",
            &[],
            with_filters(json!({"page": page})),
        ),
        tool(
            "status",
            "Each branch with recent work: what is open, its pull request, how to resume.",
            &[],
            with_filters(json!({"page": page})),
        ),
        tool(
            "report",
            "What was asked, decided and done: last week, or in a period, branch or session.",
            &[],
            with_filters(json!({})),
        ),
    ];
    let writers = [
        tool(
            "note",
            "Record something for later sessions. A rule is pinned to every briefing.",
            &["kind", "text"],
            json!({
                "kind": one_of::<NoteKind>(),
                "text": {"type": "string"},
                "why": {"type": "string"},
                "alternatives": texts("What was rejected"),
                "files": texts("Paths that it concerns"),
            }),
        ),
        tool(
            "resolve",
            "Close a note, or unpin a rule.",
            &["ref"],
            json!({"ref": text("The note's number"), "wontfix": {"type": "boolean"}}),
        ),
    ];
    let local = || ToolAnnotations::new().open_world(false);
    let readers = readers.map(|tool| tool.annotate(local().read_only(true)));
    let writers = writers.map(|tool| tool.annotate(local().destructive(false)));
    readers.into_iter().chain(writers).collect()
}

fn one_of<T: ValueEnum>() -> Value {
    let values = T::value_variants().iter().filter_map(T::to_possible_value);
    json!({"type": "string", "enum": values.map(|value| value.get_name().to_owned()).collect::<Vec<_>>()})
}

fn tool(name: &'static str, about: &'static str, required: &[&str], properties: Value) -> Tool {
    let schema =
        [("type", json!("object")), ("properties", properties), ("required", json!(required))];
    Tool::new(name, about, Map::from_iter(schema.map(|(key, value)| (key.to_owned(), value))))
}
