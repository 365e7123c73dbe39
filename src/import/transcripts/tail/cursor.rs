//! How far a transcript has been read, and the reading of its next part. A cursor is only a cache:
//! without it the file is read again, and the log drops what it has already.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Instant, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use crate::host::{EventQueue, ReadFrom, TranscriptParser};
use crate::util::text;

/// The most that one call reads of one stretch of a file. A longer line is skipped.
const MAX_READ_BYTES: u64 = 8 << 20;
/// With more than that unread, this much of the end is read first: it is what a briefing needs.
const NEWEST_BYTES: u64 = 1 << 20;
/// How much of what was last read must still be there for the file to count as the same.
const CHECKED_BYTES: u64 = 256;

/// Makes the host's parser for a file.
pub type NewParser<'a> = &'a dyn Fn(ReadFrom) -> Box<dyn TranscriptParser>;

/// A place in a file from which a parser can go on.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Mark {
    offset: u64,
    /// The parser's state. `None` at the start of the file, and after a part that was skipped.
    state: Option<Value>,
    /// The offset may lie inside a line.
    is_in_line: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Cursor {
    tail: Mark,
    /// A hash of the bytes just before `tail`.
    check: Option<u64>,
    /// The stretches that were passed over to reach the end, each with the offset of its end.
    backlog: Vec<(Mark, u64)>,
    /// The file's size and time when it was last read to its end.
    read_as: Option<(u64, SystemTime)>,
}

/// The events of one stretch of a file.
#[derive(Default)]
pub struct Part {
    pub events: EventQueue,
    /// How many of them lie before the new mark. The others will be read again.
    pub settled: usize,
    /// The stretch ends before the file does.
    pub is_cut: bool,
}

impl Cursor {
    /// How many bytes were passed over and are still unread.
    pub fn backlog_bytes(&self) -> u64 {
        self.backlog.iter().map(|(from, end)| end.saturating_sub(from.offset)).sum()
    }

    /// Whether the file is as it was when it was last read to its end.
    pub fn is_current(&self, file: &std::fs::Metadata) -> bool {
        self.read_as.is_some()
            && self.read_as == file.modified().ok().map(|time| (file.len(), time))
    }

    /// Whether the file has only grown, rather than been shortened or replaced.
    pub fn fits(&self, file: &File) -> io::Result<bool> {
        Ok(self.check.is_none() || self.check == Some(hash_before(file, self.tail.offset)?))
    }

    /// Reads what is new at the end of the file.
    pub fn read_tail(&mut self, source: &Source) -> io::Result<Part> {
        let file = source.file.metadata()?;
        if file.len().saturating_sub(self.tail.offset) > MAX_READ_BYTES {
            let newest = Mark { offset: file.len() - NEWEST_BYTES, state: None, is_in_line: true };
            let passed = std::mem::replace(&mut self.tail, newest);
            self.backlog.push((passed, self.tail.offset));
        }
        let part = source.read(&mut self.tail, file.len(), u64::MAX)?;
        self.check = Some(hash_before(source.file, self.tail.offset)?);
        self.read_as = (!part.is_cut).then_some((file.len(), file.modified()?));
        Ok(part)
    }

    /// Reads on in the stretch that was passed over last.
    pub fn read_backlog(&mut self, source: &Source) -> io::Result<Part> {
        let Some((from, end)) = self.backlog.last_mut() else { return Ok(Part::default()) };
        let part = source.read(from, source.file.metadata()?.len(), *end)?;
        if from.offset > *end || !part.is_cut {
            self.backlog.pop();
        }
        Ok(part)
    }
}

/// An open transcript.
pub struct Source<'a> {
    pub path: &'a Path,
    pub file: &'a File,
    pub new_parser: NewParser<'a>,
    pub deadline: Instant,
}

impl Source<'_> {
    /// Parses whole lines from `mark` on, and moves it. It stops at the file's `size`, at a limit,
    /// or at the first mark past `end`.
    fn read(&self, mark: &mut Mark, size: u64, end: u64) -> io::Result<Part> {
        let start = mark.offset;
        let bytes = read_at(self.file, start, size.saturating_sub(start).min(MAX_READ_BYTES))?;
        let mut part = Part { is_cut: bytes.len() as u64 == MAX_READ_BYTES, ..Part::default() };
        let mut parser = (self.new_parser)(match &mark.state {
            Some(state) => ReadFrom::Mark(state),
            None if start == 0 => ReadFrom::Start(&bytes),
            None => ReadFrom::Middle,
        });
        let (mut at, mut marked, mut broken) = (0, None, Vec::new());
        for newline in memchr::memchr_iter(b'\n', &bytes) {
            let line = &bytes[std::mem::replace(&mut at, newline + 1)..newline];
            if mark.is_in_line && line.len() == newline {
                continue;
            }
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
            broken.extend(parser.read(line, &mut part.events).err());
            if parser.mark(false, &mut part.events) {
                (marked, part.settled) = (Some(at), part.events.len());
            }
            let is_past_end = marked.is_some_and(|marked| start + marked as u64 > end);
            if is_past_end || Instant::now() > self.deadline {
                part.is_cut = true;
                break;
            }
        }
        let path = self.path.display();
        if let Some(first) = broken.first() {
            tracing::warn!("{path}: skipped {}: {first}", text::count(broken.len(), "broken line"));
        }
        if part.is_cut && at == 0 {
            tracing::warn!(
                "{path}: skipped a line that is too long for a hook; `hookctl import` reads it"
            );
            (mark.offset, mark.is_in_line) = (start + MAX_READ_BYTES, true);
            return Ok(part);
        }
        // Without a mark in all that one call may read, every call would read the same lines.
        if part.is_cut && marked.is_none() && parser.mark(true, &mut part.events) {
            (marked, part.settled) = (Some(at), part.events.len());
        }
        if let Some(at) = marked {
            *mark =
                Mark { offset: start + at as u64, state: Some(parser.state()), is_in_line: false };
        }
        if !part.is_cut {
            parser.finish(&mut part.events);
        }
        Ok(part)
    }
}

fn read_at(mut file: &File, offset: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.try_into().unwrap_or_default());
    file.seek(SeekFrom::Start(offset))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn hash_before(file: &File, offset: u64) -> io::Result<u64> {
    let length = offset.min(CHECKED_BYTES);
    Ok(xxh3_64(&read_at(file, offset - length, length)?))
}
