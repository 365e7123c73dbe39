//! Chooses the sections for each kind of start. Each submodule turns facts into entries, with
//! priorities from [`crate::language::priority`].

mod done;
mod header;
mod lasting;
mod learned;
mod notes;
mod open;
mod project;
mod repository;
mod request;
mod resume;
mod said;
mod taught;
mod used;
pub mod warnings;

use chrono::{Datelike, Local};

use super::Situation;
use super::entry::{BriefingEntry, EntryTopic};
use super::given::Given;
use crate::event::StartSource;
use crate::recap::EventRef;
use crate::util::Time;

pub fn entries(situation: &Situation, budget: usize) -> Vec<BriefingEntry> {
    let (current, archived) = situation.notes();
    let given = Given::of(situation);
    let mut entries = notes::rules(situation, &current, budget);
    match (situation.source, situation.recap()) {
        (StartSource::Subagent, _) => entries.extend(said::subagents_task(situation)),
        (StartSource::Resume | StartSource::Fork, _) => {
            entries.extend(notes::added_while_away(situation, &current));
            entries.extend(open::processes(situation));
            entries.extend(repository::changes(situation));
            entries.extend(project::sessions(situation));
        }
        (StartSource::Clear, recap) => {
            entries.extend(
                recap.into_iter().flat_map(|recap| said::constraints(situation, recap, &given)),
            );
            entries.extend(open::tasks_and_failures(situation, &given));
            entries.extend(notes::open_items(situation, &current));
        }
        (StartSource::Startup | StartSource::Compact, recap) => {
            if let Some(recap) = recap {
                entries.extend(said::all(situation, recap, &given, budget));
                entries.extend(learned::of(
                    situation,
                    recap,
                    &given,
                    &resume::messages(situation, recap),
                ));
            }
            entries.extend(open::tasks_and_failures(situation, &given));
            entries.extend(open::processes(situation));
            entries.extend(notes::open_items(situation, &current));
            entries.extend(notes::knowledge(situation, &current, &archived));
            entries.extend(resume::of(situation, &given));
            // A summary is mostly about finished work, and the host adds git's state to it.
            let is_given = given.has_summary();
            let state = done::of(situation).into_iter().chain(repository::state(situation));
            entries.extend(state.map(|entry| entry.given_if(is_given)));
            entries.extend(recap.into_iter().flat_map(|recap| used::of(situation, recap, &given)));
        }
    }
    if situation.source == StartSource::Startup {
        entries.extend(project::documents(situation));
        entries.extend(project::sessions(situation));
    }
    let closed = &situation.project.closed;
    entries = entries.into_iter().map(|entry| entry.without_closed(closed)).collect();
    entries.extend(taught::of(situation, &given, &entries));
    if situation.source != StartSource::Subagent {
        let warning = |(text, priority)| {
            BriefingEntry::line(EntryTopic::Warning, priority, format!("- {text}"))
        };
        entries.extend(warnings::of(situation).into_iter().map(warning));
    }
    entries.extend(header::of(situation, entries.is_empty()));
    entries
}

impl Situation {
    /// Local time, with as much of the date as differs from today's.
    pub fn when(&self, time: Time) -> String {
        let (then, now) = (time.with_timezone(&Local), self.now.with_timezone(&Local));
        let format = if then.date_naive() == now.date_naive() {
            "%H:%M"
        } else if then.year() == now.year() {
            "%-d %b %H:%M"
        } else {
            "%-d %b %Y"
        };
        then.format(format).to_string()
    }

    /// When something was seen or said. If edits followed, it must not read as the present state.
    fn as_of(&self, mark: EventRef) -> String {
        let edited = self.recap().and_then(|recap| recap.files.all.last());
        let is_edited_since = edited.is_some_and(|file| file.mark > mark);
        self.when(mark.time) + if is_edited_since { ", before later edits" } else { "" }
    }

    fn day(&self, time: Time) -> String {
        let (then, now) = (time.with_timezone(&Local), self.now.with_timezone(&Local));
        then.format(if then.year() == now.year() { "%-d %b" } else { "%-d %b %Y" }).to_string()
    }

    /// `14:51 #903`.
    fn cite(&self, mark: EventRef) -> String {
        format!("{} #{}", self.when(mark.time), mark.seq)
    }
}
