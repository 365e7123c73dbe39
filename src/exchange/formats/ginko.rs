//! Reads the session logs and handoffs of ginko, another tool that keeps notes on sessions.

use chrono::{Days, Local, NaiveDate, NaiveTime};

use super::history::{ImportedNote, ImportedSession};
use super::{FormatProblem, Reading, time};
use crate::documents::HandoffFile;
use crate::documents::markdown::Markdown;
use crate::event::{NoteKind, SessionSummary};
use crate::util::Time;

const FORMAT: &str = "ginko";
/// A feature counts as unfinished only if it is among this many last entries.
const RECENT: usize = 5;

fn has_heading(text: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
    text.lines().any(|line| line.starts_with('#') && is_wanted(&line.to_lowercase()))
}

pub fn recognises_log(head: &str) -> bool {
    let is_titled = has_heading(head, |heading| {
        heading.starts_with("# session log") || heading.starts_with("## timeline")
    });
    is_titled && Markdown::parse(head.trim_start()).front("session_id").is_some()
}

pub fn recognises_handoff(head: &str) -> bool {
    let is_titled =
        has_heading(head, |heading| heading.starts_with("# ") && heading.contains("handoff"));
    (is_titled || Markdown::parse(head.trim_start()).front("session_id").is_some())
        && !HandoffFile::parse(head.trim_start()).is_empty()
}

pub fn read_handoff(text: &str) -> Reading<ImportedSession> {
    let document = Markdown::parse(text.trim_start());
    let handoff = HandoffFile::parse(text.trim_start());
    let mut faults = Vec::new();
    let time = front_time(text, &document, &["timestamp", "created"], &mut faults);
    let summary =
        ["summary", "session summary"].iter().find_map(|title| document.section(title).first());
    let summary = summary.or(document.blocks.first()).map(|block| block.text.trim().to_owned());
    let discriminator = match (document.front("session_id"), time) {
        (None, None) => [&handoff.completed, &handoff.in_progress, &handoff.next]
            .map(|list| list.join("\0"))
            .concat(),
        (id, time) => {
            format!("{} {}", id.unwrap_or_default(), time.unwrap_or_default().timestamp())
        }
    };
    let mut history = ImportedSession {
        format: FORMAT,
        identity: format!("handoff {discriminator}"),
        start: time,
        end: time,
        branch: document.front("branch"),
        summary: SessionSummary {
            source_id: document.front("session_id").unwrap_or_default(),
            summary: summary.unwrap_or_default(),
            completed: handoff.completed,
            ..SessionSummary::default()
        },
        ..ImportedSession::default()
    };
    history.add(NoteKind::Next, &handoff.in_progress);
    history.add(NoteKind::Next, &handoff.next);
    Reading { value: history, faults }
}

/// The time under the first of these keys that the front matter has.
fn front_time(
    text: &str,
    document: &Markdown,
    keys: &[&str],
    faults: &mut Vec<FormatProblem>,
) -> Option<Time> {
    let (key, written) = keys.iter().find_map(|key| Some((key, document.front(key)?)))?;
    let time = time::parse(&written);
    if time.is_none() {
        let line =
            text.lines().position(|line| line.to_lowercase().starts_with(key)).unwrap_or(0) + 1;
        let message =
            format!("{key}: expected a time such as 2026-03-01T14:30:00Z, found {written:?}");
        faults.push(FormatProblem::on_line(line, message));
    }
    time
}

#[derive(Debug, Clone, Default)]
struct GinkoEntry {
    clock: NaiveTime,
    time: Option<Time>,
    is_dated: bool,
    category: String,
    text: String,
    files: Vec<String>,
}

pub fn read_log(text: &str) -> Reading<ImportedSession> {
    let document = Markdown::parse(text.trim_start());
    let mut faults = Vec::new();
    let start = front_time(text, &document, &["started"], &mut faults);
    if start.is_none() && faults.is_empty() {
        let message = "started: it is missing, and the entries have no dates without it";
        faults.push(FormatProblem::on_line(1, message));
    }
    let first_day = start.unwrap_or_default().with_timezone(&Local).date_naive();
    let entries = distinct(GinkoScanner::scan(text, first_day, &mut faults));
    let mut history = ImportedSession {
        format: FORMAT,
        identity: format!("log {}", document.front("session_id").unwrap_or_default()),
        start,
        end: entries.iter().filter_map(|entry| entry.time).max(),
        branch: document.front("branch"),
        ..ImportedSession::default()
    };
    for (at, entry) in entries.iter().enumerate() {
        let lower = entry.text.to_lowercase();
        let achieves = |other: &GinkoEntry| {
            other.category == "achievement" && other.text.contains(&entry.text)
        };
        let is_warning = ["gotcha", "watch out", "careful"].iter().any(|cue| lower.contains(cue));
        let kind = match entry.category.as_str() {
            "decision" => NoteKind::Decision,
            "blocker" => NoteKind::Blocker,
            "gotcha" => NoteKind::Gotcha,
            "insight" if is_warning => NoteKind::Gotcha,
            "feature" if at + RECENT >= entries.len() && !entries.iter().any(achieves) => {
                history.summary.open.push(entry.text.clone());
                continue;
            }
            "feature" | "fix" | "achievement" | "git" => {
                history.summary.completed.push(entry.text.clone());
                continue;
            }
            _ => NoteKind::Insight,
        };
        let mut item = ImportedNote { time: entry.time, ..ImportedNote::new(kind, &entry.text) };
        item.note.files.clone_from(&entry.files);
        history.items.push(item);
    }
    history.summary.source_id = document.front("session_id").unwrap_or_default();
    // ginko itself resumes from the newest entry.
    history.summary.summary = entries.last().map(|entry| entry.text.clone()).unwrap_or_default();
    Reading { value: history, faults }
}

/// Merges entries that several sections repeat, and sorts them oldest first. A copy with an
/// explicit timestamp supplies the time.
fn distinct(entries: Vec<GinkoEntry>) -> Vec<GinkoEntry> {
    let mut kept: Vec<GinkoEntry> = Vec::new();
    let mut positions = std::collections::HashMap::new();
    for entry in entries.into_iter().filter(|entry| !entry.text.is_empty()) {
        let at = *positions.entry((entry.clock, entry.text.clone())).or_insert(kept.len());
        match kept.get_mut(at) {
            Some(first) if entry.is_dated => first.time = entry.time,
            Some(_) => {}
            None => kept.push(entry),
        }
    }
    kept.sort_by_key(|entry| entry.time);
    kept
}

/// Collects a log's entries line by line. Headings give only a time of day, so each section starts
/// on the log's first day, and the day advances whenever the time goes backwards.
#[derive(Default)]
struct GinkoScanner {
    entries: Vec<GinkoEntry>,
    day: NaiveDate,
    clock: NaiveTime,
    section_category: &'static str,
    part: GinkoPart,
}

#[derive(Default, PartialEq)]
enum GinkoPart {
    #[default]
    Outside,
    Description,
    Fields,
}

impl GinkoScanner {
    fn scan(text: &str, first_day: NaiveDate, faults: &mut Vec<FormatProblem>) -> Vec<GinkoEntry> {
        let mut scanner = Self { day: first_day, ..Self::default() };
        let mut in_comment = false;
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if in_comment || line.starts_with("<!--") {
                in_comment = !line.contains("-->");
            } else if let Some(title) = line.strip_prefix("## ") {
                let kinds = ["decision", "gotcha", "git", "achievement", "blocker"];
                let title = title.to_lowercase();
                scanner.section_category =
                    kinds.into_iter().find(|kind| title.contains(kind)).unwrap_or("insight");
                (scanner.day, scanner.clock, scanner.part) =
                    (first_day, NaiveTime::MIN, GinkoPart::Outside);
            } else if let Err(cause) = scanner.line(line) {
                let problem = FormatProblem::on_line(number, cause);
                faults.push(FormatProblem { is_minor: true, ..problem });
            }
        }
        scanner.entries
    }

    fn line(&mut self, line: &str) -> Result<(), &'static str> {
        let starts_with_digit = |rest: &&str| rest.starts_with(|c: char| c.is_ascii_digit());
        let heading = line.strip_prefix("### ").filter(starts_with_digit);
        if heading.is_some_and(|rest| rest.contains(':')) || line.starts_with("# [") {
            self.part = GinkoPart::Outside;
            return self.begin(line).ok_or("an entry's heading has no time of the form HH:MM");
        }
        let Some(entry) = self.entries.last_mut().filter(|_| self.part != GinkoPart::Outside)
        else {
            return Ok(());
        };
        let (label, value) = line.split_once(':').unwrap_or_default();
        let value = value.trim_start_matches(['*', ' ']);
        match label.trim_matches('*').to_lowercase().as_str() {
            "files" => entry.files.extend(value.split(',').map(|file| file.trim().to_owned())),
            "impact" => {}
            "timestamp" => {
                entry.time = Some(time::parse(value).ok_or("an entry's Timestamp is not a time")?);
                entry.is_dated = true;
            }
            _ if self.part == GinkoPart::Description => {
                entry.text = format!("{} {line}", entry.text).trim().to_owned();
                return Ok(());
            }
            _ => entry.files.extend(line.strip_prefix("- ").map(str::to_owned)),
        }
        let mut seen = std::collections::HashSet::new();
        entry.files.retain(|file| !file.is_empty() && seen.insert(file.clone()));
        self.part = GinkoPart::Fields;
        Ok(())
    }

    fn begin(&mut self, heading: &str) -> Option<()> {
        let written = heading.split_whitespace().find(|word| word.contains(':'))?;
        let past_midnight = written.strip_prefix("24:").map(|minutes| format!("00:{minutes}"));
        let clock: NaiveTime = past_midnight.as_deref().unwrap_or(written).parse().ok()?;
        if clock < self.clock {
            self.day = self.day.checked_add_days(Days::new(1))?;
        }
        (self.clock, self.part) = (clock, GinkoPart::Description);
        let category = heading.split_once('[').and_then(|(_, rest)| rest.split_once(']'));
        let local = self.day.and_time(clock);
        let zoned = local.and_local_timezone(Local).earliest();
        let time = Some(zoned.map_or(local.and_utc(), |time| time.to_utc()));
        let category = category.map_or(self.section_category, |(name, _)| name).to_lowercase();
        self.entries.push(GinkoEntry { clock, time, category, ..GinkoEntry::default() });
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOG: &str = "---\nsession_id: session-1\nstarted: 2026-03-01T12:00:00Z\n---
## Timeline
<!-- ### 10:00 - [decision]
an example -->
### 23:10 - [decision]
Keep one queue
Files: a.rs, b.rs:12-40
Impact: critical | Pressure: 31%
### 24:05 - [insight]
Careful: the cache is shared
### 09:00 - [feature]
Paging
### 25:99 - [fix]
Lost
## Key Decisions
### 23:10
Keep one queue
## Gotchas
### 09:30 - [fix]
# [FIX] 09:30

Mended the clock

**Files:**
- c.rs

**Timestamp:** 2026-03-09T09:30:00Z
";

    #[test]
    fn entries_are_read_once_each_and_dated() {
        assert!(recognises_log(LOG));
        let Reading { value: history, faults } = read_log(LOG);
        assert_eq!(faults.iter().map(|fault| fault.line).collect::<Vec<_>>(), [Some(16)]);
        let [decision, gotcha] = history.items.as_slice() else { panic!("{history:?}") };
        assert_eq!(decision.note.files, ["a.rs", "b.rs:12-40"]);
        assert_eq!(gotcha.note.kind, NoteKind::Gotcha);
        assert_eq!((gotcha.time.unwrap() - decision.time.unwrap()).num_minutes(), 55);
        assert_eq!(
            (history.summary.open, history.summary.completed),
            (vec!["Paging".into()], vec!["Mended the clock".into()])
        );
        assert_eq!(history.end, time::parse("2026-03-09T09:30:00Z"));
    }
}
