//! Markdown as a flat row of headings, list items and paragraphs, without code blocks or comments.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::util::text;

const LINE_LIMIT: usize = 300;

pub struct Markdown {
    front_matter: String,
    pub blocks: Vec<Block>,
}

pub struct Block {
    pub kind: BlockKind,
    /// Without emphasis and link targets. Line breaks and backticks stay.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BlockKind {
    /// With its level, from 1.
    Heading(usize),
    /// With its depth, from 1.
    Item(usize),
    Paragraph,
}

impl Markdown {
    pub fn parse(text: &str) -> Self {
        let (front_matter, body) = text
            .strip_prefix("---")
            .and_then(|rest| rest.trim_start_matches([' ', '\t']).strip_prefix('\n'))
            .and_then(|rest| rest.split_once("\n---"))
            .unwrap_or(("", text));
        let mut blocks: Vec<Block> = Vec::new();
        let (mut depth, mut in_code) = (0, false);
        for event in Parser::new_ext(body, Options::empty()) {
            let mut start = |kind| blocks.push(Block { kind, text: String::new() });
            let piece = match event {
                Event::Text(text) | Event::InlineHtml(text)
                    if !in_code && !text.starts_with("<!--") =>
                {
                    text
                }
                Event::Code(code) => format!("`{code}`").into(),
                Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Paragraph) => "\n".into(),
                other => {
                    match other {
                        Event::Start(Tag::Heading { level, .. }) => {
                            start(BlockKind::Heading(level as usize))
                        }
                        Event::Start(Tag::Paragraph) if depth == 0 => start(BlockKind::Paragraph),
                        Event::Start(Tag::Item) => start(BlockKind::Item(depth)),
                        Event::Start(Tag::List(_)) => depth += 1,
                        Event::End(TagEnd::List(_)) => depth -= 1,
                        Event::Start(Tag::CodeBlock(_)) => in_code = true,
                        Event::End(TagEnd::CodeBlock) => in_code = false,
                        _ => {}
                    }
                    continue;
                }
            };
            if let Some(block) = blocks.last_mut() {
                block.text.push_str(&piece);
            }
        }
        Self { front_matter: front_matter.to_owned(), blocks }
    }

    /// A plain top-level value of the front matter.
    pub fn front(&self, key: &str) -> Option<String> {
        let value = self.front_matter.lines().find_map(|entry| labelled(entry, key))?;
        Some(line(value.trim_matches(['"', '\''])))
    }

    /// The blocks under the first heading with this title, ignoring letter case.
    pub fn section(&self, title: &str) -> &[Block] {
        let matches =
            |block: &Block| block.title().is_some_and(|it| it.eq_ignore_ascii_case(title));
        self.blocks.iter().position(matches).map_or(&[], |at| self.under(at))
    }

    /// The blocks after the heading at this index, up to the next of its level or above.
    pub fn under(&self, at: usize) -> &[Block] {
        let Some([Block { kind: BlockKind::Heading(level), .. }, rest @ ..]) =
            self.blocks.get(at..)
        else {
            return &[];
        };
        let ends = |block: &Block| matches!(block.kind, BlockKind::Heading(next) if next <= *level);
        rest.split(ends).next().unwrap_or(rest)
    }
}

impl Block {
    /// A heading's words, without the emoji before them.
    pub fn title(&self) -> Option<&str> {
        let title = self.text.trim_start_matches(|c: char| !c.is_alphanumeric());
        matches!(self.kind, BlockKind::Heading(_)).then_some(title.trim_end_matches([':', ' ']))
    }

    /// For a list item with a checkbox, see [`checkbox`].
    pub fn checkbox(&self) -> Option<(char, &str)> {
        matches!(self.kind, BlockKind::Item(_)).then(|| checkbox(&self.text))?
    }
}

/// Splits `[x] text` into the mark, in lower case, and the rest. A leading ✅ counts as `x`.
pub fn checkbox(text: &str) -> Option<(char, &str)> {
    if let Some(rest) = text.strip_prefix('✅') {
        return Some(('x', rest));
    }
    let mut rest = text.strip_prefix('[')?.chars();
    Some((rest.next()?.to_ascii_lowercase(), rest.as_str().strip_prefix(']')?))
}

/// The value of the first line that reads `Label: value`, bold or not.
pub fn field(blocks: &[Block], label: &str) -> Option<String> {
    let mut lines = blocks.iter().flat_map(|block| block.text.lines());
    lines.find_map(|entry| labelled(entry, label)).map(line)
}

fn labelled<'a>(entry: &'a str, label: &str) -> Option<&'a str> {
    let (own, value) = entry.split_once(':')?;
    Some(value.trim()).filter(|value| own.eq_ignore_ascii_case(label) && !value.is_empty())
}

/// The text as one line of limited length.
pub fn line(text: &str) -> String {
    text::one_line(text, LINE_LIMIT)
}
