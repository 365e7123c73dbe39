//! Passwords in sentences of other languages. A plain word never counts, because there is no list
//! of each language's ordinary words.

use super::speech::is_password_like;
use super::{Hit, head, listed, offset, value};

/// How far after the noun its password may start.
const MAX_GAP_BYTES: usize = 120;
const MAX_PASSWORD_BYTES: usize = 64;
/// Words for "is" that English does not have.
const VERBS: &str = "ist lautet est es é è är это 是 为 為 は 는 là adalah";

/// The password after another language's word for one.
pub fn after_noun(hit: Hit<'_>) -> Option<&str> {
    let (gap, word) = candidates(hit).find(|&(gap, word)| {
        // Digits alone, or a weak password, count only where the sentence points at them.
        let is_pointed_at = gap.trim().is_empty() || ends_in_verb(gap) || ends_in_sign(gap);
        let is_pin = word.bytes().all(|byte| byte.is_ascii_digit());
        is_pointed_at && (is_pin || is_password_like(word))
            || value::has_every_class(word) && is_password_like(word)
    })?;
    // `contraseña_hash` is a name in code.
    (!gap.starts_with('_') && !value::is_placeholder(word)).then_some(word)
}

/// The password after the English word, in a sentence of a language that has borrowed it.
pub fn after_borrowed_noun(hit: Hit<'_>) -> Option<&str> {
    let (_, word) =
        candidates(hit).find(|&(gap, word)| ends_in_verb(gap) && is_password_like(word))?;
    (!value::is_placeholder(word)).then_some(word)
}

/// The runs of ASCII in the rest of the sentence that are long enough for a password, each with all
/// that stands between the noun and it.
fn candidates(hit: Hit<'_>) -> impl Iterator<Item = (&str, &str)> {
    let rest = head(hit.after(), MAX_GAP_BYTES + MAX_PASSWORD_BYTES);
    let words = rest.split(|c: char| !c.is_ascii_graphic() || "\"'`=:".contains(c));
    let words = words.map(|word| word.trim_matches([',', ';', '.', '(', ')', '*']));
    let is_in_reach = |gap: &str| {
        gap.len() <= MAX_GAP_BYTES
            && !["\n", ". ", "。", "? ", super::MASK].iter().any(|end| gap.contains(end))
    };
    let words = words.filter(|word| word.len() >= 6);
    words
        .map(move |word| (&rest[..offset(word, rest)], word))
        .take_while(move |it| is_in_reach(it.0))
}

fn unquoted(gap: &str) -> &str {
    gap.trim_end_matches([' ', '"', '\'', '`', '*', '“', '„', '«', '「'])
}

fn ends_in_verb(gap: &str) -> bool {
    let gap = unquoted(gap).trim_end_matches(':');
    let last_letter = super::tail(gap, 3);
    // Chinese, Japanese and Korean put no space before the verb.
    listed(VERBS, gap.rsplit(' ').next().unwrap_or(gap))
        || last_letter.chars().count() == 1 && last_letter.len() == 3 && listed(VERBS, last_letter)
}

fn ends_in_sign(gap: &str) -> bool {
    let gap = unquoted(gap);
    gap.ends_with([':', '：', '=', '—', '–'])
        || [" is", " er", " on", " to", " je"].iter().any(|verb| gap.ends_with(verb))
}
