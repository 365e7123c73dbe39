//! The excerpt of an event that shows why it was found.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::{Query, searchable_text};
use crate::event::Event;
use crate::language::terms::Words;
use crate::util::text;

/// One printable line, and the byte ranges that match, sorted and not overlapping.
pub struct Snippet {
    line: String,
    marks: Vec<Range<usize>>,
}

impl Snippet {
    /// The line, with each match between `open` and `close`.
    pub fn marked(&self, open: &str, close: &str) -> String {
        let mut line = self.line.clone();
        for mark in self.marks.iter().rev() {
            line.insert_str(mark.end, close);
            line.insert_str(mark.start, open);
        }
        line
    }
}

/// An excerpt around the best match, of at most `limit` graphemes.
pub fn snippet(event: &Event, query: &Query, limit: usize) -> Snippet {
    let text = event.body().map(|body| searchable_text(&body)).filter(|text| !text.is_empty());
    cut(&text.unwrap_or_else(|| event.summary()), query, limit)
}

fn cut(text: &str, query: &Query, limit: usize) -> Snippet {
    let text = text::one_line(text, usize::MAX);
    let found = matches(&text, query);
    // The first of the windows that show the most different phrases.
    let variety = |&at: &usize| {
        let end = found[at].0.start + limit * 2 / 3;
        let shown = found[at..].iter().take_while(|(place, _)| place.start <= end);
        shown.fold(0u64, |phrases, (_, phrase)| phrases | 1 << (phrase % 64)).count_ones()
    };
    let best = (0..found.len()).rev().max_by_key(variety).map_or(0, |at| found[at].0.start);
    let is_short = text.graphemes(true).nth(limit).is_none();
    let lead = text[..best].grapheme_indices(true).nth_back(limit / 4).filter(|_| !is_short);
    let line = match lead {
        Some((start @ 1.., _)) => {
            let word = text[start..best].find(' ').map_or(start, |space| start + space + 1);
            format!("…{}", &text[word..])
        }
        _ => text,
    };
    let line = text::shorten(&line, limit).into_owned();
    let mut marks: Vec<Range<usize>> = Vec::new();
    for (place, _) in matches(&line, query) {
        match marks.last_mut() {
            Some(last) if place.start <= last.end + 1 => last.end = last.end.max(place.end),
            _ => marks.push(place),
        }
    }
    Snippet { line, marks }
}

/// Each match with the number of its phrase, in the text's order.
fn matches(text: &str, query: &Query) -> Vec<(Range<usize>, usize)> {
    let words = Words::of(text);
    let of_query = |query: &Query| {
        let mut found = Vec::new();
        for (number, phrase) in query.phrases.iter().enumerate() {
            found.extend(phrase.matches(&words).into_iter().map(|place| (place, number)));
        }
        found
    };
    let mut found = of_query(query);
    let has_all = (0..query.phrases.len()).all(|number| found.iter().any(|each| each.1 == number));
    if let Some(wider) = query.as_prefixes().filter(|_| !has_all && !query.is_sentence) {
        found = of_query(&wider);
    }
    found.sort_by_key(|(place, _)| place.start);
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn the_window_goes_where_the_words_meet() {
        let filler = "and so on ".repeat(20);
        let text = format!("queue {filler} the\n\x1b[31mbounded upload queues {filler}");
        let line = cut(&text, &Query::parse("queue bounded"), 50).marked("[", "]");
        assert_eq!(line, "…so on the [bounded] upload [queues] and so on and so…");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn any_text_gives_a_line_within_the_limit(text in "(\\PC|[aB \"*é語]){0,80}", limit in 1..60usize) {
            let query = Query::parse(text::prefix(&text, 9));
            let line = cut(&text, &query, limit).marked("", "");
            prop_assert!(line.graphemes(true).count() <= limit);
        }
    }
}
