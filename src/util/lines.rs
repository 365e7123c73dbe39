//! Reads a log of any size line by line, however an editor saved it.

use std::io::{self, BufRead, Cursor, Read};

const CHUNK_BYTES: u64 = 64 * 1024;

/// Each line that is not blank, with its number from 1; `None` for one that is too long to keep.
pub struct Lines<R> {
    source: Utf8<R>,
    limit: usize,
    number: u64,
}

impl<R: BufRead> Lines<R> {
    /// `limit` is the most bytes that a line may take.
    pub fn new(source: R, limit: usize) -> io::Result<Self> {
        Ok(Self { source: Utf8::new(source)?, limit, number: 0 })
    }

    fn read(&mut self) -> io::Result<Option<(u64, Option<String>)>> {
        loop {
            let mut bytes = Vec::new();
            self.source.by_ref().take(self.limit as u64 + 1).read_until(b'\n', &mut bytes)?;
            if bytes.is_empty() {
                return Ok(None);
            }
            self.number += 1;
            if bytes.len() > self.limit && !bytes.ends_with(b"\n") {
                self.source.skip_until(b'\n')?;
                return Ok(Some((self.number, None)));
            }
            let text = String::from_utf8_lossy(&bytes);
            let line = text.trim_start_matches('\u{feff}').trim();
            if !line.is_empty() {
                return Ok(Some((self.number, Some(line.to_owned()))));
            }
        }
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = io::Result<(u64, Option<String>)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

/// A text as UTF-8, though it may have been saved as UTF-16.
pub struct Utf8<R> {
    file: R,
    /// How to read a UTF-16 unit, if that is what the file holds.
    unit: Option<fn([u8; 2]) -> u16>,
    ready: Cursor<Vec<u8>>,
}

impl<R: BufRead> Utf8<R> {
    pub fn new(mut file: R) -> io::Result<Self> {
        let unit: Option<fn([u8; 2]) -> u16> = match file.fill_buf()? {
            [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => Some(u16::from_le_bytes),
            [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => Some(u16::from_be_bytes),
            _ => None,
        };
        Ok(Self { file, unit, ready: Cursor::default() })
    }

    /// How many of the file's bytes an ASCII character takes.
    pub fn bytes_per_unit(&self) -> u64 {
        if self.unit.is_some() { 2 } else { 1 }
    }
}

impl<R: BufRead> BufRead for Utf8<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let Some(unit) = self.unit else { return self.file.fill_buf() };
        if self.ready.fill_buf()?.is_empty() {
            let mut bytes = Vec::new();
            self.file.by_ref().take(CHUNK_BYTES).read_to_end(&mut bytes)?;
            let last = bytes.last_chunk().copied().map(unit);
            if last.is_some_and(|unit| (0xd800..0xdc00).contains(&unit)) {
                // The other half of the pair.
                self.file.by_ref().take(2).read_to_end(&mut bytes)?;
            }
            let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
            self.ready = Cursor::new(String::from_utf16_lossy(&units).into_bytes());
        }
        self.ready.fill_buf()
    }

    fn consume(&mut self, bytes: usize) {
        if self.unit.is_some() { self.ready.consume(bytes) } else { self.file.consume(bytes) }
    }
}

impl<R: BufRead> Read for Utf8<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let bytes = self.fill_buf()?.read(out)?;
        self.consume(bytes);
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_lines() {
        // In UTF-16 these letters hold the bytes of a newline.
        let text = format!("\u{feff}{{}}\r\n\n{}\nਊĀਊ Ċ", "long ".repeat(20));
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), &little, &little[2..], &big, &big[2..]] {
            let lines = Lines::new(io::BufReader::with_capacity(5, bytes), 40).unwrap();
            let lines: Vec<_> = lines.map(Result::unwrap).collect();
            assert_eq!(lines, [(1, Some("{}".into())), (3, None), (4, Some("ਊĀਊ Ċ".into()))]);
        }
    }
}
