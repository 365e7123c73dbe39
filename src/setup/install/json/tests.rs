use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::JsonDocument;

fn parse(text: &str) -> JsonDocument {
    JsonDocument::parse(text.to_owned()).unwrap()
}

#[test]
fn new_members_are_written_like_their_neighbours() {
    for (before, after) in [
        ("{\r\n\t\"a\": 1\r\n}", "{\r\n\t\"a\": 1,\r\n\t\"b\": [\r\n\t\t2\r\n\t]\r\n}"),
        ("{\"a\": 1}", "{\"a\": 1, \"b\": [2]}"),
        ("{\n \"b\": [\n  1 // one\n ]\n}", "{\n \"b\": [\n  1, // one\n  2\n ]\n}"),
        ("{\n    \"b\": null\n}", "{\n    \"b\": [\n        2\n    ]\n}"),
        ("{\"b\": [0], \"b\": [1]}", "{\"b\": [0], \"b\": [1, 2]}"),
    ] {
        let mut document = parse(before);
        document.push(&["b"], &json!(2)).unwrap();
        assert_eq!(document.text(), after);
    }
}

#[test]
fn a_removal_never_pulls_a_neighbour_into_a_comment() {
    let mut document = parse("[ // first\n 1, 2\n]");
    document.remove(&["0"], None).unwrap();
    assert_eq!(document.get(&[]), Some(&json!([2])));
}

#[test]
fn errors_give_the_position() {
    for (text, start) in [
        ("{\n  \"a\": 1,\n}", "3:1: trailing comma"),
        ("/* é\n */ {\"a\": 1 \"b\": 2}", "2:13: "),
        ("\u{feff}{\"a\": ?}", "1:7: "),
        (&"[".repeat(200), "1:"),
    ] {
        let message = JsonDocument::parse(text.to_owned()).unwrap_err().message;
        assert!(message.starts_with(start), "{message}");
    }
    let wrong = parse("{\n\"a\": 5}").push(&["a", "b"], &json!(1)).unwrap_err();
    assert_eq!(wrong.message, "2:6: `a` is not an object");
}

/// A file of one of these shapes, with any space or comment at each `_`.
fn any_file() -> impl Strategy<Value = String> {
    let shapes = prop::sample::select(vec![
        "_",
        "_{_}_",
        "_{_\"x\"_:_\"語\"_}_",
        "_{_\"a\"_:_null_}_",
        "_{_\"a\"_:_{_}_,_\"x\":1_}_",
        "_{_\"a\"_:_{_\"b\"_:_[_]_}_}_",
        "_{_\"a\"_:_{_\"b\"_:_null_,_\"c\":[_]_}_}_",
        "_{_\"a\"_:_{_\"b\"_:_[_1_,_{_}_]_}_}_",
    ]);
    let gap =
        prop::sample::select(vec!["", "", " ", "\n  ", "\r\n\t", "/* é, */", "// } \n", "//\r\n"]);
    (prop::sample::select(vec!["", "\u{feff}"]), shapes, prop::collection::vec(gap, 16)).prop_map(
        |(bom, shape, gaps)| {
            let parts = shape.split('_').zip([bom].into_iter().chain(gaps));
            parts.map(|(part, gap)| format!("{gap}{part}")).collect()
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn adding_then_removing_gives_back_the_bytes(text in any_file(), forwards: bool) {
        let original = parse(&text);
        let mut document = original.clone();
        let mut keys = ["b", "c"];
        for key in keys {
            document.push(&["a", key], &json!({"new": [key]})).unwrap();
            prop_assert_eq!(document.items(&["a", key]).last(), Some(&json!({"new": [key]})));
        }
        if !forwards {
            keys.reverse();
        }
        for key in keys {
            let last = (document.items(&["a", key]).len() - 1).to_string();
            document.remove(&["a", key, &last], Some(&original)).unwrap();
        }
        prop_assert_eq!(document.text(), text);
    }
}
