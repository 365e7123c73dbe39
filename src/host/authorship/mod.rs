//! Who wrote a text that arrived with the user's role. Hosts send much more under that role than
//! what a person typed. The same rules serve hooks, transcripts and events that are already stored.

mod markers;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use markers::element;

use crate::event::{Body, Event, Kind, Notice, Prompt, Remark};
use crate::util::text;

/// How much of a paste names it, where it is left out of a quotation.
const PASTE_LABEL_CHARS: usize = 100;

/// The author of a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Voice {
    /// The user typed it. Nothing else may be quoted as their words.
    Typed,
    /// The user pasted it, and anyone may have written it.
    Pasted,
    /// The agent's own plan, which the user approved and the host sent back as a prompt.
    Plan,
    /// A subagent, a teammate or another session sent it.
    OtherAgent,
    /// The host or an editor made it.
    Host,
}

/// A stretch of a message that has one author, without the host's markers around it.
#[derive(Debug, Clone, PartialEq)]
pub struct Passage {
    pub voice: Voice,
    pub text: String,
}

/// A message with the user's role, divided by author. What an editor added to it is left out.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Message {
    pub passages: Vec<Passage>,
}

impl Message {
    pub fn read(sent: &str) -> Self {
        Self { passages: markers::passages(sent) }
    }

    /// The message in a prompt, a user's remark or a notice. `None` for other kinds.
    pub fn of(body: &Body) -> Option<Self> {
        match body {
            Body::PromptSubmitted(Prompt { prompt: text })
            | Body::UserRemarked(Remark { text, .. }) => Some(Self::read(text)),
            // Some notices, such as a schedule's prompt, look typed.
            Body::NoticeReceived(Notice { text, .. }) => {
                let mut message = Self::read(text);
                let others = message.passages.iter_mut().filter(|it| it.voice != Voice::OtherAgent);
                others.for_each(|passage| passage.voice = Voice::Host);
                Some(message)
            }
            _ => None,
        }
    }

    /// Whose message it is as a whole. One with no text, such as a picture, is the user's.
    pub fn voice(&self) -> Voice {
        match self.passages.first().map(|first| first.voice) {
            Some(Voice::Pasted) if self.has(Voice::Typed) => Voice::Typed,
            first => first.unwrap_or(Voice::Typed),
        }
    }

    /// Whether the user sent it, by typing or pasting. Only such a message counts as a prompt.
    pub fn is_from_user(&self) -> bool {
        matches!(self.voice(), Voice::Typed | Voice::Pasted)
    }

    /// What the user typed, and nothing else.
    pub fn typed(&self) -> Option<String> {
        self.joined(|passage| (passage.voice == Voice::Typed).then(|| passage.text.clone()))
    }

    /// What the user typed, with a short label in place of each paste: `[pasted: How it begins]`.
    pub fn quotable(&self) -> Option<String> {
        self.joined(|passage| match passage.voice {
            Voice::Typed => Some(passage.text.clone()),
            Voice::Pasted => Some(format!("[pasted: {}]", paste_label(&passage.text))),
            _ => None,
        })
    }

    /// The approved plan that the message carries.
    pub fn plan(&self) -> Option<&str> {
        self.passages.iter().find(|it| it.voice == Voice::Plan).map(|it| it.text.as_str())
    }

    /// All of its text, whoever wrote it.
    pub fn text(&self) -> String {
        self.joined(|passage| Some(passage.text.clone())).unwrap_or_default()
    }

    /// Words that can name a session: the user's own, or else a plan's first line, marked as such.
    pub fn title(&self) -> Option<String> {
        match self.plan() {
            Some(plan) => {
                let heading = plan.lines().next()?.trim_start_matches(['#', ' ']);
                Some(format!("[plan] {}", heading.trim_start_matches("Plan:").trim()))
            }
            None => self.typed().or_else(|| self.quotable()),
        }
    }

    fn has(&self, voice: Voice) -> bool {
        self.passages.iter().any(|passage| passage.voice == voice)
    }

    fn joined(&self, part: impl Fn(&Passage) -> Option<String>) -> Option<String> {
        let parts: Vec<_> = self.passages.iter().filter_map(part).collect();
        (!parts.is_empty()).then(|| parts.join("\n"))
    }
}

/// A paste's first sentence at most, so that no later one can be quoted without the label.
fn paste_label(pasted: &str) -> String {
    let line = pasted.lines().next().unwrap_or_default();
    let end = [". ", "! ", "? ", "; ", "。"].iter().filter_map(|stop| line.find(stop)).min();
    let sentence = line[..end.unwrap_or(line.len())].trim_end_matches(['.', '!', '?']);
    text::one_line(sentence, PASTE_LABEL_CHARS)
}

impl Event {
    /// The message in a prompt, a user's remark or a notice. In a subagent's thread that is its
    /// parent's.
    pub fn message(&self) -> Option<Message> {
        let kinds = [Kind::PromptSubmitted, Kind::UserRemarked, Kind::NoticeReceived];
        let mut message = Message::of(&kinds.contains(&self.kind).then(|| self.body())??)?;
        if !self.is_main_thread() {
            message.passages.iter_mut().for_each(|passage| passage.voice = Voice::OtherAgent);
        }
        Some(message)
    }

    /// Whether it is a prompt that the user sent.
    pub fn is_users_prompt(&self) -> bool {
        self.kind == Kind::PromptSubmitted
            && self.is_main_thread()
            && self.message().is_some_and(|message| message.is_from_user())
    }
}

/// The event for a text that a host sent as a prompt: a notice, unless it comes from the user or
/// is the plan that they approved.
pub fn prompt_or_notice(sent: &str) -> Body {
    let text = markers::without_additions(sent);
    if !matches!(Message::read(sent).voice(), Voice::Host | Voice::OtherAgent) {
        return Body::PromptSubmitted(Prompt { prompt: text });
    }
    let has_ended = element(&text, "status").is_some_and(|status| status != "running");
    let task_id = element(&text, "task-id").or_else(|| element(&text, "shell-id"));
    let task_id = task_id.filter(|_| has_ended).map(str::to_owned);
    let said = element(&text, "summary").and_then(|summary| summary.rsplit_once("exit code "));
    let exit_code = said.and_then(|(_, code)| code.trim_end_matches([')', '.']).parse().ok());
    Body::NoticeReceived(Notice { text, task_id, exit_code })
}
