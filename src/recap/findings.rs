//! Dead ends and causes, in the agent's own closing words.

use serde::{Deserialize, Serialize};

use super::{EventRef, EventText, push_bounded};
use crate::language::words::{self, Cues};
use crate::util::text;

const QUOTE_LIMIT: usize = 420;
/// A longer closing message reports on the whole turn, and need not mention an undo at all.
const SHORT_MESSAGE: usize = 400;
/// A sentence this short, such as "Reproduced.", only announces the next.
const ANNOUNCEMENT: usize = 40;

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
    /// What the agent said when the turn ended; `None` until then.
    pub quote: Option<String>,
    /// Git discarded the work, or the agent said that it gave up. Otherwise an edit was only
    /// reversed, which may be the removal of a debug line.
    pub is_sure: bool,
}

impl Findings {
    /// Adds undone files to this turn's dead end. Its quote is filled in when the turn ends.
    pub(super) fn note_undo(&mut self, mark: EventRef, paths: Vec<String>, through_git: bool) {
        if paths.is_empty() {
            return;
        }
        let mut end = self.dead_ends.pop_if(|end| end.quote.is_none());
        let end =
            end.get_or_insert(DeadEnd { mark, reverted: Vec::new(), quote: None, is_sure: false });
        end.is_sure |= through_git;
        end.reverted.extend(paths);
        end.reverted.sort();
        end.reverted.dedup();
        push_bounded(&mut self.dead_ends, end.clone(), 24);
    }

    /// Looks in a closing message for a dead end, or else for a cause.
    pub(super) fn read(&mut self, mark: EventRef, message: &str) {
        let spans = words::split(message);
        let prose =
            spans.iter().filter(|span| !span.is_pasted).map(|span| &message[span.range.clone()]);
        let sentences: Vec<(&str, Cues)> = prose
            .filter(|sentence| !words::is_question(sentence))
            .map(|sentence| (sentence, Cues::of(sentence)))
            .collect();
        let undo = self.dead_ends.pop_if(|end| end.quote.is_none());
        let first = sentences.iter().position(|(_, cues)| cues.gives_up);
        let last = sentences.iter().rposition(|(_, cues)| cues.gives_up);
        // A revert that was seen needs no cue, so it holds in any language.
        let told = match (first.zip(last), &undo) {
            (Some((first, last)), _) if sentences[first].0.len() < 3 * ANNOUNCEMENT => {
                Some(first.saturating_sub(1)..last + 2)
            }
            (Some((first, last)), _) => Some(first..last + 1),
            (None, Some(_)) if message.chars().count() <= SHORT_MESSAGE => Some(0..sentences.len()),
            (None, Some(_)) => Some(0..0),
            (None, None) => None,
        };
        if let Some(range) = told {
            let is_sure = first.is_some() || undo.as_ref().is_some_and(|end| end.is_sure);
            let reverted = undo.map(|end| end.reverted).unwrap_or_default();
            let quote = Some(quote(&sentences, range));
            push_bounded(&mut self.dead_ends, DeadEnd { mark, reverted, quote, is_sure }, 24);
        }
        if first.is_none()
            && let Some(at) = sentences.iter().position(|(_, cues)| cues.explains)
        {
            let announces = sentences[at].0.len() < ANNOUNCEMENT || sentences[at].0.ends_with(':');
            let text = quote(&sentences, at..at + 1 + usize::from(announces));
            push_bounded(&mut self.causes, EventText { mark, text }, 12);
        }
    }

    pub(super) fn prepend(&mut self, earlier: Self) {
        self.dead_ends.splice(..0, earlier.dead_ends);
        self.causes.splice(..0, earlier.causes);
    }
}

fn quote(sentences: &[(&str, Cues)], range: std::ops::Range<usize>) -> String {
    let chosen = sentences.iter().take(range.end).skip(range.start).map(|(sentence, _)| *sentence);
    text::one_line(&chosen.collect::<Vec<_>>().join(" "), QUOTE_LIMIT)
}
