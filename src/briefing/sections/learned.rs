//! What the work taught: dead ends, causes, subagents' results, and commands that worked.

use crate::briefing::Situation;
use crate::briefing::entry::{BriefingEntry, EntryTopic, Quoting};
use crate::language::priority::{self, NO_REASON_PENALTY, NO_UNDO_PENALTY};
use crate::recap::Recap;
use crate::util::text;

/// Older causes were mostly fixed, or superseded by later ones.
const CAUSES_SHOWN: usize = 4;
const RESULTS_SHOWN: usize = 6;
const COMMANDS_SHOWN: usize = 4;

pub fn of(situation: &Situation, recap: &Recap) -> Vec<BriefingEntry> {
    let mut entries = Vec::new();
    let dead_ends = &recap.findings.dead_ends;
    let mut sure =
        priority::SURE_DEAD_ENDS.last(dead_ends.iter().filter(|end| end.is_sure).count());
    for (end, unsure) in dead_ends.iter().zip(priority::UNSURE_DEAD_ENDS.last(dead_ends.len())) {
        let priority = if end.is_sure { sure.next().unwrap_or(unsure) } else { unsure };
        let when = situation.when(end.mark.time);
        let files = text::one_line(&end.reverted.join(", "), 120);
        let seq = end.mark.seq;
        // A revert that was seen and explained says most; either alone says less.
        let (line, priority) = match end.quote.as_deref().filter(|quote| !quote.is_empty()) {
            Some(quote) if files.is_empty() => {
                (format!("- Agent, {when}: \"{quote}\" #{seq}"), priority - NO_UNDO_PENALTY)
            }
            Some(quote) => (
                format!("- Agent, {when}, after undoing edits to {files}: \"{quote}\" #{seq}"),
                priority,
            ),
            None => (
                format!("- {when}: an edit to {files} was undone #{seq}"),
                priority - NO_REASON_PENALTY,
            ),
        };
        entries.push(BriefingEntry::line(EntryTopic::DeadEnd, priority, line));
    }
    let resumes_from =
        |mark| situation.handoff().is_none() && recap.is_answered() && mark == recap.last;
    for cause in newest(&recap.findings.causes, CAUSES_SHOWN) {
        let when = situation.when(cause.mark.time);
        let line = format!("- Agent, {when}: \"{}\" #{}", cause.text, cause.mark.seq);
        entries.push(
            BriefingEntry::line(EntryTopic::Finding, priority::CAUSE, line)
                .withheld_if(resumes_from(cause.mark), "its message is quoted under Resume"),
        );
    }
    for delegated in newest(&recap.delegations.all, RESULTS_SHOWN) {
        let Some(result) = &delegated.result else { continue };
        let (task, when) = (text::one_line(&delegated.task, 80), situation.when(result.mark.time));
        let open = format!("- Subagent on \"{task}\", {when}: \"");
        let close = format!("\" #{}", result.mark.seq);
        let (quoting, split) = (Quoting::Inline(&open, &close), priority::SUBAGENT_RESULT);
        let entry = BriefingEntry::excerpt(EntryTopic::Finding, quoting, &result.text, split);
        entries.push(entry.without_spare_parts());
    }
    let is_failing =
        |line: &str| recap.failures.failing.iter().any(|failed| failed.run.rerun == line);
    let proven =
        recap.commands.proven().filter(|line| !is_failing(&line.text)).take(COMMANDS_SHOWN);
    let proven =
        proven.map(|line| format!("`{}`", line.text)).zip(priority::WORKING_COMMANDS.first());
    entries.push(BriefingEntry::list(EntryTopic::Command, "- Worked when last run: ", proven, ""));
    entries
}

fn newest<T>(list: &[T], count: usize) -> &[T] {
    &list[list.len().saturating_sub(count)..]
}
