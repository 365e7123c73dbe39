//! Follows a rollout's rows through its turns.
//!
//! What the user and the agent said is taken from Codex's own events. The rows that the model saw
//! give the role `user` to injected instructions too.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::calls::Calls;
use super::context::RowContext;
use crate::event::*;
use crate::host::codex::subagents;
use crate::host::tools::text_in;
use crate::host::{EventQueue, Fields, Opening, ReadFrom, TranscriptParser, parse_json};
use crate::util::{Time, time};

/// How many turns back a rollback can be followed.
const KEPT_TURNS: usize = 32;

/// What a later parser needs to go on. It holds no text.
#[derive(Clone, Default, Serialize, Deserialize)]
struct State {
    at: RowContext,
    has_begun: bool,
    /// While rows are copies from the session that this one was forked from: whose file it is.
    owner: Option<RowContext>,
    turns: Vec<String>,
    compactions_in_turn: u32,
    /// In a review, the prompt is Codex's.
    is_in_review: bool,
    /// This version has a row for each command, even one that a script ran.
    lists_commands: bool,
    /// Each subagent's id, by a digest of the name under which it reports.
    subagents: HashMap<String, String>,
}

#[derive(Default)]
pub struct Parser {
    state: State,
    marked: State,
    calls: Calls,
    /// The agent's latest words, until a later row shows whether they closed the turn.
    message: Option<Message>,
    is_between_turns: bool,
}

struct Message {
    text: String,
    time: Time,
    is_commentary: bool,
}

impl Parser {
    pub fn open(opening: Opening) -> Box<dyn TranscriptParser> {
        let at = RowContext {
            session: opening.session.to_owned(),
            cwd: opening.folder.to_owned(),
            time: time::now(),
            ..RowContext::default()
        };
        let state = match opening.from {
            ReadFrom::Mark(saved) => State::deserialize(saved).ok(),
            _ => None,
        };
        let has_begun = !matches!(opening.from, ReadFrom::Start(_));
        let state = state.unwrap_or(State { at, has_begun, ..State::default() });
        Box::new(Self { marked: state.clone(), state, ..Self::default() })
    }

    /// Reads a `session_meta` row. The first is the file's own. Later ones repeat it at a resume,
    /// or begin the rows that a fork copied.
    fn session(&mut self, mut meta: Fields, out: &mut EventQueue) {
        let state = &mut self.state;
        let Some(id) = meta.id("id") else { return };
        let branch = meta.object("git").text("branch");
        if state.has_begun
            && (state.owner.is_some()
                || *state.at.agent.as_ref().unwrap_or(&state.at.session) == id)
        {
            state.at.branch = branch.or(state.at.branch.take());
            return;
        }
        if std::mem::replace(&mut state.has_begun, true) {
            state.owner = Some(state.at.clone());
            state.at.time = time_in_id(&id).unwrap_or(state.at.time);
        }
        let spawn = meta.object("source").object("subagent").take("thread_spawn");
        let parent =
            meta.id("parent_thread_id").or(Fields::from(spawn.clone()).id("parent_thread_id"));
        let root = meta.id("session_id").filter(|root| *root != id).or(parent);
        (state.at.branch, state.at.cwd) = (branch, meta.text_or_empty("cwd"));
        (state.at.agent, state.at.session) =
            (root.is_some().then(|| id.clone()), root.unwrap_or(id));
        if state.at.agent.is_some() {
            let kind = spawn["agent_role"].as_str().unwrap_or(subagents::DEFAULT_TYPE);
            return out.push_back(state.at.hook(
                "SubagentStart",
                "start",
                json!({"agent_type": kind}),
            ));
        }
        let continues = meta.id("forked_from_id");
        let source = if continues.is_some() { "fork" } else { "startup" };
        let mut timed = state.at.hook("SessionStart", "start", json!({"source": source}));
        if let Body::SessionStarted(start) = &mut timed.host_event.body {
            start.continues = continues;
        }
        out.push_back(timed);
    }

    fn begin_turn(&mut self, turn: Option<String>, row_time: Time) {
        let state = &mut self.state;
        let Some(turn) = turn.filter(|turn| Some(turn) != state.at.turn.as_ref()) else { return };
        // Ids begin with the time, so a fork's first own turn has a higher one than the fork.
        let is_own =
            |owner: &mut RowContext| turn >= *owner.agent.as_ref().unwrap_or(&owner.session);
        if let Some(owner) = state.owner.take_if(is_own) {
            state.at = RowContext { time: row_time, ..owner };
        } else if state.owner.is_some() {
            // A copied row has the time of the copy.
            state.at.time = time_in_id(&turn).unwrap_or(state.at.time);
        }
        state.turns.push(turn.clone());
        state.turns.drain(..state.turns.len().saturating_sub(KEPT_TURNS));
        (state.at.turn, state.compactions_in_turn, self.is_between_turns) = (Some(turn), 0, false);
    }

    /// Reads one of Codex's own events. Newer versions wrap most in `item_completed`.
    fn event(&mut self, kind: &str, mut row: Fields, out: &mut EventQueue) {
        let id = row.id("call_id").or(row.id("id")).unwrap_or_default();
        match kind {
            "item_completed" => {
                self.state.lists_commands = true;
                let mut item = row.object("item");
                self.event(&item.text_or_empty("type"), item, out);
            }
            "user_message" | "UserMessage" if !self.state.is_in_review => {
                self.flush_remark(out);
                let prompt = row.text("message").unwrap_or_else(|| text_in(row.take("content")));
                let at = &self.state.at;
                out.push_back(at.hook(
                    "UserPromptSubmit",
                    &at.key("prompt"),
                    json!({"prompt": prompt}),
                ));
            }
            "agent_message" | "AgentMessage" => {
                self.flush_remark(out);
                let text = row.text("message").unwrap_or_else(|| text_in(row.take("content")));
                let is_commentary = row.text("phase").is_some_and(|phase| phase == "commentary");
                self.message = Some(Message { text, time: self.state.at.time, is_commentary });
            }
            "task_complete" | "turn_complete" => {
                let last = self.message.take().map(|message| message.text);
                self.end_turn(row.text("last_agent_message").or(last).unwrap_or_default(), out);
                self.is_between_turns = true;
            }
            "turn_aborted" => {
                self.flush_remark(out);
                self.is_between_turns = true;
            }
            "thread_rolled_back" => {
                self.roll_back(row.take("num_turns").as_u64().unwrap_or(0), out)
            }
            "entered_review_mode" | "EnteredReviewMode" => self.state.is_in_review = true,
            "exited_review_mode" | "ExitedReviewMode" => self.state.is_in_review = false,
            "thread_name_updated" => {
                let Some(title) = row.text("thread_name") else { return };
                let key = digest(&title);
                let body = Body::SessionTitled(SessionTitle { title, custom: false });
                out.push_back(self.state.at.event(&key, body));
            }
            "sub_agent_activity" | "SubAgentActivity" => {
                let Some((name, agent)) = row.text("agent_path").zip(row.id("agent_thread_id"))
                else {
                    return;
                };
                if row.text("kind").is_some_and(|kind| kind == "started") {
                    let answer = json!({"agent_id": agent}).to_string().into();
                    self.calls.answer(
                        &row.id("event_id").unwrap_or(id),
                        answer,
                        &self.state.at,
                        out,
                    );
                }
                self.state.subagents.insert(digest(&name), agent);
            }
            "exec_command_end" | "CommandExecution" => {
                self.calls.command_ended(id, row, &self.state.at, out)
            }
            "patch_apply_end" | "FileChange" => {
                self.calls.patch_ended(&id, row, &self.state.at, out)
            }
            "mcp_tool_call_end" | "McpToolCall" => {
                self.calls.mcp_call_ended(&id, row, &self.state.at, out)
            }
            _ => {}
        }
    }

    /// Reads a row that the model saw or wrote.
    fn item(&mut self, kind: &str, mut row: Fields, out: &mut EventQueue) {
        let reports = match kind {
            "function_call" | "custom_tool_call" | "local_shell_call" => {
                self.flush_remark(out);
                return self.calls.start(row, !self.state.lists_commands, &self.state.at, out);
            }
            "function_call_output" | "custom_tool_call_output" => {
                let (id, answer) = (row.id("call_id").unwrap_or_default(), row.take("output"));
                let reports = subagents::reports_in_wait(answer.as_str().unwrap_or_default());
                self.calls.answer(&id, answer, &self.state.at, out);
                reports
            }
            "message" | "agent_message" if row.text("role").is_none_or(|role| role == "user") => {
                Vec::from_iter(subagents::report_in_message(&text_in(row.take("content"))))
            }
            _ => return,
        };
        for (name, report) in reports {
            let agent = self.state.subagents.get(&digest(&name)).cloned().unwrap_or(name);
            end_subagent(&RowContext { agent: Some(agent), ..self.state.at.clone() }, report, out);
        }
    }

    fn end_turn(&mut self, message: String, out: &mut EventQueue) {
        let at = &self.state.at;
        if at.agent.is_some() {
            return end_subagent(at, message, out);
        }
        out.push_back(at.hook("Stop", &at.key("end"), json!({"last_assistant_message": message})));
    }

    /// Emits the agent's latest words as a remark between calls.
    fn flush_remark(&mut self, out: &mut EventQueue) {
        let at = &self.state.at;
        let is_kept = |message: &Message| at.agent.is_none() && !message.text.trim().is_empty();
        if let Some(Message { text, time, .. }) = self.message.take().filter(is_kept) {
            let key = at.key(&digest(&text));
            let at = RowContext { time, ..at.clone() };
            out.push_back(at.event(&key, Body::AgentRemarked(AgentRemark { text })));
        }
    }

    fn roll_back(&mut self, turns: u64, out: &mut EventQueue) {
        let state = &mut self.state;
        let kept = state.turns.len().saturating_sub(turns.try_into().unwrap_or(usize::MAX));
        for turn in state.turns.drain(kept..) {
            let withdrawal = Withdrawal { prompt_id: Some(turn.clone()), ..Withdrawal::default() };
            out.push_back(state.at.event(&turn, Body::TurnWithdrawn(withdrawal)));
        }
    }
}

/// The key is the same in the subagent's rollout and wherever its parent's repeats the report.
fn end_subagent(at: &RowContext, report: String, out: &mut EventQueue) {
    let key = digest(report.trim());
    out.push_back(at.hook("SubagentStop", &key, json!({"last_assistant_message": report})));
}

/// The time with which an id of Codex's, a UUID of version 7, begins.
fn time_in_id(id: &str) -> Option<Time> {
    let digits = id.get(..13).filter(|_| id.get(13..15) == Some("-7"))?.replace('-', "");
    Time::from_timestamp_millis(i64::from_str_radix(&digits, 16).ok()?)
}

impl TranscriptParser for Parser {
    fn read(&mut self, line: &[u8], out: &mut EventQueue) -> Result<(), String> {
        if line.is_empty() {
            return Ok(());
        }
        let row: Value = parse_json(line).map_err(|cause| {
            format!("it is not JSON ({:?} error at column {})", cause.classify(), cause.column())
        })?;
        let mut row = Fields::from(row);
        let outer = row.text("type").ok_or("it is no row of a rollout")?;
        let stated = row.text("timestamp").map(|time| time.parse::<Time>());
        let row_time = stated.and_then(Result::ok).unwrap_or(self.state.at.time);
        if self.state.owner.is_none() {
            self.state.at.time = row_time;
        }
        let mut payload = row.object("payload");
        let kind = payload.text_or_empty("type");
        match (outer.as_str(), kind.as_str()) {
            ("session_meta", _) => self.session(payload, out),
            ("event_msg", "task_started" | "turn_started") | ("turn_context", _) => {
                self.begin_turn(payload.id("turn_id"), row_time);
                self.state.at.cwd =
                    payload.text("cwd").unwrap_or(std::mem::take(&mut self.state.at.cwd));
            }
            ("event_msg", _) => self.event(&kind, payload, out),
            ("response_item", _) => self.item(&kind, payload, out),
            // Events report the same compaction again, but only this row is in every version.
            ("compacted", _) => {
                self.flush_remark(out);
                self.state.compactions_in_turn += 1;
                let key = self.state.at.key(&self.state.compactions_in_turn.to_string());
                out.push_back(self.state.at.hook("PostCompact", &key, Value::Null));
            }
            _ => {}
        }
        Ok(())
    }

    fn mark(&mut self, force: bool, _: &mut EventQueue) -> bool {
        // A command that outlives its turn, such as a server, must not hold the mark back.
        let is_settled = self.is_between_turns || self.message.is_none() && self.calls.is_idle();
        if force || is_settled {
            self.marked.clone_from(&self.state);
        }
        force || is_settled
    }

    fn state(&self) -> Value {
        serde_json::to_value(&self.marked).unwrap_or_default()
    }

    /// Stop's hook runs before the turn's last row is written.
    fn finish(&mut self, out: &mut EventQueue) {
        match self.message.take_if(|message| !message.is_commentary) {
            Some(message) => self.end_turn(message.text, out),
            None => self.flush_remark(out),
        }
    }
}
