//! Dead ends and causes, in the agent's own words.

use serde::{Deserialize, Serialize};

use super::{EventRef, EventText, push_bounded};
use crate::language::words::message::{self, Line};
use crate::language::words::{self, Cues};

/// A longer closing message reports on the whole turn, and need not mention an undo at all.
const SHORT_MESSAGE: usize = 400;
/// A sentence of fewer bytes, such as "That did not help.", needs its neighbours.
const SHORT_SENTENCE: usize = 120;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub dead_ends: Vec<DeadEnd>,
    pub causes: Vec<EventText>,
}

/// An approach that was tried and then undone or given up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DeadEnd {
    pub mark: EventRef,
    /// The files whose edits were seen to be taken back.
    pub reverted: Vec<String>,
    /// What the agent said of it; `None` until the turn ends.
    pub quote: Option<String>,
    /// Git discarded the work, or the agent said that it gave up. Otherwise an edit was only
    /// reversed, which may be the removal of a debug line.
    pub is_sure: bool,
}

impl Findings {
    /// Adds undone files to this turn's dead end. Its quote is `remark`, what the agent said just
    /// before, if that gives the approach up. Otherwise it is filled in when the turn ends.
    pub(super) fn note_undo(
        &mut self,
        mark: EventRef,
        paths: Vec<String>,
        through_git: bool,
        remark: Option<&EventText>,
    ) {
        if paths.is_empty() {
            return;
        }
        let is_same = |end: &mut DeadEnd| {
            end.quote.is_none() || remark.is_some_and(|remark| remark.mark == end.mark)
        };
        let new = DeadEnd { mark, reverted: Vec::new(), quote: None, is_sure: false };
        let mut end = self.dead_ends.pop_if(is_same).unwrap_or(new);
        end.is_sure |= through_git;
        end.reverted.extend(paths);
        end.reverted.sort();
        end.reverted.dedup();
        if let Some(remark) = remark.filter(|remark| speaks_of_undoing(&Cues::of(&remark.text))) {
            let quote = message::quote(&message::lines(&remark.text));
            (end.mark, end.quote, end.is_sure) = (remark.mark, Some(quote), true);
        }
        push_bounded(&mut self.dead_ends, end, 24);
    }

    /// Looks in a closing message for a dead end, or else for a cause. `committed` is the last commit.
    pub(super) fn read(&mut self, mark: EventRef, text: &str, committed: Option<EventRef>) {
        let lines = message::lines(text);
        let undo = self.dead_ends.pop_if(|end| end.quote.is_none());
        let gives_up = |line: &Line| {
            let is_said =
                if undo.is_some() { speaks_of_undoing(&line.cues) } else { line.cues.gives_up };
            is_said
                && (undo.is_some() || !line.is_in_list)
                && !line.is_heading
                && !words::is_question(line.text)
        };
        let first = lines.iter().position(gives_up);
        // A revert that was seen needs no cue, so it holds in any language.
        let told = match (first, &undo) {
            (Some(at), _) if lines[at].text.len() < SHORT_SENTENCE => {
                Some(at.saturating_sub(1)..lines.len().min(at + 2))
            }
            (Some(at), _) => Some(at..at + 1),
            // After a commit the message is about what was kept.
            (None, Some(undo)) if committed > Some(undo.mark) => Some(0..0),
            (None, Some(_)) if text.chars().count() <= SHORT_MESSAGE => Some(0..lines.len()),
            (None, Some(_)) => Some(0..0),
            (None, None) => None,
        };
        if let Some(range) = told {
            let is_sure = first.is_some() || undo.as_ref().is_some_and(|end| end.is_sure);
            let reverted = undo.map(|end| end.reverted).unwrap_or_default();
            let quote = Some(message::quote(&lines[range]));
            push_bounded(&mut self.dead_ends, DeadEnd { mark, reverted, quote, is_sure }, 24);
        }
        // "I was wrong" most likely takes back the diagnosis before it.
        if lines.iter().any(|line| line.cues.admits) {
            self.causes.pop();
        }
        if let Some(text) = message::cause(&lines).filter(|_| first.is_none()) {
            push_bounded(&mut self.causes, EventText { mark, text }, 12);
        }
    }

    pub(super) fn prepend(&mut self, earlier: Self) {
        self.dead_ends.splice(..0, earlier.dead_ends);
        self.causes.splice(..0, earlier.causes);
    }
}

fn speaks_of_undoing(cues: &Cues) -> bool {
    cues.gives_up || cues.undoes
}
