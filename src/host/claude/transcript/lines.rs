//! Reads a transcript file line by line, and parses each line.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use super::row::TranscriptRow;
use crate::util::lines::Lines;

/// The same limit as for a hook's payload. A longer line is skipped, and is never held whole.
pub const MAX_LINE_BYTES: usize = 64 * 1024 * 1024;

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
            None => Err("it is longer than 64 MiB".into()),
        },
    };
    let lines = Lines::new(BufReader::new(File::open(path)?), MAX_LINE_BYTES)?;
    Ok(Box::new(lines.map(move |line| line.map(parse))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_over_the_limit_is_broken_and_the_next_is_read() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "{".repeat(MAX_LINE_BYTES + 1) + "\n{\"type\":\"user\"}").unwrap();
        let lines: Vec<_> = open(file.path()).unwrap().map(Result::unwrap).collect();
        assert_eq!(lines[0].row.as_ref().unwrap_err(), "it is longer than 64 MiB");
        assert!(matches!(lines[1], TranscriptLine { number: 2, row: Ok(Some(_)), .. }));
    }
}
