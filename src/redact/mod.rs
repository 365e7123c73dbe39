//! Takes secrets out of text and bounds its size, before anything is written.

mod exclusions;
mod private;
mod secrets;
mod walk;
mod withhold;

use std::borrow::Cow;
use std::ops::Deref;
use std::path::Path;

use regex_lite::{NoExpand, Regex};
use serde_json::Value;

use crate::config::Config;
use crate::event::{Body, Draft, Event, Place};
use crate::util::{Error, Result, text};
pub use exclusions::Exclusions;
pub use walk::MAX_ITEMS;
use walk::Walk;

/// A value that has been through a [`Redactor`]. The store and the spool accept nothing else.
#[derive(Debug, Clone)]
pub struct Redacted<T>(T);

impl<T> Redacted<T> {
    /// Changes the value without redacting it again. Use it only for changes that add no new text:
    /// numbers, ids, or words copied from stored events.
    pub fn amend<U>(self, change: impl FnOnce(T) -> Result<U>) -> Result<Redacted<U>> {
        change(self.0).map(Redacted)
    }
}

impl<T> Deref for Redacted<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

/// Applies the built-in secret patterns, the user's own patterns and the exclusions.
#[derive(Debug, Clone, Default)]
pub struct Redactor {
    user_patterns: Vec<Regex>,
    pub exclusions: Exclusions,
}

impl Redactor {
    /// Returns a redactor with every valid pattern, and an error for each invalid one.
    pub fn new(config: &Config) -> (Self, Vec<Error>) {
        let mut errors = Vec::new();
        let exclusions = Exclusions::new(&config.exclude, &mut errors);
        let mut redactor = Self { exclusions, ..Self::default() };
        // Errors name a pattern by its number, because the pattern may contain the secret itself.
        for (number, pattern) in (1..).zip(&config.redact.patterns) {
            let invalid = |why: &dyn std::fmt::Display| {
                Error::new(format!("redact.patterns, number {number}: {why}")).hint("correct it")
            };
            match Regex::new(pattern) {
                Ok(regex) if regex.is_match("") => errors.push(invalid(&"it matches empty text")),
                Ok(regex) => redactor.user_patterns.push(regex),
                Err(error) => errors.push(invalid(&error)),
            }
        }
        (redactor, errors)
    }

    /// Masks the secrets in a text. It does not limit the size.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let clean = self.mask(text);
        // Colour codes can separate a name from its value. They are removed only if that reveals a
        // secret.
        if clean.contains('\x1b')
            && let Cow::Owned(cleaner) = self.mask(&text::printable(&clean))
        {
            return cleaner.into();
        }
        clean
    }

    fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut clean = match private::remove(text, private::Unclosed::IsText) {
            Cow::Borrowed(text) => secrets::scrub(text),
            Cow::Owned(public) => secrets::scrub(&public).into_owned().into(),
        };
        for pattern in &self.user_patterns {
            if let Cow::Owned(changed) = pattern.replace_all(&clean, NoExpand(secrets::MASK)) {
                clean = changed.into();
            }
        }
        clean
    }

    /// Prepares a new event for storage: drops withheld content, masks secrets and limits sizes.
    pub fn draft(&self, mut draft: Draft) -> Result<Redacted<Draft>> {
        let root = Path::new(&draft.place.path);
        withhold::apply(&self.exclusions, root, &mut draft.body, &mut draft.raw);
        let kind = draft.body.kind();
        let mut data = draft.body.data()?;
        let mut walk = Walk::new(self);
        walk.ours(&mut data, "");
        walk.foreign_fields(&mut draft.raw, 0);
        draft.body = Body::parse(&kind, data)
            .ok_or_else(|| Error::new(format!("redaction broke a {} event", kind.name())))?;
        Ok(Redacted(draft))
    }

    /// Removes withheld content, such as our excluded paths, from an event of another store. `root`
    /// is the top of the event's worktree.
    pub fn without_excluded(&self, event: Event, root: &Path) -> Result<Event> {
        let (Some(stored), Some(original)) = (&event.data, event.body()) else { return Ok(event) };
        let mut data: Value = serde_json::from_str(stored.get())?;
        let raw = data.get_mut("raw").and_then(Value::as_object_mut).map(std::mem::take);
        let (mut body, mut raw) = (original.clone(), raw.unwrap_or_default());
        let fields = raw.len();
        withhold::apply(&self.exclusions, root, &mut body, &mut raw);
        if body == original && raw.len() == fields {
            return Ok(event);
        }
        let left = Draft { header: event.header, place: Place::default(), cycle: None, body, raw };
        Ok(left.into_event(event.place, event.cycle)?)
    }

    /// Redacts an event from another store. If nothing needs changing, its bytes are kept exactly.
    pub fn event(&self, mut event: Event) -> Result<Redacted<Event>> {
        if let Some(stored) = &event.data {
            let original: Value = serde_json::from_str(stored.get())?;
            let mut data = original.clone();
            Walk::new(self).ours(&mut data, "");
            if data != original {
                event.data = Some(serde_json::value::to_raw_value(&data)?);
            }
        }
        Ok(Redacted(event))
    }
}
