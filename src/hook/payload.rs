//! Parses a payload within a bound on memory. A parsed value takes up to a hundred times the space
//! of its text, and only a few kilobytes of any list are ever stored.

use std::fmt;

use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

/// How many values are kept. It is room for the patch of an edit that changes thousands of lines.
const MAX_VALUES: usize = 20_000;
/// The payload and the objects directly in it keep this many fields even after that, because those
/// say which session, tool and file it is about.
const MIN_FIELDS: usize = 64;
const CUT: &str = "[… cut …]";

/// A JSON value, without what comes after its first [`MAX_VALUES`] values.
pub struct Payload(pub Value);

impl<'de> Deserialize<'de> for Payload {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        Bounded { kept: &mut 0, depth: 0 }.deserialize(json).map(Self)
    }
}

/// Reads one value. `kept` counts the values of the whole payload.
struct Bounded<'a> {
    kept: &'a mut usize,
    depth: usize,
}

impl Bounded<'_> {
    fn inner(&mut self) -> Bounded<'_> {
        Bounded { kept: self.kept, depth: self.depth + 1 }
    }
}

impl<'de> DeserializeSeed<'de> for Bounded<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        *self.kept += 1;
        json.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident($type:ty))*) => {
        $(fn $visit<E>(self, scalar: $type) -> Result<Value, E> {
            Ok(scalar.into())
        })*
    };
}

impl<'de> Visitor<'de> for Bounded<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    scalars! { visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str) }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut json: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while *self.kept < MAX_VALUES {
            let Some(item) = json.next_element_seed(self.inner())? else { return Ok(items.into()) };
            items.push(item);
        }
        if json.next_element::<IgnoredAny>()?.is_some() {
            items.push(CUT.into());
            IgnoredAny.visit_seq(json)?;
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut json: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(name) = json.next_key()? {
            if *self.kept >= MAX_VALUES && (self.depth > 1 || fields.len() >= MIN_FIELDS) {
                fields.insert(CUT.into(), Value::Null);
                json.next_value::<IgnoredAny>()?;
                IgnoredAny.visit_map(json)?;
                break;
            }
            fields.insert(name, json.next_value_seed(self.inner())?);
        }
        Ok(fields.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parsed(value: &Value) -> Value {
        serde_json::from_str::<Payload>(&value.to_string()).unwrap().0
    }

    #[test]
    fn an_ordinary_payload_is_kept_whole() {
        let payload = json!({"a": [1, -2, 0.5, null, true, {"b": "\"é\n"}], "c": {}, "d": []});
        assert_eq!(parsed(&payload), payload);
    }

    #[test]
    fn a_long_list_is_cut_and_the_fields_after_it_stay() {
        let rows = vec![json!({"id": 1}); MAX_VALUES];
        let left = parsed(&json!({"input": {"rows": rows, "path": "a"}, "session_id": "s"}));
        let rows = left["input"]["rows"].as_array().unwrap();
        assert!(rows.len() <= MAX_VALUES / 2);
        assert_eq!((&rows[0], rows.last().unwrap()), (&json!({"id": 1}), &json!(CUT)));
        assert_eq!((&left["input"]["path"], &left["session_id"]), (&json!("a"), &json!("s")));
    }
}
