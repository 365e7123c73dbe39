//! `hookctl import` on Claude Code's transcripts.

mod authors;
mod conversation;
mod files;
mod forks;
mod rollouts;
mod samples;
mod tail;
mod with_hooks;
mod words;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, fixture, unique, write};

/// A transcript in the shape that clients wrote before they had prompt ids: a row a minute.
#[derive(Clone)]
pub struct Script {
    session: String,
    cwd: PathBuf,
    minute: u32,
    rows: Vec<Value>,
}

impl Script {
    fn new(sandbox: &Sandbox, session: &str) -> Self {
        Self { session: session.into(), cwd: sandbox.project.clone(), minute: 0, rows: Vec::new() }
    }

    fn row(&mut self, fields: Value) -> &mut Self {
        self.minute += 1;
        let time = format!("2025-03-01T{:02}:{:02}:00Z", self.minute / 60, self.minute % 60);
        let mut row = json!({
            "parentUuid": self.rows.last().map(|row| &row["uuid"]), "uuid": unique(),
            "sessionId": self.session, "cwd": self.cwd, "gitBranch": "topic", "timestamp": time,
        });
        row.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.rows.push(row);
        self
    }

    fn user(&mut self, content: impl Into<Value>) -> &mut Self {
        self.row(json!({"type": "user", "message": {"role": "user", "content": content.into()}}))
    }

    fn reply(&mut self, block: Value) -> &mut Self {
        self.row(json!({"type": "assistant", "message": {"id": unique(), "content": [block]}}))
    }

    fn says(&mut self, text: &str) -> &mut Self {
        self.reply(json!({"type": "text", "text": text}))
    }

    fn call(&mut self, tool: &str, input: Value) -> String {
        let id = unique();
        self.reply(json!({"type": "tool_use", "id": id, "name": tool, "input": input}));
        id
    }

    fn tool(&mut self, tool: &str, input: Value, result: &str, is_error: bool) -> &mut Self {
        let id = self.call(tool, input);
        self.user(json!([
            {"type": "tool_result", "tool_use_id": id, "content": result, "is_error": is_error}
        ]))
    }

    fn bash(&mut self, command: &str, output: &str) -> &mut Self {
        self.tool("Bash", json!({"command": command}), output, false)
    }

    fn compact(&mut self) -> &mut Self {
        let metadata = json!({"trigger": "auto"});
        self.row(
            json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": metadata}),
        )
    }

    fn text(&self) -> String {
        self.rows.iter().map(|row| format!("{row}\n")).collect()
    }

    /// Where the client would keep it.
    fn save(&self, sandbox: &Sandbox) -> PathBuf {
        let path = sandbox.home.join(format!(".claude/projects/p/{}.jsonl", self.session));
        write(&path, self.text());
        path
    }
}

/// Copies a recorded transcript, or a folder of them, pointed at the sandbox's project.
fn recorded(sandbox: &Sandbox, name: &str) -> PathBuf {
    let (from, to) = (fixture("transcripts").join(name), sandbox.root.join(name));
    if from.is_dir() {
        for entry in fs::read_dir(&from).unwrap() {
            recorded(sandbox, &format!("{name}/{}", entry.unwrap().file_name().display()));
        }
    } else {
        let text = fs::read_to_string(from).unwrap();
        write(&to, text.replace("/home/dev/project", sandbox.project.to_str().unwrap()));
    }
    to
}

fn import(sandbox: &Sandbox, path: &Path) -> String {
    sandbox.out(&["import", path.to_str().unwrap()])
}

/// One field of each event of a kind.
fn column(sandbox: &Sandbox, kind: &str, pointer: &str) -> Vec<Value> {
    let events = sandbox.events(&["--kind", kind]);
    events.iter().map(|event| event.pointer(pointer).cloned().unwrap_or_default()).collect()
}

fn summaries(sandbox: &Sandbox, kind: &str) -> Vec<Value> {
    column(sandbox, kind, "/summary")
}
