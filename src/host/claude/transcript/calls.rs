//! Pairs tool calls with their results.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::context::{EventQueue, RowContext, TimedEvent};
use super::lines::MAX_LINE_BYTES;
use super::row::Blocks;
use super::words;
use crate::event::RemarkOccasion;
use crate::host::Fields;

/// The tools whose start is an event even if they return.
const TOOLS_WITH_START: [&str; 3] = ["Bash", "Agent", "Task"];
/// With more open calls than this, the oldest is assumed to have no result.
const MAX_OPEN: usize = 1024;
/// The same for their total size. It leaves room for the longest line beside ordinary calls.
const MAX_OPEN_BYTES: usize = MAX_LINE_BYTES + 8 * 1024 * 1024;

struct OpenCall {
    id: String,
    tool: String,
    input: Value,
    context: RowContext,
    bytes: usize,
}

/// One thread's calls that wait for their results.
#[derive(Default)]
pub struct Calls {
    open: VecDeque<OpenCall>,
    bytes: usize,
}

impl Calls {
    /// Notes a `tool_use` block, whose size is roughly `bytes`.
    pub fn begin(
        &mut self,
        mut block: Fields,
        bytes: usize,
        context: &RowContext,
        out: &mut EventQueue,
    ) {
        let id = block.id("id").unwrap_or_else(|| context.row.to_string());
        if self.open.iter().any(|call| call.id == id) {
            return;
        }
        let (tool, input) = (block.text_or_empty("name"), block.take("input"));
        let call = OpenCall { id, tool, input, context: context.clone(), bytes };
        if call.has_start() {
            out.push_back(call.start());
        }
        self.bytes += bytes;
        self.open.push_back(call);
        while self.open.len() > MAX_OPEN || self.bytes > MAX_OPEN_BYTES {
            self.abandon_oldest(out);
        }
    }

    /// Emits the events for a `tool_result` block, and returns the tool's name. `response` is the
    /// structured result that a hook would have received, or null if the row has none.
    pub fn end(
        &mut self,
        mut block: Fields,
        response: Value,
        context: &RowContext,
        out: &mut EventQueue,
    ) -> Option<String> {
        let id = block.id("tool_use_id")?;
        let call = self.open.remove(self.open.iter().position(|call| call.id == id)?)?;
        self.bytes -= call.bytes;
        let named = call.fields();
        let content = block.take("content");
        if !block.flag("is_error") {
            let response =
                if response.is_null() { response_in(&call.tool, content) } else { response };
            let fields = named.into_iter().chain([("tool_response", response)]);
            out.push_back(context.hook("PostToolUse", fields));
            return Some(call.tool);
        }
        let error = Blocks::from(content).text;
        let rejection = words::rejection(&error);
        let is_interrupt = rejection.is_some() || error.starts_with(words::INTERRUPTED);
        let reason = if rejection.is_some() { crate::event::ToolCall::REJECTED } else { &error };
        let failure = [("error", reason.into()), ("is_interrupt", is_interrupt.into())];
        out.push_back(context.hook("PostToolUseFailure", named.into_iter().chain(failure)));
        if let Some(said) = rejection.filter(|said| !said.is_empty()) {
            let mut remark = words::remark(context, said, RemarkOccasion::Rejection);
            remark.host_event.key = Some(id);
            // The remark goes to the main thread even when the rejected call was a subagent's.
            remark.host_event.agent_id = None;
            out.push_back(remark);
        }
        Some(call.tool)
    }

    pub fn is_idle(&self) -> bool {
        self.open.is_empty()
    }

    /// Drops the open calls when no more results will come. Each is left with a start event.
    pub fn abandon_all(&mut self, out: &mut EventQueue) {
        while !self.is_idle() {
            self.abandon_oldest(out);
        }
    }

    fn abandon_oldest(&mut self, out: &mut EventQueue) {
        let Some(call) = self.open.pop_front() else { return };
        self.bytes -= call.bytes;
        if !call.has_start() {
            out.push_back(call.start());
        }
    }
}

impl OpenCall {
    fn has_start(&self) -> bool {
        TOOLS_WITH_START.contains(&self.tool.as_str())
    }

    /// The fields that name the call in each of its hook payloads.
    fn fields(&self) -> [(&'static str, Value); 3] {
        [
            ("tool_name", self.tool.as_str().into()),
            ("tool_input", self.input.clone()),
            ("tool_use_id", self.id.as_str().into()),
        ]
    }

    fn start(&self) -> TimedEvent {
        self.context.hook("PreToolUse", self.fields())
    }
}

/// Recovers a structured result from the text that the model was shown. A subagent's rows hold only
/// that text.
fn response_in(tool: &str, content: Value) -> Value {
    let text = content.as_str().unwrap_or_default();
    let word_after = |prefix| text.strip_prefix(prefix)?.split([' ', '.']).next();
    let recovered = match tool {
        "Write" => word_after("File created").map(|_| json!({"type": "create"})),
        "TaskCreate" => word_after("Task #").map(|id| json!({"task": {"id": id}})),
        "Bash" => word_after("Command running in background with ID: ")
            .map(|id| json!({"backgroundTaskId": id})),
        _ => None,
    };
    recovered.unwrap_or(content)
}
