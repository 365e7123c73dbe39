//! One conversation's rows, in order: a session's own, or one subagent's.

use std::collections::HashSet;

use chrono::TimeDelta;
use serde_json::Value;

use super::calls::Calls;
use super::compaction::PendingCompaction;
use super::queue::Queue;
use super::row::{Blocks, Message, RowType, TranscriptRow, mark};
use super::stamp::{Moments, RowContext, update};
use super::words::{self, SlashCommand};
use crate::event::{Body, Delegation, Notice, RemarkOccasion};
use crate::host::claude::prompt;
use crate::util::time;

/// Older clients do not mark a turn's last message. At the end of a file that is still being
/// written, a tool call may yet follow it.
const SETTLED: TimeDelta = TimeDelta::minutes(5);

/// The agent's latest words. They close the turn unless it goes on to call a tool.
struct Closing {
    text: String,
    message_id: Option<String>,
    is_marked: bool,
    stamp: RowContext,
}

#[derive(Default)]
pub struct Thread {
    /// Of the latest row.
    pub stamp: RowContext,
    /// A subagent's.
    task: Option<Delegation>,
    pub calls: Calls,
    closing: Option<Closing>,
    compaction: Option<PendingCompaction>,
    /// A boundary has come, and its summary has not.
    expects_summary: bool,
    queue: Queue,
    /// The keys of this turn's prompts.
    prompts: HashSet<u64>,
}

impl Thread {
    pub fn new(stamp: RowContext, task: Option<Delegation>) -> Self {
        Self { stamp, task, ..Self::default() }
    }

    /// `bytes` is the row's length.
    pub fn read(&mut self, mut row: TranscriptRow, bytes: usize, out: &mut Moments) {
        let mut message = row.message.take().unwrap_or_default();
        let blocks = Blocks::from(message.content.take());
        match (row.r#type, row.subtype.as_deref()) {
            (RowType::User, _) => self.user(row, blocks, out),
            (RowType::Assistant, _) => self.assistant(&row, message, blocks, bytes, out),
            (RowType::System, Some("compact_boundary")) => {
                self.settle(out);
                let trigger = row.compact_metadata["trigger"].as_str();
                self.compaction = Some(PendingCompaction::at(&self.stamp, trigger));
                self.expects_summary = true;
            }
            (RowType::System, Some("stop_hook_summary" | "turn_duration")) => self.close_turn(out),
            (RowType::System, Some("local_command")) => {
                if let Some(command) = row.content.as_str().and_then(SlashCommand::read) {
                    self.slash_command(&command, out);
                }
            }
            (RowType::Attachment, _) if row.attachment["type"] == "queued_command" => {
                let prompt = row.attachment.get_mut("prompt").map(Value::take);
                self.sent(prompt.unwrap_or_default().into(), out);
            }
            (RowType::QueueOperation, _) => {
                let operation = row.operation.as_deref().unwrap_or_default();
                self.queue.operate(operation, row.content.into(), &self.stamp);
            }
            _ => {}
        }
    }

    /// No more rows will come.
    pub fn finish(mut self, out: &mut Moments) {
        let is_final = |closing: &Closing| {
            closing.is_marked || (time::now() - closing.stamp.time).abs() > SETTLED
        };
        self.closing = self.closing.take().filter(is_final);
        self.settle(out);
        self.calls.give_up(out);
    }

    fn user(&mut self, mut row: TranscriptRow, blocks: Blocks, out: &mut Moments) {
        let before = self.stamp.prompt_id.clone();
        update(&mut self.stamp.prompt_id, row.prompt_id.as_deref());
        if self.stamp.prompt_id != before {
            self.prompts.clear();
        }
        if row.is_compact_summary == Some(true) {
            self.summary(blocks.text, out);
        } else if !blocks.results.is_empty() {
            self.results(blocks, row.tool_use_result.take(), out);
        } else if blocks.text.starts_with(words::INTERRUPTED) {
            self.closing = self.closing.take().filter(|closing| closing.is_marked);
        } else if row.is_meta != Some(true) {
            self.close_turn(out);
            self.sent(blocks, out);
        }
    }

    fn summary(&mut self, text: String, out: &mut Moments) {
        if !std::mem::take(&mut self.expects_summary) {
            self.settle(out);
            self.compaction = Some(PendingCompaction::at(&self.stamp, None));
        }
        if let Some(compaction) = &mut self.compaction {
            compaction.stamp.prompt_id.clone_from(&self.stamp.prompt_id);
            compaction.summary = Some(text);
        }
    }

    fn results(&mut self, blocks: Blocks, response: Value, out: &mut Moments) {
        self.tell_compaction(out);
        let mut response = if blocks.results.len() == 1 { response } else { Value::Null };
        let mut tool = None;
        for block in blocks.results {
            tool = self.calls.end(block, response.take(), &self.stamp, out);
        }
        // A comment that the user added to their approval. ToolSearch's text is the client's.
        if !blocks.text.is_empty() && self.task.is_none() && tool.is_some_and(|t| t != "ToolSearch")
        {
            let said = words::typed(&blocks.text);
            out.extend(said.map(|said| words::remark(&self.stamp, &said, RemarkOccasion::MidTurn)));
        }
    }

    /// A message in the user's name. A subagent's come from its parent.
    fn sent(&mut self, blocks: Blocks, out: &mut Moments) {
        let text = match prompt::read(&blocks.text) {
            _ if self.task.is_some() => return,
            Body::PromptSubmitted(said) if blocks.has_image || !said.prompt.is_empty() => {
                said.prompt
            }
            Body::NoticeReceived(notice) if words::is_notice(&notice.text) => notice.text,
            Body::NoticeReceived(notice) if blocks.has_image && notice.text.is_empty() => {
                notice.text
            }
            _ => return,
        };
        if let Some(command) = SlashCommand::read(&text) {
            return self.slash_command(&command, out);
        }
        self.tell_compaction(out);
        self.queue.delivered(&text);
        let mut moment = self.stamp.hook("UserPromptSubmit", [("prompt", text.into())]);
        let key = moment.host_event.key.get_or_insert_default();
        if self.stamp.prompt_id.is_some() && !self.prompts.insert(mark(key)) {
            // The same words twice in one turn.
            *key = self.stamp.row.to_string();
        }
        out.push_back(moment);
    }

    fn slash_command(&mut self, command: &SlashCommand, out: &mut Moments) {
        let has_arguments = !command.arguments.is_empty();
        if let (Some(compaction), "compact") = (&mut self.compaction, command.name) {
            compaction.instructions = has_arguments.then(|| command.arguments.to_owned());
            return;
        }
        self.tell_compaction(out);
        if command.is_request {
            out.push_back(words::remark(&self.stamp, &command.line(), RemarkOccasion::Command));
        } else if has_arguments {
            let notice = Notice { text: command.line(), ..Notice::default() };
            out.push_back(self.stamp.unhooked(Body::NoticeReceived(notice)));
        }
    }

    fn assistant(
        &mut self,
        row: &TranscriptRow,
        message: Message,
        blocks: Blocks,
        bytes: usize,
        out: &mut Moments,
    ) {
        self.tell_compaction(out);
        self.queue.settle(out);
        let text = blocks.text.trim();
        if row.is_api_error_message == Some(true) {
            self.closing = None;
            let error = row.error.as_str().unwrap_or("unknown");
            let fields = [("error", error.into()), ("last_assistant_message", text.into())];
            out.push_back(self.stamp.hook("StopFailure", fields));
        } else if !blocks.calls.is_empty() || message.stop_reason.as_deref() == Some("tool_use") {
            self.close_marked_turn(&message, out);
            self.closing = None;
            let share = bytes / blocks.calls.len().max(1);
            blocks
                .calls
                .into_iter()
                .for_each(|call| self.calls.begin(call, share, &self.stamp, out));
        } else if !text.is_empty() && message.model.as_deref() != Some("<synthetic>") {
            self.close_marked_turn(&message, out);
            let is_same =
                |so_far: &Closing| message.id.is_some() && so_far.message_id == message.id;
            let (text, stamp) = match self.closing.take().filter(is_same) {
                Some(so_far) => (format!("{}\n{text}", so_far.text), so_far.stamp),
                None => (text.to_owned(), self.stamp.clone()),
            };
            let is_marked = message.stop_reason.as_deref() == Some("end_turn");
            self.closing = Some(Closing { text, message_id: message.id, is_marked, stamp });
        }
    }

    /// A Stop hook or a schedule can begin the next turn with no prompt.
    fn close_marked_turn(&mut self, next: &Message, out: &mut Moments) {
        if self.closing.as_ref().is_some_and(|last| last.is_marked && last.message_id != next.id) {
            self.close_turn(out);
        }
    }

    fn close_turn(&mut self, out: &mut Moments) {
        let Some(Closing { text, stamp, .. }) = self.closing.take() else { return };
        out.push_back(match &self.task {
            Some(task) => {
                let task = Delegation { result: Some(text), ..task.clone() };
                stamp.unhooked(Body::DelegationCompleted(task))
            }
            None => stamp.hook("Stop", [("last_assistant_message", text.into())]),
        });
    }

    fn tell_compaction(&mut self, out: &mut Moments) {
        if let Some(compaction) = self.compaction.take() {
            compaction.tell(out);
        }
    }

    fn settle(&mut self, out: &mut Moments) {
        self.close_turn(out);
        self.tell_compaction(out);
    }
}
