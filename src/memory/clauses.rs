//! Cuts what the user typed into clauses, and keeps those that may matter in another session. A
//! rule mostly arrives inside a task, so a whole prompt is never the unit.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::cues::{self, Phrase};
use crate::language::terms::Words;
use crate::language::words::{self, Cues};
use crate::util::text;

/// People type little. Of a longer prompt, only this many bytes at each end are taken as typed.
const TYPED_BYTES: usize = 1500;
const EDGE_BYTES: usize = 300;
/// A longer clause is a specification. Cutting it could change its meaning, so it is left out.
const MAX_CLAUSE_CHARS: usize = 220;

/// How plainly a clause says, by itself, that it should outlast its session. Weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// Allows something or takes something back. It is never quoted, but can reverse what is.
    Permission,
    Retraction,
    /// Asks for something. It matters only if it keeps coming back.
    Request,
    /// Forbids, limits or obliges, perhaps only for one task.
    Directive,
    /// A directive in answer to something that the agent did.
    Correction,
    /// "We use…", "I prefer…".
    Convention,
    /// "From now on…", "Never…".
    Lasting,
}

/// A hash of a word's stem. The lowest bit is set if the user does *not* want what it names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Term(u32);

impl Term {
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Clause {
    pub text: String,
    pub evidence: Evidence,
    /// What it is about, in order and without repeats.
    pub terms: Vec<Term>,
    /// It says "this" or "that", so it may not make sense alone.
    pub points: bool,
}

/// Where in its session something was typed.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    /// The first prompt, which opens with the session's task.
    Opening,
    Later,
    /// The reason for refusing a tool call or a plan.
    Refusal,
}

pub fn of(typed: &str, occasion: Occasion) -> Vec<Clause> {
    let is_long = typed.len() > TYPED_BYTES;
    let objects = occasion == Occasion::Refusal
        || Phrase::of(text::head(typed, 40)).starts_with(cues::OBJECTIONS);
    let mut found = Vec::new();
    for (number, span) in words::split(typed).into_iter().enumerate() {
        let sentence = &typed[span.range.clone()];
        let is_at_edge = span.range.start < EDGE_BYTES || span.range.end + EDGE_BYTES > typed.len();
        let is_in_document = is_long && (!is_at_edge || words::is_list_item(sentence));
        if span.is_pasted || is_in_document || sentence.starts_with(['>', '"', '“', '#', '+']) {
            continue;
        }
        let asks = Phrase::of(sentence).has(cues::ASKING);
        if words::is_question(sentence) && !asks {
            continue;
        }
        for (part, range) in cut(sentence).into_iter().enumerate() {
            let is_task = occasion == Occasion::Opening && number + part == 0;
            let clause = read(&sentence[range], asks, objects);
            found.extend(clause.filter(|clause| !is_task || clause.evidence != Evidence::Request));
        }
    }
    found
}

/// Splits a sentence where a new wish begins. A condition, an exception or a reason stays with its
/// wish, as half of the pair could say the opposite of the whole.
fn cut(sentence: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut start, mut is_quoted) = (Vec::new(), 0, false);
    for (at, c) in sentence.char_indices() {
        is_quoted ^= matches!(c, '`' | '"' | '(' | ')' | '“' | '”');
        let pauses = [", ", "; ", " - ", " — ", " – ", ": ", "，", "；", " and ", " but "];
        let pause = pauses.into_iter().find(|pause| sentence[at..].starts_with(pause));
        let Some(pause) = pause.filter(|_| !is_quoted && at > start) else { continue };
        let rest = &sentence[at + pause.len()..];
        let before = Phrase::of(&sentence[start..at]);
        let next = Phrase::of(rest.split([',', ';']).next().unwrap_or(rest));
        let is_new_wish = next.opens_with(cues::ABSOLUTES)
            || next.opens_with(cues::LASTING)
            || next.opens_with("dont do_not make_sure");
        let is_lead_in = before.opens_with(cues::CONDITIONS)
            || before.has(cues::LASTING) && terms(&sentence[start..at]).len() < 2;
        let is_complete = terms(&sentence[start..at]).len() >= 2;
        let splits = match pause {
            _ if is_lead_in || next.starts_with(cues::QUALIFIERS) => false,
            // "Always use X, never Y" is one wish.
            _ if is_new_wish => next.words().count() > 3,
            // A colon mostly leads to a reason, and "and" mostly joins the objects of one verb.
            ": " | " but " => false,
            " and " => next.starts_with("then also please"),
            // The items of a list are short.
            _ => next.words().count() > 2 && (is_complete || before.words().count() < 4),
        };
        if splits {
            ranges.push(start..at);
            start = at + pause.len();
        }
    }
    ranges.push(start..sentence.len());
    ranges
}

fn read(raw: &str, asks: bool, objects: bool) -> Option<Clause> {
    let text = trim(raw);
    if text.chars().count() > MAX_CLAUSE_CHARS || text.ends_with(':') || !is_prose(text) {
        return None;
    }
    let (phrase, terms) = (Phrase::of(text), terms(text));
    if terms.is_empty() || phrase.has(cues::TEMPORARY) || phrase.opens_with(cues::QUESTIONS) {
        return None;
    }
    let scoped =
        Phrase::of(&text.to_lowercase().replace("in this", "").replace("remember that", ""));
    let points = scoped.has(cues::POINTERS);
    // Our own lists are English. The briefing's cue words know other languages, but are too wide
    // for English.
    let is_foreign = phrase.words().filter(|word| cues::is_empty_word(word)).count() * 6
        < phrase.words().count();
    // "Can we use X instead of Y?" is a choice within one task.
    let is_choice = asks && (phrase.opens_with("use") || phrase.has("instead_of rather_than"));
    let directs = phrase.opens_with(cues::DIRECTIVES)
        || phrase.has(cues::DIRECTIVES_WITHIN)
        || is_foreign && !text.is_ascii() && Cues::of(text).binds;
    let is_absolute = opens_with_absolute(&phrase)
        || (phrase.opens_with(cues::CONDITIONS) || phrase.has(cues::SCOPES))
            && text.split([',', ':']).skip(1).any(|then| opens_with_absolute(&Phrase::of(then)));
    let evidence = if phrase.has(cues::RETRACTIONS) && !phrase.has("dont_forget not_forget") {
        Evidence::Retraction
    } else if terms.len() < 2 {
        // Too little to stand alone, but "no more tabs" does take something back.
        terms[0].is_negated().then_some(Evidence::Permission)?
    } else if phrase.has(cues::LASTING) || phrase.has_inside(cues::LASTING_INSIDE) {
        Evidence::Lasting
    } else if is_absolute {
        // "Always show the total now" changes a program, not the way to work on it.
        if asks || phrase.has("now") { Evidence::Directive } else { Evidence::Lasting }
    } else if phrase.opens_with("always never") {
        return None;
    } else if !asks
        && (phrase.opens_with(cues::CONVENTIONS)
            || phrase.has(cues::SCOPES) && (directs || phrase.has("i we")))
    {
        Evidence::Convention
    } else if directs && !is_choice {
        if objects && !asks && !points { Evidence::Correction } else { Evidence::Directive }
    } else if !asks && phrase.has(cues::PERMISSIONS) {
        Evidence::Permission
    } else if objects && !asks && is_command(&phrase) && !is_delivery(text) {
        // What the agent was stopped for weighs more than a request, but may still be one step.
        Evidence::Directive
    } else if phrase.has(cues::ASKING) || is_command(&phrase) {
        Evidence::Request
    } else {
        return None;
    };
    Some(Clause { text: text.to_owned(), evidence, terms, points })
}

/// Whether it opens with "always" or "never" as a command does, unlike "never used" or "always fails".
fn opens_with_absolute(phrase: &Phrase) -> bool {
    let verb = phrase.tails().skip_while(|tail| !cues::begins(tail, cues::ABSOLUTES)).nth(1);
    let verb = verb.and_then(|tail| tail.split('_').next()).unwrap_or_default();
    let has_ending = |endings: &[&str]| endings.iter().any(|ending| verb.ends_with(ending));
    let describes = phrase.has("always never")
        && has_ending(&["ed", "s"])
        && !has_ending(&["eed", "mbed", "ss", "us"]);
    phrase.opens_with(cues::ABSOLUTES) && !describes && !phrase.has("can_always could_always")
}

/// Whether a request is for a step such as a push. Passed on, it would read as leave to take it.
pub fn is_delivery(request: &str) -> bool {
    telling_words(request).iter().take(3).any(|(word, _)| Phrase::of(word).has(cues::DELIVERY))
}

/// Without a bullet, or the word that linked it to the clause before.
fn trim(clause: &str) -> &str {
    let mut text = clause.trim();
    if words::is_list_item(text) {
        text = text.split_once(' ').map_or(text, |(_, item)| item.trim_start());
    }
    while let Some((first, rest)) = text.split_once(' ') {
        if !Phrase::of(first).starts_with("and but so then also ok okay oh btw") {
            break;
        }
        text = rest.trim_start();
    }
    text
}

/// Mostly plain words, unlike a line of a log.
fn is_prose(text: &str) -> bool {
    let is_word = |token: &&str| {
        let inner = token.trim_matches(|c: char| c.is_ascii_punctuation());
        token.starts_with('`')
            || token.ends_with('`')
            || !inner.contains(|c: char| c.is_ascii_digit() || "/_=(){}[]<>:|".contains(c))
    };
    let tokens = text.split_whitespace();
    let has_operator = text.split('`').step_by(2).any(|outside| outside.contains("= "));
    text.starts_with(|c: char| c.is_alphabetic() || c == '`')
        && !has_operator
        && tokens.clone().filter(is_word).count() * 5 >= tokens.count() * 3
}

/// Whether a clause has the shape of an imperative: a telling word comes first, and no verb of
/// state follows soon.
fn is_command(phrase: &Phrase) -> bool {
    let mut rest = phrase.tails().skip_while(|tail| cues::begins(tail, cues::OPENERS));
    let first = rest.next().and_then(|tail| tail.split('_').next());
    !phrase.starts_with("to")
        && first.is_some_and(|word| {
            let is_gerund = word.len() > 6 && word.ends_with("ing");
            !cues::is_empty_word(word) && !is_gerund
        })
        && !rest.take(4).any(|tail| cues::begins(tail, cues::STATIVES))
}

/// The stems of a wish's telling words.
fn terms(text: &str) -> Vec<Term> {
    let mut terms = Vec::new();
    for (word, is_negated) in telling_words(text) {
        for stem in Words::of(&word).terms.split_ascii_whitespace() {
            let term = Term((xxh3_64(stem.as_bytes()) as u32) << 1 | u32::from(is_negated));
            if !terms.contains(&term) {
                terms.push(term);
            }
        }
    }
    terms
}

/// The words that say what a wish is about, without its reason, each with whether it is negated.
pub fn telling_words(text: &str) -> Vec<(String, bool)> {
    let mut found = Vec::new();
    for part in text.split_inclusive([',', ';', ':', '(']) {
        // People name a file with and without its extension.
        let bare = part.split(' ').map(|token| match token.rsplit_once('.') {
            Some((name, extension)) if !name.is_empty() && (1..=4).contains(&extension.len()) => {
                name
            }
            _ => token,
        });
        let phrase = Phrase::of(&bare.collect::<Vec<_>>().join(" "));
        let mut is_negated = false;
        for (word, tail) in phrase.words().zip(phrase.tails()) {
            if cues::begins(tail, cues::REASONS) && found.len() >= 2 {
                return found;
            } else if cues::begins(tail, cues::NEGATIONS) {
                // "Never push without asking" wants the asking.
                is_negated = !is_negated || word != "without";
            } else if word == "forget" || word == "but" {
                is_negated = false;
            } else if !cues::is_empty_word(word) && !word.bytes().all(|b| b.is_ascii_digit()) {
                found.push((word.to_owned(), is_negated));
            }
        }
        if part.ends_with(':') && found.len() >= 2 && !phrase.has(cues::LASTING) {
            break;
        }
    }
    found
}
