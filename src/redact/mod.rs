//! Takes secrets out of text, before anything is written.

mod secrets;

use std::borrow::Cow;

#[derive(Debug, Clone, Default)]
pub struct Redactor {}

impl Redactor {
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        secrets::scrub(text)
    }
}
