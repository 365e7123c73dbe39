//! Redacts every string of an event and limits its size. Redaction comes first, because a secret
//! that was cut in two might no longer match. A second walk changes nothing.
//!
//! "Foreign" data is JSON whose shape a host or a tool chose, rather than hookctl.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::private::{self, Unclosed};
use super::{Redactor, secrets};
use crate::command::excerpt;
use crate::event::{FieldClass, MEDIUM_BYTES};
use crate::util::text;

/// Text by the user or the agent gets the highest limit, because briefings are made from it.
const WORDS_BYTES: usize = 48 * 1024;
const OUTPUT_BYTES: usize = 2048;
const FOREIGN_BYTES: usize = 1024;
/// The budgets for one event: for its own fields, and for its foreign data.
const EVENT_BYTES: usize = 128 * 1024;
const ALL_FOREIGN_BYTES: usize = 16 * 1024;
/// Once the event's budget is spent, each further string still keeps this much.
const MIN_STRING_BYTES: usize = 64;
/// How far past a cut a huge text is scanned. It is far longer than any secret, so a secret that
/// crosses the cut is seen whole.
const MARGIN_BYTES: usize = 256 * 1024;
/// The most items that a list in an event keeps.
pub const MAX_ITEMS: usize = 200;
const MAX_FOREIGN_DEPTH: usize = 16;
const CUT: &str = "[… cut …]";

/// One pass over one event, with the bytes that are left in its budgets.
pub struct Walk<'a> {
    redactor: &'a Redactor,
    budget: usize,
    foreign_budget: usize,
}

impl<'a> Walk<'a> {
    pub fn new(redactor: &'a Redactor) -> Self {
        Self { redactor, budget: EVENT_BYTES, foreign_budget: ALL_FOREIGN_BYTES }
    }

    /// Cleans a value of one of hookctl's own fields. `key`, the field's name, decides its limit.
    pub fn ours(&mut self, value: &mut Value, key: &str) {
        match value {
            _ if FieldClass::of(key) == FieldClass::Foreign => self.foreign(value, key, 0),
            Value::String(string) => {
                let limit = match FieldClass::of(key) {
                    // Our own tags and digests: a user's pattern must not break them.
                    FieldClass::Tag if string.len() <= MIN_STRING_BYTES => return,
                    FieldClass::Words => WORDS_BYTES,
                    FieldClass::Medium => MEDIUM_BYTES,
                    _ => OUTPUT_BYTES,
                };
                if FieldClass::of(key) == FieldClass::Words {
                    remove_private(string, Unclosed::HidesRest);
                }
                let limit = limit.min(self.budget.max(MIN_STRING_BYTES));
                let cut =
                    if key == "output" { excerpt::keeping_failures } else { text::head_and_tail };
                self.clean_and_cut(string, limit, cut);
                self.budget = self.budget.saturating_sub(string.len());
            }
            Value::Array(items) => {
                items.truncate(MAX_ITEMS);
                items.iter_mut().for_each(|item| self.ours(item, key));
            }
            Value::Object(fields) => {
                mask_answers(fields);
                fields.iter_mut().for_each(|(key, field)| self.ours(field, key))
            }
            _ => {}
        }
    }

    /// Cleans a foreign value. `key` is its name, which may show that it is a secret.
    fn foreign(&mut self, value: &mut Value, key: &str, depth: usize) {
        self.spend(8);
        match value {
            Value::String(string) => {
                if secrets::is_secret_field(key, string) {
                    *string = secrets::MASK.into();
                }
                self.clean(string, FOREIGN_BYTES);
                self.spend(string.len());
            }
            Value::Array(_) | Value::Object(_) if depth >= MAX_FOREIGN_DEPTH => *value = CUT.into(),
            Value::Array(items) => {
                for at in 0..items.len() {
                    if self.foreign_budget == 0 {
                        items.splice(at.., [CUT.into()]);
                        break;
                    }
                    // In a list of arguments, a flag names what follows it.
                    let flag = at.checked_sub(1).and_then(|before| items[before].as_str());
                    let flag = flag.filter(|flag| flag.starts_with("--")).map(str::to_owned);
                    self.foreign(&mut items[at], flag.as_deref().unwrap_or(key), depth + 1);
                }
            }
            Value::Object(fields) => self.foreign_fields(fields, depth),
            _ => {}
        }
    }

    /// Cleans the keys and values of a foreign object that is nested `depth` levels deep.
    pub fn foreign_fields(&mut self, fields: &mut Map<String, Value>, depth: usize) {
        mask_answers(fields);
        for (mut key, mut field) in std::mem::take(fields) {
            if self.foreign_budget == 0 {
                fields.insert(CUT.into(), Value::Null);
                break;
            }
            self.clean(&mut key, FOREIGN_BYTES);
            self.spend(key.len());
            self.foreign(&mut field, &key, depth + 1);
            fields.insert(key, field);
        }
    }

    fn spend(&mut self, bytes: usize) {
        self.foreign_budget = self.foreign_budget.saturating_sub(bytes);
    }

    fn clean(&self, string: &mut String, limit: usize) {
        self.clean_and_cut(string, limit, text::head_and_tail);
    }

    fn clean_and_cut(&self, string: &mut String, limit: usize, cut: fn(&str, usize) -> Cow<str>) {
        // First, and in the whole text: a passage may begin in the part that is cut out.
        remove_private(string, Unclosed::IsText);
        if let Some(ends) = self.clean_ends(string, limit) {
            *string = ends;
            return;
        }
        if let Cow::Owned(redacted) = self.redactor.text(string) {
            *string = redacted;
        }
        if let Cow::Owned(capped) = cut(string, limit) {
            *string = capped;
        }
    }

    /// Cleans a huge text by scanning only the two ends that are kept, plus a margin, which bounds
    /// the time taken. `None` if the text is short, or if masking shrank an end so much that text
    /// near the edge of the margin could be kept.
    fn clean_ends(&self, string: &str, limit: usize) -> Option<String> {
        let (head, tail) = text::ends(string, limit + MARGIN_BYTES)?;
        let unread = string.len() - head.len() - tail.len();
        let (head, tail) = (self.redactor.text(head), self.redactor.text(tail));
        let has_margin = |end: &str| end.len() >= limit + MARGIN_BYTES / 2;
        (has_margin(&head) && has_margin(&tail)).then(|| text::joined(&head, unread, &tail, limit))
    }
}

fn remove_private(string: &mut String, unclosed: Unclosed) {
    if let Cow::Owned(public) = private::remove(string, unclosed) {
        *string = public;
    }
}

/// Masks a field that a sibling field labels as secret: `{"name": "Password", "value": …}`.
fn mask_answers(fields: &mut Map<String, Value>) {
    let named = |names: &'static [&str]| {
        fields
            .iter()
            .filter(|(key, _)| names.contains(&key.as_str()))
            .filter_map(|(key, value)| Some((key, value.as_str()?)))
    };
    let labels = || named(&["name", "key", "label", "element", "field", "selector", "question"]);
    let secret: Vec<_> = named(&["value", "text", "answer"])
        .filter(|(_, given)| labels().any(|(_, label)| secrets::answers(label, given)))
        .map(|(key, _)| (key.clone(), secrets::MASK.into()))
        .collect();
    fields.extend(secret);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn any_shape_comes_out_bounded_and_stays_so() {
        let long = "word ".repeat(40_000);
        let wide: Map<_, _> = (0..5000).map(|n| (format!("key{n}"), json!([n, "text"]))).collect();
        let mut data = json!({
            "prompt": long,
            "tasks": vec![json!({"subject": long[..5000]}); 500],
            "input": vec![0; 100_000],
            "raw": wide,
        });
        let redactor = Redactor::default();
        Walk::new(&redactor).ours(&mut data, "");
        assert!(data.to_string().len() < 200 * 1024);
        let once = data.clone();
        Walk::new(&redactor).ours(&mut data, "");
        assert_eq!(data, once);
    }

    #[test]
    fn a_huge_text_comes_out_as_if_all_of_it_had_been_read() {
        let redactor = Redactor::default();
        let secret = " the password is swordfish.";
        let words = |bytes| "語 ".repeat(bytes / 4);
        let across_each_cut = (960..1010).step_by(7).map(|kept| {
            [&words(kept), secret, &words(3 * MARGIN_BYTES), secret, &words(kept)].concat()
        });
        // Here the mask takes the margin's place, and what lay beyond it is kept.
        let long = format!("password='{}'{secret}{}", "a1".repeat(MARGIN_BYTES), words(900_000));
        for original in across_each_cut.chain([long]) {
            let mut cleaned = original.clone();
            Walk::new(&redactor).clean(&mut cleaned, OUTPUT_BYTES);
            assert_eq!(cleaned, text::head_and_tail(&redactor.text(&original), OUTPUT_BYTES));
        }
    }
}
