//! From text to terms. Indexing, matching and highlighting all split text here, so they agree.

use std::collections::BTreeSet;
use std::ops::Range;

use rust_stemmers::Algorithm;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use super::function_words::LANGUAGES;
pub use super::function_words::Language;
use super::stems;

/// Terms are cut to this length. Longer words are digests or encoded data, and their start is
/// enough to tell them apart.
const TERM_BYTES: usize = 40;
/// Begins a stem in a language other than English that is written in Latin letters. It keeps them
/// apart from English words, which those stemmers would confuse: "state" and "static".
const FOREIGN: &str = "x__";

/// A word, one part of a `camelCase` word, or one character of a script written without spaces.
pub struct Token {
    /// Its byte range in the original text.
    pub source: Range<usize>,
    term: Range<usize>,
    /// On the first part of a `camelCase` word: the whole word's term, and how many parts it has.
    whole: Option<(Range<usize>, usize)>,
    /// A second term, if the text is in another language than English.
    foreign: Option<Range<usize>>,
}

/// A text split into tokens. Each has a term: its lower-case, unaccented and stemmed form.
#[derive(Default)]
pub struct Words {
    /// Every term, with a space after each.
    pub terms: String,
    pub tokens: Vec<Token>,
}

impl Words {
    pub fn of(text: &str) -> Self {
        let mut words = Self::default();
        let algorithm = Language::of(text).algorithm();
        for word in spans(text) {
            let first = words.tokens.len();
            let mut start = word.start;
            for end in
                camel_case_breaks(&text[word.clone()]).map(|at| word.start + at).chain([word.end])
            {
                let term = words.add_term(&text[start..end]);
                let foreign = algorithm.and_then(|each| foreign_term(each, &text[start..end]));
                let foreign = foreign.map(|term| words.add_finished_term(&term));
                words.tokens.push(Token { source: start..end, term, whole: None, foreign });
                start = end;
            }
            let parts = words.tokens.len() - first;
            if parts > 1 {
                words.tokens[first].whole = Some((words.add_term(&text[word]), parts));
            }
        }
        words
    }

    /// The term of the token with this index.
    pub fn term(&self, at: usize) -> Option<&str> {
        self.tokens.get(at).map(|token| &self.terms[token.term.clone()])
    }

    /// The token's stem in the text's language, if that is one that [`foreign_terms`] covers.
    pub fn foreign_term(&self, at: usize) -> Option<&str> {
        self.tokens.get(at)?.foreign.clone().map(|term| &self.terms[term])
    }

    /// The whole word that begins at this token, and the token after it.
    pub fn whole(&self, at: usize) -> Option<(&str, usize)> {
        let token = self.tokens.get(at)?;
        let (term, parts) = token.whole.clone().unwrap_or((token.term.clone(), 1));
        Some((&self.terms[term], at + parts))
    }

    fn add_term(&mut self, word: &str) -> Range<usize> {
        let start = self.terms.len();
        match stems::algorithm_by_script(word).filter(|_| is_inflectable(word)) {
            Some(algorithm) => fold(&stems::snowball(algorithm, word), &mut self.terms),
            None => fold(word, &mut self.terms),
        }
        let (length, ending) = stems::english(&self.terms[start..]);
        self.terms.truncate(start + length);
        self.terms.push_str(ending);
        self.terms.push(' ');
        start..self.terms.len() - 1
    }

    fn add_finished_term(&mut self, term: &str) -> Range<usize> {
        let start = self.terms.len();
        self.terms.extend([term, " "]);
        start..start + term.len()
    }
}

/// A word's stems in every language that is written in Latin letters, but English. A query is too
/// short to show its language, so it asks for all of them.
pub fn foreign_terms(word: &str) -> Vec<String> {
    let terms = LANGUAGES[1..].iter().filter_map(|(algorithm, _)| foreign_term(*algorithm, word));
    Vec::from_iter(BTreeSet::from_iter(terms))
}

fn foreign_term(algorithm: Algorithm, word: &str) -> Option<String> {
    let is_latin = word.starts_with(|c| c < '\u{250}');
    (is_latin && is_inflectable(word)).then(|| {
        let mut term = FOREIGN.to_owned();
        fold(&stems::snowball(algorithm, word), &mut term);
        term
    })
}

fn is_inflectable(word: &str) -> bool {
    (4..=2 * TERM_BYTES).contains(&word.len()) && !word.contains(|c: char| c.is_numeric())
}

/// Appends the word in lower case and without accents.
fn fold(word: &str, to: &mut String) {
    let start = to.len();
    if word.is_ascii() {
        to.push_str(&word[..word.len().min(TERM_BYTES)]);
        return to[start..].make_ascii_lowercase();
    }
    for original in word.chars() {
        if to.len() - start >= TERM_BYTES {
            break;
        }
        decompose_compatible(original, |plain| {
            for c in plain.to_lowercase() {
                match c {
                    '\u{300}'..='\u{36f}' | '\u{fe00}'..='\u{fe0f}' => {}
                    'ß' => to.push_str("ss"),
                    'æ' => to.push_str("ae"),
                    'œ' => to.push_str("oe"),
                    'ø' => to.push('o'),
                    'ł' => to.push('l'),
                    'đ' => to.push('d'),
                    'ı' => to.push('i'),
                    'ς' => to.push('σ'),
                    _ if c.is_ascii() && !c.is_ascii_alphanumeric() => {}
                    _ => to.push(c),
                }
            }
        });
    }
    if to.len() == start {
        to.push_str(word);
    }
}

/// The byte range of each word.
fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = chars.find(|&(_, c)| c.is_alphanumeric() || stands_alone(c))?;
        let is_alone = stands_alone(first);
        let continues_word = |&(_, c): &(usize, char)| {
            if c.is_ascii() {
                !is_alone && c.is_ascii_alphanumeric()
            } else {
                is_attached(c) || !is_alone && c.is_alphanumeric() && !stands_alone(c)
            }
        };
        while chars.next_if(continues_word).is_some() {}
        Some(start..chars.peek().map_or(text.len(), |&(at, _)| at))
    })
}

/// Where the second and later parts of `camelCase`, `HTTPServer` or `utf8Decode` begin.
fn camel_case_breaks(word: &str) -> impl Iterator<Item = usize> {
    let bytes = word.as_bytes();
    // A very long word is encoded data, whose capitals are not word boundaries.
    let end = if bytes.len() > 2 * TERM_BYTES { 0 } else { bytes.len() };
    (1..end).filter(move |&at| {
        let before = bytes[at - 1];
        let begins_word = || {
            let after = bytes.get(at + 1..at + 3);
            after.is_some_and(|after| after.iter().all(u8::is_ascii_lowercase))
        };
        bytes[at].is_ascii_uppercase() && (before.is_ascii_lowercase() || begins_word())
    })
}

/// Scripts written without spaces, Korean with its attached particles, and emoji.
fn stands_alone(c: char) -> bool {
    match c {
        ..'\u{e00}' => false,
        '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}' => true,
        '\u{e00}'..='\u{eff}'
        | '\u{1000}'..='\u{109f}'
        | '\u{1100}'..='\u{11ff}'
        | '\u{1780}'..='\u{17ff}'
        | '\u{2e80}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7ff}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ffdc}'
        | '\u{20000}'..='\u{3ffff}' => c.is_alphanumeric(),
        _ => false,
    }
}

/// Accents, the vowel and end of a decomposed Korean syllable, and half-width voicing marks.
fn is_attached(c: char) -> bool {
    is_combining_mark(c) || matches!(c, '\u{1160}'..='\u{11ff}' | '\u{ff9e}' | '\u{ff9f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> String {
        Words::of(text).terms
    }

    #[test]
    fn identifiers_split_and_keep_their_whole() {
        assert_eq!(terms("src/max_len.rs"), "src max len rs ");
        assert_eq!(terms("toHTTPServer URLs"), "to http server tohttpserver url ");
    }

    #[test]
    fn spellings_of_one_word_share_a_term() {
        for same in [
            ["Café", "cafe\u{301}", "ＣＡＦＥ"],
            ["Straße", "STRASSE", "strasse"],
            ["retry", "retries", "retried"],
            ["commit", "committed", "committing"],
            ["cache", "caches", "cached"],
            ["class", "classes", "Class"],
            ["таблица", "Таблицу", "таблицами"],
            ["отчёт", "отчеты", "ОТЧЁТОМ"],
            ["αρχείο", "αρχεία", "αρχείων"],
            ["ガ", "カ\u{3099}", "ｶﾞ"],
            ["한", "\u{1112}\u{1161}\u{11ab}", "한"],
        ] {
            assert_eq!(same.map(terms), [same[0]; 3].map(terms));
        }
        assert_eq!(terms("string notes noting not used"), "string note note not use ");
    }

    #[test]
    fn unspaced_scripts_split_into_characters() {
        assert_eq!(terms("修复bug了。"), "修 复 bug 了 ");
    }
}
