//! Reads a log of any size line by line, however an editor saved it.

use std::io::{self, BufRead};

use crate::files;

/// Each line that is not blank, with its number from 1; `None` for one that is too long to keep.
pub struct Lines<R> {
    source: R,
    limit: usize,
    /// A newline in the file's encoding, and that encoding's byte-order mark.
    newline: &'static [u8],
    mark: &'static [u8],
    number: u64,
}

impl<R: BufRead> Lines<R> {
    /// `limit` is the most bytes that a line may take.
    pub fn new(mut source: R, limit: usize) -> io::Result<Self> {
        let (newline, mark): (&[u8], &[u8]) = match source.fill_buf()? {
            [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => (b"\n\0", b"\xff\xfe"),
            [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => (b"\0\n", b"\xfe\xff"),
            _ => (b"\n", b"\xef\xbb\xbf"),
        };
        Ok(Self { source, limit, newline, mark, number: 0 })
    }

    /// Appends one line, or enough of it to pass the limit. False at the end of the input.
    fn read(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        let unit = self.newline.len();
        let (mut length, mut previous) = (0, 0xff);
        loop {
            let buffer = self.source.fill_buf()?;
            let taken = memchr::memchr(self.newline[unit - 1], buffer).map(|at| at + 1);
            let piece = &buffer[..taken.unwrap_or(buffer.len())];
            let (last, before) = match *piece {
                [] => return Ok(length > 0),
                [last] => (last, previous),
                [.., before, last] => (last, before),
            };
            if length <= self.limit {
                line.extend_from_slice(piece);
            }
            let used = piece.len();
            (length, previous) = (length + used, last);
            self.source.consume(used);
            if length % unit == 0 && [before, last].ends_with(self.newline) {
                return Ok(true);
            }
        }
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = io::Result<(u64, Option<String>)>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let mut bytes = self.mark.to_vec();
            match self.read(&mut bytes) {
                Ok(true) => self.number += 1,
                Ok(false) => return None,
                Err(error) => return Some(Err(error)),
            }
            if bytes.len() - self.mark.len() > self.limit {
                return Some(Ok((self.number, None)));
            }
            let text = files::decode(&bytes);
            let line = text.trim_start_matches('\u{feff}').trim();
            if !line.is_empty() {
                return Some(Ok((self.number, Some(line.to_owned()))));
            }
        }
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
