//! Finished and dropped work, so that it is not done again.

use crate::briefing::entry::{BriefingEntry, EntryTopic};
use crate::briefing::{Situation, Tier};
use crate::event::{StartSource, TaskStatus};
use crate::language::priority::{self, SPARE};
use crate::recap::Recap;
use crate::util::text;

const SHOWN: usize = 16;
/// A fresh start needs to know how far the work got, and not each step.
const SHOWN_AT_A_START: usize = 3;
const TASKS_AT_A_START: usize = 5;
const FIXES_SHOWN: usize = 3;

pub fn of(situation: &Situation) -> Vec<BriefingEntry> {
    let lines: Vec<String> =
        match (situation.recap(), situation.tier(), &situation.workspace.handoff) {
            (Some(recap), Tier::Rich, _) => {
                return from_log(recap, situation.source == StartSource::Startup);
            }
            (_, Tier::Medium, Some(handoff)) => handoff
                .completed
                .iter()
                .map(|item| format!("- {} (handoff file)", text::one_line(item, 200)))
                .collect(),
            _ => situation
                .log()
                .iter()
                .map(|commit| {
                    format!("- {} (commit {})", text::one_line(&commit.subject, 120), commit.commit)
                })
                .collect(),
        };
    lines
        .into_iter()
        .take(SHOWN)
        .zip(priority::DONE_WITHOUT_LOG.first())
        .map(|(line, priority)| BriefingEntry::line(EntryTopic::Done, priority, line))
        .collect()
}

fn from_log(recap: &Recap, is_start: bool) -> Vec<BriefingEntry> {
    let tasks = recap.tasks.iter().filter(|task| !task.is_open()).map(|task| {
        let label = if task.status == TaskStatus::Dropped { "dropped: " } else { "" };
        (task.mark, format!("{label}{}", text::one_line(&task.subject, 160)))
    });
    let commits = recap.commands.commits.iter().map(|commit| {
        let sha = commit.sha.as_ref().map_or("committed".into(), |sha| format!("commit {sha}"));
        (commit.mark, format!("{} ({sha})", text::one_line(&commit.subject, 160)))
    });
    // A commit stands for the tasks that led to it. A start gets the others on one line.
    let committed = recap.commands.commits.last().map(|commit| commit.mark).filter(|_| is_start);
    let (mut done, steps): (Vec<_>, Vec<_>) =
        tasks.partition(|(_, line)| !is_start || line.starts_with("dropped: "));
    let steps = steps.into_iter().filter(|(mark, _)| Some(*mark) > committed);
    let steps = steps.map(|(mark, line)| format!("\"{line}\" #{}", mark.seq));
    done.extend(commits);
    done.sort_by_key(|(mark, _)| *mark);
    let older = done.len().saturating_sub(if is_start { SHOWN_AT_A_START } else { SHOWN });
    let ranked = done.iter().zip(priority::DONE.last(done.len())).enumerate();
    let mut entries: Vec<_> = ranked
        .map(|(at, ((mark, line), priority))| {
            BriefingEntry::line(EntryTopic::Done, priority, format!("- {line} #{}", mark.seq))
                .withheld_if(at < older, "finished long ago")
        })
        .collect();
    if older > 0 {
        let line = format!("- and {older} more before these");
        entries.push(BriefingEntry::line(EntryTopic::Done, priority::DONE.high, line));
    }
    let shown = priority::DONE.first().take(TASKS_AT_A_START).chain(std::iter::repeat(SPARE));
    let steps = BriefingEntry::list(EntryTopic::Done, "- Tasks: ", steps.zip(shown), "");
    entries.push(steps.without_spare_parts());
    let fixes = recap.failures.fixed.iter().rev().take(if is_start { 0 } else { FIXES_SHOWN });
    let names = fixes.map(|fix| text::one_line(&fix.text, 100).replace('`', "'"));
    let fixes = names.map(|name| (format!("`{name}`"), priority::FIXED_TEST));
    entries.push(BriefingEntry::list(EntryTopic::Done, "- No longer failing: ", fixes, ""));
    entries
}
