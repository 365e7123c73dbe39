//! The built-in secret patterns.
//!
//! Each pattern has a literal, such as `ghp_` or `pass`, and a rule. One pass finds the literals
//! through a table built at compile time. The rule then examines a bounded amount of text around
//! its literal, and reads further only to find the end of a secret. That keeps the time linear.

mod assignment;
mod columns;
mod commands;
mod languages;
mod login;
mod named;
mod names;
mod shapes;
mod speech;
mod table;
#[cfg(test)]
mod tests;
mod value;
mod verdict;

use std::borrow::Cow;
use std::ops::Range;

use crate::util::text::{head, tail};
pub use named::{answers, is_secret_field};
pub use names::is_secret_name;
use table::PATTERNS;

/// The text that replaces a secret.
pub const MASK: &str = "[REDACTED]";

/// Masking a secret can shorten the text, and so bring another within the distance that a rule
/// examines. Each pass may then find one more password flag after a program's name. No more than
/// this many flags fit in that distance.
const MAX_PASSES: usize = 32;

/// Patterns this far apart in the table share a bit of [`STARTS`].
const BITS: usize = u128::BITS as usize;

/// `STARTS[i][byte]` has a bit set for each pattern whose literal has `byte` at position `i`.
static STARTS: [[u128; 256]; 3] = {
    let mut starts = [[0; 256]; 3];
    let mut index = 0;
    while index < PATTERNS.len() * 3 {
        let (pattern, offset) = (&PATTERNS[index / 3], index % 3);
        let (byte, bit) = (pattern.literal.as_bytes()[offset], 1 << (index / 3 % BITS));
        starts[offset][byte as usize] |= bit;
        if pattern.any_case() {
            starts[offset][byte.to_ascii_uppercase() as usize] |= bit;
        }
        index += 1;
    }
    starts
};

/// Replaces every secret with [`MASK`]. Scrubbing twice changes nothing more.
pub fn scrub(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_PASSES {
        let mut secrets = find(&text);
        if secrets.is_empty() {
            secrets = columns::find(&text);
        }
        if secrets.is_empty() {
            break;
        }
        let mut clean = String::with_capacity(text.len());
        let mut kept = 0;
        for secret in secrets {
            clean.extend([&text[kept..secret.start], MASK]);
            kept = secret.end;
        }
        text = (clean + &text[kept..]).into();
    }
    text
}

/// A pattern's literal, found in a text.
#[derive(Clone, Copy)]
struct Hit<'a> {
    text: &'a str,
    start: usize,
    end: usize,
}

impl<'a> Hit<'a> {
    fn before(&self) -> &'a str {
        &self.text[..self.start]
    }

    fn after(&self) -> &'a str {
        &self.text[self.end..]
    }
}

/// Where the secrets are, in order and without overlap.
fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    // Rules see only what follows the last secret, so none is read twice.
    let mut rest = text;
    while let Some(secret) = first(rest) {
        let start = offset(secret, text);
        secrets.push(start..start + secret.len());
        rest = &text[start + secret.len()..];
    }
    secrets
}

/// The first secret in the text.
fn first(text: &str) -> Option<&str> {
    let bytes = text.as_bytes();
    for (start, three) in bytes.windows(3).enumerate() {
        let mut candidates = STARTS[0][usize::from(three[0])]
            & STARTS[1][usize::from(three[1])]
            & STARTS[2][usize::from(three[2])];
        while candidates != 0 {
            let bit = candidates.trailing_zeros() as usize;
            candidates &= candidates - 1;
            let mut patterns = PATTERNS.iter().skip(bit).step_by(BITS);
            if let Some(secret) = patterns.find_map(|pattern| pattern.secret_at(text, start)) {
                return Some(secret);
            }
        }
    }
    None
}

/// Where `part`, which is a slice of `text`, begins in it.
fn offset(part: &str, text: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// The leading characters that pass a test, and the rest.
fn span(text: &str, test: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !test(c)).unwrap_or(text.len()))
}

/// The text after up to 40 leading spaces and tabs.
fn skip_blanks(text: &str) -> &str {
    &text[span(head(text, 40), |c| c == ' ' || c == '\t').0.len()..]
}

/// Whether a word is in a space-separated list, ignoring case.
fn listed(list: &str, word: &str) -> bool {
    word.len() < 20 && list.split_ascii_whitespace().any(|entry| entry.eq_ignore_ascii_case(word))
}
