//! Secrets that are recognised by their format, without a name beside them.

use super::value::{has_every_class, is_name_char, is_placeholder, is_random};
use super::{Hit, MASK, head, span, tail};

/// How much of a token is looked at before it is judged.
const SAMPLE: usize = 128;
/// A run of letters as long as this is no word of a name.
const LONGEST_WORD: usize = 18;
/// The most that may stand between two lines of a key: PEM headers, line numbers, quotes.
const KEY_GAP: usize = 100;

/// Whether a word begins here, counting `\n`, `%3D` and a colour code as spaces.
fn at_word_start(hit: Hit) -> bool {
    match hit.before().as_bytes() {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] => true,
        [.., b'[' | b'0'..=b'9', b'm' | b'K'] => tail(hit.before(), 16).contains('['),
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// A provider's token: the hit's prefix, then at least `length` random-looking characters.
pub fn token(hit: Hit<'_>, length: usize) -> Option<&str> {
    if !at_word_start(hit) {
        return None;
    }
    let dotted = hit.text[hit.start..hit.end].ends_with('.');
    let (sample, _) = span(head(hit.after(), SAMPLE), |c| is_name_char(c) || dotted && c == '.');
    // Names such as `sk-learn-pipeline-example-2` are made of short or plain words.
    let random = |part: &str| {
        let has = |test: fn(&u8) -> bool| part.as_bytes().iter().skip(1).any(test);
        let has_both_cases = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
        part.len() >= LONGEST_WORD || part.len() >= 8 && (has(u8::is_ascii_digit) || has_both_cases)
    };
    let random = sample.split(['-', '_', '.']).any(random) || is_random(sample);
    (sample.len() >= length && random && !is_filler(sample)).then(|| whole_token(hit))
}

/// `xxxxxxxx…`, as documentation writes a token.
fn is_filler(sample: &str) -> bool {
    tail(sample, 16).bytes().all(|byte| byte.eq_ignore_ascii_case(&b'x'))
}

fn whole_token(hit: Hit<'_>) -> &str {
    let (body, _) = span(hit.after(), |c| is_name_char(c) || matches!(c, '.' | '=' | '+'));
    &hit.text[hit.start..hit.end + body.trim_end_matches('.').len()]
}

pub fn aws_key_id(hit: Hit<'_>) -> Option<&str> {
    let (body, _) = span(head(hit.after(), 17), |c| c.is_ascii_alphanumeric());
    let fits = body.len() == 16 && !body.contains(|c: char| c.is_ascii_lowercase());
    (fits && at_word_start(hit)).then(|| &hit.text[hit.start..hit.end + 16])
}

pub fn jwt(hit: Hit<'_>) -> Option<&str> {
    if !at_word_start(hit) {
        return None;
    }
    let (header, rest) = span(head(hit.after(), 4096), |c| c.is_ascii_alphanumeric());
    let (more, rest) = span(head(rest, SAMPLE), is_name_char);
    let payload = span(head(rest.strip_prefix('.')?, 8), is_name_char).0;
    (header.len() + more.len() >= 8 && payload.len() == 8).then(|| whole_token(hit))
}

/// The secret part of a Telegram bot token, after the bot's number.
pub fn telegram(hit: Hit<'_>) -> Option<&str> {
    let numbered = hit.start >= 8 && tail(hit.before(), 8).bytes().all(|b| b.is_ascii_digit());
    let (body, _) = span(head(hit.after(), 40), is_name_char);
    (numbered && (30..40).contains(&body.len()))
        .then(|| &hit.text[hit.start + 1..hit.end + body.len()])
}

/// The path of a webhook URL, if it ends in a random token.
pub fn webhook(hit: Hit<'_>) -> Option<&str> {
    let (path, _) = span(head(hit.after(), 200), |c| is_name_char(c) || c == '/');
    let (_, last) = path.rsplit_once('/')?;
    (last.len() >= 20 && is_random(last)).then_some(path)
}

pub fn bearer(hit: Hit<'_>) -> Option<&str> {
    let allowed = |c| is_name_char(c) || matches!(c, '.' | '~' | '+' | '/' | '=');
    let (token, _) = span(hit.after(), allowed);
    let secret = token.len() >= 16 && token.contains(|c: char| c.is_ascii_digit());
    ((secret || is_random(token)) && !is_placeholder(token)).then(|| token.trim_end_matches('.'))
}

/// The password in `scheme://user:password@host`, or a token in the user's place.
pub fn url(hit: Hit<'_>) -> Option<&str> {
    let inside = |c: char| !c.is_whitespace() && !matches!(c, '"' | '\'' | '`' | '<' | '>' | '\\');
    let (user, rest) = span(head(hit.after(), 400), |c| inside(c) && !matches!(c, ':' | '/' | '['));
    let Some(rest) = rest.strip_prefix(':') else {
        let (user, _) = user.split_once('@')?;
        return (user.len() >= 20 && is_random(user)).then_some(user);
    };
    let (rest, _) = span(rest, inside);
    let (port, path) = span(rest, |c| c.is_ascii_digit());
    let first = rest.find('@')?;
    let has_path = rest[..first].contains('/');
    let may_be_host =
        !port.is_empty() && path.starts_with(['/', '?', ',']) || has_path && user.contains('.');
    // A password in base64 has slashes too, and may begin with digits.
    if may_be_host && !(is_random(&rest[..first]) && has_every_class(&rest[..first])) {
        return None;
    }
    // An unescaped `@` may be part of the password: the host follows the last one.
    let (authority, _) = span(&rest[first..], |c| !matches!(c, '/' | '?' | ','));
    let password = &rest[..first + authority.rfind('@')?];
    (!is_placeholder(password)).then_some(password)
}

/// The signature that makes a link work without a login.
pub fn signed_url(hit: Hit<'_>) -> Option<&str> {
    let rest = hit.after().strip_prefix("nature").unwrap_or(hit.after()).strip_prefix('=')?;
    if !["?", "&", "Amz-", "Goog-"].iter().any(|mark| hit.before().ends_with(mark)) {
        return None;
    }
    let (signature, _) = span(rest, |c| is_name_char(c) || matches!(c, '%' | '+' | '/'));
    (signature.len() >= 20).then_some(signature)
}

/// What follows the rest of a private key's marker line.
fn after_key_marker(hit: Hit<'_>) -> Option<&str> {
    let (label, _) = head(hit.after(), 48).split_once("-----")?;
    label.contains("PRIVATE KEY").then(|| &hit.after()[label.len() + 5..])
}

/// The lines of a private key that follow its `BEGIN` marker.
pub fn key_after(hit: Hit<'_>) -> Option<&str> {
    let end = hit.text.len() - after_key_marker(hit)?.len();
    key_body(Hit { end, ..hit })
}

/// The lines of a key, up to its end marker or to where it was cut off.
pub fn key_body(hit: Hit<'_>) -> Option<&str> {
    let text = hit.after();
    let (start, end) = key_lines(text.bytes(), |at| {
        text.get(at..).is_some_and(|rest| rest.starts_with("-----") || rest.starts_with(MASK))
    })?;
    // The `n` of an escaped newline is not the key's.
    text.get(start + usize::from(text[..start].ends_with('\\'))..end)
}

/// The lines of a key whose beginning was cut off.
pub fn key_before(hit: Hit<'_>) -> Option<&str> {
    after_key_marker(hit)?;
    let text = hit.before();
    let (_, far) = key_lines(text.bytes().rev(), |at| {
        let rest = text.get(..text.len() - at);
        rest.is_some_and(|rest| rest.ends_with("-----") || rest.ends_with(MASK))
    })?;
    Some(text.get(text.len() - far..)?.trim_end())
}

/// Where lines of base64 begin and end among these bytes.
fn key_lines(
    bytes: impl Iterator<Item = u8>,
    is_marker: impl Fn(usize) -> bool,
) -> Option<(usize, usize)> {
    let (mut start, mut end, mut last_word) = (None, 0, 0);
    let (mut word, mut digits, mut letters, mut after_full_line) = (0, false, false, false);
    for (at, byte) in bytes.chain([b' ']).enumerate() {
        if byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=') {
            word += 1;
            digits |= byte.is_ascii_digit();
            letters |= !byte.is_ascii_digit();
            continue;
        }
        // Digits alone are a line number.
        if letters {
            let full = word >= 40 || word >= 16 && digits;
            if full || after_full_line && at - word - end <= 16 {
                start.get_or_insert(at - word);
                end = at;
            }
            (after_full_line, last_word) = (full, at);
        }
        if is_marker(at) {
            return Some((start?, last_word));
        }
        if at - end > KEY_GAP {
            break;
        }
        (word, digits, letters) = (0, false, false);
    }
    Some((start?, end))
}
