//! Facts in a stored event's `raw`, the payload's fields that have no name in its body.

use std::path::PathBuf;

use serde_json::Value;

use crate::event::{Event, digest};
use crate::util::text;

/// `raw` keeps only the ends of a long text, so only this much of a prompt is compared.
const COMPARED_CHARS: usize = 120;

impl Event {
    /// For a session's start: where the host keeps its transcript.
    pub fn transcript_path(&self) -> Option<PathBuf> {
        Some(self.raw_field("transcript_path")?.as_str()?.into())
    }

    /// For a turn's end: the [`prompt_digest`] of each prompt that a schedule may send next. The
    /// host sends those unmarked, just like typed ones.
    pub fn scheduled_prompts(&self) -> Vec<String> {
        let has_any = self.data.as_ref().is_some_and(|data| data.get().contains("_crons\":[{"));
        let crons = has_any.then(|| self.raw_field("session_crons")).flatten().unwrap_or_default();
        let crons = crons.as_array().into_iter().flatten();
        crons.filter_map(|cron| cron["prompt"].as_str()).map(prompt_digest).collect()
    }

    fn raw_field(&self, name: &str) -> Option<Value> {
        let mut data: Value = serde_json::from_str(self.data.as_ref()?.get()).ok()?;
        Some(data.get_mut("raw")?.get_mut(name)?.take())
    }
}

/// Stands for a prompt where no text may be kept.
pub fn prompt_digest(prompt: &str) -> String {
    digest(text::prefix(prompt.trim(), COMPARED_CHARS))
}
