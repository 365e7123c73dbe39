//! Turns the rows of one thread (a session's main conversation, or a subagent's) into events.

use std::collections::HashSet;
use std::rc::Rc;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::calls::Calls;
use super::compaction::PendingCompaction;
use super::context::{EventQueue, RowContext, update};
use super::queue::Queue;
use super::row::{Blocks, Message, RowType, TranscriptRow, hash};
use super::turns::Turns;
use super::words::{self, SlashCommand};
use crate::event::*;
use crate::host::authorship;
use crate::util::time;

/// Older clients do not mark a turn's last message, and in a file that is still being written a
/// tool call may yet follow. So an unmarked message at the file's end must be this old to end a
/// turn.
const TURN_END_AGE: TimeDelta = TimeDelta::minutes(5);

/// The agent's latest message. It is the turn's last unless a tool call follows.
struct FinalMessage {
    text: String,
    message_id: Option<String>,
    /// The client marked it as the end of the turn.
    is_marked: bool,
    context: RowContext,
}

/// What a thread carries from one turn to the next. It holds no text.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ThreadState {
    prompt_id: Option<Rc<str>>,
    turns: Turns,
}

#[derive(Default)]
pub struct Thread {
    /// The context of the latest row.
    pub context: RowContext,
    /// The subagent's task. `None` for the main thread.
    task: Option<Delegation>,
    pub calls: Calls,
    final_message: Option<FinalMessage>,
    compaction: Option<PendingCompaction>,
    /// A compaction's boundary row has been read, and its summary has not.
    expects_summary: bool,
    queue: Queue,
    /// Hashes of the keys of this turn's prompts.
    prompts: HashSet<u64>,
    turns: Turns,
    /// The latest row ended a turn or began one.
    is_between_turns: bool,
}

impl Thread {
    pub fn new(context: RowContext, task: Option<Delegation>) -> Self {
        Self { context, task, ..Self::default() }
    }

    /// Goes on from where an earlier reading stopped.
    pub fn resume(context: RowContext, task: Option<Delegation>, state: ThreadState) -> Self {
        let context = RowContext { prompt_id: state.prompt_id, ..context };
        Self { turns: state.turns, ..Self::new(context, task) }
    }

    pub fn state(&self) -> ThreadState {
        ThreadState { prompt_id: self.context.prompt_id.clone(), turns: self.turns.clone() }
    }

    /// Whether nothing waits for a later row. Between turns, open calls are given up.
    pub fn settle(&mut self, out: &mut EventQueue) -> bool {
        if self.is_between_turns {
            self.calls.abandon_all(out);
        }
        self.final_message.is_none()
            && self.compaction.is_none()
            && self.calls.is_idle()
            && (self.is_between_turns || self.queue.is_empty())
    }

    /// Reads the thread's next row, which is `bytes` long, and adds its events to `out`.
    pub fn read(&mut self, mut row: TranscriptRow, bytes: usize, out: &mut EventQueue) {
        let mut message = row.message.take().unwrap_or_default();
        let blocks = Blocks::from(message.content.take());
        self.turns.note_row(&row);
        self.is_between_turns = false;
        match (row.r#type, row.subtype.as_deref()) {
            (RowType::User, _) => self.user(row, blocks, out),
            (RowType::Assistant, _) => self.assistant(&row, message, blocks, bytes, out),
            (RowType::System, Some("compact_boundary")) => {
                let trigger = row.compact_metadata["trigger"].as_str();
                // An automatic compaction breaks into a turn.
                if trigger == Some("auto") {
                    self.emit_unless_final(out);
                }
                self.flush(out);
                self.compaction = Some(PendingCompaction::at(&self.context, trigger));
                self.expects_summary = true;
            }
            (RowType::System, Some("stop_hook_summary" | "turn_duration")) => {
                self.close_turn(out);
                self.is_between_turns = true;
            }
            (RowType::System, Some("local_command")) => {
                if let Some(command) = row.content.as_str().and_then(SlashCommand::read) {
                    self.slash_command(&command, out);
                }
            }
            (RowType::System, _) => {
                words::blocked_prompt(&row).iter().for_each(|it| self.blocked(it, out))
            }
            (RowType::Attachment, _) if row.attachment["type"] == "queued_command" => {
                let prompt = row.attachment.get_mut("prompt").map(Value::take);
                self.user_message(prompt.unwrap_or_default().into(), out);
            }
            (RowType::QueueOperation, _) => {
                let operation = row.operation.as_deref().unwrap_or_default();
                self.queue.apply(operation, row.content.into(), &self.context);
            }
            (RowType::AiTitle | RowType::CustomTitle, _) => self.title(row, out),
            _ => {}
        }
    }

    fn blocked(&mut self, prompt: &str, out: &mut EventQueue) {
        self.queue.delivered(&words::typed(prompt).unwrap_or_default());
        let mut timed = self.context.event(authorship::prompt_or_notice(prompt));
        timed.is_blocked = true;
        out.push_back(timed);
    }

    /// The client repeats the title from time to time, so its text is its key.
    fn title(&self, row: TranscriptRow, out: &mut EventQueue) {
        let custom = row.custom_title.is_some();
        let title = row.custom_title.or(row.ai_title);
        let Some(title) = title.filter(|title| !title.trim().is_empty()) else { return };
        let context =
            RowContext { row: format!("{custom} {title}").into(), ..self.context.clone() };
        out.push_back(context.event(Body::SessionTitled(SessionTitle { title, custom })));
    }

    /// Emits whatever is still pending when the thread has no more rows.
    pub fn finish(mut self, out: &mut EventQueue) {
        let is_final = |final_message: &FinalMessage| {
            final_message.is_marked
                || (time::now() - final_message.context.time).abs() > TURN_END_AGE
        };
        self.final_message = self.final_message.take().filter(is_final);
        self.flush(out);
        self.calls.abandon_all(out);
    }

    fn user(&mut self, mut row: TranscriptRow, blocks: Blocks, out: &mut EventQueue) {
        let before = self.context.prompt_id.clone();
        update(&mut self.context.prompt_id, row.prompt_id.as_deref());
        if self.context.prompt_id != before {
            self.prompts.clear();
        }
        if row.is_compact_summary == Some(true) {
            self.summary(blocks.text, out);
        } else if !blocks.results.is_empty() {
            self.results(blocks, row.tool_use_result.take(), out);
        } else if blocks.text.starts_with(words::INTERRUPTED) {
            self.emit_unless_final(out);
        } else if row.is_scheduled() {
            self.close_turn(out);
            let text = blocks.text.trim().to_owned();
            let mut timed =
                self.context.hook("UserPromptSubmit", [("prompt", text.clone().into())]);
            timed.host_event.body = Body::NoticeReceived(Notice { text, ..Notice::default() });
            out.push_back(timed);
        } else if row.is_meta != Some(true) || words::is_notice(&blocks.text) {
            self.close_turn(out);
            let before = out.len();
            self.user_message(blocks, out);
            self.is_between_turns = out.len() > before;
            self.withdraw_replaced_turns(&row, before, out);
        }
    }

    /// Emits a withdrawal for each turn that this row replaces. Its own events begin at `from`.
    fn withdraw_replaced_turns(&mut self, row: &TranscriptRow, from: usize, out: &mut EventQueue) {
        let prompt =
            out.range(from..).find(|it| it.host_event.body.kind() == Kind::PromptSubmitted);
        let prompt_id = row.prompt_id.clone().or_else(|| Some(prompt?.id().as_prompt_id()));
        let Some(prompt_id) = prompt_id.filter(|_| self.task.is_none()) else { return };
        for replaced in self.turns.begin(row, prompt_id) {
            let context = RowContext { row: replaced.as_str().into(), ..self.context.clone() };
            let withdrawal = Withdrawal { prompt_id: Some(replaced), ..Withdrawal::default() };
            out.push_back(context.event(Body::TurnWithdrawn(withdrawal)));
        }
    }

    fn summary(&mut self, text: String, out: &mut EventQueue) {
        if !std::mem::take(&mut self.expects_summary) {
            self.flush(out);
            self.compaction = Some(PendingCompaction::at(&self.context, None));
        }
        if let Some(compaction) = &mut self.compaction {
            compaction.context.prompt_id.clone_from(&self.context.prompt_id);
            compaction.summary = Some(text);
        }
    }

    fn results(&mut self, blocks: Blocks, response: Value, out: &mut EventQueue) {
        self.emit_compaction(out);
        let mut response = if blocks.results.len() == 1 { response } else { Value::Null };
        let mut tool = None;
        for block in blocks.results {
            tool = self.calls.end(block, response.take(), &self.context, out);
        }
        // Text beside a result is a comment that the user added to their approval, except after
        // ToolSearch, where the client writes it.
        if !blocks.text.is_empty() && self.task.is_none() && tool.is_some_and(|t| t != "ToolSearch")
        {
            let said = words::typed(&blocks.text);
            out.extend(
                said.map(|said| words::remark(&self.context, &said, RemarkOccasion::MidTurn)),
            );
        }
    }

    /// Reads a message with the user's role. In a subagent it comes from the parent, and is
    /// ignored.
    fn user_message(&mut self, blocks: Blocks, out: &mut EventQueue) {
        let text = match authorship::prompt_or_notice(&blocks.text) {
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
        self.emit_compaction(out);
        self.queue.delivered(&text);
        let mut timed = self.context.hook("UserPromptSubmit", [("prompt", text.into())]);
        let key = timed.host_event.key.get_or_insert_default();
        if self.context.prompt_id.is_some() && !self.prompts.insert(hash(key)) {
            // The same text was sent twice in one turn, so the second needs another key.
            *key = self.context.row.to_string();
        }
        out.push_back(timed);
    }

    fn slash_command(&mut self, command: &SlashCommand, out: &mut EventQueue) {
        let has_arguments = !command.arguments.is_empty();
        if let (Some(compaction), "compact") = (&mut self.compaction, command.name) {
            compaction.instructions = has_arguments.then(|| command.arguments.to_owned());
            return;
        }
        self.emit_compaction(out);
        if command.is_request {
            out.push_back(words::remark(&self.context, &command.line(), RemarkOccasion::Command));
        } else if has_arguments {
            let notice = Notice { text: command.line(), ..Notice::default() };
            out.push_back(self.context.event(Body::NoticeReceived(notice)));
        }
    }

    fn assistant(
        &mut self,
        row: &TranscriptRow,
        message: Message,
        blocks: Blocks,
        bytes: usize,
        out: &mut EventQueue,
    ) {
        self.emit_compaction(out);
        self.queue.flush(out);
        let text = blocks.text.trim();
        if row.is_api_error_message == Some(true) {
            self.close_marked_turn(&message, out);
            self.emit_remark(out);
            let error = row.error.as_str().unwrap_or("unknown");
            let fields = [("error", error.into()), ("last_assistant_message", text.into())];
            return out.push_back(self.context.hook("StopFailure", fields));
        }
        if !text.is_empty() && message.model.as_deref() != Some("<synthetic>") {
            self.close_marked_turn(&message, out);
            let is_same =
                |so_far: &mut FinalMessage| message.id.is_some() && so_far.message_id == message.id;
            let (text, context) = match self.final_message.take_if(is_same) {
                Some(so_far) => (format!("{}\n{text}", so_far.text), so_far.context),
                None => (text.to_owned(), self.context.clone()),
            };
            self.emit_remark(out);
            let is_marked = message.stop_reason.as_deref() == Some("end_turn");
            self.final_message =
                Some(FinalMessage { text, message_id: message.id.clone(), is_marked, context });
        }
        if !blocks.calls.is_empty() || message.stop_reason.as_deref() == Some("tool_use") {
            self.close_marked_turn(&message, out);
            self.emit_remark(out);
            let share = bytes / blocks.calls.len().max(1);
            for call in blocks.calls {
                self.calls.begin(call, share, &self.context, out);
            }
        }
    }

    /// Emits the agent's latest message as a remark, now that the turn has gone on after it. Of a
    /// subagent's words only its report is kept.
    fn emit_remark(&mut self, out: &mut EventQueue) {
        let Some(FinalMessage { text, context, .. }) = self.final_message.take() else { return };
        if self.task.is_none() {
            out.push_back(context.event(Body::AgentRemarked(AgentRemark { text })));
        }
    }

    /// The same for a turn that is broken into, unless the client marked the message as its end.
    fn emit_unless_final(&mut self, out: &mut EventQueue) {
        if self.final_message.as_ref().is_some_and(|last| !last.is_marked) {
            self.emit_remark(out);
        }
    }

    /// Ends the turn if its last message was marked as such and `next` is another message. A Stop
    /// hook or a schedule can begin the next turn without a prompt.
    fn close_marked_turn(&mut self, next: &Message, out: &mut EventQueue) {
        if self
            .final_message
            .as_ref()
            .is_some_and(|last| last.is_marked && last.message_id != next.id)
        {
            self.close_turn(out);
        }
    }

    fn close_turn(&mut self, out: &mut EventQueue) {
        let Some(FinalMessage { text, context, .. }) = self.final_message.take() else { return };
        out.push_back(match &self.task {
            Some(task) => {
                let task = Delegation {
                    text: long_report(Some(&text)),
                    result: Some(text),
                    ..task.clone()
                };
                context.event(Body::DelegationCompleted(task))
            }
            None => context.hook("Stop", [("last_assistant_message", text.into())]),
        });
    }

    fn emit_compaction(&mut self, out: &mut EventQueue) {
        if let Some(compaction) = self.compaction.take() {
            compaction.emit(out);
        }
    }

    /// Emits the pending end of a turn and the pending compaction.
    fn flush(&mut self, out: &mut EventQueue) {
        self.close_turn(out);
        self.emit_compaction(out);
    }
}
