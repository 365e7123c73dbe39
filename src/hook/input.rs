//! Reads one JSON value from stdin. The host may send it in pieces, and may never close the pipe.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use crate::sys;
use crate::util::{Error, Result};

pub const MAX_BYTES: usize = 64 * 1024 * 1024;
/// The deepest nesting accepted. It is below the depth at which the JSON parser gives up.
pub const MAX_DEPTH: usize = 100;
/// How long the pipe may stay silent: at a stretch, and in all.
const IDLE_TIMEOUT: Duration = Duration::from_secs(2);
const TOTAL_TIMEOUT: Duration = Duration::from_secs(5);
/// Silence is measured in waits of this length. Time beyond it, in which this process was stopped
/// or had no CPU, is not the host's fault.
const WAIT: Duration = Duration::from_millis(100);
const FIRST_READ_BYTES: usize = 8 * 1024;

/// What was read from stdin.
pub enum Input {
    /// The first JSON value, or whatever arrived before the pipe closed.
    Whole(Vec<u8>),
    /// The host stayed silent for too long. This is the part that had arrived.
    Late(Vec<u8>),
    /// The payload is too large or too deep. `start` is the part that was read.
    Refused { reason: String, start: Vec<u8> },
}

/// Reads until the first JSON value ends, the pipe closes, or a timeout passes.
pub fn read() -> Result<Input> {
    let stdin = io::stdin();
    if stdin.is_terminal() {
        return Err(
            Error::new("stdin is a terminal").hint("`hookctl hook` is for the host to call")
        );
    }
    let (mut idle, mut waited) = (Duration::ZERO, Duration::ZERO);
    let mut bytes = Vec::with_capacity(FIRST_READ_BYTES);
    let mut scanner = JsonEndScanner::default();
    loop {
        if bytes.len() == bytes.capacity() {
            bytes.reserve_exact((bytes.len() * 3).min(MAX_BYTES + 1 - bytes.len()));
        }
        let began = Instant::now();
        // Once the time is up, what is already in the pipe is still read.
        let is_over = idle >= IDLE_TIMEOUT || waited >= TOTAL_TIMEOUT;
        let is_ready = sys::readable_by(&stdin, if is_over { began } else { began + WAIT })?;
        waited += began.elapsed().min(WAIT);
        idle = if is_ready { Duration::ZERO } else { idle + WAIT };
        match (is_ready, is_over) {
            (false, true) => return Ok(Input::Late(bytes)),
            (false, false) => continue,
            (true, _) => {}
        }
        if sys::read_more(&stdin, &mut bytes)? == 0 {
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

/// Finds a string field by text search, in a payload that cannot be parsed.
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
    /// The value has not ended yet.
    More,
    /// The value ends after this many bytes.
    Ends(usize),
    TooDeep,
}

impl JsonEndScanner {
    /// Scans the bytes that are new. `bytes` must be everything that has been read so far.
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
