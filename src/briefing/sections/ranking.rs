//! Adjusts the weight of each of the user's sentences by what was said and done around it.

use std::collections::{HashMap, HashSet};

use crate::language::priority::{self, CUED, FINISHED_PENALTY, PLAIN, Priority, SPARE, STATEMENT};
use crate::language::words::Cues;
use crate::recap::{Recap, Request};

/// How many later sentences can take on a constraint's priority. A subject that comes up more often
/// is the work itself, not a reversal of the constraint.
const MAX_RELATED_SENTENCES: usize = 3;

/// For each request, each sentence's priority.
pub fn priorities(recap: &Recap) -> Vec<Vec<Priority>> {
    let summary = recap.fresh_summary.as_deref().unwrap_or_default();
    let requests = &recap.requests.all;
    let mut subjects = Subjects::default();
    let mut all: Vec<Vec<Priority>> = Vec::new();
    for request in requests {
        let of_sentence = |(at, (sentence, weight)): (usize, (&str, Priority))| {
            let own = discount_finished(request, at, sentence, weight);
            let priority = own.max(subjects.inherited(sentence, own));
            let is_quoted = weight > STATEMENT && sentence.len() > 12 && summary.contains(sentence);
            if is_quoted { priority - priority::IN_SUMMARY_PENALTY } else { priority }
        };
        let mut priorities: Vec<_> =
            request.sentence_texts().enumerate().map(of_sentence).collect();
        if request.question.is_some() && request.is_acknowledgement() {
            priorities.fill(priority::EARLIER_ACKNOWLEDGEMENT);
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

/// Lowers the sentences of a request that led to edits, as it has mostly been dealt with.
/// Constraints keep their weight, but an opening such as "X is not shown" is a bug report.
fn discount_finished(request: &Request, at: usize, sentence: &str, weight: Priority) -> Priority {
    let only_hints = || {
        let cues = Cues::of(sentence);
        !cues.binds && !cues.prefers
    };
    match weight {
        _ if !request.led_to_edits => weight,
        _ if (STATEMENT..CUED).contains(&weight) => weight - FINISHED_PENALTY,
        _ if weight >= CUED && at == 0 && only_hints() => PLAIN - FINISHED_PENALTY,
        _ => weight,
    }
}

/// The constraints seen so far. A later statement on the same subject may take one back, so it gets
/// the same priority: the constraint must not be shown without it.
#[derive(Default)]
struct Subjects {
    constraints: Vec<Constraint>,
    /// For each long word, the latest constraint that has it.
    by_word: HashMap<String, usize>,
}

struct Constraint {
    weight: Priority,
    words: usize,
    related: usize,
}

impl Subjects {
    /// The highest priority among earlier constraints that share words with this sentence. Also
    /// remembers the sentence if it is a constraint itself.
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
            if is_related
                && constraint.related < MAX_RELATED_SENTENCES
                && constraint.weight > weight
            {
                constraint.related += 1;
                inherited = inherited.max(constraint.weight);
            }
        }
        if weight >= CUED {
            let number = self.constraints.len();
            self.constraints.push(Constraint { weight, words: words.len(), related: 0 });
            self.by_word.extend(words.into_iter().map(|word| (word.to_owned(), number)));
        }
        inherited
    }
}
