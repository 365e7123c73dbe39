//! Shortens one line of JSON while it streams past. A string keeps more of its head and tail than
//! the store will, and once the room is spent, arrays lose their further items.

/// A line up to this long is read as it is. It bounds what parsing one can take, too.
pub const ROOM: usize = 1024 * 1024;
const KEPT_END: usize = 64 * 1024;
/// Once the room is spent, only strings as short as names and paths are kept.
const SHORT: usize = 512;
/// Past this the line is given up, and so fails to parse.
const LIMIT: usize = 2 * ROOM;
const CUT: &[u8] = "\\n[… cut …]\\n".as_bytes();

#[derive(Default)]
pub struct Squeezer {
    out: Vec<u8>,
    /// Where in `out` the open string's text begins.
    string: Option<usize>,
    is_escaped: bool,
    /// For each open bracket, whether it is an array's.
    open: Vec<bool>,
    /// While an array's last items are passed over: how deep inside it we are.
    skipping: Option<usize>,
}

impl Squeezer {
    pub fn feed(&mut self, mut bytes: &[u8]) {
        while let ([next, rest @ ..], true) = (bytes, self.out.len() < LIMIT) {
            bytes = match self.string {
                Some(start) => self.in_string(start, bytes),
                None => {
                    self.outside(*next);
                    rest
                }
            };
        }
    }

    pub fn finish(self) -> Vec<u8> {
        self.out
    }

    fn outside(&mut self, byte: u8) {
        match (byte, &mut self.skipping) {
            (b'"', Some(_)) => return self.string = Some(self.out.len()),
            (b'[' | b'{', Some(depth)) => return *depth += 1,
            (b']' | b'}', Some(depth @ 1..)) => return *depth -= 1,
            (b']' | b'}', _) => {
                self.skipping = None;
                self.open.pop();
            }
            (_, Some(_)) => return,
            (b'"', None) => self.string = Some(self.out.len() + 1),
            (b'[' | b'{', None) => self.open.push(byte == b'['),
            (b',', None) if self.out.len() > ROOM && self.open.last() == Some(&true) => {
                return self.skipping = Some(0);
            }
            _ => {}
        }
        self.out.push(byte);
    }

    /// Takes some of the string that began at `start`, and returns the rest of `bytes`.
    fn in_string<'a>(&mut self, start: usize, bytes: &'a [u8]) -> &'a [u8] {
        let was_escaped = std::mem::take(&mut self.is_escaped);
        let window = &bytes[..bytes.len().min(KEPT_END)];
        let stop = if was_escaped { Some(0) } else { memchr::memchr2(b'"', b'\\', window) };
        let (taken, rest) = bytes.split_at(stop.map_or(window.len(), |at| at + 1));
        let ends = !was_escaped && taken.ends_with(b"\"");
        self.is_escaped = !was_escaped && taken.ends_with(b"\\");
        if ends {
            self.string = None;
        }
        if self.skipping.is_some() {
            return rest;
        }
        self.out.extend_from_slice(taken);
        let length = self.out.len() - start;
        if ends && start > ROOM && length > SHORT {
            self.out.splice(start..self.out.len() - 1, CUT.iter().copied());
        } else if length > if ends { 3 * KEPT_END } else { 8 * KEPT_END } {
            let head = self.boundary(start, start + KEPT_END);
            let tail = self.boundary(head, self.out.len() - KEPT_END);
            self.out.splice(head..tail, CUT.iter().copied());
        }
        rest
    }

    /// The first position from `target` on that is not inside an escape. `at` is not in one.
    fn boundary(&self, mut at: usize, target: usize) -> usize {
        while let Some(offset) = self.out.get(at..target).and_then(|to| memchr::memchr(b'\\', to)) {
            at += offset + if self.out.get(at + offset + 1) == Some(&b'u') { 6 } else { 2 };
        }
        at.max(target)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn squeezed(value: &Value, piece: usize) -> Value {
        let mut squeezer = Squeezer::default();
        value.to_string().as_bytes().chunks(piece).for_each(|bytes| squeezer.feed(bytes));
        let out = squeezer.finish();
        assert!(out.len() < LIMIT);
        crate::host::parse_json(&out).unwrap()
    }

    #[test]
    fn a_long_string_keeps_its_ends_wherever_its_escapes_fall() {
        for filler in ["x", "\\", "\"\n", "\u{1}é"] {
            let text = format!("head{}tail", filler.repeat(700_000));
            let row = squeezed(&json!({"text": text, "id": "kept"}), 4099);
            let text = row["text"].as_str().unwrap();
            assert!(text.starts_with("head") && text.ends_with("tail") && text.contains("cut"));
            assert!(text.len() <= 3 * KEPT_END);
            assert_eq!(row["id"], "kept");
        }
    }

    #[test]
    fn the_fields_after_a_huge_array_survive() {
        let items = vec![json!({"line": ["a]\"", 1]}); 120_000];
        let row = squeezed(&json!({"items": items, "long": "y".repeat(999), "id": "kept"}), 777);
        assert!(row["items"].as_array().unwrap().len() < 60_000);
        assert_eq!(row["id"], "kept");
    }
}
