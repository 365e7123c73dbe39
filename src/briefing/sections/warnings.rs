//! What could trip the agent up, and what this briefing lacks.

use crate::briefing::Situation;
use crate::briefing::json::flow::ago;
use crate::event::{FORGOTTEN, StartSource};
use crate::inspect::conflicts::SharedFile;
use crate::language::priority::{self, Priority};
use crate::util::text;

pub fn of(situation: &Situation) -> Vec<(String, Priority)> {
    let mut warnings = Vec::new();
    let mut add =
        |priority, text: Option<String>| warnings.extend(text.map(|text| (text, priority)));
    for fault in &situation.faults {
        add(priority::FAULT, Some(text::one_line(fault, 400)));
    }
    if situation.source == StartSource::Startup || situation.is_log_unreadable {
        add(priority::MISSING_SOURCE, situation.missing());
    }
    add(priority::UNFINISHED_GIT, unfinished_git(situation));
    add(priority::HEAD_MOVED, moved(situation));
    for other in situation
        .other_sessions
        .iter()
        .filter(|other| other.is_live && other.session.place == situation.place)
        .take(3)
    {
        let (id, ago) =
            (text::prefix(&other.session.id, 8), ago(situation.now - other.session.last));
        let text =
            format!("Another session, {id}, was active in this folder {ago} and has not ended.");
        add(priority::LIVE_SESSION, Some(text));
    }
    add(priority::SHARED_FILES, conflicts(situation));
    add(priority::LATE_INSTALL, late_install(situation));
    for warning in &situation.workspace.warnings {
        add(priority::DOCUMENT_WARNING, Some(text::one_line(warning, 200)));
    }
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

/// Files that another session also changed. Committed files are settled, and are left out.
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
    // A handoff may make a commit itself, so compare with HEAD as it was at the handoff.
    let head = situation.handoff().map_or(&recap.head, |handoff| &handoff.head);
    let commit =
        differ(head, &now.commit).map(|(then, now)| format!("HEAD moved from {then} to {now}"));
    let changes = branch
        .into_iter()
        .chain(commit)
        .reduce(|first, second| format!("{first}, and {second}"))?;
    let doubt = if recap.failures.open.is_empty() {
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
