//! What `forget` and `prune` leave in the log, and what forgetting does to an event.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::{
    Event, FieldClass, HashedPhrase, Kind, Lane, Origin, PlaceId, copy_suffix, is_default,
};
use crate::util::Time;

/// The text that replaces a forgotten phrase.
pub const FORGOTTEN: &str = "[FORGOTTEN]";

/// The record of a `forget`. It describes what to erase rather than listing events, so it has the
/// same effect on every machine, whether it arrives before or after those events.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ForgetOrder {
    #[serde(skip_serializing_if = "is_default")]
    pub session_ids: Vec<String>,
    /// The whole project of each of these places is forgotten.
    #[serde(skip_serializing_if = "is_default")]
    pub place_ids: Vec<PlaceId>,
    #[serde(skip_serializing_if = "is_default")]
    pub phrases: Vec<HashedPhrase>,
    /// For each place that had events dated later than the order, the latest of their times in
    /// microseconds. They were stored when the order was given, so it covers them too.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ahead: BTreeMap<PlaceId, i64>,
}

/// Old tool output was dropped from this store.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pruning {
    pub events: usize,
    /// In seconds since 1970.
    pub older_than: i64,
}

/// A field that any kind of event may have: the times, in microseconds, of the orders that it is
/// known to follow although its own time does not show that.
#[derive(Deserialize)]
struct Follows {
    after_forgets: Vec<i64>,
}

impl Event {
    /// The orders that this event is marked as following.
    pub fn followed_forgets(&self) -> Vec<i64> {
        let read = |data: &RawValue| serde_json::from_str::<Follows>(data.get()).ok();
        self.data.as_deref().and_then(read).map(|it| it.after_forgets).unwrap_or_default()
    }

    /// Whether it is marked as following the order that was given at `time`.
    pub fn follows_forget(&self, time: Time) -> bool {
        self.followed_forgets().contains(&time.timestamp_micros())
    }

    /// Marks it as following these orders. The mark travels with it, so that no machine erases it.
    pub fn follow_forgets(&mut self, times: Vec<i64>) -> serde_json::Result<()> {
        let Some(stored) = self.data.as_ref().filter(|_| !times.is_empty()) else { return Ok(()) };
        let mut data: serde_json::Map<_, _> = serde_json::from_str(stored.get())?;
        data.insert("after_forgets".to_owned(), times.into());
        self.data = Some(to_raw_value(&data)?);
        Ok(())
    }
}

impl ForgetOrder {
    /// Whether the event would be taken for one from before the order, were it not marked as
    /// following it. Times decide only between machines that had not heard of each other's event.
    pub fn reaches(&self, time: Time, event: &Event) -> bool {
        let header = &event.header;
        let is_dated = |latest: &i64| header.time.timestamp_micros() <= *latest;
        header.time <= time || self.ahead.get(&event.place).is_some_and(is_dated)
    }

    /// Whether the event was imported into a forgotten session. Its transcript repeats what was
    /// forgotten, whatever the times.
    pub fn bars_import(&self, event: &Event) -> bool {
        event.header.origin == Origin::Import && self.names_session_of(event)
    }

    fn names_session_of(&self, event: &Event) -> bool {
        event.header.session_id.as_ref().is_some_and(|id| self.covers_session(id))
    }

    /// Erases from `event` what this order covers, and returns whether the event changed. `time` is
    /// when the order was given. `in_project` is whether the event's place is in a project that
    /// `place_ids` names.
    pub fn apply(&self, time: Time, event: &mut Event, in_project: bool) -> bool {
        // Keep place events, which define the projects, and the forget orders themselves.
        if matches!(event.lane, Lane::Place | Lane::Upkeep) {
            return false;
        }
        let (seems_earlier, is_barred) = (self.reaches(time, event), self.bars_import(event));
        let follows = (seems_earlier || is_barred) && event.follows_forget(time);
        let is_earlier = seems_earlier && !follows;
        let is_covered =
            is_earlier && (in_project || self.names_session_of(event)) || is_barred && !follows;
        let Some(stored) = event.data.as_ref().filter(|_| is_covered || !self.phrases.is_empty())
        else {
            return false;
        };
        let mut data: Value = serde_json::from_str(stored.get()).unwrap_or_default();
        let left = if is_covered {
            structural_fields(&event.kind, data)
        } else if !self.erase_phrases(&mut data, false, is_earlier) {
            return false;
        } else if is_earlier && event.kind == Kind::NoteAdded {
            None
        } else {
            to_raw_value(&data).ok()
        };
        let is_changed = left.as_ref().is_none_or(|left| left.get() != stored.get());
        event.data = left;
        is_changed
    }

    /// Whether the order names this session, or the session from whose export it was imported.
    fn covers_session(&self, id: &str) -> bool {
        // This runs on every insert, so hash only if the id could end in a copy suffix.
        let suffix = id.get(16..).filter(|rest| rest.starts_with('-'));
        let is_copy = |named: &str| suffix.is_some_and(|suffix| suffix == copy_suffix(named));
        self.session_ids.iter().any(|named| named == id || is_copy(named))
    }

    /// Whether `text` contains any of the forgotten phrases.
    pub fn is_in(&self, text: &str) -> bool {
        self.phrases.iter().any(|phrase| phrase.find(text).is_some())
    }

    /// Masks the phrases in a text, and says whether it held any.
    pub fn mask(&self, text: &mut String) -> bool {
        self.phrases.iter().filter(|phrase| mask(phrase, text)).count() > 0
    }

    /// Erases the phrases from a value, and returns whether it held any. With `whole`, a string
    /// that holds one is replaced entirely. With `foreign`, keys and numbers are searched too.
    /// Other fields stay: if a passing test run were erased, the test would seem to be failing
    /// still.
    fn erase_phrases(&self, value: &mut Value, foreign: bool, whole: bool) -> bool {
        let mut erased = false;
        match value {
            Value::String(text) if whole && self.is_in(text) => {
                (*text, erased) = (FORGOTTEN.into(), true);
            }
            Value::String(text) if !whole => erased = self.mask(text),
            Value::Number(number) if foreign && self.is_in(&number.to_string()) => {
                (*value, erased) = (FORGOTTEN.into(), true);
            }
            Value::Array(items) => {
                items
                    .iter_mut()
                    .for_each(|item| erased |= self.erase_phrases(item, foreign, whole));
            }
            Value::Object(fields) => fields.retain(|key, field| {
                let is_named = foreign && self.is_in(key);
                let is_text = foreign || FieldClass::of(key) != FieldClass::Tag;
                let foreign = foreign || FieldClass::of(key) == FieldClass::Foreign;
                erased |= is_named || is_text && self.erase_phrases(field, foreign, whole);
                !is_named
            }),
            _ => {}
        }
        erased
    }
}

fn mask(phrase: &HashedPhrase, text: &mut String) -> bool {
    let (mut masked, mut rest) = (String::new(), text.as_str());
    while let Some(found) = phrase.find(rest) {
        masked.extend([&rest[..found.start], FORGOTTEN]);
        rest = &rest[found.end..];
    }
    let is_found = !masked.is_empty();
    if is_found {
        *text = masked + rest;
    }
    is_found
}

/// The fields that an erased event keeps, because other sessions' records depend on them. None of
/// them is free text.
fn structural_fields(kind: &Kind, mut data: Value) -> Option<Box<RawValue>> {
    let kept: &[&str] = match kind {
        Kind::SessionStarted => &["source", "continues", "pid"],
        Kind::SessionLinked => &["continues"],
        Kind::SessionEnded => &["reason", "pid"],
        Kind::CompactionDetected => &["trigger", "cycle"],
        Kind::NoteResolved => &["note_id", "wontfix", "author"],
        _ => return None,
    };
    data.as_object_mut()?.retain(|key, _| kept.contains(&key.as_str()));
    to_raw_value(&data).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn erased(text: &str, mut data: Value, whole: bool) -> Value {
        let order =
            ForgetOrder { phrases: vec![HashedPhrase::new(text, 1)], ..ForgetOrder::default() };
        order.erase_phrases(&mut data, false, whole);
        data
    }

    #[test]
    fn text_goes_and_tags_and_field_names_stay() {
        let call = json!({"action": "command", "command": "a Command, command", "exit_code": 0});
        let left = |command| json!({"action": "command", "command": command, "exit_code": 0});
        assert_eq!(erased("command", call.clone(), true), left("[FORGOTTEN]"));
        assert_eq!(erased("command", call, false), left("a [FORGOTTEN], [FORGOTTEN]"));
    }

    #[test]
    fn in_a_foreign_shape_keys_and_numbers_are_text_too() {
        let call = json!({"pid": 4711, "input": {"pin4711": 1, "kind": "4711", "n": [4711, 2]}});
        let left = json!({"pid": 4711, "input": {"kind": FORGOTTEN, "n": [FORGOTTEN, 2]}});
        assert_eq!(erased("4711", call, true), left);
    }
}
