//! An entry is one item of a briefing, made of parts that can be left out one by one.

use std::collections::HashSet;
use std::ops::Range;

use crate::event::Seq;
use crate::language::priority::{Priority, SPARE, Split};
use crate::language::words;
use crate::util::text;

/// The reason for leaving out what the host says by itself.
pub const GIVEN: &str = "the host gives it";

/// What an entry is about. A layout puts topics under headings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryTopic {
    Header,
    Rule,
    Request,
    Said,
    Plan,
    Saying,
    Recipe,
    Task,
    Failure,
    Process,
    Blocker,
    Question,
    Next,
    Resume,
    DeadEnd,
    Decision,
    Finding,
    Used,
    Done,
    Repository,
    Sprint,
    Document,
    Session,
    Warning,
    Hint,
}

#[derive(Debug, Clone)]
pub struct BriefingEntry {
    pub topic: EntryTopic,
    open: String,
    pub parts: Vec<EntryPart>,
    close: String,
    /// A list says how many parts are missing; a quotation shows where.
    is_list: bool,
    /// Why it is not shown, whatever the room.
    pub withheld: Option<&'static str>,
}

#[derive(Debug, Clone)]
pub struct EntryPart {
    /// The text between it and the part before.
    separator: String,
    pub text: String,
    pub priority: Priority,
    pub is_withheld: bool,
    /// It is withheld because the host's summary has it.
    pub is_given: bool,
    pub is_chosen: bool,
}

/// How a quotation is laid out, and the text around it.
#[derive(Clone, Copy)]
pub enum Quoting<'a> {
    /// On one line, between an opening and a closing text.
    Inline(&'a str, &'a str),
    /// Under an introduction, with `>` before each line.
    Block(&'a str),
}

impl BriefingEntry {
    /// An entry that is shown whole or not at all. Line breaks in it become spaces.
    pub fn line(topic: EntryTopic, priority: Priority, line: impl AsRef<str>) -> Self {
        Self::list(topic, "", [(line, priority)], "")
    }

    /// A comma-separated list. Items that do not fit become "and N more".
    pub fn list(
        topic: EntryTopic,
        open: impl AsRef<str>,
        items: impl IntoIterator<Item = (impl AsRef<str>, Priority)>,
        close: impl AsRef<str>,
    ) -> Self {
        let parts = items
            .into_iter()
            .map(|(item, priority)| EntryPart::new(", ", single_line(item.as_ref()), priority))
            .collect();
        Self {
            topic,
            open: single_line(open.as_ref()),
            parts,
            close: single_line(close.as_ref()),
            is_list: true,
            withheld: None,
        }
    }

    /// Quotes sentences of `source`. No quoted line can start a line of the briefing, so quoted
    /// text cannot pose as a heading.
    pub fn quote(
        topic: EntryTopic,
        quoting: Quoting,

        source: &str,
        sentences: impl IntoIterator<Item = (Range<usize>, Priority)>,
    ) -> Self {
        let quoted = |text: &str| match quoting {
            Quoting::Inline(..) => single_line(text),
            Quoting::Block(_) => text::printable(text).replace('\n', "\n> ").replace("> \n", ">\n"),
        };
        let mut end = 0;
        let mut parts = Vec::new();
        for (range, priority) in sentences {
            let (Some(separator), Some(sentence)) =
                (source.get(end..range.start), source.get(range.clone()))
            else {
                continue;
            };
            parts.push(EntryPart::new(&quoted(separator), quoted(sentence), priority));
            end = range.end;
        }
        let rest = quoted(source.get(end..).unwrap_or_default().trim_end());
        let (open, close) = match quoting {
            Quoting::Inline(open, close) => (single_line(open), rest + &single_line(close)),
            Quoting::Block(open) => (single_line(open) + "\n> ", rest),
        };
        // Any text before the first sentence is the `…` of an earlier cut.
        let lead =
            parts.first().map_or("", |first| first.separator.trim_start_matches([' ', '\n', '>']));
        Self { topic, open: open + lead, close, parts, is_list: false, withheld: None }
    }

    /// Quotes a text whose start matters most. A sentence gets `split.high` if it begins within the
    /// first `split.size` bytes.
    pub fn excerpt(topic: EntryTopic, quoting: Quoting, source: &str, split: Split) -> Self {
        let ranked = words::split(source).into_iter().map(|span| {
            let priority = if span.range.start < split.size { split.high } else { split.low };
            (span.range, priority)
        });
        Self::quote(topic, quoting, source, ranked)
    }

    /// Never shows its spare parts, even if everything fits.
    pub fn without_spare_parts(mut self) -> Self {
        self.parts.iter_mut().for_each(|part| part.is_withheld = part.priority == SPARE);
        self
    }

    /// Hides the entry if `condition` holds. `brief --explain` shows `why`.
    pub fn withheld_if(self, condition: bool, why: &'static str) -> Self {
        Self { withheld: self.withheld.or(condition.then_some(why)), ..self }
    }

    /// Hides the entry if the host gives the model the same by itself.
    pub fn given_if(self, condition: bool) -> Self {
        self.withheld_if(condition, GIVEN)
    }

    /// Leaves out what cites a closed event. Every section cites as `#N`: beside a quotation or a
    /// list, or as the last such number of a line or an item.
    pub fn without_closed(mut self, closed: &HashSet<Seq>) -> Self {
        let cites_closed = |text: &str| {
            let number =
                |rest: &str| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
            text.rsplit(" #")
                .take(text.matches(" #").count())
                .find_map(number)
                .is_some_and(|seq| closed.contains(&seq))
        };
        if closed.is_empty() {
            return self;
        }
        let is_open = |part: &EntryPart| !(self.is_list && cites_closed(&part.text));
        let is_closed = cites_closed(&self.open)
            || cites_closed(&self.close)
            || !self.parts.iter().any(is_open);
        if !is_closed {
            self.parts.retain(is_open);
        }
        self.withheld_if(is_closed, "closed with `hookctl resolve`")
    }

    /// Empty while no part is chosen.
    pub fn render(&self) -> String {
        self.render_where(|part| part.is_chosen)
    }

    pub fn render_where(&self, is_shown: impl Fn(&EntryPart) -> bool) -> String {
        let Some(first) = self.parts.iter().position(&is_shown) else { return String::new() };
        let mut text = self.open.clone();
        if first > 0 && !self.is_list {
            text.push_str("… ");
        }
        let mut previous = first;
        for (at, part) in
            self.parts.iter().enumerate().skip(first).filter(|(_, part)| is_shown(part))
        {
            if at > previous + 1 && !self.is_list {
                text.push_str(" …");
            }
            text.push_str(if at > first { &part.separator } else { "" });
            text.push_str(&part.text);
            previous = at;
        }
        match self.parts.iter().filter(|part| !is_shown(part)).count() {
            missing @ 1.. if self.is_list => text.push_str(&format!(" and {missing} more")),
            _ if previous + 1 < self.parts.len() => text.push_str(" …"),
            _ => {}
        }
        text + &self.close
    }
}

impl EntryPart {
    fn new(separator: &str, text: String, priority: Priority) -> Self {
        Self {
            separator: separator.to_owned(),
            text,
            priority,
            is_withheld: false,
            is_given: false,
            is_chosen: false,
        }
    }
}

/// On one line, and otherwise as it was.
fn single_line(text: &str) -> String {
    let text = text::printable(text);
    if !text.contains('\n') {
        return text.into_owned();
    }
    let lines: Vec<_> = text.split('\n').map(str::trim).filter(|line| !line.is_empty()).collect();
    if lines.is_empty() { " ".into() } else { lines.join(" ") }
}
