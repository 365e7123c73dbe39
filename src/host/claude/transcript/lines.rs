//! A file's lines as UTF-8, in bounded memory whatever their length and encoding.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use super::squeeze::{self, Squeezer};

const BUFFER_BYTES: usize = 64 * 1024;

pub struct Lines {
    source: Box<dyn BufRead>,
    line: Vec<u8>,
    /// Of the line last read, from 1.
    pub number: u64,
    /// About how much of the file has been read.
    pub bytes: u64,
    bytes_per_unit: u64,
}

impl Lines {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
        let unit: Option<fn([u8; 2]) -> u16> = match file.fill_buf()? {
            [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => Some(u16::from_le_bytes),
            [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => Some(u16::from_be_bytes),
            _ => None,
        };
        let (source, bytes_per_unit): (Box<dyn BufRead>, _) = match unit {
            Some(unit) => {
                (Box::new(BufReader::new(Utf16 { file, unit, ready: Cursor::default() })), 2)
            }
            None => (Box::new(file), 1),
        };
        Ok(Self { source, line: Vec::new(), number: 0, bytes: 0, bytes_per_unit })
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
            self.bytes += used as u64 * self.bytes_per_unit;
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

struct Utf16 {
    file: BufReader<File>,
    unit: fn([u8; 2]) -> u16,
    ready: Cursor<Vec<u8>>,
}

impl Read for Utf16 {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.ready.fill_buf()?.is_empty() {
            let mut bytes = Vec::new();
            self.file.by_ref().take(BUFFER_BYTES as u64).read_to_end(&mut bytes)?;
            let last = bytes.last_chunk().copied().map(self.unit);
            if last.is_some_and(|unit| (0xd800..0xdc00).contains(&unit)) {
                // The other half of the pair.
                self.file.by_ref().take(2).read_to_end(&mut bytes)?;
            }
            let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(self.unit).collect();
            self.ready = Cursor::new(String::from_utf16_lossy(&units).into_bytes());
        }
        self.ready.read(out)
    }
}
