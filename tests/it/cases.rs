//! Plays each small history in `tests/cases/`, and checks the briefing that follows it.
//!
//! In a case, `$PROJECT` stands for an empty git repository. Text is compared without regard to
//! case or spacing. `CASE=word cargo test --test it cases` plays only the files with that word in
//! their name.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::sandbox::{Sandbox, fixture, write};

#[derive(Deserialize)]
struct Case {
    about: String,
    /// Hook payloads, in order.
    #[serde(default)]
    payloads: Vec<Value>,
    /// The rows of one transcript, to import.
    #[serde(default)]
    transcript: Vec<Value>,
    /// `compact`, of the last session named, or `startup`.
    source: String,
    must: Vec<Expected>,
    must_not: Vec<Expected>,
}

#[derive(Debug, Deserialize)]
struct Expected {
    /// A heading, or `None` for anywhere.
    section: Option<String>,
    text: String,
}

impl Expected {
    fn is_in(&self, briefing: &str) -> bool {
        let plain =
            |text: &str| text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let holds = |text: &str| plain(text).contains(&plain(&self.text));
        let Some(heading) = &self.section else { return holds(briefing) };
        let mut sections = briefing.split("\n## ").filter_map(|part| part.split_once('\n'));
        sections.any(|(title, body)| title == heading && holds(body))
    }
}

/// What is wrong with a case's briefing, if anything is.
fn play(path: &Path) -> Option<String> {
    let sandbox = Sandbox::new();
    sandbox.sh("git init -q");
    let text = fs::read_to_string(path).unwrap();
    let case: Case =
        serde_json::from_str(&text.replace("$PROJECT", sandbox.project.to_str().unwrap()))
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));

    let mut session = "";
    if let Some(last) = case.transcript.last() {
        session = last["sessionId"].as_str().unwrap();
        let file = sandbox.root.join(format!("{session}.jsonl"));
        write(&file, case.transcript.iter().map(|row| format!("{row}\n")).collect::<String>());
        sandbox.out(&["import", file.to_str().unwrap()]);
    }
    for payload in &case.payloads {
        session = payload["session_id"].as_str().unwrap();
        sandbox.hook(payload);
    }
    let mut args = vec!["brief", "--source", &case.source];
    if case.source == "compact" {
        args.extend(["--session", session]);
    }
    let briefing = sandbox.out(&args);

    let missing: Vec<_> = case.must.iter().filter(|it| !it.is_in(&briefing)).collect();
    let unwanted: Vec<_> = case.must_not.iter().filter(|it| it.is_in(&briefing)).collect();
    (!missing.is_empty() || !unwanted.is_empty()).then(|| {
        let (path, about) = (path.display(), &case.about);
        format!("{path}: {about}\nmissing: {missing:?}\nunwanted: {unwanted:?}\n{briefing}")
    })
}

#[test]
fn every_case_gives_a_true_briefing() {
    let word = std::env::var("CASE").unwrap_or_default();
    let files = fs::read_dir(fixture("cases")).unwrap().map(|entry| entry.unwrap());
    let chosen = files.filter(|file| file.file_name().to_string_lossy().contains(&word));
    let mut paths: Vec<_> = chosen.map(|file| file.path()).collect();
    paths.sort();
    assert!(!paths.is_empty(), "no case in tests/cases is named like {word:?}");
    let faults: Vec<_> = paths.iter().filter_map(|path| play(path)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
