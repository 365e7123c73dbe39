//! Secrets in sentences: "the password for staging is …".

use super::names::SecretKind;
use super::value::{self, Value};
use super::{Hit, head, listed, skip_blanks, span, tail};

/// How many words may stand between the noun and its verb.
const MAX_GAP: usize = 10;
/// The fewest plain words that normally count as a passphrase.
pub const WORDS_IN_A_PHRASE: usize = 4;
/// Words that are common in sentences and rare in passphrases.
const GRAMMAR: &str = "the are was not via into from that this than when will must should can may \
    has have been being only any all each every some your our their its using without within after \
    before between during either except while per used sent set read put kept shown given taken known characters chars";
/// Words that follow a complete statement.
const CLAUSE_OPENERS: &str = "and but so then or if when because since until unless btw please \
    thanks ok now again too though for on in at with by here there which it it's its i you we use try";

/// The secret that `rest` gives for the noun before it.
pub fn given_after<'a>(
    before: &str,
    noun: &str,
    kind: SecretKind,
    rest: &'a str,
) -> Option<&'a str> {
    if let Some(argument) = rest.strip_prefix('(') {
        let value = Value::read(argument).filter(|value| value.quoted)?;
        return is_secret_word(kind, &value, false).then(|| value.whole());
    }
    if let Some(value) = rest.strip_prefix('\n').and_then(Value::read) {
        let is_token = value::is_random(value.text) && !value::is_identifier(value.text);
        return (kind != SecretKind::Vague && is_token && value.ends_line()).then(|| value.whole());
    }
    let mut rest = skip_blanks(["'s ", "’s ", " "].iter().find_map(|it| rest.strip_prefix(it))?);
    let mut value = Value::read(rest)?;
    if is_secret_word(kind, &value, false) {
        return Some(value.whole());
    }
    let is_phrase = tail(noun, 6).eq_ignore_ascii_case("phrase");
    let fewest_words = if is_phrase { 3 } else { WORDS_IN_A_PHRASE };
    // A condition states no password: "if the password is correct redirect home".
    let is_condition =
        tail(before, 20).split_whitespace().any(|it| listed("if when once unless", it));
    let mut previous = "";
    let about = listed("for of on to in at from i we you", value.text);
    // "was reset to …"
    let changes = listed("is was has got", value.text);
    for step in 0..if about || changes { MAX_GAP } else { 1 } {
        let word = value.text;
        let verb = listed("is are was is: be", word) && (about || step == 0);
        rest = value.rest.strip_prefix(' ')?;
        rest =
            ["now ", "still ", "just "].iter().find_map(|w| rest.strip_prefix(w)).unwrap_or(rest);
        value = Value::read(rest)?;
        let may_be_phrase = verb && kind == SecretKind::Password && !is_condition;
        if may_be_phrase && let Some(passphrase) = phrase(rest, fewest_words) {
            return Some(passphrase);
        }
        let is_new = word == "to" && (about || listed("set reset changed updated", previous));
        previous = word;
        if (verb || is_new || word.ends_with(':') || word == "-")
            && is_secret_word(kind, &value, verb)
        {
            return Some(value.whole());
        }
    }
    None
}

/// A secret that comes before its noun: "use … as the password", "… is my password".
pub fn given_before<'a>(before: &'a str, kind: SecretKind, rest: &str) -> Option<&'a str> {
    // Not "as the password hashing scheme".
    if !ends_clause(rest) {
        return None;
    }
    let start =
        ["the ", "my ", "our ", "your ", ""].iter().find_map(|it| before.strip_suffix(it))?;
    let start = [" as ", " is "].iter().find_map(|link| start.strip_suffix(link))?;
    let word = tail(start, 200).rsplit(char::is_whitespace).next()?;
    let value = Value::read(word).filter(|value| value.rest.is_empty())?;
    (is_secret_word(kind, &value, false) && !value.text.contains('_')).then_some(value.text)
}

/// A passphrase: unquoted words, up to the end of a clause, that do not read as a sentence.
pub fn phrase(text: &str, fewest_words: usize) -> Option<&str> {
    let (run, after) = span(head(text, 100), |c| c.is_ascii_alphabetic() || c == ' ');
    let words: Vec<_> = run.split(' ').take_while(|word| !listed(CLAUSE_OPENERS, word)).collect();
    let length = words.iter().map(|word| word.len() + 1).sum::<usize>().checked_sub(1)?;
    let is_over =
        length < run.len() || after.is_empty() || after.starts_with(['.', ',', ';', '\n']);
    let is_plain = |word: &&str| {
        word.len() > 2 && !listed(GRAMMAR, word) && super::names::kind(word).is_none()
    };
    let prose = words.iter().filter(|word| value::is_prose(word)).count();
    // One ordinary word is allowed, unless the phrase begins like a sentence, with a participle or
    // an adverb.
    let is_odd = prose == 0
        || prose == 1 && words.len() >= WORDS_IN_A_PHRASE && !value::is_inflected(words[0]);
    (is_over && (fewest_words..=8).contains(&words.len()) && words.iter().all(is_plain) && is_odd)
        .then(|| &text[..length])
}

/// Whether a word of a sentence is a secret. `stated` means that it follows a verb like "is", in
/// which case weaker evidence is enough.
fn is_secret_word(kind: SecretKind, value: &Value, stated: bool) -> bool {
    let text = value.text;
    let (length, digits) = (text.len(), text.contains(|c: char| c.is_ascii_digit()));
    // Right after "the password is", brackets and colons do not make the value code.
    if stated
        && kind == SecretKind::Password
        && value::has_every_class(text)
        && !text.contains(['/', '.', ' '])
    {
        return !value::is_placeholder(text) && !value::is_scheme(text) && !text.contains("::");
    }
    if length < 4 || !text.is_ascii() || text.contains("://") {
        return false;
    }
    let secret = match kind {
        _ if value::is_random(text) => {
            kind != SecretKind::Vague || stated && !value::is_identifier(text)
        }
        SecretKind::Vague | SecretKind::Authorization => false,
        SecretKind::Credential => stated && length >= 8 && digits && is_password_like(text),
        SecretKind::Password if !stated => length >= 6 && is_password_like(text),
        SecretKind::Password if value.quoted => !value::is_prose(text) && !value::is_code(text),
        SecretKind::Password => {
            let ends = ends_clause(value.rest);
            let word = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
            let stands_out = text.starts_with(char::is_uppercase)
                && text.contains(char::is_lowercase)
                || text.matches('-').count() > 2;
            is_password_like(text)
                || word
                    && (ends || stands_out || digits && length >= 6)
                    && !value::is_prose(text)
                    && !value::is_scheme(text)
        }
    };
    secret && !value::is_placeholder(text)
}

/// Whether the word is all that is said of the password, unlike "part" in "is part of the URL".
fn ends_clause(rest: &str) -> bool {
    let next = span(skip_blanks(head(rest, 60)), |c| !c.is_whitespace()).0;
    value::ends_line(rest)
        || rest.starts_with(['.', ',', ';', ')', '"'])
        || next.starts_with(['(', '-', '–', '—'])
        || listed(CLAUSE_OPENERS, next.trim_end_matches([',', '.']))
}

/// Like a password that someone made up, and not like `8-character` or `lib/a.rs:3`.
pub fn is_password_like(text: &str) -> bool {
    let measure = span(text, |c| c.is_ascii_digit() || c == '+').1.starts_with('-');
    value::is_mixed(text)
        && !value::is_code(text)
        && !measure
        && !text.contains([' ', '/', '(', ':'])
}

/// The quoted password after SQL's `IDENTIFIED BY`.
pub fn quoted(hit: Hit<'_>) -> Option<&str> {
    let value = Value::read(hit.after())?;
    let all_caps = hit.text[hit.start..].starts_with("ID");
    let secret = value.quoted && (all_caps || is_password_like(value.text));
    (secret && !value::is_placeholder(value.text)).then(|| value.whole())
}
