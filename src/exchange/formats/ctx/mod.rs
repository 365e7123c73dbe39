//! The session-ctx format, in its three forms: V1, V1 with short keys, and V2, which uses tables.

mod history;
mod render;
mod v1;
mod v2;
mod v2_write;

use serde_json::{Map, Value};

use super::field::{self, Field, Reading};
use super::seal::{self, Seal};
use crate::util::Time;
pub use v2_write::Tables;

/// The key in a session's `kv` that marks it as hookctl's.
const SEAL_KEY: &str = "hookctl";

/// The version of a session-ctx file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum CtxLayout {
    V1,
    #[default]
    V2,
}

impl CtxLayout {
    pub fn file_name(self) -> &'static str {
        match self {
            Self::V1 => ".session-ctx.json",
            Self::V2 => ".session-ctx.v2.json",
        }
    }
}

/// An enum that V1 writes by name and V2 by number.
macro_rules! coded {
    ($name:ident: $first:ident $first_text:literal $(, $variant:ident $text:literal)*) => {
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
        pub enum $name { #[default] $first, $($variant),* }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { Self::$first => $first_text, $(Self::$variant => $text),* }
            }

            fn read(field: &Field) -> Option<Self> {
                let code = code(field, &[$first_text, $($text),*])?;
                [Self::$first, $(Self::$variant),*].get(code).copied()
            }
        }
    };
}

coded!(State: InProgress "in_progress", Completed "completed", Blocked "blocked", Cancelled "cancelled");
coded!(FileAction: Created "created", Modified "modified", Deleted "deleted", Renamed "renamed");
coded!(FileStatus: Complete "complete", Partial "partial", Blocked "blocked", Pending "pending");
coded!(BlockerStatus: Open "open", Resolved "resolved", Wontfix "wontfix");

fn code(field: &Field, names: &[&str]) -> Option<usize> {
    let code = field.named(names).or_else(|| index(field, names.len()));
    if code.is_none() && !field.value.is_null() {
        field.expected(format!("one of {} (0 to {})", names.join(", "), names.len() - 1));
    }
    code
}

/// A whole number below `count`.
fn index(field: &Field, count: usize) -> Option<usize> {
    let number = field.value.as_f64().filter(|number| number.fract() == 0.0 && *number >= 0.0)?;
    Some(number as usize).filter(|index| *index < count)
}

/// Keys that the format does not define.
type Extra = Map<String, Value>;

/// The content of a session-ctx file, in any version.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Ctx {
    /// The version that it was read from.
    pub version: CtxLayout,
    pub project: String,
    pub created: Option<Time>,
    pub updated: Option<Time>,
    pub sessions: Vec<CtxSession>,
    pub extra: Extra,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CtxSession {
    pub id: String,
    pub start: Option<Time>,
    pub end: Option<Time>,
    pub goal: String,
    pub state: State,
    pub decisions: Vec<Decision>,
    pub files: Vec<CtxFileEntry>,
    /// Name and description.
    pub patterns: Vec<(String, String)>,
    pub blockers: Vec<Blocker>,
    pub next: Vec<String>,
    pub kv: Map<String, Value>,
    pub extra: Extra,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Decision {
    pub id: String,
    pub what: String,
    pub why: String,
    pub alternatives: Vec<String>,
    pub impact: Vec<String>,
    pub extra: Extra,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CtxFileEntry {
    pub path: String,
    pub action: FileAction,
    pub role: String,
    pub deps: Vec<String>,
    pub status: FileStatus,
    pub extra: Extra,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Blocker {
    pub id: String,
    pub description: String,
    pub status: BlockerStatus,
    pub extra: Extra,
}

/// Whether a file looks like session-ctx. `head` is its start, and may be cut anywhere.
pub fn recognises(head: &str) -> bool {
    let head = head.to_ascii_lowercase();
    let has = |key: &str| {
        let quoted = format!("\"{key}\"");
        head.split(&quoted).skip(1).any(|rest| rest.trim_start().starts_with(':'))
    };
    let is_log = head.lines().take(2).filter(|line| line.starts_with('{')).count() > 1;
    let is_v1 = has("sessions") && (has("v") || has("project") || has("goal"));
    let is_v2 = has("strings") && (has("v") || has("meta"));
    let is_short = has("v") && has("p") && has("s");
    // Accept a leading comment or code fence here, so that reading reports it as an error.
    let is_json = ["{", "//", "/*", "```"].iter().any(|start| head.trim_start().starts_with(start));
    is_json && !is_log && (is_v1 || is_v2 || is_short)
}

/// Reads any of the three forms.
pub fn read(text: &str) -> Reading<Ctx> {
    field::json(text).map_or_else(Reading::failed, |document| Reading::of(&document, read_any))
}

fn read_any(top: &Field) -> Ctx {
    let version = top.get("v");
    let is_there = |names| !top.any(names).value.is_null();
    match version.text().split('.').next() {
        Some("2") => v2::read(top),
        Some("") if is_there(&["strings"]) => v2::read(top),
        Some("1" | "") if is_there(&["sessions", "s", "project", "p"]) => v1::read(top),
        Some("1" | "") => {
            top.get("sessions").expected("the sessions of a session-ctx file");
            Ctx::default()
        }
        _ => {
            version.expected("1.0 or 2.0");
            Ctx::default()
        }
    }
}

impl Ctx {
    pub fn write(&self, version: CtxLayout) -> String {
        match version {
            CtxLayout::V1 => format!("{:#}\n", v1::document(self)),
            CtxLayout::V2 => Tables::of(self).write(self),
        }
    }

    /// Describes what would be lost by writing it as V2.
    pub fn beyond_v2(&self) -> Vec<String> {
        let mut lost = Vec::new();
        for session in &self.sessions {
            let extras = (session.decisions.iter().map(|each| &each.extra))
                .chain(session.files.iter().map(|each| &each.extra))
                .chain(session.blockers.iter().map(|each| &each.extra))
                .chain([&session.extra]);
            lost.extend(extras.flat_map(Map::keys).map(|key| format!("the key {key:?}")));
        }
        let times = self.sessions.iter().flat_map(|session| [session.start, session.end]);
        let mut times = times.chain([self.created, self.updated]).flatten();
        if times.any(|time| time.timestamp_subsec_nanos() > 0) {
            lost.push("fractions of a second".into());
        }
        lost.sort();
        lost.dedup();
        lost
    }

    /// A copy with `clean` applied to every string, including keys.
    pub fn cleaned(&self, clean: &impl Fn(&str) -> String) -> Self {
        let document = clean_value(v1::document(self), clean);
        Self { version: self.version, ..Reading::of(&document, v1::read).value }
    }
}

fn clean_value(value: Value, clean: &impl Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => clean(&text).into(),
        Value::Array(items) => items.into_iter().map(|item| clean_value(item, clean)).collect(),
        Value::Object(entries) => entries
            .into_iter()
            .map(|(key, value)| (clean(&key), clean_value(value, clean)))
            .collect(),
        other => other,
    }
}

impl CtxSession {
    /// Marks it as hookctl's record of the session `owner`.
    pub fn sealed(mut self, owner: &str) -> Self {
        let stamp = seal::stamp(owner, &self.content());
        self.kv.insert(SEAL_KEY.into(), stamp.into());
        self
    }

    /// `None` if hookctl did not write this session.
    pub fn seal(&self) -> Option<Seal> {
        Seal::parse(self.kv.get(SEAL_KEY)?.as_str()?, &self.content())
    }

    /// The text that the seal's checksum covers. It depends on neither the version nor key order.
    fn content(&self) -> String {
        let mut bare = Self { id: String::new(), ..self.clone() };
        bare.kv.shift_remove(SEAL_KEY);
        let mut content = v1::session_value(&bare);
        content.sort_all_objects();
        content.to_string()
    }
}

#[cfg(test)]
mod tests;
