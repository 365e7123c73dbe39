//! Cutting and cleaning text without breaking it.

use std::borrow::Cow;

use chrono::{DateTime, Datelike, Local, Utc};
use unicode_segmentation::UnicodeSegmentation;

/// Bytes reserved for the `[… N bytes cut …]` marker.
const CUT_MARKER_BYTES: usize = 40;

/// The first `limit` graphemes, with an ellipsis as the last if anything was cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let mut starts = text.grapheme_indices(true).map(|(at, _)| at).skip(limit.saturating_sub(1));
    match (starts.next(), starts.next()) {
        (Some(cut), Some(_)) => format!("{}…", text[..cut].trim_end()).into(),
        _ => text.into(),
    }
}

/// Printable text on one line of at most `limit` graphemes.
pub fn one_line(text: &str, limit: usize) -> String {
    let mut line = String::new();
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
        // No script needs this many bytes for `limit` graphemes: the rest would be cut anyway.
        if line.len() > limit.saturating_mul(32) {
            break;
        }
    }
    shorten(&printable(&line), limit).into_owned()
}

/// Makes text safe for a terminal by removing escape sequences, control characters and direction
/// overrides. Newlines and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut clean = String::with_capacity(text.len());
    // Line by line, so that an unterminated sequence cannot swallow the rest.
    for line in text.split_inclusive('\n') {
        for piece in anstream::adapter::strip_str(line.trim_end_matches('\n')) {
            clean.extend(piece.chars().filter(|&c| !is_unsafe(c)));
        }
        if line.ends_with('\n') {
            clean.push('\n');
        }
    }
    clean.into()
}

/// Cuts a text to about `limit` bytes by replacing its middle with a marker that says how much is
/// missing.
pub fn head_and_tail(text: &str, limit: usize) -> Cow<'_, str> {
    match ends(text, limit.saturating_sub(CUT_MARKER_BYTES) / 2).filter(|_| text.len() > limit) {
        Some((head, tail)) => {
            joined(head, text.len() - head.len() - tail.len(), tail, limit).into()
        }
        None => text.into(),
    }
}

/// The first and the last `bytes` bytes of a text, or `None` if they would cover all of it.
pub fn ends(text: &str, bytes: usize) -> Option<(&str, &str)> {
    (text.len() > 2 * bytes).then(|| (head(text, bytes), tail(text, bytes)))
}

/// Like [`head_and_tail`], for a text that has already lost `missing` bytes between `start` and
/// `end`.
pub fn joined(start: &str, missing: usize, end: &str, limit: usize) -> String {
    let half = limit.saturating_sub(CUT_MARKER_BYTES) / 2;
    let (head, tail) = (head(start, half), tail(end, half));
    let cut = start.len() - head.len() + missing + end.len() - tail.len();
    format!("{head}\n[… {cut} bytes cut …]\n{tail}")
}

/// At most the first `limit` bytes.
pub fn head(text: &str, limit: usize) -> &str {
    (0..=limit.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

/// At most the last `limit` bytes.
pub fn tail(text: &str, limit: usize) -> &str {
    (text.len().saturating_sub(limit)..).find_map(|start| text.get(start..)).unwrap_or_default()
}

/// The first `count` characters.
pub fn prefix(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(at, _)| &text[..at])
}

/// "1 file", "2 files".
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    match number.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

/// Local time, with the year only if it is not this one.
pub fn local_time(time: DateTime<Utc>) -> String {
    let local = time.with_timezone(&Local);
    let format =
        if local.year() == Local::now().year() { "%b %d %H:%M:%S" } else { "%Y-%m-%d %H:%M" };
    local.format(format).to_string()
}

/// The first eight characters of an id, as users see it.
pub fn short_id(id: &str) -> String {
    prefix(id, 8).to_owned()
}

/// "12 KB", "3.4 MB".
pub fn size(bytes: u64) -> String {
    match bytes {
        ..1_000_000 => format!("{} KB", bytes.div_ceil(1000)),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortening_keeps_graphemes_whole() {
        assert_eq!(shorten("👩‍👩‍👧e\u{301}xy", 3), "👩‍👩‍👧e\u{301}…");
        assert_eq!(shorten("한국어", 3), "한국어");
    }

    #[test]
    fn escape_codes_do_not_survive() {
        assert_eq!(printable("\x1b[31mred\x1b]0;title\x07\r\u{9b}\u{202e}\nnext"), "red\nnext");
        assert_eq!(printable("a\x1b]0;never ends\nb"), "a\nb");
    }

    #[test]
    fn capping_keeps_both_ends_and_is_stable() {
        let text = format!("start{}end", "語".repeat(500));
        let capped = head_and_tail(&text, 100);
        assert!(capped.len() <= 100 && capped.starts_with("start") && capped.ends_with("end"));
        assert_eq!(head_and_tail(&capped, 100), capped);
    }
}
