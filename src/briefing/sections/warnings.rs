//! What could trip the agent up, and what this briefing lacks.

use crate::briefing::Situation;
use crate::briefing::entry::Priority;
use crate::briefing::json::flow::ago;
use crate::event::{FORGOTTEN, StartSource};
use crate::inspect::conflicts::SharedFile;
use crate::util::text;

pub fn of(situation: &Situation) -> Vec<(String, Priority)> {
    let faults = situation.faults.iter().map(|fault| (text::one_line(fault, 400), 95));
    let mut warnings: Vec<_> = faults.collect();
    let is_fresh = situation.source == StartSource::Startup || situation.is_log_unreadable;
    warnings.extend(situation.missing().filter(|_| is_fresh).map(|missing| (missing, 85)));
    warnings.extend(unfinished_git(situation).map(|warning| (warning, 91)));
    warnings.extend(moved(situation).map(|warning| (warning, 83)));
    for other in situation.other_sessions.iter().filter(|other| other.is_live).take(3) {
        let (id, ago) =
            (text::prefix(&other.session.id, 8), ago(situation.now - other.session.last));
        warnings.push((
            format!("Another session, {id}, was active in this folder {ago} and has not ended."),
            75,
        ));
    }
    warnings.extend(conflicts(situation).map(|warning| (warning, 80)));
    warnings.extend(late_install(situation).map(|warning| (warning, 84)));
    warnings.extend(
        situation.workspace.warnings.iter().map(|warning| (text::one_line(warning, 200), 61)),
    );
    warnings
}

fn unfinished_git(situation: &Situation) -> Option<String> {
    let operation =
        situation.git.as_ref()?.operation.map(|name| format!("A git {name} is under way."));
    let conflicted =
        situation.status().map(|status| &status.conflicted).filter(|paths| !paths.is_empty());
    let conflicts = conflicted
        .map(|paths| format!("Merge conflicts in {}.", text::one_line(&paths.join(", "), 200)));
    operation.into_iter().chain(conflicts).reduce(|first, second| format!("{first} {second}"))
}

/// Only on files still in hand: what is committed has been settled.
fn conflicts(situation: &Situation) -> Option<String> {
    let in_hand = situation.shared_files.first().map(|_| situation.files_in_hand())?;
    let shared = situation.shared_files.iter().rev();
    let mut shared = shared.filter(|file| in_hand.contains(&file.path.as_str()));
    let name = |file: &SharedFile| {
        let (path, session) = (text::one_line(&file.path, 100), text::short_id(&file.session));
        let place = if file.is_elsewhere { " in another worktree" } else { "" };
        let time = situation.when(file.mark.time);
        format!("{path} (session {session}{place}, {time} #{})", file.mark.seq)
    };
    let named: Vec<_> = shared.by_ref().take(3).map(name).collect();
    let more = if shared.next().is_some() { "; `hookctl conflicts` lists more" } else { "" };
    (!named.is_empty()).then(|| format!("Another session also changed {}{more}.", named.join(", ")))
}

fn moved(situation: &Situation) -> Option<String> {
    let (recap, now) = (situation.recap()?, &situation.git.as_ref()?.head);
    let differ = |then: &Option<String>, now: &Option<String>| {
        then.clone().zip(now.clone()).filter(|(then, now)| then != now && !then.contains(FORGOTTEN))
    };
    let branch = differ(&recap.branch, &now.branch)
        .map(|(then, now)| format!("the branch was {then} and is now {now}"));
    // A handoff's own commit is no surprise.
    let head = situation.handoff().map_or(&recap.head, |handoff| &handoff.head);
    let commit =
        differ(head, &now.commit).map(|(then, now)| format!("HEAD moved from {then} to {now}"));
    let changes = branch
        .into_iter()
        .chain(commit)
        .reduce(|first, second| format!("{first}, and {second}"))?;
    let doubt = if recap.failures.failing.is_empty() {
        ""
    } else {
        " The test results above are from before."
    };
    Some(format!("Since the last recorded work, {changes}.{doubt}"))
}

/// Said once: at the first briefing of a session whose beginning the hooks did not see.
fn late_install(situation: &Situation) -> Option<String> {
    let work = situation.work.as_ref().filter(|work| !work.recap.is_whole)?;
    let is_first = match situation.source {
        StartSource::Compact => work.session.compactions <= 1,
        StartSource::Resume => !work.session.has_work(),
        StartSource::Clear => work.session.compactions == 0,
        _ => false,
    };
    is_first.then(|| "The record begins in the middle of the session. `hookctl import` adds the rest from its transcript.".into())
}
