//! An entry is one item of a briefing, made of parts that can be left out one by one.

use std::ops::Range;

use crate::language::words;
use crate::util::text;

/// Higher is kept first. The user's sentences bring their own weight, on the same scale.
pub type Priority = u8;

/// Shown only if everything fits.
pub const SPARE: Priority = 0;

/// What an entry is about. A layout puts topics under headings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryTopic {
    Header,
    Rule,
    Request,
    Said,
    Plan,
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
    Command,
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
    /// What stands between it and the part before.
    joint: String,
    pub text: String,
    pub priority: Priority,
    pub is_withheld: bool,
    pub is_chosen: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    /// On one line.
    Inline,
    /// Each line behind `>`.
    Block,
}

impl BriefingEntry {
    /// All or nothing. Whatever `line` holds, it stays one line.
    pub fn line(topic: EntryTopic, priority: Priority, line: impl AsRef<str>) -> Self {
        Self::list(topic, "", [(line, priority)], "")
    }

    pub fn list(
        topic: EntryTopic,
        open: impl AsRef<str>,
        items: impl IntoIterator<Item = (impl AsRef<str>, Priority)>,
        close: impl AsRef<str>,
    ) -> Self {
        let part = |(item, priority): (_, _)| {
            EntryPart::new(", ", flat(AsRef::<str>::as_ref(&item)), priority)
        };
        let parts = items.into_iter().map(part).collect();
        Self {
            topic,
            open: flat(open.as_ref()),
            parts,
            close: flat(close.as_ref()),
            is_list: true,
            withheld: None,
        }
    }

    /// Verbatim sentences of `source`. No line of it can begin a line of the briefing.
    pub fn quote(
        topic: EntryTopic,
        quoting: Quoting,
        (open, close): (&str, &str),
        source: &str,
        sentences: impl IntoIterator<Item = (Range<usize>, Priority)>,
    ) -> Self {
        let quoted = |text: &str| match quoting {
            Quoting::Inline => flat(text),
            Quoting::Block => text::printable(text).replace('\n', "\n> ").replace("> \n", ">\n"),
        };
        let mut end = 0;
        let mut parts = Vec::new();
        for (range, priority) in sentences {
            let (Some(joint), Some(sentence)) =
                (source.get(end..range.start), source.get(range.clone()))
            else {
                continue;
            };
            parts.push(EntryPart::new(&quoted(joint), quoted(sentence), priority));
            end = range.end;
        }
        let rest = quoted(source.get(end..).unwrap_or_default().trim_end());
        let open = flat(open) + if quoting == Quoting::Block { "\n> " } else { "" };
        // What comes before the first sentence is the mark of an earlier cut.
        let lead =
            parts.first().map_or("", |first| first.joint.trim_start_matches([' ', '\n', '>']));
        Self {
            topic,
            open: open + lead,
            close: rest + &flat(close),
            parts,
            is_list: false,
            withheld: None,
        }
    }

    /// A text whose first `lead` bytes or so have `priority`, and the rest of it `lower`.
    pub fn excerpt(
        topic: EntryTopic,
        quoting: Quoting,
        frame: (&str, &str),
        source: &str,
        (priority, lead, lower): (Priority, usize, Priority),
    ) -> Self {
        let ranked = words::split(source).into_iter().map(|span| {
            let priority = if span.range.start < lead { priority } else { lower };
            (span.range, priority)
        });
        Self::quote(topic, quoting, frame, source, ranked)
    }

    /// Never shows its spare parts, even if everything fits.
    pub fn without_spare_parts(mut self) -> Self {
        self.parts.iter_mut().for_each(|part| part.is_withheld = part.priority == SPARE);
        self
    }

    pub fn withheld_if(self, condition: bool, why: &'static str) -> Self {
        Self { withheld: self.withheld.or(condition.then_some(why)), ..self }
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
            text.push_str(if at > first { &part.joint } else { "" });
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
    fn new(joint: &str, text: String, priority: Priority) -> Self {
        Self { joint: joint.to_owned(), text, priority, is_withheld: false, is_chosen: false }
    }
}

/// On one line, and otherwise as it was.
fn flat(text: &str) -> String {
    let text = text::printable(text);
    if !text.contains('\n') {
        return text.into_owned();
    }
    let lines: Vec<_> = text.split('\n').map(str::trim).filter(|line| !line.is_empty()).collect();
    if lines.is_empty() { " ".into() } else { lines.join(" ") }
}
