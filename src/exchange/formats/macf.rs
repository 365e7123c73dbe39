//! MACF's event log: a line for each event, with the hook's own input where there was one.

use std::collections::HashMap;
use std::io::{self, BufRead};

use serde_json::{Map, Value};

use super::field::{self, Field};
use super::{FormatProblem, Reading};
use crate::event::{Body, Breadcrumb, Draft, Identity, Origin, OtherHook, Place, digest};
use crate::host::{Fields, Host};
use crate::util::error::Result;
use crate::util::lines::Lines;
use crate::util::time::Time;

pub const FORMAT: &str = "macf";
/// A preview of this many characters was probably cut.
const PREVIEW: usize = 200;
const LINE_BYTES: usize = 16 << 20;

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
        let is_ours =
            || field::json(&line).is_ok_and(|top| top.get("event").is_some_and(Value::is_string));
        has("event") && has("timestamp") && (has("breadcrumb") || has("hook_input")) && is_ours()
    })
}

/// Each line with its number. The numbers in its faults count within it.
pub fn lines(
    source: impl BufRead,
) -> io::Result<impl Iterator<Item = io::Result<(u64, Reading<MacfLine>)>>> {
    let read = |line: Option<String>| {
        let document = line
            .ok_or_else(|| FormatProblem::on_line(1, "it is too long"))
            .and_then(|line| field::json(&line));
        document.map_or_else(Reading::failed, |document| Reading::of(&document, fields))
    };
    Ok(Lines::new(source, LINE_BYTES)?
        .map(move |next| next.map(|(number, line)| (number, read(line)))))
}

fn fields(top: &Field) -> MacfLine {
    let [time, event, written] = ["timestamp", "event", "breadcrumb"].map(|key| top.get(key));
    for required in
        [&time, &event].into_iter().filter(|field| field.value.is_null() || field.value == "")
    {
        required.fault("it is missing");
    }
    let breadcrumb = Breadcrumb::parse(&written.text());
    if breadcrumb.is_none() && !written.value.is_null() {
        written.flaw(written.mismatch("a breadcrumb such as s_7c01d2aa/c_3"));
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

    /// The whole id, where the line has it.
    pub fn session(&self) -> Option<String> {
        let sent = || self.input.get("session_id")?.as_str();
        let id = self.text("session_id").or(self.text("current_session")).or_else(sent)?;
        Fields(Map::from_iter([("id".into(), id.into())])).id("id")
    }

    /// The id's first characters.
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

    /// The hook payload that says the same: the logged one, with what `data` adds to it.
    fn payload(&self, is_compaction: bool) -> Option<(&'static str, Vec<(&'static str, Value)>)> {
        let data = |key| Value::from(self.text(key));
        let tool = || {
            let input = Map::from_iter(
                self.text("file_path").map(|path| ("file_path".into(), path.into())),
            );
            vec![
                ("tool_name", self.text("tool").unwrap_or("unknown").into()),
                ("tool_input", input.into()),
            ]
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
                let mark = if preview.chars().count() >= PREVIEW { "…" } else { "" };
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
    /// A breadcrumb gives only the beginning of an id, which stands for all of it if no earlier
    /// line had more.
    pub fn session_of(&mut self, line: &MacfLine) -> Option<String> {
        let Some(id) = line.session() else {
            let prefix = crate::util::text::one_line(line.session_prefix()?, 64);
            return Some(self.sessions.get(&prefix).cloned().unwrap_or(prefix));
        };
        self.sessions.insert(crate::util::text::prefix(&id, 8).to_owned(), id.clone());
        Some(id)
    }

    /// Logged cycles repeat and fall. A line counts as a compaction only if it raises the cycle,
    /// and the count stays below the highest number logged.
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

    /// A session that `is_recorded` by hooks or its transcript gains no second prompt, tool call or
    /// compaction: its lines are kept as they came, as those of unknown events are.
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
        if event == "SessionStart"
            && (is_compaction || payload.get("source").is_some_and(|source| source == "compact"))
        {
            payload
                .insert("source".into(), if is_compaction { "compact" } else { "resume" }.into());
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
        let own_key = format!(
            "{} {} {}",
            line.event,
            line.time.timestamp_micros(),
            digest(&data.to_string())
        );
        // With the host's own key, a later import of the transcript knows the event again.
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
