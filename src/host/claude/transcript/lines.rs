//! A file's lines as UTF-8, in bounded memory whatever their length and encoding.

use std::fs::File;
use std::io::{self, BufRead};
use std::path::Path;

use super::squeeze::{self, Squeezer};
use crate::util::lines::{Utf8, utf8};

const BUFFER_BYTES: usize = 64 * 1024;

pub struct TranscriptLines {
    source: Utf8<File>,
    line: Vec<u8>,
    /// Of the line last read, from 1.
    pub number: u64,
    /// About how much of the file has been read.
    pub bytes: u64,
}

impl TranscriptLines {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { source: utf8(File::open(path)?), line: Vec::new(), number: 0, bytes: 0 })
    }

    /// The next line without the space around it. A very long one has its long values cut.
    pub fn next(&mut self) -> io::Result<Option<&[u8]>> {
        self.line.clear();
        self.line.shrink_to(BUFFER_BYTES);
        let mut squeezer: Option<Squeezer> = None;
        let before = self.bytes;
        loop {
            let buffer = self.source.fill_buf()?;
            let end = memchr::memchr(b'\n', buffer);
            let piece = &buffer[..end.unwrap_or(buffer.len())];
            match &mut squeezer {
                Some(squeezer) => squeezer.feed(piece),
                None => self.line.extend_from_slice(piece),
            }
            if self.line.len() > squeeze::ROOM {
                squeezer.insert(Squeezer::default()).feed(&std::mem::take(&mut self.line));
            }
            let used = piece.len() + usize::from(end.is_some());
            self.source.consume(used);
            self.bytes += used as u64;
            if end.is_some() || used == 0 {
                break;
            }
        }
        if let Some(squeezer) = squeezer {
            self.line = squeezer.finish();
        }
        self.number += 1;
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
        Ok((self.bytes > before).then(|| line.trim_ascii()))
    }
}
