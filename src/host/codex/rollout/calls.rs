//! Pairs a rollout's tool calls with their ends.
//!
//! An end comes in up to two rows: the answer that the model got and, in many versions, Codex's own
//! account of the command or patch. Whichever is first ends the call.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};

use super::context::RowContext;
use super::output::{self, Status};
use super::script;
use crate::host::codex::patch;
use crate::host::tools::text_in;
use crate::host::{EventQueue, Fields};

const COMMAND_TOOLS: [&str; 5] =
    ["exec_command", "shell", "shell_command", "container.exec", "local_shell"];
/// Tools that only fetch more of a running command's output, with the argument that names it.
const POLLS: [(&str, &str); 2] = [("write_stdin", "session_id"), ("wait", "cell_id")];

enum Call {
    Command(CommandCall),
    Poll { process: String },
    Other { tool: String, input: Value },
}

struct CommandCall {
    id: String,
    line: String,
    folder: Option<String>,
    output: String,
}

#[derive(Default)]
pub struct Calls {
    /// The calls that have no answer yet, by id.
    open: HashMap<String, Call>,
    /// The commands that outlasted their first wait, by the number that polls name.
    running: HashMap<String, CommandCall>,
}

impl Calls {
    /// Whether no call waits for a later row.
    pub fn is_idle(&self) -> bool {
        self.open.is_empty() && self.running.is_empty()
    }

    /// Reads a call. `reads_scripts` is set if no other rows will say what a script ran.
    pub fn start(
        &mut self,
        mut row: Fields,
        reads_scripts: bool,
        at: &RowContext,
        out: &mut EventQueue,
    ) {
        let Some(id) = row.id("call_id") else { return };
        let name = row.text("name").unwrap_or("local_shell".into());
        let text = row.text("arguments").or(row.text("input")).unwrap_or_default();
        let arguments = serde_json::from_str(&text).unwrap_or_else(|_| row.take("action"));
        let poll = POLLS
            .iter()
            .filter(|(tool, _)| *tool == name)
            .find_map(|(_, field)| Fields::from(arguments.clone()).text(field));
        let command = if COMMAND_TOOLS.contains(&name.as_str()) {
            let line = arguments.get("cmd").unwrap_or(&arguments["command"]);
            Some((command_line(line), arguments["workdir"].as_str().map(Into::into)))
        } else {
            (name == "exec" && reads_scripts).then(|| script::commands(&text)).flatten()
        };
        let call = match (command, poll) {
            (Some((line, _)), _) if patch::is_applied_by(&line) => {
                Call::Other { tool: "apply_patch".into(), input: json!({"command": line}) }
            }
            (Some((line, folder)), _) => {
                let command = CommandCall { id: id.clone(), line, folder, output: String::new() };
                command.emit("PreToolUse", Value::Null, at, out);
                Call::Command(command)
            }
            (None, Some(process)) => Call::Poll { process },
            // The script's patches and MCP calls have rows of their own.
            (None, None) if name == "exec" => return,
            (None, None) if name == "apply_patch" => {
                let patch = arguments["input"].as_str().unwrap_or(&text);
                Call::Other { tool: name, input: json!({"command": patch}) }
            }
            (None, None) => {
                let server = row.text("namespace").filter(|space| space.starts_with("mcp__"));
                let prefix = server.map(|server| format!("{}__", server.trim_end_matches('_')));
                Call::Other { tool: prefix.unwrap_or_default() + &name, input: arguments }
            }
        };
        self.open.insert(id, call);
    }

    /// Reads the answer that the model got.
    pub fn answer(&mut self, id: &str, answer: Value, at: &RowContext, out: &mut EventQueue) {
        let mut command = match self.open.remove(id) {
            Some(Call::Command(command)) => command,
            Some(Call::Poll { process }) => match self.running.remove(&process) {
                Some(command) => command,
                None => return,
            },
            Some(Call::Other { tool, input }) => return end(id, &tool, input, answer, at, out),
            None => return,
        };
        let (status, output) = output::read(answer);
        let ending = match status {
            Status::NotRun => json!({"error": output}),
            Status::Ended(code) => {
                command.output += &output;
                json!({"exit_code": code})
            }
            Status::Running(process) => {
                command.output += &output;
                self.running.insert(process, command);
                return;
            }
        };
        command.emit("PostToolUse", ending, at, out);
    }

    /// Reads Codex's own account of a command that has ended.
    pub fn command_ended(
        &mut self,
        id: String,
        mut row: Fields,
        at: &RowContext,
        out: &mut EventQueue,
    ) {
        // Neither a poll nor what the user ran with `!` is a command of the agent's.
        if row.text("source").is_some_and(|it| it == "user_shell" || it.ends_with("interaction")) {
            return;
        }
        self.open.remove(&id);
        self.running.retain(|_, command| command.id != id);
        let ending = match row.text("status").as_deref() {
            Some("declined") => json!({"error": "The user declined it."}),
            _ => json!({"exit_code": row.take("exit_code")}),
        };
        let command = CommandCall {
            id,
            line: command_line(&row.take("command")),
            folder: row.text("cwd").map(|folder| path_in(&folder)),
            output: row.text_or_empty("aggregated_output"),
        };
        command.emit("PostToolUse", ending, at, out);
    }

    /// Reads Codex's own account of a patch. It is needed only for one that a script applied.
    pub fn patch_ended(
        &mut self,
        id: &str,
        mut row: Fields,
        at: &RowContext,
        out: &mut EventQueue,
    ) {
        let has_failed =
            row.take("success") == false || row.text("status").is_some_and(|it| it != "completed");
        if !has_failed && !self.open.contains_key(id) {
            let input = json!({"command": patch::of_changes(&row.object("changes").0)});
            end(id, "apply_patch", input, Value::Null, at, out);
        }
    }

    /// Reads Codex's own account of a call of an MCP tool, likewise.
    pub fn mcp_call_ended(
        &mut self,
        id: &str,
        mut row: Fields,
        at: &RowContext,
        out: &mut EventQueue,
    ) {
        if self.open.contains_key(id) {
            return;
        }
        let mut result = row.take("result");
        let result = result.get_mut("Ok").map(Value::take).unwrap_or(result);
        let mut call =
            if row.0.contains_key("invocation") { row.object("invocation") } else { row };
        let tool = format!("mcp__{}__{}", call.text_or_empty("server"), call.text_or_empty("tool"));
        end(id, &tool, call.take("arguments"), text_in(result).into(), at, out);
    }
}

impl CommandCall {
    /// Emits the command's start or end. `ending` has the fields that no hook's payload has.
    fn emit(&self, event: &str, ending: Value, at: &RowContext, out: &mut EventQueue) {
        let mut payload = Fields::from(ending);
        let call = json!({"tool_name": "Bash", "tool_use_id": self.id, "tool_input": {"command": self.line}});
        payload.0.extend(Fields::from(call).0);
        if !self.output.is_empty() {
            payload.0.insert("tool_response".into(), self.output.as_str().into());
        }
        let mut timed = at.hook(event, &self.id, payload.0.into());
        if let Some(folder) = &self.folder {
            timed.host_event.add_location(Some(&Path::new(&at.cwd).join(folder)), None);
        }
        out.push_back(timed);
    }
}

fn end(id: &str, tool: &str, input: Value, answer: Value, at: &RowContext, out: &mut EventQueue) {
    let call =
        json!({"tool_name": tool, "tool_use_id": id, "tool_input": input, "tool_response": answer});
    out.push_back(at.hook("PostToolUse", id, call));
}

/// A command as the agent wrote it, from a line or from a list such as `["bash", "-lc", LINE]`.
fn command_line(command: &Value) -> String {
    let Some(words) = command.as_array() else {
        return command.as_str().unwrap_or_default().into();
    };
    match words.iter().filter_map(Value::as_str).collect::<Vec<_>>().as_slice() {
        [_, .., "-c" | "-lc" | "-Command", line] => (*line).to_owned(),
        words => shlex::try_join(words.iter().copied()).unwrap_or_default(),
    }
}

/// A folder that newer versions give as a `file:` URL.
fn path_in(folder: &str) -> String {
    match folder.strip_prefix("file://") {
        Some(path) => percent_encoding::percent_decode_str(path).decode_utf8_lossy().into(),
        None => folder.to_owned(),
    }
}
