//! What the briefings and the main commands print on the recorded day, word for word.
//!
//! After an intended change: `INSTA_UPDATE=always cargo test --test it snapshots`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use chrono::{DateTime, Utc};
use regex_lite::{Captures, Regex};
use serde_json::{Value, json};

use crate::sandbox::*;

const SESSION: &str = "92c4f530-ccfe-4f58-acf3-40559991f204";
/// 2025-03-04 09:00 UTC. A past year is always printed the same way.
const MORNING: i64 = 1_741_078_800;
const SECONDS_PER_EVENT: i64 = 60;
/// After the last event, and on the same day.
const EVENING: &str = "2025-03-04 14:30";
/// The moment that the README's examples show.
const SECOND_COMPACTION: &str = "2025-03-04T12:40";
/// Git has deadlines, which a loaded machine can miss.
const TRIES: usize = 20;

struct Day(Sandbox);

impl Day {
    fn replay() -> Self {
        let day = Self(Sandbox::new());
        let payloads = day.0.recording("workday");
        // A root commit that is found late adds an event, which would shift the numbers.
        let has_root = (0..TRIES).any(|_| {
            day.empty_the_store();
            day.0.hook(&payloads[0]);
            day.0.json_lines(&["project", "--json"])[0]["places"][0]["root_commit"].is_string()
        });
        assert!(has_root, "git never gave the root commit in time");
        for payload in &payloads[1..] {
            day.0.hook(payload);
        }
        day.fix_times();
        day
    }

    fn empty_the_store(&self) {
        if self.0.data.exists() {
            fs::remove_dir_all(&self.0.data).unwrap();
        }
        write(self.0.data.join("machine"), "laptop\n");
    }

    /// Rebuilds the log with fixed times. Masking would not do, as a time's width decides what
    /// fits a budget.
    fn fix_times(&self) {
        let mut log = String::new();
        for mut event in self.0.json_lines(&["export", "events"]) {
            let epoch = MORNING + event["seq"].as_i64().unwrap() * SECONDS_PER_EVENT;
            event["time"] = json!(DateTime::<Utc>::from_timestamp(epoch, 0).unwrap());
            let mut line = format!("{event}\n");
            // A path's length decides where a text is cut. Only the place needs the real one.
            if event["kind"] != "place_observed" {
                line = line.replace(self.0.project.to_str().unwrap(), "/home/dev/project");
            }
            log += &line;
        }
        let file = self.0.root.join("day.jsonl");
        write(&file, log);
        self.empty_the_store();
        self.0.out(&["import", file.to_str().unwrap()]);
    }

    /// All that a command prints. With the binary on PATH, a briefing calls it `hookctl`.
    fn feed(&self, args: &[&str], stdin: &str) -> String {
        let folder = Path::new(BINARY).parent().unwrap();
        let path = format!("{}:/usr/local/bin:/usr/bin:/bin", folder.display());
        let run = |_| {
            let ran = feed(self.0.hookctl(args).env("PATH", &path), stdin.as_bytes());
            let stderr: String = ran.stderr.lines().map(|it| format!("[stderr] {it}\n")).collect();
            ran.ok() + &stderr
        };
        let in_time = (0..TRIES).map(run).find(|text| !text.contains("` took over "));
        self.mask(&in_time.expect("git never answered in time"))
    }

    fn out(&self, args: &[&str]) -> String {
        self.feed(args, "")
    }

    /// Several commands, each above its output.
    fn transcript(&self, commands: &[&[&str]]) -> String {
        let run = |args: &&[&str]| format!("$ hookctl {}\n{}\n", args.join(" "), self.out(args));
        commands.iter().map(run).collect()
    }

    fn brief(&self, source: &str, more: &[&str]) -> String {
        // These starts have no session yet.
        let is_fresh = matches!(source, "startup" | "subagent");
        let session: &[&str] = if is_fresh { &[] } else { &["--session", SESSION] };
        self.out(&[&["brief", "--source", source, "--at", EVENING], session, more].concat())
    }

    /// Hides what still varies: the folder, the project's id that comes from it, and the present.
    fn mask(&self, text: &str) -> String {
        let project = &self.0.json_lines(&["project", "--json"])[0];
        let text = text
            .replace(self.0.root.to_str().unwrap(), "/home/dev")
            .replace(project["project"].as_str().unwrap(), "[the project id]");
        let epoch = |found: &Captures| {
            let is_fixed = (MORNING..MORNING + 86_400).contains(&found[1].parse().unwrap());
            if is_fixed { found[0].to_owned() } else { "/t_[now]".to_owned() }
        };
        Regex::new(r"/t_(\d+)").unwrap().replace_all(&text, epoch).into_owned()
    }

    fn exported_deltas(&self) -> String {
        let folder = self.0.root.join("memory");
        let said = self.out(&["export", "delta", "--out", folder.to_str().unwrap()]);
        said + &self.mask(&self.0.sh("cd ../memory; tail -n +1 *.md session-deltas/*"))
    }
}

fn pretty(json: &str) -> String {
    format!("{:#}", serde_json::from_str::<Value>(json).unwrap())
}

/// Every output by name. The day is replayed once for all the tests, as it takes 279 processes.
static OUTPUTS: LazyLock<BTreeMap<&str, String>> = LazyLock::new(|| {
    let day = Day::replay();
    let sandbox = &day.0;
    let status = json!({"session_id": SESSION}).to_string();
    let compacted = ["brief", "--source=compact", "--session", SESSION, "--at", SECOND_COMPACTION];
    let mut outputs = BTreeMap::from([
        ("brief_startup", day.brief("startup", &[])),
        ("brief_clear", day.brief("clear", &[])),
        ("brief_resume", day.brief("resume", &[])),
        ("brief_fork", day.brief("fork", &[])),
        ("brief_subagent", day.brief("subagent", &[])),
        ("brief_json", pretty(&day.brief("startup", &["--json"]))),
        ("events", day.out(&["events", "--limit", "40"])),
        ("sessions", day.out(&["sessions"])),
        ("sessions_json", pretty(&day.out(&["sessions", "--json"]))),
        ("search", day.transcript(&[&["search", "integer", "cents"], &["search", "epsil"]])),
        ("show_event", day.transcript(&[&["show", "81"], &["show", "274"]])),
        ("show_session", day.out(&["show", "92c4f530"])),
        ("why", day.transcript(&[&["why", "invoicer/money.py"], &["why", "invoicer/money.py:5"]])),
        ("cycles", day.out(&["cycles"])),
        ("conflicts_none", day.out(&["conflicts"])),
        ("statusline", day.feed(&["statusline"], &status)),
        ("project", day.out(&["project"])),
        ("export_delta", day.exported_deltas()),
        ("readme_briefing", day.out(&compacted)),
        ("readme_status", day.transcript(&[&["status", "--until", SECOND_COMPACTION]])),
        ("readme_search", day.transcript(&[&["search", "why", "not", "Decimal", "-n", "2"]])),
        ("readme_why", day.transcript(&[&["why", "invoicer/money.py:6"]])),
    ]);

    sandbox.compact(SESSION);
    day.fix_times();
    outputs.extend([
        ("brief_compact", day.brief("compact", &[])),
        ("brief_compact_3000", day.brief("compact", &["--budget", "3000"])),
    ]);

    // The day has no notes and no second session, so these are added.
    let notes = day.transcript(&[
        &["note", "rule", "Run the linter before every commit."],
        &["note", "decision", "Keep credit per customer", "--why", "audits", "--alt", "refunds"],
        &["note", "gotcha", "The macro reads columns by position", "--file", "invoicer/export.py"],
        &["note", "blocker", "Waiting for a sample bank file"],
    ]);
    let handoff = day.out(&["handoff", "Allocation works; the credit is next"]);
    sandbox.prompt("neighbour", "Rename allocate.");
    sandbox.edit("neighbour", "invoicer/payments.py", "allocate", "apply_payment");
    day.fix_times();
    outputs.extend([
        ("note", notes),
        ("handoff", handoff),
        ("notes", day.out(&["notes"])),
        ("conflicts", day.out(&["conflicts"])),
        ("brief_resume_after_other_work", day.brief("resume", &[])),
        ("brief_subagent_with_notes", day.brief("subagent", &[])),
        // Without `--at` it takes the path that a hook takes, through the saved fold.
        ("brief_compact_now", day.out(&["brief", "--source", "compact", "--session", SESSION])),
    ]);
    outputs
});

/// One test for each, so that a difference does not hide the others.
macro_rules! snapshots {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let output = &OUTPUTS[stringify!($name)];
            insta::assert_snapshot!(stringify!($name), output, stringify!($name));
        }
    )*};
}

snapshots! {
    brief_startup brief_compact brief_clear brief_resume brief_fork brief_subagent
    brief_compact_3000 brief_compact_now brief_resume_after_other_work brief_subagent_with_notes
    brief_json
    events sessions sessions_json search show_event show_session why cycles conflicts_none conflicts
    note notes handoff statusline project export_delta
}

#[test]
fn the_readmes_examples_are_real_output() {
    let (_, rest) = include_str!("../../README.md").split_once("\n## A briefing\n").unwrap();
    let mut examples = rest.split("```\n").skip(1).step_by(2);
    for name in ["readme_briefing", "readme_status", "readme_search", "readme_why"] {
        let (example, real) = (examples.next().unwrap(), &OUTPUTS[name]);
        let is_excerpt = example.lines().count() > 1 && real.contains(example);
        assert!(is_excerpt, "the README's example should be a part of:\n{real}");
    }
}
