//! Which of a file's edits wrote a line. Line numbers alone prove little, as an edit may have been
//! thrown away and made again by another session. The log has a digest of each edit's new text, so
//! that text is looked for in the file.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::{LineEvidence, RecordedEdit};
use crate::event::{Change, FileChange, digest};

/// An edit's text is looked for this many lines from where it was written,
const MAX_SHIFT: u32 = 120;
/// with this many unchanged lines in it. A wider search would find short digests by chance.
const MAX_CONTEXT: u32 = 12;
/// A part of a longer line than this is not looked for.
const MAX_LINE_BYTES: usize = 240;
/// Only the newest edits are looked for, which bounds the cost.
const MAX_EDITS_LOCATED: usize = 60;

/// A first and a last line, counted from 1.
type Span = (u32, u32);

/// One version of a file, and the edits that can have gone into it.
pub struct Authors<'a> {
    text: String,
    /// Where each line starts, and where the last one ends.
    starts: Vec<usize>,
    /// The newest first, each with where its text stands now.
    edits: Vec<(&'a RecordedEdit, OnceCell<Option<Span>>)>,
}

impl<'a> Authors<'a> {
    pub fn new(text: &str, edits: &'a [RecordedEdit]) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let ends = text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        let starts = [0].into_iter().chain(ends).collect();
        Self { text, starts, edits: edits.iter().map(|edit| (edit, OnceCell::new())).collect() }
    }

    /// The one edit that wrote the line, or else those that may have.
    pub fn of(&self, line: u32) -> (LineEvidence, Vec<&'a RecordedEdit>) {
        let mut possible: Vec<&RecordedEdit> = Vec::new();
        // Sessions with a later edit that is in the file, so their work was not thrown away.
        let mut kept = Vec::new();
        let mut has_moved = false;
        for (number, (edit, found)) in self.edits.iter().enumerate() {
            let (change, session) = (&edit.change, &edit.event.header.session_id);
            let locate = || (number < MAX_EDITS_LOCATED).then(|| self.locate(change)).flatten();
            let is_whole = change.change == Change::Created;
            let (is_certain, is_possible) = match *found.get_or_init(locate) {
                Some(found) => {
                    kept.push(session);
                    let is_disputed = possible.iter().any(|later| {
                        later.event.header.session_id != *session && covers(&later.change, line)
                    });
                    let (is_certain, is_possible) = wrote(change, found, line, has_moved);
                    (is_certain && !is_disputed, is_possible)
                }
                None => {
                    let fits = is_whole || covers(change, line) && !has_moved;
                    let wrote_text =
                        change.change != Change::Deleted && change.after != Some(digest(""));
                    let is_placeless = has_moved || change.lines.is_empty();
                    let is_certain = fits && possible.is_empty() && kept.contains(&session);
                    (wrote_text && is_certain, wrote_text && (fits || is_placeless))
                }
            };
            if is_certain {
                return (LineEvidence::Line, vec![edit]);
            }
            possible.extend(is_possible.then_some(edit));
            if change.change != Change::Modified {
                break;
            }
            has_moved |= change.lines.first().is_none_or(|&(first, _)| first < line);
        }
        (LineEvidence::File, possible)
    }

    /// The lines on which the edit's new text stands, the nearest to where it was written.
    fn locate(&self, change: &FileChange) -> Option<Span> {
        let wanted = change.after.as_ref()?;
        let is_it = |text: &str| !text.is_empty() && digest(text) == *wanted;
        if is_it(&self.text) {
            return Some((1, self.starts.len() as u32));
        }
        let (first, last) = changed(change)?;
        let length = last.saturating_sub(first);
        let starts =
            (0..=MAX_SHIFT).flat_map(|by| [first.checked_sub(by), first.checked_add(by + 1)]);
        let mut spans = starts.flatten().flat_map(|start| {
            // A hunk that ends by removing lines counts the line after them.
            let lengths = length.saturating_sub(1)..=length.saturating_add(MAX_CONTEXT);
            lengths.map(move |length| (start, start.saturating_add(length)))
        });
        let has_it = |&span: &Span| {
            let Some(text) = self.lines(span) else { return false };
            let forms = [text, text.trim_end_matches('\n'), text.trim_start(), text.trim()];
            // Text that the file has twice, such as a closing brace, may be another edit's.
            forms.into_iter().any(|form| {
                is_it(form) && (span.0 == first || self.text.matches(form).nth(1).is_none())
            })
        };
        let within_lines = || {
            // One replacement in many places has many hunks, and a text that fits in the first.
            let mut ends = [last, first].into_iter();
            ends.any(|last| self.stretches((first, last)).any(is_it)).then_some((first, last))
        };
        spans.find(has_it).or_else(within_lines)
    }

    /// Every stretch of text from a word's edge in or just above the first line, to one in or just
    /// below the last. An edit can begin and end in the middle of a line.
    fn stretches(&self, (first, last): Span) -> impl Iterator<Item = &str> {
        let edges = |line: u32| {
            let text = self.lines((line, line)).filter(|text| text.len() <= MAX_LINE_BYTES)?;
            let start = self.starts[line as usize - 1];
            let marks = text.match_indices(|c: char| !c.is_alphanumeric());
            let edges = marks.flat_map(|(at, mark)| [at, at + mark.len()]);
            Some([0].into_iter().chain(edges).chain([text.len()]).map(move |at| start + at))
        };
        let starts =
            BTreeSet::from_iter((first.saturating_sub(1)..=first).filter_map(edges).flatten());
        let ends = BTreeSet::from_iter((last..=last.saturating_add(1)).filter_map(edges).flatten());
        // It must have some of the lines themselves.
        let start_of = |line: u32| self.starts.get((line as usize).saturating_sub(1)).copied();
        let (below_first, top_of_last) = (start_of(first.saturating_add(1)), start_of(last));
        let starts = starts.into_iter().filter(move |start| Some(*start) < below_first);
        let ends: Vec<_> = ends.into_iter().filter(|end| Some(*end) > top_of_last).collect();
        starts.flat_map(move |start| {
            ends.clone().into_iter().filter_map(move |end| self.text.get(start..end))
        })
    }

    fn lines(&self, (first, last): Span) -> Option<&str> {
        let start = *self.starts.get((first as usize).checked_sub(1)?)?;
        self.text.get(start..*self.starts.get(last as usize)?)
    }
}

/// Whether an edit whose text stands at `found` certainly wrote the line, and whether it may have.
/// Its text can begin and end with lines that it only repeated.
fn wrote(change: &FileChange, found: Span, line: u32, has_moved: bool) -> (bool, bool) {
    let is_inside = (found.0..=found.1).contains(&line);
    let Some((first, last)) = changed(change) else {
        return (is_inside && change.change == Change::Created, is_inside);
    };
    if !has_moved && found.0 <= first && last <= found.1 + 1 {
        let is_its = is_inside && covers(change, line);
        return (is_its, is_its);
    }
    let context = (found.1 - found.0).saturating_sub(last.saturating_sub(first));
    let is_core = (found.0 + context..=found.1.saturating_sub(context)).contains(&line);
    (is_core && change.lines.len() == 1, is_inside)
}

fn changed(change: &FileChange) -> Option<Span> {
    Some((change.lines.first()?.0, change.lines.last()?.1))
}

fn covers(change: &FileChange, line: u32) -> bool {
    change.lines.iter().any(|&(first, last)| (first..=last).contains(&line))
}
