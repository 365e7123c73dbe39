//! Serde cannot list a type's fields, so these tests read the definitions.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use regex_lite::Regex;

use super::{FieldClass, ROWS};
use crate::event::Kind;

/// Each field that can hold a string, in any type that a kind of event reaches, as `Type.field`.
fn string_fields() -> BTreeSet<String> {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/event")).unwrap();
    let source: String =
        files.filter_map(|file| fs::read_to_string(file.unwrap().path()).ok()).collect();
    let pairs = |pattern: &str, text: &str| -> Vec<(String, String)> {
        let pattern = Regex::new(pattern).unwrap();
        pattern.captures_iter(text).map(|found| (found[1].into(), found[2].into())).collect()
    };
    let types = BTreeMap::from_iter(pairs(r"(?s)\npub (?:struct|enum) (\w+) \{(.*?)\n\}", &source));
    let kinds = pairs(r#"\n    "(\w+)" => \w+\((\w+)\) in "#, &source);
    assert_eq!(kinds.len(), Kind::NAMES.len());
    let mut waiting: Vec<String> = kinds.into_iter().map(|(_, data)| data).collect();
    let mut found = BTreeSet::new();
    while let Some(owner) = waiting.pop() {
        let definition = &types[&owner];
        waiting
            .extend(pairs(r"(?m)^ +(\w+)\((\w+)\),$", definition).into_iter().map(|pair| pair.1));
        for (field, inner) in pairs(r"(?m)^ +(?:pub )?(\w+): .*?(\w+)[>)]*,$", definition) {
            let is_number = inner.ends_with(|c: char| c.is_ascii_digit()) || inner == "usize";
            if types.get(&inner).is_some_and(|inner| inner.contains(": ") && inner.contains("pub "))
                || ["Action", "HashedPhrase"].contains(&&*inner)
            {
                waiting.push(inner);
            } else if !is_number && inner != "bool" {
                found.insert(format!("{owner}.{field}"));
            }
        }
    }
    found
}

#[test]
fn the_table_has_every_field_of_every_kind_and_no_other() {
    let listed: BTreeSet<_> = ROWS.iter().map(|(owner, key, _)| format!("{owner}.{key}")).collect();
    let mut defined = string_fields();
    // Serde's tag, and the host's leftover fields.
    defined.extend(["Action.action".into(), "Draft.raw".into()]);
    assert_eq!(Vec::from_iter(defined.symmetric_difference(&listed)), Vec::<&String>::new());
}

#[test]
fn a_key_has_one_class_in_every_type() {
    for (owner, key, class) in ROWS {
        assert_eq!(FieldClass::of(key), *class, "{owner}.{key} needs another name");
    }
}
