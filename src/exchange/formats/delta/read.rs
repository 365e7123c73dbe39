//! Reads a delta, tolerating the variations found in files written by hand or by other tools.

use std::collections::HashMap;

use clap::ValueEnum;
use serde_json::Value;

use super::{Delta, DeltaId};
use crate::exchange::formats::field::Field;
use crate::exchange::formats::{FormatProblem, Reading, seal, yaml};
use crate::recap::WorkType;

/// Keys that are not copied to `Delta::extra`, because [`Delta`] has a field for them or they say
/// nothing about the work.
const KNOWN_KEYS: &str = "session_id start_time end_time duration_hours work_type primary_topic \
    topics summary key_insights decisions_made open_questions artifacts_created files_modified \
    next_steps session_flow blockers keywords generated_by format_version";

pub fn recognises(head: &str) -> bool {
    let typical_keys =
        ["work_type", "primary_topic", "key_insights", "decisions_made", "start_time"];
    block(head).is_some_and(|block| typical_keys.iter().any(|key| has_key(&block.lines, key)))
}

struct YamlBlock<'a> {
    lines: Vec<&'a str>,
    first_line: usize,
    is_closed: bool,
}

fn has_key(lines: &[&str], key: &str) -> bool {
    let mut keys = lines.iter().filter_map(|line| Some(line.split_once(':')?.0));
    keys.any(|own| own.trim_matches([' ', '"', '\'']).eq_ignore_ascii_case(key))
}

/// Finds the YAML block that has a `session_id`. Other front matter may come before it.
fn block(text: &str) -> Option<YamlBlock<'_>> {
    let lines: Vec<_> = text.lines().map(str::trim_end).collect();
    let mut first_line = 1;
    for (number, part) in lines.split(|line| *line == "---").take(4).enumerate() {
        if number > 0 && has_key(part, "session_id") {
            let is_closed = first_line + part.len() <= lines.len();
            return Some(YamlBlock { lines: part.to_vec(), first_line, is_closed });
        }
        let is_prose = |line: &&str| !line.trim().is_empty() && !line.starts_with(['#', '<', '%']);
        if number == 0 && part.iter().any(is_prose) {
            return None;
        }
        first_line += part.len() + 1;
    }
    None
}

pub fn read(text: &str) -> Reading<Delta> {
    try_read(text).unwrap_or_else(Reading::failed)
}

fn try_read(text: &str) -> Result<Reading<Delta>, FormatProblem> {
    let missing = || FormatProblem::on_line(1, "no YAML with a session_id between two `---` lines");
    let block = block(text).ok_or_else(missing)?;
    if !block.is_closed {
        let message = "the closing `---` is missing, as if the file were cut";
        return Err(FormatProblem::on_line(text.lines().count(), message));
    }
    let document = yaml::read(&(block.lines.join("\n") + "\n"), block.first_line)?;
    let mut reading = Reading::of(&document.value, |top| delta(top, &document.lines));
    for fault in &mut reading.faults {
        fault.line = Some(document.lines.get(&fault.key).copied().unwrap_or(block.first_line));
    }
    reading.faults.sort_by_key(|fault| fault.line);
    reading.value.seal = seal::find(text);
    Ok(reading)
}

fn delta(top: &Field, lines: &HashMap<String, usize>) -> Delta {
    let list = |key| sentences(&top.get(key));
    let own = top.get("session_id");
    let id = DeltaId::parse(own.text().trim());
    if id.is_none() {
        own.expected("an id of the form YYYYMMDD-HHMM");
    }
    let mut references = Vec::new();
    let mut links = |key: &str| -> Vec<(DeltaId, String)> {
        let found = one_or_many(&top.get(key)).into_iter().enumerate().filter_map(|(at, field)| {
            let link = link(&field)?;
            let line = lines.get(&format!("{key}[{at}]")).or(lines.get(key));
            references.push((link.0, line.copied()));
            Some(link)
        });
        found.collect()
    };
    let delta = Delta {
        id: id.unwrap_or_default(),
        id_line: lines.get("session_id").copied(),
        platform: top.get("platform").text().to_lowercase(),
        start: top.get("start_time").time(),
        end: top.get("end_time").time(),
        work_type: work_type(&top.get("work_type")),
        primary_topic: top.get("primary_topic").text(),
        topics: list("topics"),
        summary: sentence(&top.get("summary")),
        insights: list("key_insights"),
        decisions: list("decisions_made"),
        questions: list("open_questions"),
        artifacts: list("artifacts_created"),
        files: list("files_modified"),
        next: list("next_steps"),
        continuation_of: links("continuation_of").pop().map(|(id, _)| id),
        builds_on: links("builds_on"),
        referenced_by: links("referenced_by").into_iter().map(|(id, _)| id).collect(),
        flow: sentence(&top.get("session_flow")),
        blockers: list("blockers"),
        keywords: list("keywords"),
        extra: top.others(&KNOWN_KEYS.split_whitespace().collect::<Vec<_>>()),
        references,
        ..Delta::default()
    };
    check_minor_rules(top, &delta);
    delta
}

fn check_minor_rules(top: &Field, delta: &Delta) {
    let state = top.get("user_state");
    for (field, names) in [
        (top.get("platform"), ["desktop", "android", "unknown"].as_slice()),
        (top.get("generated_by"), &["instance", "manual", "automated"]),
        (top.get("format_version"), &["1.0", "1.1"]),
        (state.get("focus_level"), &["high", "medium", "low", "struggling"]),
        (state.get("energy"), &["engaged", "tired", "frustrated", "excited"]),
    ] {
        if !field.value.is_null() && field.named(names).is_none() {
            field.warn_expected(format!("one of {}", names.join(", ")));
        }
    }
    if !state.value.is_null() && !state.value.is_object() {
        state.warn_expected("a map");
    }
    let hours = top.get("duration_hours");
    if !hours.value.is_null() && !hours.text().parse().is_ok_and(|hours: f64| hours >= 0.0) {
        hours.warn_expected("a number of hours");
    }
    if top.get("start_time").value.is_null() {
        top.get("start_time").warning("it is missing");
    }
    if delta.start.zip(delta.end).is_some_and(|(start, end)| end < start) {
        top.get("end_time").warning("it is before start_time");
    }
}

/// Reads the work type. If a file gives several, the first is used.
fn work_type(field: &Field) -> WorkType {
    let named = |name: &str| WorkType::from_str(&name.trim().replace([' ', '-'], "_"), true).ok();
    let names = sentences(field).join(",");
    let types: Option<Vec<_>> = names.split(',').map(named).collect();
    types.and_then(|types| types.first().copied()).unwrap_or_else(|| {
        let all: Vec<_> = WorkType::value_variants().iter().map(|each| each.name()).collect();
        field.warn_expected(format!("one of {}", all.join(", ")));
        WorkType::default()
    })
}

fn link(field: &Field) -> Option<(DeltaId, String)> {
    let text = sentence(field);
    let (id, note) = text.split_once([':', ' ']).unwrap_or((&text, ""));
    let id = DeltaId::parse(id);
    if id.is_none() && !text.is_empty() {
        field.warn_expected("an id of the form YYYYMMDD-HHMM");
    }
    Some((id?, note.trim().to_owned()))
}

fn one_or_many<'a>(field: &Field<'a>) -> Vec<Field<'a>> {
    if field.value.is_array() { field.items() } else { vec![field.clone()] }
}

fn sentences(field: &Field) -> Vec<String> {
    one_or_many(field).iter().map(sentence).filter(|text| !text.is_empty()).collect()
}

/// Reads any value as text. YAML parses an unquoted `a: b` as a map and `[a]` as a list, but here
/// the writer meant text.
fn sentence(field: &Field) -> String {
    let entry =
        |(key, field): &(&str, Field)| format!("{key}: {}", sentence(field)).trim_end().to_owned();
    match field.value {
        Value::Object(_) => field.entries().iter().map(entry).collect::<Vec<_>>().join("; "),
        Value::Array(_) => sentences(field).join(", "),
        _ => field.text().trim().to_owned(),
    }
}
