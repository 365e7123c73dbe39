//! Cutting a text into pieces short enough for one vector to stand for.

use crate::util::text;

const MAX_CHARS: usize = 600;
/// Limits the cost of embedding a long text, such as a pasted log.
const MAX_PASSAGES: usize = 6;

/// Splits a text into passages, between lines where possible. A long text loses its middle.
pub fn of(whole: &str) -> Vec<String> {
    let mut passages: Vec<String> = Vec::new();
    for piece in whole.lines().flat_map(pieces) {
        match passages.last_mut() {
            Some(last) if last.chars().count() + piece.chars().count() < MAX_CHARS => {
                last.push('\n');
                last.push_str(piece);
            }
            _ => passages.push(piece.to_owned()),
        }
    }
    if passages.len() > MAX_PASSAGES {
        passages.drain(MAX_PASSAGES - 2..passages.len() - 2);
    }
    passages
}

/// A line in pieces that fit, cut after a sentence or else a word if there is one.
fn pieces(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line.trim();
    std::iter::from_fn(move || {
        let room = text::prefix(rest, MAX_CHARS);
        let pause = || room.rfind(". ").map(|at| at + 1).or(room.rfind(' '));
        let end = if room.len() < rest.len() { pause().unwrap_or(room.len()) } else { rest.len() };
        let (piece, after) = rest.split_at_checked(end)?;
        rest = after.trim_start();
        (!piece.is_empty()).then_some(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_lines_share_a_passage_and_blanks_make_none() {
        assert_eq!(of("one\n\n  two \n"), ["one\ntwo"]);
        assert!(of(" \n\t").is_empty());
    }

    #[test]
    fn a_long_text_keeps_its_beginning_and_its_end_in_whole_sentences() {
        let passages = of(&format!("First. {}Last.", "And so it goes on. ".repeat(1000)));
        assert_eq!(passages.len(), MAX_PASSAGES);
        assert!(passages[0].starts_with("First.") && passages[MAX_PASSAGES - 1].ends_with("Last."));
        assert!(passages.iter().all(|each| each.len() <= MAX_CHARS && each.ends_with('.')));
    }

    #[test]
    fn text_without_spaces_is_cut_between_characters() {
        let text = "語".repeat(2 * MAX_CHARS + 1);
        assert_eq!(of(&text).len(), 3);
        assert_eq!(of(&text).concat(), text);
    }
}
