//! One thing to look for: how the index is asked for it, and where it stands in a text.

use std::ops::Range;

use chrono::{DateTime, TimeDelta};

use super::document;
use crate::event::{Breadcrumb, Event};
use crate::language::terms::{self, Words};
use crate::util::Time;

/// How many of a phrase's words the index is asked for. All are checked in the text.
const MAX_INDEX_WORDS: usize = 24;
/// A shorter beginning would match too many words to mean anything.
const MIN_PREFIX_CHARS: usize = 3;
/// What must be left of a word without its last vowels.
const MIN_ROOT_CHARS: usize = 4;

/// Words that must stand together: `"a quotation"`, `a/path.rs`, `an_identifier`, or just one.
#[derive(Debug, Clone)]
pub(super) struct QueryPhrase {
    words: Vec<Word>,
    /// Whether its last word matches as a prefix.
    pub is_prefix: bool,
    is_quoted: bool,
    /// The ways to read it as a breadcrumb. An event matches if it has every part of one of them.
    breadcrumbs: Vec<Vec<QueryPart>>,
}

#[derive(Debug, Clone, PartialEq)]
struct Word {
    whole: String,
    parts: Vec<String>,
    /// Its stems in other languages.
    foreign: Vec<String>,
}

#[derive(Debug, Clone)]
enum QueryPart {
    Session(String),
    Cycle(u32),
    Commit(String),
    Prompt(String),
    Second(Time),
}

impl QueryPhrase {
    pub fn parse(text: &str, is_quoted: bool) -> Self {
        let split = Words::of(text);
        let (mut words, mut at) = (Vec::new(), 0);
        while let Some((whole, next)) = split.whole(at) {
            let parts = (at..next).filter_map(|part| split.term(part)).map(Into::into).collect();
            let source = &text[split.tokens[at].source.clone()];
            let foreign = if next == at + 1 { terms::foreign_terms(source) } else { Vec::new() };
            words.push(Word { whole: whole.into(), parts, foreign });
            at = next;
        }
        Self { words, is_prefix: text.ends_with('*'), is_quoted, breadcrumbs: breadcrumbs(text) }
    }

    /// How many words it has, counting each part of an identifier.
    pub fn length(&self) -> usize {
        self.words.iter().map(|word| word.parts.len()).sum()
    }

    pub fn has_same_words(&self, other: &Self) -> bool {
        self.words == other.words
    }

    /// Whether it is a quotation or a breadcrumb, which is meant exactly as it is.
    pub fn is_exact(&self) -> bool {
        self.is_quoted || !self.breadcrumbs.is_empty()
    }

    /// Takes its last word as a beginning, and says whether that changed anything. The word's last
    /// vowels go, as they are the ending in many languages that have no stemmer here.
    pub fn widen(&mut self) -> bool {
        let can_widen = !self.is_prefix && !self.is_exact();
        let is_long = |word: &&mut Word| word.whole.chars().count() >= MIN_PREFIX_CHARS;
        let Some(word) = self.words.last_mut().filter(|word| can_widen && is_long(word)) else {
            return false;
        };
        let root = word.whole.trim_end_matches(['a', 'e', 'i', 'o', 'u', 'y']).to_owned();
        if word.parts.len() == 1 && root.chars().count() >= MIN_ROOT_CHARS {
            (word.parts[0], word.whole) = (root.clone(), root);
        }
        self.is_prefix = true;
        true
    }

    /// For FTS5: the events that have all its words somewhere.
    fn text_expression(&self) -> String {
        let word = |(at, word): (usize, &Word)| {
            let star = if self.is_prefix && at + 1 == self.words.len() { "*" } else { "" };
            match word.parts.as_slice() {
                [_] => {
                    let foreign = word.foreign.iter().map(|term| format!(" OR \"{term}\""));
                    format!("(\"{}\"{star}{})", word.whole, String::from_iter(foreign))
                }
                parts => {
                    format!("(\"{}\"{star} OR \"{}\"{star})", word.whole, parts.join("\" AND \""))
                }
            }
        };
        // Beside two long words, "src" or "rs" narrows little and is costly to look up.
        let is_long = |word: &Word| word.whole.len() > 3;
        let has_enough = self.words.iter().filter(|word| is_long(word)).count() >= 2;
        let asked = self.words.iter().enumerate().filter(|(_, word)| !has_enough || is_long(word));
        let words: Vec<_> = asked.take(MAX_INDEX_WORDS).map(word).collect();
        format!("({})", words.join(" AND "))
    }

    /// An FTS5 expression for the events that match its words or its breadcrumb.
    pub fn expression(&self) -> String {
        let facets = |parts: &Vec<QueryPart>| {
            let facets: Vec<_> = parts.iter().filter_map(QueryPart::expression).collect();
            (!facets.is_empty()).then(|| facets.join(" AND "))
        };
        let mut ways: Vec<_> = self.breadcrumbs.iter().filter_map(facets).collect();
        ways.push(self.text_expression());
        format!("({})", ways.join(" OR "))
    }

    /// The second that it names, if it is a `t_` part alone. The index has no term for that.
    pub fn second(&self) -> Option<(Time, Time)> {
        match self.breadcrumbs.first()?.as_slice() {
            [QueryPart::Second(time)] => {
                Some((*time, time.checked_add_signed(TimeDelta::microseconds(999_999))?))
            }
            _ => None,
        }
    }

    pub fn is_in_breadcrumb(&self, event: &Event) -> bool {
        self.breadcrumbs.iter().any(|parts| parts.iter().all(|part| part.fits(event)))
    }

    /// The byte ranges at which it occurs in a text.
    pub fn matches(&self, text: &Words) -> Vec<Range<usize>> {
        let place = |start: usize| {
            let end = self.words.iter().enumerate().try_fold(start, |at, (number, word)| {
                word.end(text, at, self.is_prefix && number + 1 == self.words.len())
            })?;
            Some(text.tokens.get(start)?.source.start..text.tokens.get(end - 1)?.source.end)
        };
        (0..text.tokens.len()).filter_map(place).collect()
    }
}

impl Word {
    /// If this word occurs at token `at`, the index of the token after it. It may match a whole
    /// identifier, one part of it, or consecutive parts.
    fn end(&self, text: &Words, at: usize, is_prefix: bool) -> Option<usize> {
        let same = |ours: &str, theirs: &str, is_last: bool| {
            if is_prefix && is_last { theirs.starts_with(ours) } else { theirs == ours }
        };
        let (whole, next) = text.whole(at)?;
        if same(&self.whole, whole, true) {
            return Some(next);
        }
        if text.foreign_term(at).is_some_and(|term| self.foreign.iter().any(|ours| ours == term)) {
            return Some(at + 1);
        }
        let end = at + self.parts.len();
        let has_part = |(part, at): (&String, usize)| {
            text.term(at).is_some_and(|term| same(part, term, at + 1 == end))
        };
        self.parts.iter().zip(at..).all(has_part).then_some(end)
    }
}

fn breadcrumbs(text: &str) -> Vec<Vec<QueryPart>> {
    let text = text.trim_matches(['[', ']', '`', '(', ')', ',', '.']);
    let is_id = text.len() >= 7 && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    if is_id {
        let ways = [QueryPart::Session, QueryPart::Commit, QueryPart::Prompt];
        return ways.map(|part| vec![part(text.into())]).into();
    }
    let mut parts: Vec<QueryPart> = match Breadcrumb::parse(text) {
        // As in `show`, session and prompt suffice: cycle and commit can change within a turn.
        Some(Breadcrumb { session: Some(session), prompt: Some(prompt), .. }) => {
            vec![QueryPart::Session(session), QueryPart::Prompt(prompt)]
        }
        Some(Breadcrumb { session, cycle, commit, .. }) => {
            let (session, commit) =
                (session.map(QueryPart::Session), commit.map(QueryPart::Commit));
            session.into_iter().chain([QueryPart::Cycle(cycle)]).chain(commit).collect()
        }
        None => text.split('/').map(QueryPart::parse).collect::<Option<_>>().unwrap_or_default(),
    };
    parts.truncate(5);
    if parts.is_empty() { Vec::new() } else { vec![parts] }
}

impl QueryPart {
    fn parse(text: &str) -> Option<Self> {
        Some(match text.split_once('_').filter(|(_, value)| !value.is_empty())? {
            ("s", id) => Self::Session(id.into()),
            ("c", number) => Self::Cycle(number.parse().ok()?),
            ("g", sha) => Self::Commit(sha.into()),
            ("p", id) => Self::Prompt(id.into()),
            ("t", epoch) => Self::Second(DateTime::from_timestamp(epoch.parse().ok()?, 0)?),
            _ => return None,
        })
    }

    fn expression(&self) -> Option<String> {
        Some(match self {
            Self::Session(id) => document::session(id) + "*",
            Self::Cycle(number) => document::cycle(*number),
            Self::Commit(sha) => document::head(sha) + "*",
            Self::Prompt(id) => document::prompt(id) + "*",
            Self::Second(_) => return None,
        })
    }

    fn fits(&self, event: &Event) -> bool {
        let header = &event.header;
        let begins = |theirs: &Option<String>, ours: &str, facet: fn(&str) -> String| {
            theirs.as_deref().is_some_and(|theirs| facet(theirs).starts_with(&facet(ours)))
        };
        match self {
            Self::Session(id) => begins(&header.session_id, id, document::session),
            Self::Cycle(number) => event.cycle == *number,
            Self::Commit(sha) => begins(&header.head, sha, document::head),
            Self::Prompt(id) => begins(&header.prompt_id, id, document::prompt),
            Self::Second(time) => header.time.timestamp() == time.timestamp(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Query;

    fn found<'a>(query: &str, text: &'a str) -> Vec<&'a str> {
        let words = Words::of(text);
        let query = Query::parse(query);
        query.phrases.iter().flat_map(|phrase| phrase.matches(&words)).map(|at| &text[at]).collect()
    }

    #[test]
    fn identifiers_match_in_any_style() {
        let text = "call maxRetryCount, not MAX_RETRY_COUNT or GitHub";
        assert_eq!(found("retry_count", text), ["RetryCount", "RETRY_COUNT"]);
        assert_eq!(found("maxRetry", text), ["maxRetry", "MAX_RETRY"]);
        assert_eq!(found("github", text), ["GitHub"]);
        assert_eq!(found("GitHub", "on github"), ["github"]);
    }

    #[test]
    fn a_word_matches_its_other_forms_in_the_language_of_the_text() {
        assert_eq!(found("función", "Quita las funciones del módulo"), ["funciones"]);
        assert_eq!(found("Haus", "Die Liste der Häuser"), ["Häuser"]);
        assert_eq!(found("journal", "Vide tous les journaux"), ["journaux"]);
        assert_eq!(found("state", "The static stats of the station"), [""; 0]);
    }

    #[test]
    fn a_phrase_keeps_its_order() {
        assert_eq!(
            found("\"bounded queue\"", "queue bounded; a bounded  queue"),
            ["bounded  queue"]
        );
        assert_eq!(found("认证", "证认，用户认证失败"), ["认证"]);
        assert_eq!(found("auth*", "author of oauth"), ["author"]);
    }
}
