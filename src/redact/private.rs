//! Text that someone has put between `<private>` and `</private>`.

use std::borrow::Cow;

const OPEN: &str = "<private>";
const CLOSE: &str = "</private>";
const MARK: &str = "[PRIVATE]";

/// What to make of a tag that is never closed.
#[derive(Clone, Copy, PartialEq)]
pub enum Unclosed {
    /// Whoever typed it meant to hide something, so it hides the rest.
    HidesRest,
    /// Programs print the tag too: macOS writes it in place of a value in its logs.
    IsText,
}

/// Replaces each private passage, with its tags, by a mark. Tags may nest, and have any case.
pub fn remove(text: &str, unclosed: Unclosed) -> Cow<'_, str> {
    let mut open = Vec::new();
    let mut passages: Vec<(usize, usize)> = Vec::new();
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        let is =
            |tag: &str| text.get(at..at + tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag));
        if is(OPEN) {
            open.push(at);
        } else if is(CLOSE)
            && let Some(start) = open.pop()
        {
            passages.push((start, at + CLOSE.len()));
        }
    }
    // In backticks, the tag is only being talked about.
    let is_used =
        |&&at: &&usize| !(text[..at].ends_with('`') && text[at + OPEN.len()..].starts_with('`'));
    if unclosed == Unclosed::HidesRest
        && let Some(&start) = open.iter().find(is_used)
    {
        passages.push((start, text.len()));
    }
    if passages.is_empty() {
        return text.into();
    }
    passages.sort_unstable();
    let (mut public, mut kept) = (String::new(), 0);
    for (start, end) in passages {
        if start >= kept {
            public.extend([&text[kept..start], MARK]);
            kept = end;
        }
    }
    (public + &text[kept..]).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passages_go_however_they_are_written() {
        for (text, left) in [
            ("a <private>b\nc</private> d <PRIVATE>é</Private>", "a [PRIVATE] d [PRIVATE]"),
            ("a <private>b <private>c</private> d</private> e", "a [PRIVATE] e"),
            ("a <private>b <private>c</private> d", "a [PRIVATE]"),
            ("what does `<private>` do? </privat", "what does `<private>` do? </privat"),
        ] {
            assert_eq!(remove(text, Unclosed::HidesRest), left);
        }
        assert_eq!(remove("uid=<private> ok", Unclosed::IsText), "uid=<private> ok");
    }
}
