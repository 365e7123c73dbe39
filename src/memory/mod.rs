//! What a project has taught over many sessions: the user's words that last, the commands that
//! work, and the errors that come back. It is all derived from events, and never pins anything.

mod clauses;
mod commands;
mod cues;
mod known;
mod load;
mod recipes;
mod reminders;
mod sayings;
mod session;
mod subjects;
mod tip;

use serde::{Deserialize, Serialize};

pub use clauses::Evidence;
pub use load::{Memory, update_after};
pub use recipes::{Pitfall, WorkingCommand};
pub use reminders::reminder;
pub use sayings::Saying;
pub use tip::take_tip;

use crate::event::{Action, Body, Event};
use crate::project::Context;
use crate::store::Store;
use crate::util::{Error, Result};
pub use session::SessionLessons;

/// A start reads this many sayings, so that enough are left once the known ones are dropped.
const SAYINGS_FOR_BRIEFINGS: usize = 24;
/// A longer text is not pinned whole: a note is in every later briefing.
const MAX_PINNED_CHARS: usize = 500;

/// Each list has its best first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Lessons {
    pub sayings: Vec<Saying>,
    pub commands: Vec<WorkingCommand>,
    pub pitfalls: Vec<Pitfall>,
}

impl Lessons {
    /// `sessions` are newest first.
    fn of(sessions: &[SessionLessons]) -> Self {
        let runs = recipes::Runs::of(sessions);
        let (commands, pitfalls) = (runs.working(), recipes::pitfalls(sessions, &runs));
        Self { sayings: sayings::rank(sessions), commands, pitfalls }
    }

    fn for_briefings(mut self) -> Self {
        self.sayings.retain(|saying| saying.is_told);
        self.sayings.truncate(SAYINGS_FOR_BRIEFINGS);
        self
    }
}

/// The text that `note --from` takes from an event: what a briefing or a suggestion quotes under
/// its number, or else all of its words.
pub fn words_to_pin(context: &Context, store: &Store, event: &Event) -> Result<String> {
    let seq = event.seq;
    if let Some(place) = store.place(event.place)? {
        let lessons = Memory::of(context, store, place.project)?.everything()?;
        let quoted = lessons.sayings.iter().filter(|saying| saying.mark.seq == seq);
        let quoted: Vec<_> = quoted.map(|saying| saying.text.as_str()).collect();
        let repeated = lessons.sayings.iter().filter(|saying| saying.events.contains(&seq));
        let repeated = repeated.max_by_key(|saying| (saying.evidence, saying.sessions));
        let pitfall = lessons.pitfalls.iter().find(|pitfall| pitfall.events.contains(&seq));
        if !quoted.is_empty() {
            return Ok(quoted.join(" … "));
        } else if let Some(text) =
            repeated.map(|it| it.text.clone()).or(pitfall.map(Pitfall::sentence))
        {
            return Ok(text);
        }
    }
    let whole =
        event.body().and_then(|body| match (&body, body.tool_call().map(|call| &call.action)) {
            (Body::TurnEnded(turn), _) => Some(turn.message.clone()),
            (Body::NoteAdded(note), _) => Some(note.text.clone()),
            (_, Some(Action::Command(command))) => Some(format!("`{}`", command.command)),
            _ => session::typed_words(&body),
        });
    let cause = match whole.filter(|text| !text.trim().is_empty()) {
        Some(text) if text.chars().count() <= MAX_PINNED_CHARS => return Ok(text),
        Some(_) => "is too long to keep whole",
        None => "has no words to keep",
    };
    Err(Error::new(format!("#{seq} {cause}"))
        .hint(format!("give the note's text as well; `hookctl show {seq}` prints the event")))
}

/// Appends an item, and drops the oldest if the list already has `limit` items.
fn push_bounded<T>(list: &mut Vec<T>, item: T, limit: usize) {
    if list.len() >= limit {
        list.remove(0);
    }
    list.push(item);
}
