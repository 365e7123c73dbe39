//! Whether a sentence of the user's still says something once its turn is over.

use super::{Cues, is_question};

/// A longer prompt often quotes a review or an issue, whose sentences describe and do not direct.
const TYPED_BYTES: usize = 320;
/// A statement of fewer bytes, such as "that was it", says nothing without its context.
const MIN_STATEMENT_BYTES: usize = 20;

/// How firmly a sentence applies to later work. It only selects: it never makes a sentence a rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    /// A question, a report of a fault, or a request for one piece of work.
    Passing,
    /// A fact or a correction with no cue word, as is every sentence in a language without cues.
    Statement,
    /// It has a weak cue such as "should", which a description of one task has too.
    Wish,
    Decision,
    Constraint,
}

impl Force {
    /// `prompt_bytes` is the length of the whole prompt that the sentence stands in.
    pub fn of(sentence: &str, cues: &Cues, prompt_bytes: usize) -> Self {
        let is_short = prompt_bytes <= TYPED_BYTES;
        // "stop" and a slash command direct only the moment.
        let is_one_word = sentence.is_ascii() && !sentence.contains(' ');
        if cues.is_acknowledgement || cues.is_chore || is_one_word {
            Self::Passing
        } else if is_question(sentence) || (cues.asks && !cues.commands) {
            // "Can we keep the old name?" is a wish, and "why do we keep it?" is not.
            let is_wish = cues.is_personal && !cues.asks && !cues.sets_task && !cues.doubts;
            match is_wish && (cues.commands || cues.opens_with_preference) {
                _ if cues.supposes => Self::Passing,
                true => Self::Decision,
                false if cues.has_rider && cues.is_personal && !cues.asks => Self::Statement,
                false => Self::Passing,
            }
        } else if cues.commands {
            Self::Constraint
        } else if cues.doubts || !(is_short || cues.is_personal || cues.opens_with_preference) {
            Self::Passing
        } else if cues.binds && (cues.is_personal || !cues.reports) {
            match (is_short, cues.is_absolute || (cues.negates && !cues.reports)) {
                (true, true) => Self::Constraint,
                (true, false) if !cues.reports => Self::Decision,
                _ if cues.is_absolute => Self::Decision,
                _ => Self::Wish,
            }
        } else if (cues.retracts && !cues.sets_task) || cues.opens_with_preference {
            Self::Decision
        } else if cues.has_rider && cues.sets_task && is_short {
            Self::Statement
        } else if cues.reports || cues.sets_task {
            Self::Passing
        } else if cues.prefers {
            Self::Wish
        } else if is_short && sentence.len() >= MIN_STATEMENT_BYTES && !cues.is_first_person {
            Self::Statement
        } else {
            Self::Passing
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn force(sentence: &str, prompt_bytes: usize) -> Force {
        Force::of(sentence, &Cues::of(sentence), prompt_bytes)
    }

    #[test]
    fn what_lasts_is_told_from_what_passes() {
        for (sentence, expected) in [
            ("Add the field, but keep the old column.", Force::Constraint),
            ("Never commit while tests are failing.", Force::Constraint),
            ("can we use the shared client here?", Force::Decision),
            ("Dates should be in UTC.", Force::Wish),
            ("Staging shares its database with the demo.", Force::Statement),
            ("Tuotantokanta on jaettu muiden kanssa.", Force::Statement),
            ("let's add a footer to the page", Force::Passing),
            ("why do we only cache the first page", Force::Passing),
            ("I don't see the button.", Force::Passing),
            ("the upload still fails on big files", Force::Passing),
            ("commit and push these changes", Force::Passing),
        ] {
            assert_eq!(force(sentence, sentence.len()), expected, "{sentence}");
        }
    }

    #[test]
    fn a_quoted_review_describes_and_its_sender_directs() {
        assert_eq!(force("The loop only visits the first shard.", 900), Force::Passing);
        assert_eq!(force("Leave the shard count as it is.", 900), Force::Constraint);
    }
}
