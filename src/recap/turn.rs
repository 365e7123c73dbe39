//! The turn that an event belongs to: what was asked, and how the agent closed it.

use crate::event::{Body, Event, Kind};
use crate::language::words;
use crate::store::{Store, ThreadPosition};
use crate::util::Result;

/// How many times in a row a person may say "go on".
const MAX_FOLLOW_UPS: u32 = 8;

/// The events that begin and end a turn. Any of them may be missing from the log.
#[derive(Default)]
pub struct Turn {
    pub prompt: Option<Event>,
    /// The earlier prompt that says what to do, when this one only says to go on.
    pub request: Option<Event>,
    pub answer: Option<Event>,
}

impl Turn {
    pub fn of(store: &Store, event: &Event) -> Result<Self> {
        let Some(point) = ThreadPosition::of(event) else { return Ok(Self::default()) };
        let up_to = ThreadPosition { seq: point.seq + 1, ..point };
        let prompt = store.before(up_to, &[Kind::PromptSubmitted], 1)?.pop();
        let says_little = |prompt: &Event| words::is_acknowledgement(&said(prompt));
        let start = prompt.as_ref().filter(|prompt| says_little(prompt));
        let request = match start.and_then(ThreadPosition::of) {
            Some(start) => store.before(start, &[Kind::PromptSubmitted], MAX_FOLLOW_UPS)?,
            None => Vec::new(),
        };
        let request = request.into_iter().find(|earlier| !says_little(earlier));
        let seq = prompt.as_ref().map_or(point.seq - 1, |prompt| prompt.seq);
        let ends = [Kind::TurnEnded, Kind::TurnFailed, Kind::PromptSubmitted, Kind::SessionStarted];
        let end = store.after(ThreadPosition { seq, ..point }, &ends, 1)?.pop();
        Ok(Self { prompt, request, answer: end.filter(|end| end.kind == Kind::TurnEnded) })
    }
}

/// The text of a prompt or a closing message.
pub fn said(event: &Event) -> String {
    match event.body() {
        Some(Body::PromptSubmitted(prompt)) => prompt.prompt,
        Some(Body::TurnEnded(turn)) => turn.message,
        _ => event.summary(),
    }
}
