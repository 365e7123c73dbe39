//! Reading JSON that a host wrote: any field may be missing, new, or of another type.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::util::text;

/// Far above any real id. It bounds what a broken host can put in an event's row.
const MAX_ID_CHARS: usize = 128;

/// A JSON object whose accessors remove the field that they read. The fields that remain are stored
/// unchanged, as the event's `raw`.
#[derive(Debug, Clone, Default)]
pub struct Fields(pub Map<String, Value>);

impl From<Value> for Fields {
    fn from(value: Value) -> Self {
        match value {
            Value::Object(fields) => Self(fields),
            _ => Self::default(),
        }
    }
}

impl Fields {
    pub fn take(&mut self, name: &str) -> Value {
        self.0.shift_remove(name).unwrap_or_default()
    }

    /// A string or a number. A field of another type stays where it is.
    pub fn text(&mut self, name: &str) -> Option<String> {
        if matches!(self.0.get(name)?, Value::Bool(_) | Value::Array(_) | Value::Object(_)) {
            return None;
        }
        match self.take(name) {
            Value::String(text) => Some(text),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }

    pub fn text_or_empty(&mut self, name: &str) -> String {
        self.text(name).unwrap_or_default()
    }

    /// A field that is not blank, cleaned by [`clean_id`].
    pub fn id(&mut self, name: &str) -> Option<String> {
        let id = self.text(name).filter(|id| !id.trim().is_empty())?;
        Some(clean_id(&id))
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.take(name) == true
    }

    pub fn object(&mut self, name: &str) -> Self {
        self.take(name).into()
    }

    /// The objects in an array; `None` if the field is not one.
    pub fn objects(&mut self, name: &str) -> Option<Vec<Self>> {
        match self.take(name) {
            Value::Array(items) => Some(items.into_iter().map(Self::from).collect()),
            _ => None,
        }
    }
}

/// Limits an id's length, and replaces its control characters.
pub fn clean_id(id: &str) -> String {
    text::prefix(id, MAX_ID_CHARS).replace(char::is_control, "-")
}

/// Parses JSON as hosts really write it. A byte-order mark is skipped, and invalid UTF-8 or half
/// a surrogate pair becomes U+FFFD.
pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    serde_json::from_slice(bytes).or_else(|_| {
        let mut repaired = String::from_utf8_lossy(bytes).into_owned().into_bytes();
        replace_lone_surrogates(&mut repaired);
        serde_json::from_slice(&repaired)
    })
}

fn replace_lone_surrogates(json: &mut [u8]) {
    let unit_at = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(offset) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += offset;
        at += match (unit_at(json, at), unit_at(json, at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 12,
            (Some(0xd800..=0xdfff), _) => {
                json[at..at + 6].copy_from_slice(b"\\ufffd");
                6
            }
            _ => 2,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let json = br#""\ud83d\ude00 \ud83d \ude00 \\ud83d \ud83d\ud83d\ude00""#;
        assert_eq!(parse_json::<String>(json).unwrap(), "😀 \u{fffd} \u{fffd} \\ud83d \u{fffd}😀");
    }
}
