//! Finds the commands that worked, and the errors that came back, in several sessions.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::commands::{self, Outcome, Run, Stumble};
use super::session::SessionLessons;
use crate::event::Seq;
use crate::recap::EventRef;

/// What has not come up in this many sessions may no longer be true.
const RECENT_SESSIONS: usize = 25;
/// A command is not one of the project's own if another is used this many times as often.
const MAX_RARITY: usize = 8;
const KEPT: usize = 12;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WorkingCommand {
    pub line: String,
    pub mark: EventRef,
    pub sessions: usize,
    /// Its last run in each of those sessions.
    pub events: Vec<Seq>,
}

/// An error that several sessions met, and got past in the same way.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pitfall {
    pub failed: String,
    pub complaint: String,
    pub fix: String,
    pub mark: EventRef,
    pub sessions: usize,
    pub events: Vec<Seq>,
}

impl Pitfall {
    pub fn sentence(&self) -> String {
        format!("`{}` failed with \"{}\"; `{}` worked", self.failed, self.complaint, self.fix)
    }
}

/// Every session's last run of each command, newest first, with the session's age.
pub struct Runs<'a>(BTreeMap<&'a str, Vec<(usize, &'a Run)>>);

impl<'a> Runs<'a> {
    pub fn of(sessions: &'a [SessionLessons]) -> Self {
        let mut runs: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (age, session) in with_commands(sessions) {
            for run in &session.commands.runs {
                runs.entry(run.line.as_str()).or_default().push((age, run));
            }
        }
        runs.values_mut().for_each(|runs| runs.sort_by_key(|(_, run)| Reverse(run.mark)));
        Self(runs)
    }

    fn last(&self, line: &str) -> Option<&Run> {
        Some(self.0.get(line)?.first()?.1)
    }

    /// Whether later runs contradict a stumble: its fix broke, or the command that was given up
    /// works again. A command that the fix repaired is expected to work.
    pub fn outdate(&self, stumble: &Stumble, session: &SessionLessons) -> bool {
        let works_since = |run: &Run| {
            run.line == stumble.failed && run.outcome == Outcome::Worked && run.mark >= stumble.mark
        };
        let was_repaired = session.commands.runs.iter().any(works_since);
        self.last(&stumble.fix).is_some_and(|run| run.outcome == Outcome::Broke)
            || !was_repaired && self.last(&stumble.failed).is_some_and(works_since)
    }

    /// The most used first.
    pub fn working(&self) -> Vec<WorkingCommand> {
        let mut found = Vec::new();
        for (line, runs) in self.0.iter().filter(|(line, _)| !commands::is_everyday(line)) {
            let worked: Vec<_> = runs.iter().filter(|(_, run)| run.has_worked).collect();
            let is_current = runs[0].1.outcome != Outcome::Broke
                && worked.first().is_some_and(|(age, _)| *age < RECENT_SESSIONS);
            // One that broke as often as it worked depends on something that is not known here.
            if is_current && worked.len() >= 2 && worked.len() * 2 > runs.len() {
                let events = worked.iter().map(|(_, run)| run.mark.seq).collect();
                let (line, mark) = ((*line).to_owned(), worked[0].1.mark);
                found.push(WorkingCommand { line, mark, sessions: worked.len(), events });
            }
        }
        found.sort_by_key(|command| Reverse((command.sessions, command.mark)));
        let most = found.first().map_or(0, |command| command.sessions);
        found.retain(|command| command.sessions * MAX_RARITY >= most);
        found.truncate(KEPT);
        found
    }
}

/// The sessions that ran commands, each with how many such sessions are newer.
fn with_commands(sessions: &[SessionLessons]) -> impl Iterator<Item = (usize, &SessionLessons)> {
    let ran = |each: &&SessionLessons| each.commands.runs.len() + each.commands.stumbles.len() > 0;
    sessions.iter().filter(ran).enumerate()
}

/// The most frequent first. `sessions` are newest first.
pub fn pitfalls(sessions: &[SessionLessons], runs: &Runs) -> Vec<Pitfall> {
    // The same error, answered by the same change to the command.
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (age, session) in with_commands(sessions) {
        for stumble in session.commands.stumbles.iter().rev() {
            for (line, complaint) in stumble.complaints.iter().enumerate() {
                let key = (
                    commands::changes(&stumble.failed, &stumble.fix),
                    commands::signature(complaint),
                );
                groups.entry(key).or_default().push((age, session, stumble, line));
            }
        }
    }
    let mut found = Vec::new();
    for ((change, _), times) in &groups {
        let sessions = times.iter().map(|(age, ..)| age).collect::<BTreeSet<_>>().len();
        let (age, session, stumble, line) = times[0];
        if sessions >= 2 && age < RECENT_SESSIONS && !runs.outdate(stumble, session) {
            let pitfall = Pitfall {
                failed: stumble.failed.clone(),
                complaint: stumble.complaints[line].clone(),
                fix: stumble.fix.clone(),
                mark: stumble.mark,
                sessions,
                events: times.iter().map(|(_, _, stumble, _)| stumble.mark.seq).collect(),
            };
            found.push((change, line, pitfall));
        }
    }
    // An output's first complaint says the most, while its last is often the same for all errors.
    let mut most = BTreeMap::new();
    for (change, _, pitfall) in &found {
        let sessions = most.entry(*change).or_insert(0);
        *sessions = pitfall.sessions.max(*sessions);
    }
    found.retain(|(change, _, pitfall)| pitfall.sessions * 2 > most[change]);
    found.sort_by_key(|(change, line, pitfall)| {
        (Reverse(most[change]), *line, Reverse(pitfall.sessions))
    });
    let (mut changes, mut errors) = (BTreeSet::new(), BTreeSet::new());
    found.retain(|(change, _, pitfall)| {
        changes.insert(*change) && errors.insert(commands::signature(&pitfall.complaint))
    });
    found.into_iter().map(|(.., pitfall)| pitfall).take(KEPT).collect()
}
