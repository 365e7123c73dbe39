//! Secrets that are known by the name they are given: assignments, headers and long flags.

use super::assignment::{Form, assignment};
use super::names::{self, SecretKind, kind};
use super::value::{self, Value, is_name_char};
use super::verdict::is_secret;
use super::{Hit, head, listed, offset, span, speech, tail};

const MAX_NAME_CONTEXT: usize = 48;
const MAX_LABEL_BYTES: usize = 200;
const SCHEMES: &str = "bearer basic token bot apikey key digest negotiate ntlm oauth";

/// The secret assigned to the name that contains the hit, such as `pass` in `DB_PASSWORD=…`.
pub fn secret(hit: Hit<'_>) -> Option<&str> {
    let (ending, rest) = span(head(hit.after(), MAX_NAME_CONTEXT), is_name_char);
    if rest.is_empty() && ending.len() == MAX_NAME_CONTEXT {
        return None;
    }
    let start = tail(hit.before(), MAX_NAME_CONTEXT);
    let start = hit.start - (start.len() - start.trim_end_matches(is_name_char).len());
    // The `n` of an escaped newline is not the name's.
    let start = start + usize::from(start < hit.start && hit.text[..start].ends_with('\\'));
    let (name, rest) = hit.text[start..].split_at(hit.end + ending.len() - start);
    let before = &hit.text[..start];
    if name == "PASS" && rest.starts_with(": ") && before.ends_with("--- ") {
        // Go's verdict on a test.
        return None;
    }
    let Some((form, given)) = assignment(before, name, rest) else {
        return spoken(before, name, rest);
    };
    let (kind, form) = match names::kind_after(before, name) {
        // `pw` is also Playwright's prefix and a common name for a width.
        Some(kind) if name.eq_ignore_ascii_case("pw") => (kind, Form::Doubtful),
        Some(kind) => (kind, form),
        None => (names::doubtful_kind(name)?, Form::Doubtful),
    };
    let mut value = Value::read(given)?;
    if kind == SecretKind::Authorization {
        let given = &given[offset(value.text, given)..];
        value = after_scheme(given).and_then(Value::read).unwrap_or(value);
    }
    let in_query = before.ends_with(['?', '&', ';']) && form == Form::Tight;
    // In a list item, the words after "password:" are more often a requirement than a passphrase.
    let is_label = rest.starts_with(':') && !before.ends_with("- ") && !before.ends_with("* ");
    let may_be_phrase = kind == SecretKind::Password && form == Form::Spaced && is_label;
    if may_be_phrase && let Some(phrase) = speech::phrase(given, speech::WORDS_IN_A_PHRASE) {
        return Some(phrase);
    }
    is_secret(name, kind, if in_query { Form::Literal } else { form }, &value)
        .then(|| value.whole())
}

/// The secret that a sentence gives for `noun`, where there is no assignment.
fn spoken<'a>(before: &'a str, noun: &str, rest: &'a str) -> Option<&'a str> {
    let is_noun = rest.is_empty() || rest.starts_with(|c| " (.,\n)'’".contains(c));
    // Sentences about "passwords" are usually general, so a plain word does not count there.
    let several = || noun.eq_ignore_ascii_case("passwords").then_some(SecretKind::Credential);
    let kind = is_noun.then(|| names::kind_after(before, noun).or_else(several))??;
    speech::given_before(before, kind, rest)
        .or_else(|| speech::given_after(before, noun, kind, rest))
}

/// Like [`secret`], for `pw`. A literal needs three bytes, so the hit includes a delimiter.
pub fn abbreviated(hit: Hit<'_>) -> Option<&str> {
    secret(Hit { start: hit.end - "pw:".len(), end: hit.end - 1, ..hit })
}

/// What follows `Bearer`, or any word that a random value follows.
fn after_scheme(text: &str) -> Option<&str> {
    let (scheme, _) = span(head(text, 20), is_name_char);
    let rest = text[scheme.len()..].strip_prefix(' ')?;
    let is_known = listed(SCHEMES, scheme.rsplit('-').next()?);
    (is_known || value::is_random(Value::read(rest)?.text)).then_some(rest)
}

/// Whether `text` is a secret, given that it answers a question or fills a field with this label.
pub fn answers(label: &str, text: &str) -> bool {
    // A question may be about how passwords are handled, rather than ask for one.
    let form = if label.contains('?') { Form::Doubtful } else { Form::Spaced };
    let judge = |kind| is_secret("", kind, form, &Value::literal(text));
    label.len() <= MAX_LABEL_BYTES && names::asked_for(label).is_some_and(judge)
}

/// Whether a JSON field of this name, with this value, holds a secret: `"password": "hunter2"`.
pub fn is_secret_field(name: &str, text: &str) -> bool {
    if listed("cookie set-cookie", name) {
        return holds_cookie(text);
    }
    if name.contains(' ') {
        return answers(name, text);
    }
    let short = tail(name, 2 * MAX_NAME_CONTEXT);
    let known = kind(short).map(|kind| (kind, Form::Spaced));
    let doubtful = || Some((names::doubtful_kind(short)?, Form::Doubtful));
    known.or_else(doubtful).is_some_and(|(kind, form)| {
        is_secret(name, kind, form, &Value::literal(after_scheme(text).unwrap_or(text)))
    })
}

/// The whole value of a `Cookie` header, since any cookie in it may be the session's.
pub fn cookie(hit: Hit<'_>) -> Option<&str> {
    let before = hit.before().strip_suffix("--");
    let (_, given) = assignment("", before.map_or("cookie", |_| "--cookie"), hit.after())?;
    let value = Value::read(given).filter(|value| holds_cookie(value.text) || !value.quoted)?;
    if value.quoted || before.is_some() {
        return holds_cookie(value.text).then(|| value.whole());
    }
    let in_header = |c| !matches!(c, '\n' | '\r' | '"' | '\'' | '`' | '\\');
    holds_cookie(span(head(given, 200), in_header).0).then(|| span(given, in_header).0.trim_end())
}

fn holds_cookie(text: &str) -> bool {
    let (name, rest) = span(text, |c| is_name_char(c) || c == '.');
    let value = rest.strip_prefix('=');
    !name.is_empty() && value.is_some_and(|value| !value::is_placeholder(value))
}
