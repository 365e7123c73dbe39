//! Splits long answers into pages. Each page but the last says how to get the next.

use std::num::NonZeroU16;

use crate::util::text::head;
use crate::util::{Error, Result};

/// About 3,000 tokens, and more than any briefing.
const PAGE_BYTES: usize = 12_000;

/// A page's number, from 1.
#[derive(Clone, Copy, serde::Deserialize)]
pub struct PageRequest(NonZeroU16);

impl Default for PageRequest {
    fn default() -> Self {
        Self(NonZeroU16::MIN)
    }
}

impl PageRequest {
    fn number(self) -> usize {
        self.0.get().into()
    }

    /// How many items to fetch: those up to this page's end, and one that shows there are more.
    pub fn fetch_limit(self, size: usize) -> usize {
        self.number() * size + 1
    }

    /// This page's items, each on its own lines.
    pub fn of_items<T>(
        self,
        items: &[T],
        size: usize,
        render: impl FnMut(&T) -> Result<String>,
    ) -> Result<String> {
        self.of_slice(items, size, |shown| {
            Ok(shown.iter().map(render).collect::<Result<Vec<_>>>()?.join("\n"))
        })
    }

    /// This page's items, rendered together.
    pub fn of_slice<T>(
        self,
        items: &[T],
        size: usize,
        render: impl FnOnce(&[T]) -> Result<String>,
    ) -> Result<String> {
        let shown = self.select(&items.chunks(size).collect::<Vec<_>>())?;
        Ok(self.with_footer(&render(shown)?, items.len() > self.number() * size))
    }

    /// This page of a text. Pages end at a line break where possible.
    pub fn of_text(self, mut text: &str) -> Result<String> {
        let mut pages = Vec::new();
        while text.len() > PAGE_BYTES {
            let limit = head(text, PAGE_BYTES).len();
            let line_end = text[..limit].rfind('\n').filter(|&at| at > PAGE_BYTES / 2);
            let (page, rest) = text.split_at(line_end.map_or(limit, |at| at + 1));
            pages.push(page);
            text = rest;
        }
        pages.push(text);
        Ok(self.with_footer(self.select(&pages)?, pages.len() > self.number()))
    }

    fn select<T: Copy>(self, pages: &[T]) -> Result<T> {
        pages.get(self.number() - 1).copied().ok_or_else(|| {
            Error::new(format!("there is no page {}", self.0))
                .hint(format!("the last is {}", pages.len()))
        })
    }

    fn with_footer(self, text: &str, has_more: bool) -> String {
        if has_more {
            format!("{text}\n[More: call again with page={}]", self.number() + 1)
        } else {
            text.to_owned()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pages_add_up_to_the_text() {
        let text = "語".repeat(9000) + &"a line\n".repeat(3000);
        let pages =
            (1..).map_while(|number| PageRequest(NonZeroU16::new(number)?).of_text(&text).ok());
        let pages: Vec<_> = pages.collect();
        assert!(pages.iter().all(|page| page.len() < PAGE_BYTES + 40));
        let bare = pages.iter().map(|page| page.split("\n[More").next().unwrap());
        assert_eq!(bare.collect::<String>(), text);
    }
}
