//! Reads a file of any size line by line, in UTF-8 or UTF-16.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

const BUFFER_BYTES: usize = 64 * 1024;

pub type Utf8<R> = BufReader<DecodeReaderBytes<R, Vec<u8>>>;

/// Reads a stream as UTF-8. UTF-16 with a byte-order mark is converted.
pub fn utf8<R: Read>(source: R) -> Utf8<R> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    BufReader::with_capacity(BUFFER_BYTES, decoded)
}

/// Yields each line that is not blank, trimmed, with its number from 1. The text is `None` for a
/// line that is over the limit.
pub struct Lines<R> {
    source: Utf8<R>,
    limit: usize,
    number: u64,
}

impl<R: BufRead> Lines<R> {
    /// `limit` is the most bytes that a line may take.
    pub fn new(source: R, limit: usize) -> Self {
        Self { source: utf8(source), limit, number: 0 }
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
            // Files that were joined have a byte-order mark in the middle.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_lines() {
        // In UTF-16 these letters hold the bytes of a newline.
        let text = format!("\u{feff}{{}}\r\n\n{}\nਊĀਊ Ċ", "long ".repeat(20));
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), &little, &big] {
            let lines = Lines::new(io::BufReader::with_capacity(5, bytes), 40);
            let lines: Vec<_> = lines.map(Result::unwrap).collect();
            assert_eq!(lines, [(1, Some("{}".into())), (3, None), (4, Some("ਊĀਊ Ċ".into()))]);
        }
    }
}
