//! Splits text into sentences, and tells prose from what was pasted, by shape rather than language.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

/// A longer run without a full stop is split all the same, so that part of it can be kept.
const MAX_SENTENCE_BYTES: usize = 420;
/// A line this long that ends without punctuation was wrapped by an editor.
const WRAPPED_LINE: usize = 60;

/// A sentence, or a piece of pasted text, as a byte range.
#[derive(Debug, Clone, PartialEq)]
pub struct Span {
    pub range: Range<usize>,
    /// Code, a log, a table: not the writer's own sentence.
    pub is_pasted: bool,
}

/// Every part of the text but the white space between sentences, in order.
pub fn split(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    for block in blocks(text) {
        let mut start = block.range.start;
        while start < block.range.end {
            let rest = &text[start..block.range.end];
            let length = first_length(rest, block.is_pasted);
            let end = start + rest[..length].trim_end().len();
            spans.push(Span { range: start..end, is_pasted: block.is_pasted });
            start = block.range.end - rest[length..].trim_start().len();
        }
    }
    spans
}

pub fn is_question(sentence: &str) -> bool {
    let marks = sentence.chars().rev().take_while(|c| !c.is_alphanumeric());
    marks.take(6).any(|mark| matches!(mark, '?' | '？' | '؟'))
}

/// Lines, joined where they are one paragraph or one paste.
fn blocks(text: &str) -> Vec<Span> {
    let mut blocks: Vec<Span> = Vec::new();
    let (mut at, mut is_fenced, mut is_wrapped) = (0, false, false);
    let is_one_line = !text.trim().contains('\n');
    for line in text.split_inclusive('\n') {
        let content = line.trim();
        let start = at + line.len() - line.trim_start().len();
        at += line.len();
        if content.is_empty() {
            is_wrapped = false;
            continue;
        }
        let is_fence = content == "\"\"\""
            || content.starts_with("```") && content.matches("```").count() == 1;
        let is_pasted = is_fence || is_fenced || (!is_one_line && looks_pasted(line));
        is_fenced ^= is_fence;
        let end = start + content.len();
        match blocks.last_mut() {
            Some(last)
                if last.is_pasted == is_pasted
                    && (is_pasted || is_wrapped && !is_list_item(content)) =>
            {
                last.range.end = end;
            }
            _ => blocks.push(Span { range: start..end, is_pasted }),
        }
        is_wrapped = content.len() >= WRAPPED_LINE
            && content.ends_with(|c: char| c.is_alphanumeric() || c == ',');
    }
    blocks
}

/// Whether a line starts with a bullet, a heading mark or a list number.
pub fn is_list_item(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    line.starts_with(['-', '*', '•', '#'])
        || (after_number.len() < line.len() && after_number.starts_with(['.', ')', '-']))
}

/// Prose is mostly plain words. Code and logs are mostly paths, numbers and punctuation.
fn looks_pasted(line: &str) -> bool {
    let content = line.trim();
    let is_drawn = content.contains(|c| matches!(c, '\u{2500}'..='\u{259f}'));
    if is_drawn && !content.starts_with(char::is_alphabetic)
        || content.starts_with(['$', '{', '}'])
        || ["//", "+  ", "-  ", "@@"].iter().any(|mark| content.starts_with(mark))
    {
        return true;
    }
    let is_word = |token: &&str| {
        let inner = token.trim_matches(|c: char| c.is_ascii_punctuation());
        !inner.is_empty()
            && inner
                .chars()
                .all(|c| c.is_alphabetic() || "'-".contains(c) || c > '\u{2e7f}' || is_mark(c))
    };
    let tokens = content.split_whitespace().count();
    let words = content.split_whitespace().filter(is_word).count();
    let has_spaceless_script =
        content.chars().filter(|&c| c > '\u{2e7f}' && c.is_alphabetic()).count() >= 4;
    let is_indented = line.starts_with("    ") || line.starts_with('\t');
    let ends_like_code = content.ends_with([';', '{', '}']) && content.contains(['(', '=', '{']);
    if has_spaceless_script {
        return false;
    }
    if is_list_item(content) {
        return words < 2 && tokens > 2;
    }
    ends_like_code || (words * 2 < tokens && words < 6) || (is_indented && words < 8)
}

/// Combining marks and the punctuation of typeset prose.
fn is_mark(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{600}'..='\u{e7f}' | '\u{2010}'..='\u{2026}' | '«' | '»' | '¿' | '¡')
}

/// The length of the first sentence; never 0.
fn first_length(text: &str, is_pasted: bool) -> usize {
    let mut in_code = false;
    let mut chars =
        text.char_indices().take_while(|(at, _)| *at < MAX_SENTENCE_BYTES && !is_pasted).peekable();
    while let Some((at, c)) = chars.next() {
        let next = chars.peek().map(|&(_, next)| next);
        in_code ^= c == '`';
        let ends = match c {
            '。' | '！' | '？' | '؟' | '।' => {
                next.is_none_or(|next| next.is_alphanumeric() || next.is_whitespace())
            }
            '!' | '?' => next.is_some_and(char::is_whitespace),
            '.' => next.is_some_and(char::is_whitespace) && !is_abbreviation(&text[..at]),
            _ => false,
        };
        if ends && !in_code {
            return at + c.len_utf8();
        }
    }
    if text.len() <= MAX_SENTENCE_BYTES {
        return text.len();
    }
    let near = text
        .grapheme_indices(true)
        .map(|(at, _)| at)
        .find(|&at| at >= MAX_SENTENCE_BYTES)
        .unwrap_or(text.len());
    let pause = ["\n", "; ", ", ", " "].iter().find_map(|pause| {
        text[..near]
            .rfind(pause)
            .filter(|&at| at > MAX_SENTENCE_BYTES / 2)
            .map(|at| at + pause.len())
    });
    pause.unwrap_or(near)
}

/// Whether a full stop after this ends an abbreviation, an ellipsis or a list's number.
fn is_abbreviation(before: &str) -> bool {
    let word = before.rsplit([' ', '(', '\n']).next().unwrap_or_default();
    let is_number =
        word == before && word.len() <= 2 && word.bytes().all(|byte| byte.is_ascii_digit());
    is_number
        || word.ends_with('.')
        || ["e.g", "i.e", "vs", "cf", "z.B", "bzw", "p.ex", "т.е"].contains(&word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sentences(text: &str) -> Vec<&str> {
        split(text).into_iter().map(|span| &text[span.range]).collect()
    }

    #[test]
    fn full_stops_in_names_and_lists_end_nothing() {
        assert_eq!(
            sentences("see a.py, e.g. line 3. then run `x. y`!\n1. First thing\n2. Second"),
            ["see a.py, e.g. line 3.", "then run `x. y`!", "1. First thing", "2. Second"]
        );
    }

    #[test]
    fn a_wrapped_paragraph_is_one_sentence() {
        let text = "Whatever else happens to the importer in the course of this work, do not\nchange its flags.";
        assert_eq!(sentences(text), [text]);
    }

    #[test]
    fn an_endless_sentence_is_split_between_graphemes() {
        let text = "👩‍👩‍👧".repeat(100);
        let parts = sentences(&text);
        assert!(
            parts.len() > 1
                && parts.iter().all(|part| part.starts_with('👩') && part.ends_with('👧'))
        );
        assert_eq!(parts.concat(), text);
    }
}
