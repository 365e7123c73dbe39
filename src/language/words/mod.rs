//! Splits a prompt into sentences and weighs each by how likely it is to apply to later work. A
//! weight only ranks: it never makes a sentence a rule.

mod cues;
mod lasting;
mod lists;
pub mod message;
mod reply;
mod split;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::priority::{self, CUED, FILLER, PASTED, Priority};
pub use cues::Cues;
pub use lasting::Force;
pub use reply::{Referent, ReferentKind, named_options};
pub use split::{Span, is_list_item, is_question, split};

/// A sentence of a prompt: its byte range and its weight.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sentence(usize, usize, pub Priority);

impl Sentence {
    pub fn new(range: Range<usize>, weight: Priority) -> Self {
        Self(range.start, range.end, weight)
    }

    pub fn range(self) -> Range<usize> {
        self.0..self.1
    }

    pub fn weight(self) -> Priority {
        self.2
    }
}

/// People type little. Past this many bytes of prose, the middle of a prompt was probably pasted.
const TYPED_BYTES: usize = 1500;
/// What a user types around a paste is within about this many bytes of the start or the end.
const EDGE_BYTES: usize = 300;

/// A prompt's sentences, each weighed by its cue words and by whether it seems typed or pasted.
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
            // Sentences inside a pasted log are not the user's wishes.
            weight if is_log && weight >= CUED => weight.half() + priority::CUED_IN_LOG_BONUS,
            _ if is_log => PASTED,
            weight if weight >= CUED => weight - priority::MID_PROMPT_PENALTY,
            weight => weight.half(),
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

fn weight_of(sentence: &str) -> Priority {
    let cues = Cues::of(sentence);
    let weight = match (is_question(sentence), cues.binds, cues.prefers) {
        _ if cues.is_acknowledgement => return FILLER,
        (false, true, _) => priority::CONSTRAINT,
        (false, false, true) => priority::PREFERENCE,
        (false, false, false) if cues.hints => priority::QUALIFIED,
        (true, true, _) => priority::CONSTRAINT_QUESTION,
        (true, false, true) => priority::PREFERENCE_QUESTION,
        (true, false, false) if cues.hints => priority::QUALIFIED_QUESTION,
        (true, false, false) => priority::QUESTION,
        (false, false, false) => priority::PLAIN,
    };
    let weight = weight - priority::length_penalty(sentence.chars().count());
    if cues.reports { weight - priority::REPORT_PENALTY } else { weight }
}

/// Whether a prompt only tells the agent to carry on, agrees, or thanks it.
pub fn is_acknowledgement(prompt: &str) -> bool {
    prompt.len() < 80 && Cues::of(prompt).is_acknowledgement
}

/// Whether a sentence opens with a word that stands for something in the sentence before.
pub fn points_back(sentence: &str) -> bool {
    let first = sentence.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    lists::POINTS_BACK.split(' ').any(|word| word.eq_ignore_ascii_case(first))
}

/// Too short to mean much without what came before: "option 2", "the second".
pub fn is_terse(prompt: &str) -> bool {
    prompt.len() < 16 && prompt.split_whitespace().count() <= 2
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weights(prompt: &str) -> Vec<Priority> {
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
