//! Pairs tool calls with their results.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::row::Blocks;
use super::stamp::{Moments, RowContext, TimedEvent};
use super::words;
use crate::event::RemarkOccasion;
use crate::host::Fields;

/// The tools whose start the hooks are registered for.
const ANNOUNCED: [&str; 3] = ["Bash", "Agent", "Task"];
/// Past these, the oldest call is taken to have no result.
const MAX_OPEN: usize = 1024;
const MAX_OPEN_BYTES: usize = 8 * 1024 * 1024;

struct OpenCall {
    id: String,
    tool: String,
    input: Value,
    stamp: RowContext,
    bytes: usize,
}

/// One thread's calls that wait for their results.
#[derive(Default)]
pub struct Calls {
    open: VecDeque<OpenCall>,
    bytes: usize,
}

impl Calls {
    /// `bytes` is about how large the block is.
    pub fn begin(
        &mut self,
        mut block: Fields,
        bytes: usize,
        stamp: &RowContext,
        out: &mut Moments,
    ) {
        let id = block.id("id").unwrap_or_else(|| stamp.row.to_string());
        if self.open.iter().any(|call| call.id == id) {
            return;
        }
        let (tool, input) = (block.text_or_empty("name"), block.take("input"));
        let call = OpenCall { id, tool, input, stamp: stamp.clone(), bytes };
        if call.is_announced() {
            out.push_back(call.start());
        }
        self.bytes += bytes;
        self.open.push_back(call);
        while self.open.len() > MAX_OPEN || self.bytes > MAX_OPEN_BYTES {
            self.give_up_oldest(out);
        }
    }

    /// `response` is what the hook got, where the row has it. Returns the tool's name.
    pub fn end(
        &mut self,
        mut block: Fields,
        response: Value,
        stamp: &RowContext,
        out: &mut Moments,
    ) -> Option<String> {
        let id = block.id("tool_use_id")?;
        let call = self.open.remove(self.open.iter().position(|call| call.id == id)?)?;
        self.bytes -= call.bytes;
        let named = [
            ("tool_name", call.tool.as_str().into()),
            ("tool_input", call.input),
            ("tool_use_id", call.id.into()),
        ];
        let content = block.take("content");
        if !block.flag("is_error") {
            let response =
                if response.is_null() { response_in(&call.tool, content) } else { response };
            let fields = named.into_iter().chain([("tool_response", response)]);
            out.push_back(stamp.hook("PostToolUse", fields));
            return Some(call.tool);
        }
        let error = Blocks::from(content).text;
        let rejection = words::rejection(&error);
        let is_interrupt = rejection.is_some() || error.starts_with(words::INTERRUPTED);
        let told = if rejection.is_some() { "The user rejected it." } else { &error };
        let failure = [("error", told.into()), ("is_interrupt", is_interrupt.into())];
        out.push_back(stamp.hook("PostToolUseFailure", named.into_iter().chain(failure)));
        if let Some(said) = rejection.filter(|said| !said.is_empty()) {
            let mut remark = words::remark(stamp, said, RemarkOccasion::Rejection);
            remark.host_event.key = Some(id);
            // Also inside a subagent it is the user who speaks, and the session that must know.
            remark.host_event.agent_id = None;
            out.push_back(remark);
        }
        Some(call.tool)
    }

    pub fn is_idle(&self) -> bool {
        self.open.is_empty()
    }

    /// No more results will come.
    pub fn give_up(&mut self, out: &mut Moments) {
        while !self.is_idle() {
            self.give_up_oldest(out);
        }
    }

    fn give_up_oldest(&mut self, out: &mut Moments) {
        let Some(call) = self.open.pop_front() else { return };
        self.bytes -= call.bytes;
        if !call.is_announced() {
            out.push_back(call.start());
        }
    }
}

impl OpenCall {
    fn is_announced(&self) -> bool {
        ANNOUNCED.contains(&self.tool.as_str())
    }

    fn start(&self) -> TimedEvent {
        let fields = [
            ("tool_name", self.tool.as_str().into()),
            ("tool_input", self.input.clone()),
            ("tool_use_id", self.id.as_str().into()),
        ];
        self.stamp.hook("PreToolUse", fields)
    }
}

/// A subagent's rows hold only the text that the model was shown.
fn response_in(tool: &str, content: Value) -> Value {
    let text = content.as_str().unwrap_or_default();
    let word_after = |opening| text.strip_prefix(opening)?.split([' ', '.']).next();
    let recovered = match tool {
        "Write" => word_after("File created").map(|_| json!({"type": "create"})),
        "TaskCreate" => word_after("Task #").map(|id| json!({"task": {"id": id}})),
        "Bash" => word_after("Command running in background with ID: ")
            .map(|id| json!({"backgroundTaskId": id})),
        _ => None,
    };
    recovered.unwrap_or(content)
}
