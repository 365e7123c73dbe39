//! Reads one JSON value from stdin. The host may send it in pieces, and may never close the pipe.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use crate::sys;
use crate::util::error::{Error, Result};

pub const MAX_BYTES: usize = 64 * 1024 * 1024;
/// Below the depth at which the JSON parser gives up.
pub const MAX_DEPTH: usize = 100;
/// How long the pipe may stay silent, and how long the whole payload may take.
const SILENCE: Duration = Duration::from_secs(2);
const DEADLINE: Duration = Duration::from_secs(5);
const FIRST_READ: usize = 8 * 1024;

pub enum Input {
    Whole(Vec<u8>),
    /// Over a limit; `start` is what was read.
    Refused {
        reason: String,
        start: Vec<u8>,
    },
}

pub fn read() -> Result<Input> {
    let stdin = io::stdin();
    if stdin.is_terminal() {
        return Err(
            Error::new("stdin is a terminal").hint("`hookctl hook` is for the host to call")
        );
    }
    let deadline = Instant::now() + DEADLINE;
    let mut bytes = Vec::with_capacity(FIRST_READ);
    let mut scanner = JsonEndScanner::default();
    loop {
        if bytes.len() == bytes.capacity() {
            bytes.reserve_exact((bytes.len() * 3).min(MAX_BYTES + 1 - bytes.len()));
        }
        let end = deadline.min(Instant::now() + SILENCE);
        let is_over = !sys::readable_by(&stdin, end)? || Instant::now() > deadline;
        if is_over || sys::read_more(&stdin, &mut bytes)? == 0 {
            return Ok(Input::Whole(bytes));
        }
        let reason = match scanner.advance(&bytes) {
            Scan::Ends(length) => {
                bytes.truncate(length);
                return Ok(Input::Whole(bytes));
            }
            Scan::TooDeep => format!("the payload nests deeper than {MAX_DEPTH} levels"),
            Scan::More if bytes.len() > MAX_BYTES => "the payload is larger than 64 MiB".into(),
            Scan::More => continue,
        };
        return Ok(Input::Refused { reason, start: bytes });
    }
}

/// The value of a field in a payload that cannot be parsed.
pub fn salvage(start: &[u8], field: &str) -> Option<String> {
    let name = format!("\"{field}\"");
    let after = &start[memchr::memmem::find(start, name.as_bytes())? + name.len()..];
    let value = after.trim_ascii_start().strip_prefix(b":")?;
    serde_json::Deserializer::from_slice(&value[..value.len().min(4096)]).into_iter().next()?.ok()
}

/// Finds where the first JSON object ends, looking at each byte once however they arrive.
#[derive(Default)]
pub struct JsonEndScanner {
    at: usize,
    depth: usize,
    in_string: bool,
}

#[derive(Debug, PartialEq)]
pub enum Scan {
    More,
    Ends(usize),
    TooDeep,
}

impl JsonEndScanner {
    pub fn advance(&mut self, bytes: &[u8]) -> Scan {
        while let Some(rest @ [next, ..]) = bytes.get(self.at..) {
            if self.in_string {
                let found = memchr::memchr2(b'"', b'\\', rest);
                self.in_string = found.is_none_or(|offset| rest[offset] == b'\\');
                self.at +=
                    found.map_or(rest.len(), |offset| offset + 1 + usize::from(self.in_string));
                continue;
            }
            self.at += 1;
            match next {
                b'"' => self.in_string = true,
                b'{' | b'[' if self.depth == MAX_DEPTH => return Scan::TooDeep,
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' if self.depth <= 1 => return Scan::Ends(self.at),
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
        }
        Scan::More
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_is_found_wherever_the_pieces_break() {
        let json = br#"{"a": "}\"\\", "b": [{"c": "]"}]}"#;
        let mut scanner = JsonEndScanner::default();
        for length in 0..json.len() {
            assert_eq!(scanner.advance(&json[..length]), Scan::More);
        }
        assert_eq!(scanner.advance(&[json.as_slice(), b"\n{"].concat()), Scan::Ends(json.len()));
    }
}
