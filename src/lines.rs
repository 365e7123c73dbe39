//! Reads a log of any size line by line, however an editor saved it.

use std::io::{self, BufRead, BufReader, Cursor, Read};

const CHUNK_BYTES: u64 = 64 * 1024;

/// Each line that is not blank, with its number from 1; `None` for one that is too long to keep.
pub struct Lines<'a> {
    source: Box<dyn BufRead + 'a>,
    limit: usize,
    number: u64,
}

impl<'a> Lines<'a> {
    /// `limit` is the most bytes that a line may take.
    pub fn new(source: impl BufRead + 'a, limit: usize) -> io::Result<Self> {
        Ok(Self { source: as_utf8(source)?.0, limit, number: 0 })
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

impl Iterator for Lines<'_> {
    type Item = io::Result<(u64, Option<String>)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

/// The same text in UTF-8, and how many of the file's bytes an ASCII character takes.
pub fn as_utf8<'a>(mut file: impl BufRead + 'a) -> io::Result<(Box<dyn BufRead + 'a>, u64)> {
    let unit: fn([u8; 2]) -> u16 = match file.fill_buf()? {
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => u16::from_be_bytes,
        _ => return Ok((Box::new(file), 1)),
    };
    Ok((Box::new(BufReader::new(Utf16 { file, unit, ready: Cursor::default() })), 2))
}

struct Utf16<R> {
    file: R,
    unit: fn([u8; 2]) -> u16,
    ready: Cursor<Vec<u8>>,
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.ready.fill_buf()?.is_empty() {
            let mut bytes = Vec::new();
            self.file.by_ref().take(CHUNK_BYTES).read_to_end(&mut bytes)?;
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
