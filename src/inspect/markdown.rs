//! Recorded text inside Markdown that people paste elsewhere. It must not become HTML, load a
//! picture, or break out of its place in the page.

use pulldown_cmark::{Event, Parser, Tag};

use crate::util::text;

/// Escaping one layer can uncover another, as inside an HTML block. Text that needs more rounds
/// than this was made to, and is shown as code.
const MAX_ROUNDS: usize = 4;

/// A message as a block quote. Its own lists, code and emphasis still render.
pub fn quote(message: &str) -> String {
    let message = text::printable(message.trim());
    let quoted = |prefix: &str| {
        let lines = message.lines().map(|line| format!("{prefix}{line}").trim_end().to_owned());
        lines.collect::<Vec<_>>().join("\n")
    };
    inert(quoted("> ")).unwrap_or_else(|| quoted(">     "))
}

/// A text on one line of at most `limit` graphemes, to follow other words on that line.
pub fn inline(text: &str, limit: usize) -> String {
    let mut line = text::one_line(text, limit);
    // An open code span would swallow what follows, up to the next backtick.
    if line.matches('`').count() % 2 == 1 {
        line = line.replace('`', "'");
    }
    // The leading word keeps the line from being read as a block of some kind.
    match inert(format!("x {line}")) {
        Some(safe) => safe["x ".len()..].to_owned(),
        None => code(&line),
    }
}

/// A name, a path or a command as a code span.
pub fn code(text: &str) -> String {
    let line = text::one_line(text, usize::MAX);
    match line.split(|c| c != '`').map(str::len).max().unwrap_or(0) {
        0 => format!("`{line}`"),
        longest => format!("{0} {line} {0}", "`".repeat(longest + 1)),
    }
}

/// Puts a backslash before whatever begins HTML, a picture or a link's definition.
fn inert(mut markdown: String) -> Option<String> {
    for _ in 0..MAX_ROUNDS {
        let mut parser = Parser::new(&markdown).into_offset_iter();
        let mut starts = Vec::new();
        for (event, range) in parser.by_ref() {
            match event {
                Event::Html(_) | Event::InlineHtml(_) => {
                    let tags = markdown[range.clone()].match_indices('<');
                    starts.extend(tags.map(|(at, _)| range.start + at));
                }
                Event::Start(Tag::Image { .. }) => starts.push(range.start + "!".len()),
                _ => {}
            }
        }
        starts.extend(parser.reference_definitions().iter().map(|(_, it)| it.span.start));
        if starts.is_empty() {
            return Some(markdown);
        }
        starts.sort_unstable();
        let (mut escaped, mut copied) = (String::new(), 0);
        for start in starts {
            escaped.extend([&markdown[copied..start], "\\"]);
            copied = start;
        }
        markdown = escaped + &markdown[copied..];
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn code_stays_as_it_is_and_html_becomes_text() {
        assert_eq!(inline("use `Vec<u8>`, not Vec<u16>", 80), r"use `Vec<u8>`, not Vec\<u16>");
        assert_eq!(quote("<b>\n\n```\n<b>\n```"), "> \\<b>\n>\n> ```\n> <b>\n> ```");
        assert_eq!(code("a`b"), "`` a`b ``");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn no_text_becomes_html_or_swallows_what_follows(
            said in r"(<div>|<!--|<i>|!\[a\]\(b\)|\[a\]: b|```|`|\\|\n|\n\n|\t| |# |é){0,14}"
        ) {
            let page = format!("{}\n\n- Asked: {}\n\n## End", quote(&said), inline(&said, 40));
            let events: Vec<_> = Parser::new(&page).collect();
            let is_live = |event: &Event| {
                matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }))
            };
            prop_assert!(!events.iter().any(is_live), "{}", page);
            prop_assert_eq!(&events[events.len() - 2], &Event::Text("End".into()));
        }
    }
}
