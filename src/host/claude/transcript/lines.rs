//! Reads a transcript file line by line, and parses each line.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use super::row::TranscriptRow;
use crate::util::lines::Lines;

/// A line is parsed whole, and the store then cuts its text. A longer line is skipped.
pub const MAX_LINE_BYTES: usize = 1 << 30;

/// One line that is not blank.
pub struct TranscriptLine {
    /// Counted from 1.
    pub number: u64,
    /// The line's length, or the limit if it is over that.
    pub bytes: usize,
    /// `None` for a type of row that is not imported. The error says why the line is broken.
    pub row: Result<Option<TranscriptRow>, String>,
}

pub type TranscriptLines = Box<dyn Iterator<Item = io::Result<TranscriptLine>>>;

pub fn open(path: &Path) -> io::Result<TranscriptLines> {
    let parse = |(number, text): (u64, Option<String>)| TranscriptLine {
        number,
        bytes: text.as_ref().map_or(MAX_LINE_BYTES, String::len),
        row: match text {
            Some(text) => TranscriptRow::parse(text.as_bytes()),
            None => Err("it is longer than 1 GiB".into()),
        },
    };
    let lines = Lines::new(BufReader::new(File::open(path)?), MAX_LINE_BYTES);
    Ok(Box::new(lines.map(move |line| line.map(parse))))
}
