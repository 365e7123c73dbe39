//! Writing a delta. Every text is quoted, so none can turn into a number, a map or the block's end.

use super::{Delta, DeltaId};
use crate::exchange::formats::yaml::quote;
use crate::exchange::formats::{seal, time};

impl Delta {
    /// Renders and seals the delta. `session` is the session's id in the log.
    pub fn write(&self, session: &str) -> String {
        let text = |text: &str| format!(" {}", quote(text));
        let or_null = |value: Option<String>| value.map_or(" null".into(), |value| text(&value));
        let id = |id: &DeltaId| id.to_string();
        let builds_on: Vec<_> =
            self.builds_on.iter().map(|(id, note)| format!("{id}: {note}")).collect();
        let blockers = if self.blockers.is_empty() { or_null(None) } else { list(&self.blockers) };
        let entries = [
            ("session_id", text(&id(&self.id))),
            ("platform", " desktop".into()),
            ("instance_name", or_null(None)),
            ("start_time", or_null(self.start.map(time::write))),
            ("end_time", or_null(self.end.map(time::write))),
            ("duration_hours", format!(" {:?}", self.hours().unwrap_or_default())),
            ("work_type", format!(" {}", self.work_type.name())),
            ("primary_topic", text(&self.primary_topic)),
            ("topics", list(&self.topics)),
            ("summary", text(&self.summary)),
            ("key_insights", list(&self.insights)),
            ("decisions_made", list(&self.decisions)),
            ("open_questions", list(&self.questions)),
            ("artifacts_created", list(&self.artifacts)),
            ("files_modified", list(&self.files)),
            ("next_steps", list(&self.next)),
            ("continuation_of", or_null(self.continuation_of.as_ref().map(id))),
            ("builds_on", list(&builds_on)),
            ("referenced_by", list(&self.referenced_by.iter().map(id).collect::<Vec<_>>())),
            ("user_state", " {}".into()),
            ("session_flow", text(&self.flow)),
            ("interaction_quality", list(&[])),
            ("technical_debt", or_null(None)),
            ("blockers", blockers),
            ("keywords", list(&self.keywords)),
            ("related_concepts", list(&[])),
            ("generated_by", " automated".into()),
            ("format_version", text("1.0")),
        ];
        let yaml: String = entries.iter().map(|(key, value)| format!("{key}:{value}\n")).collect();
        seal::apply(&format!("---\n{yaml}---\n\n{}", self.narrative), session)
    }
}

/// The delta's text with `referenced_by` replaced. `None` unless hookctl wrote it and nobody has
/// edited it since.
pub fn with_references(delta: &str, ids: &[DeltaId]) -> Option<String> {
    let seal = seal::find(delta).filter(|seal| seal.is_intact)?;
    let (before, rest) = delta.split_once("\nreferenced_by:")?;
    let (_, after) = seal::without(rest).split_once("\nuser_state:")?;
    let ids = list(&ids.iter().map(DeltaId::to_string).collect::<Vec<_>>());
    Some(seal::apply(&format!("{before}\nreferenced_by:{ids}\nuser_state:{after}"), seal.owner()))
}

fn list(items: &[String]) -> String {
    match items {
        [] => " []".into(),
        _ => items.iter().map(|item| format!("\n  - {}", quote(item))).collect(),
    }
}

/// Shortens the text to one line, and escapes whatever would be read as Markdown or HTML.
pub fn escape_markdown(text: &str, limit: usize) -> String {
    let line = crate::util::text::one_line(text, limit);
    let number = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let mut escaped = String::new();
    for (at, c) in line.char_indices() {
        let inside_word = || {
            let sides = [line[..at].chars().next_back(), line[at + 1..].chars().next()];
            sides.iter().all(|side| side.is_some_and(char::is_alphanumeric))
        };
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | '<' | '&' | '~' => true,
            '_' => !inside_word(),
            '#' | '>' | '-' | '+' | '=' | '|' => at == 0,
            '.' | ')' => at == number && at > 0,
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
