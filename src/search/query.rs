//! What was typed, as phrases to look for. Any text is a query: there is no syntax to get wrong.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::phrase::QueryPhrase;
use crate::event::{Kind, Seq};
use crate::language::terms::{Language, Words};
use crate::store::{Store, ThreadPosition};
use crate::util::{Result, Time};

/// Further phrases are ignored, as this many already identify an event. Each has a bit in a `u64`.
const MAX_PHRASES: usize = 64;
/// Up to this many words are keywords, all of which are wanted. More make a sentence.
const MAX_KEYWORDS: usize = 3;
/// A longer run of characters in a script without spaces is a sentence, not a word.
const MAX_UNSPACED_WORD: usize = 6;
const QUESTION_WORDS: &str = "did how what when where which who why";
/// Words by which a question refers to a conversation. The conversation itself seldom has them.
const ASKING_WORDS: &str = "agree agreed choose chose decide decided decision discuss discussed settle settled talk talked";

/// What differs between two sightings of one error. The first group is what to keep of it.
static INCIDENTAL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let position_in_file = r"(\.[a-z]\w*)(?:(?::\d+)+\b|\(\d+,\d+\))";
    let duration = r"\b(?:\d+[hm])*\d+(?:\.\d+)? ?(?:[mnuµ]?s|secs?|seconds)\b";
    let others = r"\b(?:line|column|pid)[ =:]\d+|\b0x[0-9a-f]{6,}|[\d-]*T?\d\d:\d\d:\d\d[\d.]*Z?";
    Regex::new(&format!("(?i){position_in_file}|{duration}|{others}")).ok()
});

#[derive(Debug, Clone)]
pub struct Query {
    pub(super) phrases: Vec<QueryPhrase>,
    pub(super) typed: String,
    /// A sentence or a pasted message, whose answer need not have every word.
    pub(super) is_sentence: bool,
    /// A question may have only one word that says what it is about.
    pub(super) is_question: bool,
    /// An event that is never a result.
    pub(super) excluded: Option<Seq>,
}

impl Query {
    pub fn parse(typed: &str) -> Self {
        let mut texts = split(typed, true);
        if texts.is_empty() {
            texts = split(typed, false);
        }
        let is_opening =
            |(text, is_quoted): &(String, bool)| !is_quoted && is_in(QUESTION_WORDS, text);
        let is_question = texts.len() > 1
            && (typed.trim_end().ends_with(['?', '？']) || texts.first().is_some_and(is_opening));
        let is_sentence = is_question || texts.len() > MAX_KEYWORDS;
        let language = Language::of(typed);
        let says_nothing = |(text, is_quoted): &(String, bool)| {
            let is_empty =
                |word| language.has_function_word(word) || is_question && is_in(ASKING_WORDS, word);
            let word = text.trim_matches(|c: char| !c.is_alphanumeric());
            !is_quoted && word.split(['\'', '’']).all(is_empty)
        };
        if is_sentence && !texts.iter().all(says_nothing) {
            texts.retain(|text| !says_nothing(text));
        }
        let mut phrases: Vec<QueryPhrase> = Vec::new();
        for phrase in texts.iter().map(|(text, is_quoted)| QueryPhrase::parse(text, *is_quoted)) {
            if phrases.iter().all(|known| !known.has_same_words(&phrase)) {
                phrases.push(phrase);
            }
            if phrases.len() == MAX_PHRASES {
                break;
            }
        }
        let typed = typed.trim().trim_matches('"').to_owned();
        Self { phrases, typed, is_sentence, is_question, excluded: None }
    }

    /// A query that is still being typed: unless a space follows it, its last word is a beginning.
    pub fn partial(typed: &str) -> Self {
        let mut query = Self::parse(typed);
        if typed.ends_with(char::is_alphanumeric) {
            let has_others = query.phrases.len() > 1;
            let is_too_short = |last: &mut QueryPhrase| !last.widen() && !last.is_exact();
            // A letter or two would only empty the list until the next key.
            query.phrases.pop_if(|last| is_too_short(last) && last.length() == 1 && has_others);
        }
        query
    }

    /// Leaves out the prompt that the agent of this session is answering. The query was made from
    /// its words, so it would always come first.
    pub fn asked_by_agent(mut self, store: &Store, session: Option<&str>) -> Result<Self> {
        let Some(session) = session else { return Ok(self) };
        let now = ThreadPosition { session, agent: None, seq: Seq::MAX, time: Time::MAX_UTC };
        let last = store.before(now, &[Kind::PromptSubmitted, Kind::TurnEnded], 1)?.pop();
        self.excluded = last.filter(|last| last.kind == Kind::PromptSubmitted).map(|last| last.seq);
        Ok(self)
    }

    /// The same query with its words taken as prefixes, or `None` if that changes nothing.
    pub(super) fn as_prefixes(&self) -> Option<Self> {
        let mut wider = self.clone();
        let widened = wider.phrases.iter_mut().map(QueryPhrase::widen).filter(|done| *done).count();
        (widened > 0).then_some(wider)
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// The text of each phrase, and whether it was in quotation marks.
fn split(typed: &str, drops_incidental: bool) -> Vec<(String, bool)> {
    let mut texts = Vec::new();
    for (piece, is_quoted) in typed.split(['"', '“', '”']).zip([false, true].into_iter().cycle())
    {
        if is_quoted {
            texts.push((piece.to_owned(), true));
            continue;
        }
        let has_digit = drops_incidental && piece.contains(|c: char| c.is_ascii_digit());
        let incidental = has_digit.then(|| INCIDENTAL.as_ref()).flatten();
        let piece = incidental.map_or(piece.into(), |pattern| pattern.replace_all(piece, "$1 "));
        texts.extend(piece.split_whitespace().flat_map(unquoted).map(|text| (text, false)));
    }
    texts.retain(|(text, _)| !Words::of(text).tokens.is_empty());
    texts
}

/// The phrases in a run of text without spaces. A sentence in Chinese or Japanese gives each pair of
/// neighbouring characters, as most of their words are two long.
fn unquoted(text: &str) -> Vec<String> {
    let tokens = Words::of(text).tokens;
    let sources: Vec<_> = tokens.iter().map(|token| &text[token.source.clone()]).collect();
    let is_character = |source: &str| !source.is_ascii() && source.chars().count() == 1;
    if sources.iter().filter(|source| is_character(source)).count() <= MAX_UNSPACED_WORD {
        let owner = text.strip_suffix("'s").or(text.strip_suffix("’s"));
        return vec![owner.unwrap_or(text).to_owned()];
    }
    let runs = sources.chunk_by(|one, next| is_character(one) == is_character(next));
    let phrases = runs.flat_map(|run| match run {
        [first, _, ..] if is_character(first) => run.windows(2).map(<[_]>::concat).collect(),
        _ => vec![run.join(" ")],
    });
    phrases.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_same(one: &str, other: &str) {
        let phrases = |typed| format!("{:?}", Query::parse(typed).phrases);
        assert_eq!(phrases(one), phrases(other), "{one}");
    }

    #[test]
    fn a_sentence_loses_its_small_words_and_keywords_do_not() {
        assert_same("What did we decide about the queue's size?", "queue size");
        assert_same("¿Por qué falla la cola de pagos?", "falla cola pagos");
        assert_same("почему мы убрали кэш", "убрали кэш");
        assert_same("为什么登录总失败", "为什 什么 么登 登录 录总 总失 失败");
        assert_eq!(Query::parse("not found").phrases.len(), 2);
        assert_eq!(Query::parse("what is this for?").phrases.len(), 4);
    }

    #[test]
    fn an_error_loses_what_differs_each_time() {
        for (pasted, kept) in [
            ("FAIL: TestUpload (1m0.37s)", "FAIL TestUpload"),
            ("src/a.rs:12:5: unused import", "src/a.rs unused import"),
            ("app.ts(3,14): error TS2304", "app.ts error TS2304"),
            ("2026-03-01T14:30:07.5Z pid=88 SIGSEGV 0x7ffe01ab", "SIGSEGV"),
            ("line 40: timeout 5003 ms", "timeout"),
        ] {
            assert_same(pasted, kept);
        }
        for meant in ["30s", "localhost:8080", "0.3.0", "404"] {
            assert!(
                Query::parse(meant).phrases[0].has_same_words(&QueryPhrase::parse(meant, false))
            );
        }
    }
}
