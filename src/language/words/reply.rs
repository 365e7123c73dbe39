//! What a short reply of the user's refers to in the agent's message before it.

use serde::{Deserialize, Serialize};

use super::message::{self, Line};
use super::{Cues, is_acknowledgement, is_question};
use crate::util::text;

/// A longer reply stands by itself, unless it opens with a yes, a no or a choice.
const SHORT_REPLY_WORDS: usize = 5;
const MAX_REPLY_BYTES: usize = 240;
/// A question of fewer bytes, such as "Want me to do that?", does not say what it is about.
const SHORT_QUESTION_BYTES: usize = 40;
/// A question counts only within this many sentences of the message's end.
const MAX_QUESTION_LOOKBACK: usize = 5;
const QUOTE_LIMIT: usize = 200;
const OPTION_WORDS: [&str; 7] =
    ["option", "approach", "alternative", "variante", "opción", "opção", "вариант"];
const ORDINALS: [&str; 4] = ["first", "second", "third", "fourth"];

/// The agent's words that a reply makes no sense without.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Referent {
    pub text: String,
    pub kind: ReferentKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReferentKind {
    /// One of several options, which the reply names by its number or letter.
    Choice,
    /// A course that the agent suggested.
    Proposal,
    Question,
}

impl Referent {
    /// `offer` is the latest message's [`named_options`], or an earlier one's if it has none.
    pub fn of(reply: &str, message: &str, offer: &str) -> Option<Self> {
        if let Some(text) = chosen(reply, message, offer) {
            return Some(Self { text, kind: ReferentKind::Choice });
        }
        if reply.len() > MAX_REPLY_BYTES {
            return None;
        }
        let opening = reply.split([',', '.', '!', '\n']).next().unwrap_or(reply);
        let agrees = is_acknowledgement(opening) && !Cues::of(opening).is_filler;
        let is_short = reply.split_whitespace().count() <= SHORT_REPLY_WORDS;
        let cues = Cues::of(reply);
        let is_new_request =
            cues.sets_task || cues.reports || cues.is_chore || cues.asks || is_question(reply);
        let answers = (opening.len() < 8 && Cues::of(opening).negates) || agrees;
        if !answers && (is_new_request || !is_short) {
            return None;
        }
        let lines = message::lines(message);
        let end = lines.len().saturating_sub(MAX_QUESTION_LOOKBACK);
        let question = (end..lines.len()).rfind(|&at| is_question(lines[at].text));
        let proposes = |line: &Line| line.cues.proposes && !line.is_lead_in();
        let proposal = (end..lines.len()).rfind(|&at| proposes(&lines[at]));
        let (text, kind) = match (proposal, question) {
            (Some(at), None) if agrees => (lines[at].text.to_owned(), ReferentKind::Proposal),
            (Some(at), Some(asked)) if agrees && at.abs_diff(asked) <= 1 => {
                (message::quote(&lines[at.min(asked)..=at.max(asked)]), ReferentKind::Proposal)
            }
            (_, Some(at)) => (with_subject(&lines[..=at]), ReferentKind::Question),
            // "Do that" after a short message can only mean the whole of it.
            _ if is_acknowledgement(reply) && agrees && message.len() <= QUOTE_LIMIT => {
                (message::quote(&lines), ReferentKind::Question)
            }
            _ => return None,
        };
        (!text.is_empty()).then(|| Self { text: text::one_line(&text, 2 * QUOTE_LIMIT), kind })
    }
}

/// The last line, which is a question. A short one, or one that opens with "or", comes with the
/// sentence before it.
fn with_subject(lines: &[Line]) -> String {
    let needs_more = |before: &Line, question: &Line| {
        (question.text.len() < SHORT_QUESTION_BYTES || question.text.starts_with("Or "))
            && before.text.len() < QUOTE_LIMIT
            && !super::is_list_item(before.text)
    };
    let count = if matches!(lines, [.., a, b] if needs_more(a, b)) { 2 } else { 1 };
    message::quote(&lines[lines.len() - count..])
}

/// The lines of a message that set out options by name, such as "Option 2: a queue".
pub fn named_options(message: &str) -> String {
    let lines = message.lines().filter(|line| offered(line).is_some_and(|each| each.is_named));
    lines.take(9).map(|line| text::one_line(line, QUOTE_LIMIT) + "\n").collect()
}

/// The options that the reply names, as the agent worded them.
fn chosen(reply: &str, message: &str, offer: &str) -> Option<String> {
    let start = text::head(reply, 4 * MAX_REPLY_BYTES);
    // "1+2" picks two options, but "C++" picks none.
    let mut labels = if start.contains(char::is_alphabetic) {
        labels(start)
    } else {
        labels(&start.replace(['+', '&'], " and "))
    };
    // Beside "option 3", a bare number counts something else.
    if labels.iter().any(|label| label.is_named) || reply.len() > MAX_REPLY_BYTES {
        labels.retain(|label| label.is_named);
    }
    labels.dedup();
    let find = |label: Label| {
        let earlier = || option(offer, label.sign).filter(|_| label.is_named);
        option(message, label.sign).or_else(earlier).filter(|text| !reply.contains(text))
    };
    let options: Vec<_> = labels.into_iter().filter_map(find).collect();
    (!options.is_empty()).then(|| options.join("; "))
}

/// An option's number or letter, and whether the word "option" stands before it.
#[derive(Clone, Copy, PartialEq)]
struct Label {
    sign: char,
    is_named: bool,
}

/// The numbers and letters in a reply that stand for options: the "2" of "go with 2", but not that
/// of "add 2 tests".
fn labels(reply: &str) -> Vec<Label> {
    let words: Vec<&str> = reply.split_whitespace().collect();
    let bare = |at: usize| words[at].trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let label = |at: usize| {
        let word = bare(at);
        let next = (at + 1 < words.len()).then(|| bare(at + 1));
        let is_named = at > 0 && OPTION_WORDS.contains(&bare(at - 1).as_str());
        let ends = words[at].ends_with(|c: char| !c.is_alphanumeric())
            || next.as_deref().is_none_or(|next| ["and", "please", "is"].contains(&next));
        // Only agreement, or a verb of choosing, may come before it.
        let is_picked = (0..at).all(|before| {
            let word = bare(before);
            word.len() <= 1
                || is_acknowledgement(&word)
                || ["try", "take", "pick", "think", "prefer", "use"].contains(&word.as_str())
        });
        if let Some(number) = ORDINALS.iter().position(|ordinal| *ordinal == word) {
            let names_one =
                next.is_some_and(|next| next == "one" || OPTION_WORDS.contains(&&*next));
            let is_label = is_picked && (names_one || at + 1 == words.len());
            let sign = char::from_digit(number as u32 + 1, 10).filter(|_| is_label)?;
            return Some(Label { sign, is_named: false });
        }
        let sign = word.parse::<char>().ok().filter(|c| matches!(c, '1'..='9' | 'a'..='f'))?;
        (is_named || (ends && is_picked)).then_some(Label { sign, is_named })
    };
    if is_question(reply) && words.len() <= 12 {
        return Vec::new();
    }
    (0..words.len()).filter_map(label).collect()
}

/// The label that a line begins with, if it could set out an option.
fn offered(line: &str) -> Option<Label> {
    let plain = line.trim_start_matches(['#', '*', '-', '|', '(', ' ']);
    let (first, rest) = plain.split_once(' ')?;
    let is_named =
        OPTION_WORDS.iter().any(|word| first.len() == word.len() && first.to_lowercase() == *word);
    let mut chars = if is_named { rest } else { plain }.chars();
    let sign = chars.next().filter(char::is_ascii_alphanumeric)?.to_ascii_lowercase();
    let after = chars.as_str().trim_start_matches('*');
    let is_set_off = after.starts_with(['.', ')', ':'])
        || (is_named && after.trim_start().starts_with(['-', '–', '—', '(', '|']));
    let is_option = is_set_off && after.len() > 4 && !line.starts_with("  ") && !is_question(line);
    is_option.then_some(Label { sign, is_named })
}

/// The line of the message that sets out the option with this sign. `None` if several could.
fn option(message: &str, sign: char) -> Option<String> {
    let (mut named, mut listed) = (Vec::new(), Vec::new());
    for line in message.lines() {
        if let Some(label) = offered(line).filter(|label| label.sign == sign) {
            let plain = line.trim_start_matches(['#', '-', '|', ' ']).replace("**", "");
            let text = text::one_line(plain.trim_end_matches(['|', ' ']), QUOTE_LIMIT);
            if label.is_named { &mut named } else { &mut listed }.push((text, line));
        }
    }
    // Of several lists, only one that the message ends with is surely the one on offer.
    let is_last = |line: &str| {
        let after = message.rsplit_once(line).map_or("", |(_, after)| after);
        after.lines().filter(|line| !line.trim().is_empty()).count() <= MAX_QUESTION_LOOKBACK
    };
    match (named.first(), listed.as_slice()) {
        (Some((text, _)), _) | (None, [(text, _)]) => Some(text.clone()),
        (None, [.., (text, line)]) if is_last(line) => Some(text.clone()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn referent(reply: &str, message: &str) -> Option<String> {
        Referent::of(reply, message, "").map(|referent| referent.text)
    }

    #[test]
    fn a_choice_comes_with_its_option() {
        let listed = "Two ways:\n1. Poll the folder\n2. **Watch** it with inotify\n\nWhich one?";
        for reply in ["2", "let's go with 2.", "the second one", "ok, option 2 but log it"] {
            assert_eq!(referent(reply, listed).unwrap(), "2. Watch it with inotify", "{reply}");
        }
        assert_eq!(referent("add 2 tests for the folder first", listed), None);
        let headed = "### Option A: a queue\n1. Add it\n### Option B: a lock\n1. Take it";
        assert_eq!(referent("B please", headed).unwrap(), "Option B: a lock");
    }

    #[test]
    fn an_agreement_comes_with_what_was_proposed() {
        let message = "The list is slow. I recommend paging it by fifty. Shall I?";
        assert_eq!(referent("yes", message).unwrap(), "I recommend paging it by fifty. Shall I?");
        assert_eq!(referent("commit this", message), None);
    }
}
