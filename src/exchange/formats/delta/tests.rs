use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::*;

const BY_HAND: &str = "---
author: someone
---

---
session_id: 20260301-0900  # a comment
start_time: '2026-03-01 09:00:00+00:00'
work_type: [Architecture Design, planning]
decisions_made:
- Storage: one file
- 'Locks: advisory'
- no
blockers: waiting for keys
builds_on:
- 20260228-1000: the first sketch
---
";

#[test]
fn maps_made_by_accident_read_as_the_text_that_was_meant() {
    assert!(recognises(BY_HAND));
    let reading = read(BY_HAND);
    assert_eq!(reading.faults, []);
    let delta = reading.value;
    assert_eq!(delta.decisions, ["Storage: one file", "Locks: advisory", "no"]);
    assert_eq!(delta.blockers, ["waiting for keys"]);
    assert_eq!(delta.work_type, WorkType::ArchitectureDesign);
    assert_eq!(delta.references, [(DeltaId::parse("20260228-1000").unwrap(), Some(15))]);
}

#[test]
fn faults_name_their_lines() {
    let faults = read(&BY_HAND.replace("planning", "golf").replace("2026-03-01", "soon")).faults;
    let found: Vec<_> = faults.iter().map(|fault| (fault.line, fault.key.as_str())).collect();
    assert_eq!(found, [(Some(7), "start_time"), (Some(8), "work_type")]);
    assert!(read(BY_HAND.trim_end_matches("---\n")).first_error().is_some());
}

#[test]
fn inert_text_is_one_paragraph_of_the_same_words() {
    let texts = "([-#>*_`~<&!|=+1.)(\\[\\]\\\\ \n]|a|amp;|語){1,30}";
    let outcome = proptest::test_runner::TestRunner::deterministic().run(&texts, |text| {
        let mut shown = String::new();
        for event in
            Parser::new_ext(&write::escape_markdown(&text, 200), Options::ENABLE_STRIKETHROUGH)
        {
            match event {
                Event::Text(words) => shown.push_str(&words),
                Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                other => panic!("{text:?} made {other:?}"),
            }
        }
        assert_eq!(shown, crate::util::text::one_line(&text, 200));
        Ok(())
    });
    outcome.unwrap();
}
