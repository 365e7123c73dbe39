//! Reads typed values from a JSON or YAML document, and collects every problem with its position.

use std::cell::RefCell;
use std::fmt::Display;
use std::path::Path;

use serde_json::{Map, Value};

use crate::host;
use crate::util::{Error, Result, Time, text};

/// One way in which a file breaks its format's rules.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FormatProblem {
    pub line: Option<usize>,
    /// The path to the value, such as `sessions[2].state`; empty for the whole document.
    pub key: String,
    pub message: String,
    /// Only a warning: the file breaks a rule, but its meaning is still clear.
    pub is_minor: bool,
}

impl FormatProblem {
    pub fn on_line(line: usize, message: impl Display) -> Self {
        Self::new(Some(line), message)
    }

    pub fn new(line: Option<usize>, message: impl Display) -> Self {
        Self { line, message: message.to_string(), ..Self::default() }
    }

    /// Formats it as `file:line: key: message`.
    pub fn describe(&self, file: &Path) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}: {}", file.display(), self.cause())
    }

    /// Formats it as `key: message`.
    pub fn cause(&self) -> String {
        match self.key.as_str() {
            "" => self.message.clone(),
            key => format!("{}: {}", text::one_line(key, 200), self.message),
        }
    }
}

/// The result of reading a document: as much as could be read, and every problem found.
#[derive(Debug)]
pub struct Reading<T> {
    pub value: T,
    pub faults: Vec<FormatProblem>,
}

impl<T: Default> Reading<T> {
    pub(super) fn failed(fault: FormatProblem) -> Self {
        Self { value: T::default(), faults: vec![fault] }
    }
}

impl<T> Reading<T> {
    pub(super) fn of(document: &Value, read: impl FnOnce(&Field) -> T) -> Self {
        let faults = RefCell::default();
        let value = read(&Field { value: document, key: String::new(), faults: &faults });
        Self { value, faults: faults.into_inner() }
    }

    /// The first problem that is an error and not only a warning.
    pub fn first_error(&self) -> Option<&FormatProblem> {
        self.faults.iter().find(|fault| !fault.is_minor)
    }

    /// Fails on the first error. Otherwise logs the warnings and returns the value.
    pub fn accept(self, file: &Path) -> Result<T> {
        if let Some(fault) = self.first_error() {
            return Err(Error::new(fault.describe(file))
                .hint("correct the file; `hookctl validate` lists every fault in it"));
        }
        self.faults.iter().for_each(|fault| tracing::warn!("{}", fault.describe(file)));
        Ok(self.value)
    }
}

pub(super) fn json(text: &str) -> Result<Value, FormatProblem> {
    host::parse_json(text.as_bytes()).map_err(|error| {
        let whole = error.to_string();
        let cause = whole.split(" at line ").next().unwrap_or_default();
        let message = format!("not JSON: {cause} at column {}", error.column());
        FormatProblem::on_line(error.line(), message)
    })
}

/// A value and its path in the document. A missing value reads as null, and null reads as empty. An
/// accessor that meets the wrong type records an error and returns an empty value.
#[derive(Clone)]
pub(super) struct Field<'a> {
    pub value: &'a Value,
    key: String,
    faults: &'a RefCell<Vec<FormatProblem>>,
}

impl<'a> Field<'a> {
    pub fn error(&self, message: impl Display) {
        self.note(message, false);
    }

    pub fn warning(&self, message: impl Display) {
        self.note(message, true);
    }

    fn note(&self, message: impl Display, is_minor: bool) {
        let (key, message) = (self.key.clone(), message.to_string());
        self.faults.borrow_mut().push(FormatProblem { line: None, key, message, is_minor });
    }

    /// Records an error that the value is not `what`.
    pub fn expected(&self, what: impl Display) {
        self.error(self.mismatch(what));
    }

    /// Records a warning that the value is not `what`.
    pub fn warn_expected(&self, what: impl Display) {
        self.warning(self.mismatch(what));
    }

    fn mismatch(&self, what: impl Display) -> String {
        let found = match self.value {
            Value::Null => "nothing".into(),
            Value::Array(items) => format!("a list of {}", items.len()),
            Value::Object(_) => "a map".into(),
            other => text::one_line(&other.to_string(), 60),
        };
        format!("expected {what}, found {found}")
    }

    fn child(&self, name: &str, value: Option<&'a Value>) -> Self {
        let key = if self.key.is_empty() { name.into() } else { format!("{}.{name}", self.key) };
        Self { value: value.unwrap_or(&Value::Null), key, faults: self.faults }
    }

    /// The first entry whose key is one of `names`, ignoring letter case.
    pub fn any(&self, names: &[&str]) -> Self {
        let mut entries = self.value.as_object().into_iter().flatten();
        match entries.find(|(key, _)| is_among(key, names)) {
            Some((key, value)) => self.child(key, Some(value)),
            None => self.child(names.first().unwrap_or(&""), None),
        }
    }

    pub fn get(&self, name: &str) -> Self {
        self.any(&[name])
    }

    pub fn at(&self, index: usize) -> Self {
        let value = self.value.get(index).unwrap_or(&Value::Null);
        Self { value, key: format!("{}[{index}]", self.key), faults: self.faults }
    }

    pub fn items(&self) -> Vec<Self> {
        if !self.value.is_array() && !self.value.is_null() {
            self.expected("a list");
        }
        (0..self.value.as_array().map_or(0, Vec::len)).map(|index| self.at(index)).collect()
    }

    pub fn entries(&self) -> Vec<(&'a str, Self)> {
        if !self.value.is_object() && !self.value.is_null() {
            self.expected("a map");
        }
        let entries = self.value.as_object().into_iter().flatten();
        entries.map(|(key, value)| (key.as_str(), self.child(key, Some(value)))).collect()
    }

    /// The entries that have none of these names.
    pub fn others(&self, known: &[&str]) -> Map<String, Value> {
        let unknown = self.entries().into_iter().filter(|(key, _)| !is_among(key, known));
        unknown.map(|(key, field)| (key.to_owned(), field.value.clone())).collect()
    }

    pub fn text(&self) -> String {
        match self.value {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            Value::Bool(_) | Value::Number(_) => self.value.to_string(),
            Value::Array(_) | Value::Object(_) => {
                self.expected("text");
                String::new()
            }
        }
    }

    pub fn texts(&self) -> Vec<String> {
        self.items().iter().map(Self::text).collect()
    }

    pub fn time(&self) -> Option<Time> {
        let written = self.text();
        let time = super::time::parse(&written);
        if time.is_none() && !written.trim().is_empty() {
            self.expected("a time such as 2026-03-01T14:30:00Z");
        }
        time
    }

    /// The index of this string in `names`. Case is ignored, and a space or `-` counts as `_`.
    pub fn named(&self, names: &[&str]) -> Option<usize> {
        let name = self.value.as_str()?.trim().replace([' ', '-'], "_");
        names.iter().position(|known| known.eq_ignore_ascii_case(&name))
    }
}

fn is_among(key: &str, names: &[&str]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(key.trim()))
}
