//! A word without its inflection.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

/// The stemmer for a word whose script shows its language. The Russian one also removes most
/// endings of the other languages that are written in Cyrillic.
pub fn algorithm_by_script(word: &str) -> Option<Algorithm> {
    match word.chars().next()? {
        '\u{370}'..='\u{3ff}' => Some(Algorithm::Greek),
        '\u{400}'..='\u{4ff}' => Some(Algorithm::Russian),
        '\u{600}'..='\u{6ff}' => Some(Algorithm::Arabic),
        '\u{b80}'..='\u{bff}' => Some(Algorithm::Tamil),
        _ => None,
    }
}

/// The word's Snowball stem, in lower case.
pub fn snowball(algorithm: Algorithm, word: &str) -> String {
    // The stemmers expect composed letters, and the Russian one a word without "ё".
    let word = word.nfc().collect::<String>().to_lowercase().replace('ё', "е");
    let stem = Stemmer::create(algorithm).stem(&word);
    if stem.is_empty() { word } else { stem.into_owned() }
}

/// How much of an English word is left without its inflection, and the letter that then ends it.
/// A light stemmer: it runs on every candidate's whole text in each search.
pub fn english(word: &str) -> (usize, &'static str) {
    if word.len() <= 3 || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return (word.len(), "");
    }
    let is_singular = word.ends_with("ss") || word.ends_with("us");
    let word = word.strip_suffix('s').filter(|_| !is_singular).unwrap_or(word);
    if let Some(rest) = word.strip_suffix("ie").or(word.strip_suffix("ied")) {
        return (rest.len(), "y");
    }
    let inflected = word.strip_suffix("ing").or(word.strip_suffix("ed"));
    let inflected = inflected.filter(|rest| rest.bytes().any(is_vowel) && !word.ends_with("eed"));
    let Some(rest) = inflected.or(word.strip_suffix('e')) else { return (word.len(), "") };
    match rest.as_bytes() {
        [_, _, .., before, last] if before == last && !b"lsz".contains(last) => {
            (rest.len() - 1, "")
        }
        // One short syllable keeps its `e`, so that "note" is not "not".
        [onset @ .., vowel, last]
            if is_vowel(*vowel)
                && !b"aeiouwxy".contains(last)
                && !onset.iter().copied().any(is_vowel) =>
        {
            (rest.len(), "e")
        }
        _ => (rest.len(), ""),
    }
}

fn is_vowel(letter: u8) -> bool {
    matches!(letter, b'a' | b'e' | b'i' | b'o' | b'u' | b'y')
}
