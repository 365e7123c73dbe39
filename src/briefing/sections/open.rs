//! What is still to do, as observed: tasks, failing checks, and commands without an end.

use crate::briefing::entry::{BriefingEntry, EntryTopic};
use crate::briefing::given::Given;
use crate::briefing::{Situation, Tier};
use crate::command::checks::gates;
use crate::event::{StartSource, TaskStatus};
use crate::language::priority::{self, Priority, Split};
use crate::recap::FailedRun;
use crate::util::text;

pub fn tasks_and_failures(situation: &Situation, given: &Given) -> Vec<BriefingEntry> {
    if let (Tier::Medium, Some(handoff)) = (situation.tier(), &situation.workspace.handoff) {
        let doing = handoff.in_progress.iter().map(|item| (EntryTopic::Task, "in progress", item));
        let items = doing.chain(handoff.next.iter().map(|item| (EntryTopic::Next, "next", item)));
        let entry = |((topic, label, item), priority): ((_, _, &String), _)| {
            let line = format!("- {label}, by the handoff file: {}", text::one_line(item, 240));
            BriefingEntry::line(topic, priority, line)
        };
        return items.zip(priority::HANDOFF_FILE_ITEMS.first()).map(entry).collect();
    }
    let Some(recap) = situation.recap() else { return Vec::new() };
    let mut entries = Vec::new();
    let mut tasks: Vec<_> = recap.tasks.open().collect();
    tasks.retain(|task| !given.has(&task.subject));
    tasks.sort_by_key(|task| task.status != TaskStatus::InProgress);
    for (task, priority) in tasks.into_iter().zip(priority::OPEN_TASKS.first()) {
        let is_started = task.status == TaskStatus::InProgress;
        let when = situation.when(task.mark.time);
        let (label, priority) = match (is_started, recap.tasks.is_stale(task)) {
            // A summary tells of the work under way. As it omits this task, the task may be over.
            (true, false) if given.has_summary() => {
                (format!("last marked in progress {when}"), priority::TASK_IN_PROGRESS)
            }
            (true, false) => ("doing".into(), priority::TASK_IN_PROGRESS),
            (false, false) => ("to do".into(), priority),
            (true, true) => {
                (format!("last marked in progress {when}, not updated since"), priority)
            }
            (false, true) => (format!("last marked to do {when}, not updated since"), priority),
        };
        let line = format!("- {label}: {} #{}", text::one_line(&task.subject, 200), task.mark.seq);
        entries.push(BriefingEntry::line(EntryTopic::Task, priority, line));
    }
    let mut runs: Vec<_> = recap.failures.open.iter().rev().collect();
    runs.sort_by_key(|failed| !failed.is_current);
    // Runs that each showed a part of the output would add up to far more than still fails. The
    // newest that names anything speaks for its command, and the older are only counted.
    let mut told: Vec<(&FailedRun, usize)> = Vec::new();
    for failed in runs {
        let newer = told.iter_mut().find(|(newer, _)| {
            !failed.is_current && newer.run.rerun == failed.run.rerun && !newer.names.is_empty()
        });
        match newer {
            Some((_, older)) => *older += failed.count(),
            None => told.push((failed, 0)),
        }
    }
    for ((failed, older), priority) in told.into_iter().zip(priority::FAILING_RUNS.first()) {
        entries.push(failure(situation, given, failed, older, priority));
    }
    entries
}

/// Names come from a tool's output, so they are short, and quoted as code.
fn failure(
    situation: &Situation,
    given: &Given,
    failed: &FailedRun,
    older: usize,
    priority: Priority,
) -> BriefingEntry {
    let rerun = text::one_line(&failed.run.rerun, 200);
    let seen = situation.as_of(failed.mark);
    // A command whose result is missing may have been this check.
    let mut unfinished = situation.recap().into_iter().flat_map(|it| &it.commands.unfinished);
    let may_have_rerun = failed.may_have_rerun || unfinished.any(|it| it.line.mark > failed.mark);
    let state = match (failed.is_current, may_have_rerun) {
        _ if failed.run.runner == gates::COMMIT => {
            format!("refused by a hook {seen}, no commit since")
        }
        (true, _) => format!("failing since {}", situation.when(failed.since.time)),
        (false, false) => format!("last seen failing {seen}, not run since"),
        (false, true) => format!("last seen failing {seen}, not seen to pass since"),
    };
    let open = format!("- {state}: `{rerun}`");
    let unnamed = failed.unnamed();
    // A lone failure without a name may be a whole package's.
    let unnamed = if unnamed > usize::from(failed.names.is_empty()) {
        format!(" ({unnamed} not named in the output)")
    } else {
        String::new()
    };
    let older = match older {
        0 => String::new(),
        count => format!(" (and {count} more in earlier runs)"),
    };
    let close = format!("{unnamed}{older} #{}", failed.mark.seq);
    if failed.names.is_empty() {
        return BriefingEntry::line(EntryTopic::Failure, priority, open + &close);
    }
    // A compiler's errors are long, and after a summary the first is enough to recognise the rest.
    // They are not counted, since the log keeps only some.
    let shown = if given.has_summary() && failed.run.build { 1 } else { usize::MAX };
    let close = if failed.names.len() > shown { format!(" and others{close}") } else { close };
    let names = failed.names.iter().take(shown);
    let names = names.map(|name| format!("`{}`", text::one_line(name, 160).replace('`', "'")));
    let priorities = Split { high: priority, ..priority::FAILING_TESTS }.first();
    BriefingEntry::list(EntryTopic::Failure, open + ": ", names.zip(priorities), close)
}

pub fn processes(situation: &Situation) -> Vec<BriefingEntry> {
    let Some(work) = situation.work.as_ref().filter(|_| situation.handoff().is_none()) else {
        return Vec::new();
    };
    let commands = &work.recap.commands;
    let is_own = situation.source == StartSource::Compact;
    let running = commands.background.iter().filter(|_| is_own).map(|(id, line)| {
        let id = text::one_line(id, 40);
        format!("- running in the background: `{}` (task {id}) #{}", line.text, line.mark.seq)
    });
    let cut_off = commands
        .unfinished
        .iter()
        .filter(|call| call.is_cut_off || !is_own || !call.is_overtaken)
        .map(|call| {
            let when = situation.when(call.line.mark.time);
            let state = if call.is_cut_off { "cut off, with " } else { "" };
            format!(
                "- {state}no result recorded: `{}`, started {when} #{}",
                call.line.text, call.line.mark.seq
            )
        });
    running
        .chain(cut_off)
        .zip(priority::PROCESSES.first())
        .map(|(line, priority)| BriefingEntry::line(EntryTopic::Process, priority, line))
        .collect()
}
