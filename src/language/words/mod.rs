//! Sentences, and how likely each is to bind later work. A weight only ranks: it never makes a rule.

mod cues;
mod split;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use cues::Cues;
pub use split::{Span, is_list_item, is_question, split};

/// From 0 to 100.
pub type Weight = u8;

pub const PASTED: Weight = 0;
/// "go on", "thanks".
pub const FILLER: Weight = 5;
/// A statement with no cue: in a language with no cues of ours, any statement.
pub const PLAIN: Weight = 62;
/// From here up a sentence reads like a constraint, a preference or a decision.
pub const CUED: Weight = 70;

/// A sentence of a prompt: its byte range and its weight.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sentence(usize, usize, pub Weight);

impl Sentence {
    pub fn new(range: Range<usize>, weight: Weight) -> Self {
        Self(range.start, range.end, weight)
    }

    pub fn range(self) -> Range<usize> {
        self.0..self.1
    }

    pub fn weight(self) -> Weight {
        self.2
    }
}

/// People type little. Past this many bytes of prose, the middle of a prompt was probably pasted.
const TYPED_BYTES: usize = 1500;
/// What they type around a paste is at its ends.
const EDGE_BYTES: usize = 300;

pub fn weigh(prompt: &str) -> Vec<Sentence> {
    let spans = join_interjections(prompt, split(prompt));
    let pasted = || spans.iter().filter(|span| span.is_pasted).map(|span| &span.range);
    let is_long = prompt.len() > TYPED_BYTES;
    let is_log = is_long && pasted().map(Range::len).sum::<usize>() * 4 > prompt.len();
    let head = pasted().next().map_or(EDGE_BYTES, |first| first.start.min(2 * EDGE_BYTES));
    let tail = pasted()
        .next_back()
        .map_or(0, |last| last.end)
        .max(prompt.len().saturating_sub(EDGE_BYTES));
    let weigh_span = |Span { range, is_pasted }: &Span| {
        let is_typed = !is_long || range.start < head || range.end > tail;
        let weight = match weight_of(&prompt[range.clone()]) {
            _ if *is_pasted => PASTED,
            weight if is_typed => weight,
            // A log has sentences too, and they are nobody's wish.
            weight if is_log => {
                if weight >= CUED {
                    weight / 2 + 12
                } else {
                    PASTED
                }
            }
            weight if weight >= CUED => weight - 14,
            weight => weight / 2,
        };
        Sentence::new(range.clone(), weight)
    };
    spans.iter().map(weigh_span).collect()
}

/// "No." or "Right." belongs with the sentence that it leads into.
fn join_interjections(prompt: &str, spans: Vec<Span>) -> Vec<Span> {
    let mut joined: Vec<Span> = Vec::with_capacity(spans.len());
    let is_interjection = |span: &Span| {
        let text = &prompt[span.range.clone()];
        !span.is_pasted && text.len() < 12 && !text.contains(' ')
    };
    for mut span in spans {
        if let Some(lead) = joined.pop_if(|last| !span.is_pasted && is_interjection(last)) {
            span.range.start = lead.range.start;
        }
        joined.push(span);
    }
    joined
}

fn weight_of(sentence: &str) -> Weight {
    let cues = Cues::of(sentence);
    let weight = match (is_question(sentence), cues.binds, cues.prefers) {
        _ if cues.is_filler || cues.is_assent => return FILLER,
        (false, true, _) => 88,
        (false, false, true) => 80,
        (false, false, false) if cues.hints => 76,
        // "Can we keep the old name?" asks for as much as it would without the question mark.
        (true, true, _) => 66,
        (true, false, true) => 54,
        (true, false, false) if cues.hints => 46,
        (true, false, false) => 36,
        (false, false, false) => PLAIN,
    };
    // "It doesn't work" has the words of a prohibition and is a report.
    let report = if cues.reports { 14 } else { 0 };
    // Of two alike, the shorter leaves room for a third.
    let length = (sentence.chars().count() / 50).min(6) as Weight;
    weight - report - length
}

/// Whether a prompt only tells the agent to carry on, agrees, or thanks it.
pub fn is_acknowledgement(prompt: &str) -> bool {
    prompt.len() < 80 && {
        let cues = Cues::of(prompt);
        cues.is_filler || cues.is_assent
    }
}

/// Too short to mean much without what came before: "option 2", "the second".
pub fn is_terse(prompt: &str) -> bool {
    prompt.len() < 16 && prompt.split_whitespace().count() <= 2
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weights(prompt: &str) -> Vec<Weight> {
        weigh(prompt).into_iter().map(Sentence::weight).collect()
    }

    #[test]
    fn constraints_outrank_requests_and_requests_questions_in_many_languages() {
        for prompt in [
            "Leave the schema alone. Add a search box. Where is the router?",
            "Fass niemals das Schema an. Baue ein Suchfeld ein. Wo ist der Router?",
            "Ne touche jamais au schéma. Ajoute un champ de recherche. Où est le routeur ?",
            "Нельзя менять схему. Добавь поле поиска. Где роутер?",
            "スキーマは変更しないで。検索欄を追加。ルーターはどこ？",
            "不要修改数据库结构。添加搜索框。路由在哪里？",
        ] {
            let weights = weights(prompt);
            assert!(
                weights.len() == 3 && weights.is_sorted_by(|a, b| a > b),
                "{prompt}: {weights:?}"
            );
        }
    }

    #[test]
    fn a_pasted_log_weighs_nothing_whatever_its_words() {
        let prompt = "it fails:\n```\nyou must never do this\n```\n    at run (src/a.js:10:5)\nkeep the API as it is";
        let weights = weights(prompt);
        assert_eq!(weights[1], PASTED);
        assert!(weights.len() == 3 && weights[2] >= CUED, "{weights:?}");
    }

    #[test]
    fn going_on_is_no_request() {
        for prompt in [
            "go on",
            "Yes please!",
            "ok thanks",
            "weiter",
            "sí, continúa",
            "继续",
            "続けて",
            "Sounds good, go for it",
            "続きをお願いします",
            "👍",
        ] {
            assert!(is_acknowledgement(prompt), "{prompt}");
        }
        for prompt in ["go on with the parser", "no", "yes, but keep v1", "fix it", "继续写测试"]
        {
            assert!(!is_acknowledgement(prompt), "{prompt}");
        }
    }
}
