//! YAML in which every scalar is text, so that `no` and `1.10` stay as they were written.

use std::collections::HashMap;

use serde_json::{Map, Value};
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, ScanError, Span};

use super::FormatProblem;

const MAX_DEPTH: usize = 32;
/// Limits the memory, roughly, of everything that anchors and aliases copy.
const MAX_COPIED_BYTES: usize = 8 << 20;
const NODE_BYTES: usize = 128;

pub struct YamlDocument {
    pub value: Value,
    /// The line number of each value, by its path, such as `topics[2]`.
    pub lines: HashMap<String, usize>,
}

/// Parses YAML that starts at line `first_line` of its file.
pub fn read(text: &str, first_line: usize) -> Result<YamlDocument, FormatProblem> {
    let mut builder = Builder {
        events: &mut Parser::new_from_str(text),
        first_line,
        line: first_line,
        lines: HashMap::new(),
        anchors: HashMap::new(),
        built: 0,
        copied: 0,
    };
    let value = builder.node("", 0)?.unwrap_or_default();
    // Read to the end, since a syntax error may follow the first value.
    while builder.node("", 0)?.is_some() {}
    Ok(YamlDocument { value, lines: builder.lines })
}

struct Builder<'a, 'text> {
    events: &'a mut dyn Iterator<Item = Result<(Event<'text>, Span), ScanError>>,
    first_line: usize,
    line: usize,
    lines: HashMap<String, usize>,
    /// The value of each anchor, with its estimated size in bytes.
    anchors: HashMap<usize, (Value, usize)>,
    built: usize,
    copied: usize,
}

impl<'text> Builder<'_, 'text> {
    /// `None` at the end of a list, a map or the text.
    fn node(&mut self, path: &str, depth: usize) -> Result<Option<Value>, FormatProblem> {
        let before = self.built;
        let (value, anchor) = loop {
            let Some(event) = self.next()? else { return Ok(None) };
            let line = self.line;
            let built = match event {
                _ if depth > MAX_DEPTH => return Err(self.error("it is nested too deeply")),
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => return Ok(None),
                Event::Scalar { value, style, anchor_id, .. } => {
                    self.built += value.len();
                    let is_null = matches!(style, ScalarStyle::Plain { .. })
                        && matches!(&*value, "" | "~" | "null" | "Null" | "NULL");
                    (if is_null { Value::Null } else { value.into() }, anchor_id)
                }
                Event::SequenceStart { anchor_id, .. } => (self.list(path, depth)?, anchor_id),
                Event::MappingStart { anchor_id, .. } => (self.map(path, depth)?, anchor_id),
                Event::Alias { anchor_id, .. } => (self.alias(anchor_id)?, 0),
                _ => continue,
            };
            self.lines.entry(path.to_owned()).or_insert(line);
            break built;
        };
        self.built += NODE_BYTES;
        if anchor != 0 {
            self.count_copy(self.built - before)?;
            self.anchors.insert(anchor, (value.clone(), self.built - before));
        }
        Ok(Some(value))
    }

    fn list(&mut self, path: &str, depth: usize) -> Result<Value, FormatProblem> {
        let mut items = Vec::new();
        while let Some(item) = self.node(&format!("{path}[{}]", items.len()), depth + 1)? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn map(&mut self, path: &str, depth: usize) -> Result<Value, FormatProblem> {
        let mut entries = Map::new();
        while let Some(key) = self.node("?", depth + 1)? {
            let key = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
            let short = crate::util::text::prefix(&key, 64);
            if entries.contains_key(&key) {
                return Err(self.error(format!("the key {short:?} is given twice")));
            }
            let path = if path.is_empty() { short.to_owned() } else { format!("{path}.{short}") };
            entries.insert(key, self.node(&path, depth + 1)?.unwrap_or_default());
        }
        Ok(entries.into())
    }

    fn alias(&mut self, anchor: usize) -> Result<Value, FormatProblem> {
        let Some((value, size)) = self.anchors.get(&anchor).cloned() else {
            return Err(self.error("an alias refers to what contains it"));
        };
        self.count_copy(size)?;
        self.built += size;
        Ok(value)
    }

    fn count_copy(&mut self, size: usize) -> Result<(), FormatProblem> {
        self.copied += size;
        if self.copied > MAX_COPIED_BYTES {
            return Err(self.error("its aliases expand to too much"));
        }
        Ok(())
    }

    fn error(&self, message: impl std::fmt::Display) -> FormatProblem {
        FormatProblem::on_line(self.line, message)
    }

    fn next(&mut self) -> Result<Option<Event<'text>>, FormatProblem> {
        let in_file = |line: usize| line.saturating_sub(1) + self.first_line;
        let next = self.events.next().transpose().map_err(|error| {
            let line = in_file(error.marker().line());
            FormatProblem::on_line(line, format!("not YAML: {}", error.info()))
        })?;
        self.line = next.as_ref().map_or(self.line, |(_, span)| in_file(span.start.line()));
        Ok(next.map(|(event, _)| event))
    }
}

/// A string on one line that YAML 1.1 and 1.2 both read back as it is. It never holds `---`,
/// at which simple readers split a file.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            '-' if quoted.ends_with("--") => quoted.push_str("\\x2d"),
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                quoted.push_str(&format!("\\u{:04x}", u32::from(c)));
            }
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::TestRunner;
    use serde_json::json;

    use super::*;

    #[test]
    fn scalars_stay_text_and_know_their_lines() {
        let document = read("a: no\nb:\n  - &x 1.10\n  - *x\nc: ~\n", 5).unwrap();
        assert_eq!(document.value, json!({"a": "no", "b": ["1.10", "1.10"], "c": null}));
        assert_eq!(document.lines["b[1]"], 8);
    }

    #[test]
    fn aliases_cannot_blow_up() {
        let mut laughs = String::from("a0: &a0 [lol, lol]\n");
        for level in 1..40 {
            laughs += &format!("a{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(9));
        }
        let wide = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(1000));
        for bomb in [laughs, wide] {
            assert_eq!(read(&bomb, 1).err().unwrap().message, "its aliases expand to too much");
        }
        assert!(read("a: &a [*a]", 1).is_err());
        assert!(read(&"- ".repeat(100_000), 1).is_err());
    }

    #[test]
    fn any_text_is_read_back_as_it_was() {
        let texts = "(?s)(.|[-\"\\\\\n\t:#\u{85}\u{2028}\u{feff}]){0,40}";
        let outcome = TestRunner::deterministic().run(&texts, |text| {
            assert_eq!(read(&format!("a: {}", quote(&text)), 1).unwrap().value["a"], text);
            Ok(())
        });
        outcome.unwrap();
    }
}
