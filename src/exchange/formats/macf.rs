//! Reads the event log of MACF, another tool that records hooks. Each line is one JSON event, and
//! may include the hook's original input.

use std::collections::HashMap;
use std::io::{self, BufRead};

use serde_json::{Map, Value};

use super::field::{self, Field};
use super::{FormatProblem, Reading};
use crate::event::{Body, Breadcrumb, Draft, Identity, Origin, OtherHook, Place, digest};
use crate::host::{Fields, Host};
use crate::util::lines::Lines;
use crate::util::{Result, Time};

pub const FORMAT: &str = "macf";
/// A preview of this many characters was probably cut.
const PREVIEW_LENGTH: usize = 200;
const MAX_LINE_BYTES: usize = 16 << 20;

/// One parsed line of the log.
#[derive(Debug, Default)]
pub struct MacfLine {
    time: Time,
    event: String,
    breadcrumb: Option<Breadcrumb>,
    data: Map<String, Value>,
    input: Map<String, Value>,
    /// Keys that the format does not define, and the breadcrumb as it was written.
    extra: Map<String, Value>,
}

pub fn recognises(head: &str) -> bool {
    head.lines().take(50).any(|line| {
        let line = line.to_ascii_lowercase();
        let has = |key| line.contains(&format!("\"{key}\""));
        let is_event =
            || field::json(&line).is_ok_and(|top| top.get("event").is_some_and(Value::is_string));
        has("event") && has("timestamp") && (has("breadcrumb") || has("hook_input")) && is_event()
    })
}

/// Parses each line, and yields it with its number. Line numbers inside a line's problems are
/// relative to that line, so report the number yielded here.
pub fn lines(source: impl BufRead) -> impl Iterator<Item = io::Result<(u64, Reading<MacfLine>)>> {
    let read = |line: Option<String>| {
        let document =
            field::json(&line.ok_or_else(|| FormatProblem::on_line(1, "it is too long"))?)?;
        Ok(Reading::of(&document, fields))
    };
    let lines = Lines::new(source, MAX_LINE_BYTES);
    lines.map(move |next| next.map(|(at, line)| (at, read(line).unwrap_or_else(Reading::failed))))
}

fn fields(top: &Field) -> MacfLine {
    let [time, event, written] = ["timestamp", "event", "breadcrumb"].map(|key| top.get(key));
    for required in [&time, &event] {
        if required.value.is_null() || required.value == "" {
            required.error("it is missing");
        }
    }
    let breadcrumb = Breadcrumb::parse(&written.text());
    if breadcrumb.is_none() && !written.value.is_null() {
        written.warn_expected("a breadcrumb such as s_7c01d2aa/c_3");
    }
    MacfLine {
        time: time.time().unwrap_or_default(),
        event: event.text().trim().to_lowercase(),
        breadcrumb,
        data: top.get("data").others(&[]),
        input: top.get("hook_input").others(&[]),
        extra: top.others(&["timestamp", "event", "data", "hook_input"]),
    }
}

impl MacfLine {
    fn text(&self, key: &str) -> Option<&str> {
        self.data.get(key)?.as_str().filter(|text| !matches!(*text, "" | "unknown"))
    }

    /// The full session id, if the line has it.
    pub fn session(&self) -> Option<String> {
        let sent = || self.input.get("session_id")?.as_str();
        let id = self.text("session_id").or(self.text("current_session")).or_else(sent)?;
        Fields(Map::from_iter([("id".into(), id.into())])).id("id")
    }

    /// The start of the session id, from the breadcrumb.
    pub fn session_prefix(&self) -> Option<&str> {
        self.breadcrumb.as_ref()?.session.as_deref()
    }

    /// The cycle that this line sets, as MACF reads its own log.
    fn new_cycle(&self) -> Option<u32> {
        let value = match self.event.as_str() {
            "compaction_detected" | "cycle_correction" => self.data.get("cycle")?,
            "state_snapshot" => self.data.get("derived_values")?.get("cycle_number")?,
            _ => return None,
        };
        let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
        u32::try_from(number as i64).ok()
    }

    /// The equivalent Claude Code hook event, and the fields to add to the logged hook input.
    fn payload(&self, is_compaction: bool) -> Option<(&'static str, Vec<(&'static str, Value)>)> {
        let data = |key| Value::from(self.text(key));
        let tool = || {
            let path = self.text("file_path").map(|path| ("file_path".into(), path.into()));
            let name = self.text("tool").unwrap_or("unknown");
            vec![("tool_name", name.into()), ("tool_input", Map::from_iter(path).into())]
        };
        Some(match self.event.as_str() {
            "session_started" | "migration_detected" => {
                ("SessionStart", vec![("source", "startup".into())])
            }
            "compaction_detected" if is_compaction => ("SessionStart", Vec::new()),
            "session_ended" => ("SessionEnd", vec![("reason", data("reason"))]),
            "pre_compact" => ("PreCompact", vec![("trigger", data("source"))]),
            "dev_drv_started" if self.input.contains_key("prompt") => {
                ("UserPromptSubmit", Vec::new())
            }
            "dev_drv_started" => {
                let preview = self.text("prompt_preview")?;
                let mark = if preview.chars().count() >= PREVIEW_LENGTH { "…" } else { "" };
                ("UserPromptSubmit", vec![("prompt", format!("{preview}{mark}").into())])
            }
            // Each Stop is logged twice, and the second line has the hook's input.
            "dev_drv_ended"
                if self.data.contains_key("duration_seconds") || !self.input.is_empty() =>
            {
                ("Stop", Vec::new())
            }
            "tool_call_started" => ("PreToolUse", tool()),
            "tool_call_completed" => ("PostToolUse", tool()),
            "delegation_started" => ("SubagentStart", vec![("agent_type", data("subagent_type"))]),
            "delegation_completed" => ("SubagentStop", vec![("agent_type", data("agent_type"))]),
            _ => return None,
        })
    }
}

/// Turns one log's lines into drafts, in order.
#[derive(Default)]
pub struct MacfLog {
    cycle: u32,
    highest: u32,
    compactions: u32,
    /// Whole session ids, by their first eight characters.
    sessions: HashMap<String, String>,
}

impl MacfLog {
    /// The line's session id. A breadcrumb gives only a prefix, which is expanded if an earlier
    /// line had the full id, and is otherwise used as the id.
    pub fn session_of(&mut self, line: &MacfLine) -> Option<String> {
        let Some(id) = line.session() else {
            let prefix = crate::util::text::one_line(line.session_prefix()?, 64);
            return Some(self.sessions.get(&prefix).cloned().unwrap_or(prefix));
        };
        self.sessions.insert(crate::util::text::prefix(&id, 8).to_owned(), id.clone());
        Some(id)
    }

    /// Logged cycle numbers can repeat or decrease. A line counts as a compaction only if it raises
    /// the cycle, and only while the count of compactions stays below the highest number logged.
    fn counts_as_compaction(&mut self, line: &MacfLine) -> bool {
        let before = line.breadcrumb.as_ref().map_or(self.cycle.max(1), |crumb| crumb.cycle);
        let is_claimed = line.event == "compaction_detected";
        let Some(logged) = line.new_cycle().or(is_claimed.then(|| before.saturating_add(1))) else {
            return false;
        };
        let has_risen = logged > std::mem::replace(&mut self.cycle, logged);
        self.highest = self.highest.max(logged);
        let counts = is_claimed && has_risen && self.compactions + 1 < self.highest;
        self.compactions += u32::from(counts);
        counts
    }

    /// Converts a line. If the session `is_recorded` already, by hooks or from its transcript, the
    /// line is stored like an unknown event, so that no prompt, tool call or compaction is doubled.
    pub fn draft(
        &mut self,
        line: MacfLine,
        session: Option<&str>,
        is_recorded: bool,
        place: &Place,
    ) -> Result<Draft> {
        let is_compaction = self.counts_as_compaction(&line);
        let meaning = line.payload(is_compaction).filter(|_| !is_recorded);
        let mut payload = line.input.clone();
        let (event, additions) = meaning.unwrap_or(("Logged", Vec::new()));
        for (key, value) in additions {
            payload.entry(key).or_insert(value);
        }
        let says_compact = payload.get("source").is_some_and(|source| source == "compact");
        if event == "SessionStart" && (is_compaction || says_compact) {
            let source = if is_compaction { "compact" } else { "resume" };
            payload.insert("source".into(), source.into());
        }
        payload.insert("hook_event_name".into(), event.into());
        payload.insert("session_id".into(), session.unwrap_or("unknown").into());
        let mut host_event = Host::Claude.translate(Fields(payload), None)?;
        match &mut host_event.body {
            Body::HookReceived(hook) => *hook = OtherHook { event: line.event.clone() },
            Body::DelegationStarted(delegation) => {
                let task = line.text("description").or(line.text("task_description"));
                delegation.task_description = task.unwrap_or_default().to_owned();
            }
            _ => {}
        }
        let mut data = Value::Object(line.data.clone());
        data.sort_all_objects();
        let micros = line.time.timestamp_micros();
        let own_key = format!("{} {micros} {}", line.event, digest(&data.to_string()));
        // Prefer the host's key, so that a later import of the transcript deduplicates the event.
        let identity = Identity {
            host: Host::Claude.name(),
            session_id: session,
            agent_id: host_event.agent_id.as_deref(),
            key: Some(host_event.key.as_deref().unwrap_or(&own_key)),
        };
        let mut raw = line.extra.clone();
        raw.insert("data".into(), data);
        raw.extend(host_event.raw);
        let mut draft =
            Draft::new(identity, Origin::Import, line.time, place.clone(), host_event.body, raw);
        let crumb = line.breadcrumb.as_ref();
        let id = |id: &str| crate::util::text::one_line(id, 64);
        let prompt = line.text("prompt_uuid").or_else(|| crumb?.prompt.as_deref());
        draft.header.host = FORMAT.into();
        draft.header.prompt_id = host_event.prompt_id.or(prompt.map(id));
        draft.header.head = crumb.and_then(|crumb| crumb.commit.as_deref()).map(id);
        let sets_cycle = is_compaction || line.new_cycle().is_some();
        draft.cycle =
            Some(crumb.filter(|_| !sets_cycle).map_or(self.cycle.max(1), |crumb| crumb.cycle));
        Ok(draft)
    }
}
