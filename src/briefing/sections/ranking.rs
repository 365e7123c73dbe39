//! How firmly each of the user's sentences is kept, given all that was said and done around it.

use std::collections::{HashMap, HashSet};

use crate::briefing::entry::{Priority, SPARE};
use crate::language::words::{CUED, Cues, PLAIN};
use crate::recap::{Recap, Request};

/// From here up a sentence states something, rather than asking.
pub const STATEMENT: Priority = PLAIN - 20;
/// A plain request that was carried out.
pub const FINISHED: Priority = 6;
/// The host's summary has the sentence word for word.
const ALREADY_QUOTED: Priority = 20;
/// A subject that keeps coming up is the work itself, and no reversal.
const MOST_HEIRS: usize = 3;

/// For each request, each sentence's priority.
pub fn priorities(recap: &Recap) -> Vec<Vec<Priority>> {
    let summary = recap.fresh_summary.as_deref().unwrap_or_default();
    let requests = &recap.requests.all;
    let mut subjects = Subjects::default();
    let mut all: Vec<Vec<Priority>> = Vec::new();
    for request in requests {
        let of_sentence = |(at, (sentence, weight)): (usize, (&str, Priority))| {
            let own = once_done(request, at, sentence, weight);
            let priority = own.max(subjects.inherited(sentence, own));
            let is_quoted = weight > STATEMENT && sentence.len() > 12 && summary.contains(sentence);
            if is_quoted { priority - ALREADY_QUOTED } else { priority }
        };
        let mut priorities: Vec<_> =
            request.sentence_texts().enumerate().map(of_sentence).collect();
        if request.question.is_some() && request.is_acknowledgement() {
            priorities.fill(STATEMENT - 12);
        }
        all.push(priorities);
    }
    // Of a sentence that was said twice, the later counts. Two replies may answer two questions.
    let mut seen = HashSet::new();
    for (request, priorities) in requests.iter().zip(&mut all).rev() {
        for ((sentence, _), priority) in request.sentence_texts().zip(priorities) {
            if request.question.is_none() && !seen.insert(sentence) {
                *priority = SPARE;
            }
        }
    }
    all
}

/// What led to edits has mostly been dealt with. That includes a prompt that opens with
/// "X is not shown", whose "not" only reports.
fn once_done(request: &Request, at: usize, sentence: &str, weight: Priority) -> Priority {
    let only_hints = || {
        let cues = Cues::of(sentence);
        !cues.binds && !cues.prefers
    };
    match weight {
        _ if !request.led_to_edits => weight,
        STATEMENT..CUED => weight - FINISHED,
        CUED.. if at == 0 && only_hints() => PLAIN - FINISHED,
        _ => weight,
    }
}

/// A later statement about a constraint's subject may take it back, so it is kept as firmly.
#[derive(Default)]
struct Subjects {
    constraints: Vec<Constraint>,
    /// For each long word, the latest constraint that has it.
    by_word: HashMap<String, usize>,
}

struct Constraint {
    weight: Priority,
    words: usize,
    heirs: usize,
}

impl Subjects {
    fn inherited(&mut self, sentence: &str, weight: Priority) -> Priority {
        if weight < STATEMENT {
            return SPARE;
        }
        let lower = sentence.to_lowercase();
        let mut words: Vec<&str> =
            lower.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() >= 5).collect();
        words.sort_unstable();
        words.dedup();
        let mut shared: Vec<_> =
            words.iter().filter_map(|word| self.by_word.get(*word).copied()).collect();
        shared.sort_unstable();
        let mut inherited = SPARE;
        for same in shared.chunk_by(|a, b| a == b) {
            let constraint = &mut self.constraints[same[0]];
            // Two words in common, or one if that is much of what either sentence says.
            let is_related = same.len() >= 2 || words.len().min(constraint.words) <= 3;
            if is_related && constraint.heirs < MOST_HEIRS && constraint.weight > weight {
                constraint.heirs += 1;
                inherited = inherited.max(constraint.weight);
            }
        }
        if weight >= CUED {
            let number = self.constraints.len();
            self.constraints.push(Constraint { weight, words: words.len(), heirs: 0 });
            self.by_word.extend(words.into_iter().map(|word| (word.to_owned(), number)));
        }
        inherited
    }
}
