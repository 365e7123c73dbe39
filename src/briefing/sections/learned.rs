//! What the work taught: dead ends, causes and subagents' conclusions.

use crate::briefing::Situation;
use crate::briefing::entry::{BriefingEntry, EntryTopic};
use crate::briefing::given::Given;
use crate::event::StartSource;
use crate::language::priority::{self, NO_REASON_PENALTY, NO_UNDO_PENALTY};
use crate::recap::{EventRef, Recap};
use crate::util::text;

/// Older causes were mostly fixed, or superseded by later ones.
const CAUSES_SHOWN: usize = 2;
const RESULTS_SHOWN: usize = 3;
/// A cause or a conclusion from more requests ago than this is about other work.
const MAX_REQUESTS_SINCE: usize = 5;

/// `quoted` are the messages that Resume quotes, or that the host gives again.
pub fn of(
    situation: &Situation,
    recap: &Recap,
    given: &Given,
    quoted: &[EventRef],
) -> Vec<BriefingEntry> {
    let is_given = |quote: &str| given.has_each_sentence(quote);
    let is_old = |mark: EventRef| {
        recap.requests.all.iter().filter(|request| request.mark > mark).count() > MAX_REQUESTS_SINCE
    };
    let when = |mark: EventRef| situation.as_of(mark);
    // A cause that came with its fix is history once other work has begun, which may undo the fix.
    let is_mended = |mark: EventRef| {
        let requests = &recap.requests.all;
        let (before, after) = requests.split_at(requests.partition_point(|each| each.mark < mark));
        before.last().is_some_and(|asked| asked.led_to_edits)
            && after.iter().any(|later| later.led_to_edits && later.stands_alone())
    };
    let is_compaction = situation.source == StartSource::Compact;
    let mut entries = dead_ends(situation, recap, &is_given, &is_old);
    for cause in newest(&recap.findings.causes, if is_compaction { CAUSES_SHOWN } else { 1 }) {
        let line = format!("- Agent, {}: \"{}\" #{}", when(cause.mark), cause.text, cause.mark.seq);
        entries.push(
            BriefingEntry::line(EntryTopic::Finding, priority::CAUSE, line)
                .withheld_if(quoted.contains(&cause.mark), "it is from the last message")
                .withheld_if(is_old(cause.mark), "it is about earlier work")
                .withheld_if(is_mended(cause.mark), "it was mended, and other work followed")
                .given_if(is_given(&cause.text)),
        );
    }
    for delegated in newest(&recap.delegations.all, RESULTS_SHOWN) {
        if let Some((path, branch)) = &delegated.worktree {
            let (task, at) = (text::one_line(&delegated.task, 80), situation.cite(delegated.mark));
            let branch =
                branch.as_ref().map(|name| format!(", on branch {name}")).unwrap_or_default();
            let line = format!("- Subagent on \"{task}\" left its work in {path}{branch}, {at}");
            let entry = BriefingEntry::line(EntryTopic::Finding, priority::SUBAGENT_WORKTREE, line);
            entries.push(entry.given_if(given.has_exactly(path)));
        }
        let Some(found) = &delegated.conclusion else { continue };
        let (task, mark) = (text::one_line(&delegated.task, 80), found.mark);
        let line =
            format!("- Subagent on \"{task}\", {}: \"{}\" #{}", when(mark), found.text, mark.seq);
        entries.push(
            BriefingEntry::line(EntryTopic::Finding, priority::SUBAGENT_RESULT, line)
                .withheld_if(is_old(mark), "it is about earlier work")
                .given_if(is_given(&found.text)),
        );
    }
    entries
}

fn dead_ends(
    situation: &Situation,
    recap: &Recap,
    is_given: &dyn Fn(&str) -> bool,
    is_old: &dyn Fn(EventRef) -> bool,
) -> Vec<BriefingEntry> {
    let mut entries = Vec::new();
    let dead_ends = &recap.findings.dead_ends;
    let mut sure =
        priority::SURE_DEAD_ENDS.last(dead_ends.iter().filter(|end| end.is_sure).count());
    for (end, unsure) in dead_ends.iter().zip(priority::UNSURE_DEAD_ENDS.last(dead_ends.len())) {
        let priority = if end.is_sure { sure.next().unwrap_or(unsure) } else { unsure };
        let when = situation.when(end.mark.time);
        let files = text::one_line(&end.reverted.join(", "), 120);
        let seq = end.mark.seq;
        let quote = end.quote.as_deref().filter(|quote| !quote.is_empty());
        // A revert that was seen and explained says most; either alone says less.
        let (line, priority) = match quote {
            Some(quote) if files.is_empty() => {
                (format!("- Agent, {when}: \"{quote}\" #{seq}"), priority - NO_UNDO_PENALTY)
            }
            Some(quote) => (
                format!("- Agent, {when}, after undoing edits to {files}: \"{quote}\" #{seq}"),
                priority,
            ),
            None => (
                format!("- {when}: git discarded edits to {files} #{seq}"),
                priority - NO_REASON_PENALTY,
            ),
        };
        entries.push(
            BriefingEntry::line(EntryTopic::DeadEnd, priority, line)
                .withheld_if(quote.is_none() && !end.is_sure, "an undo with no reason given")
                .withheld_if(quote.is_none() && is_old(end.mark), "it is about earlier work")
                .given_if(quote.is_some_and(is_given)),
        );
    }
    entries
}

fn newest<T>(list: &[T], count: usize) -> &[T] {
    &list[list.len().saturating_sub(count)..]
}
