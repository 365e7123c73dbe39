//! What the project's other sessions have taught: the user's lasting words, and what works here.

use crate::briefing::Situation;
use crate::briefing::entry::{BriefingEntry, EntryPart, EntryTopic};
use crate::briefing::given::Given;
use crate::event::StartSource;
use crate::language::priority;
use crate::memory::{Evidence, Saying};

/// More lines than these are no longer read as advice. `notes --suggest` has the rest.
const MAX_SAYINGS: usize = 6;
const MAX_PITFALLS: usize = 3;
const MAX_COMMANDS: usize = 5;

/// `others` are the rest of the briefing, which may quote the same words already.
pub fn of(situation: &Situation, given: &Given, others: &[BriefingEntry]) -> Vec<BriefingEntry> {
    match situation.source {
        StartSource::Startup => [said(situation, given, others), works(situation)].concat(),
        StartSource::Compact | StartSource::Clear => said(situation, given, others),
        _ => Vec::new(),
    }
}

fn said(situation: &Situation, given: &Given, others: &[BriefingEntry]) -> Vec<BriefingEntry> {
    let is_told_anyway = |saying: &Saying| {
        let is_own = situation
            .work
            .as_ref()
            .zip(saying.only_in.as_ref())
            .is_some_and(|(work, id)| *id == work.session.id || work.lineage.contains(id));
        let mut parts =
            others.iter().filter(|entry| entry.withheld.is_none()).flat_map(|entry| &entry.parts);
        let is_quoted =
            |part: &EntryPart| part.priority >= priority::CUED && part.text.contains(&saying.text);
        is_own && (situation.source == StartSource::Compact || parts.any(is_quoted))
    };
    let sayings = situation.lessons.sayings.iter().filter(|saying| !is_told_anyway(saying));
    let entry = |(saying, priority): (&Saying, _)| {
        // The past tense comes first, so that a quoted request cannot be read as a new one.
        let verb = match saying.evidence {
            Evidence::Request => "asked",
            Evidence::Correction => "corrected the agent",
            _ => "said",
        };
        let day = situation.day(saying.last);
        let when = match saying.sessions {
            1 => format!("on {day}"),
            sessions => format!("in {sessions} sessions, last on {day}"),
        };
        let line = format!("- The user {verb} {when}: \"{}\" #{}", saying.text, saying.mark.seq);
        BriefingEntry::line(EntryTopic::Saying, priority, line).given_if(given.has(&saying.text))
    };
    sayings.take(MAX_SAYINGS).zip(priority::SAYINGS.first()).map(entry).collect()
}

fn works(situation: &Situation) -> Vec<BriefingEntry> {
    let lessons = &situation.lessons;
    let pitfalls = &lessons.pitfalls[..lessons.pitfalls.len().min(MAX_PITFALLS)];
    let mut entries = Vec::new();
    for (pitfall, priority) in pitfalls.iter().zip(priority::PITFALLS.first()) {
        let line = format!(
            "- In {} sessions {} #{}",
            pitfall.sessions,
            pitfall.sentence(),
            pitfall.mark.seq
        );
        entries.push(BriefingEntry::line(EntryTopic::Recipe, priority, line));
    }
    let is_new = |line: &String| pitfalls.iter().all(|it| it.fix != *line && it.failed != *line);
    let commands =
        lessons.commands.iter().filter(|command| is_new(&command.line)).take(MAX_COMMANDS);
    let items = commands.map(|command| format!("`{}` #{}", command.line, command.mark.seq));
    let items = items.zip(priority::PROJECT_COMMANDS.first());
    let list = BriefingEntry::list(EntryTopic::Recipe, "- Worked in several sessions: ", items, "");
    entries.extend(Some(list).filter(|list| !list.parts.is_empty()));
    entries
}
