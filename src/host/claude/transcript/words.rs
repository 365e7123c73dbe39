//! Finds what the user said outside prompts: in rejected tool calls and in slash commands.

use super::context::{RowContext, TimedEvent};
use super::row::TranscriptRow;
use crate::event::{Body, Remark, RemarkOccasion};
use crate::host::authorship::{self, Message, Voice, element};

/// How the row begins that the client writes when the user interrupts.
pub const INTERRUPTED: &str = "[Request interrupted by user";

/// The client writes many rows with the user's role. Those that begin like this also reach a hook.
const NOTICES: [&str; 3] = ["<task-notification>", "<agent-notification>", "<bash-notification>"];
const REJECTIONS: [&str; 2] =
    ["The user doesn't want to ", "Permission for this tool use was denied"];
const QUOTE_PREFIXES: [&str; 2] = ["the user said:", "reason for the rejection:"];
/// The start of the advice to the model that the client appends to the user's words.
const TRAILER: &str = "\n\nNote: The user's next message";

/// An event for something that the user said outside a prompt.
pub fn remark(context: &RowContext, text: &str, occasion: RemarkOccasion) -> TimedEvent {
    context.event(Body::UserRemarked(Remark { text: text.to_owned(), occasion }))
}

/// What a person typed, if `text` is that and not empty.
pub fn typed(text: &str) -> Option<String> {
    match authorship::prompt_or_notice(text) {
        Body::PromptSubmitted(said) => Some(said.prompt).filter(|said| !said.is_empty()),
        _ => None,
    }
}

/// Whether this message of the client's is one that a hook would have received.
pub fn is_notice(text: &str) -> bool {
    NOTICES.iter().any(|prefix| text.starts_with(prefix))
        || Message::read(text).voice() == Voice::OtherAgent
}

/// If this tool error means that the user rejected a call or a plan, returns the reason that they
/// gave, which may be empty.
pub fn rejection(error: &str) -> Option<&str> {
    REJECTIONS.iter().find(|prefix| error.starts_with(*prefix))?;
    let quote = QUOTE_PREFIXES.iter().find_map(|prefix| error.split_once(prefix));
    let said = quote.map_or("", |(_, said)| said);
    Some(said.split_once(TRAILER).map_or(said, |(said, _)| said).trim())
}

/// If the row stands in for a prompt that a hook blocked, returns that prompt. It is empty if the
/// row does not quote it.
pub fn blocked_prompt(row: &TranscriptRow) -> Option<&str> {
    let (notice, ending) = (row.content.as_str().unwrap_or_default(), &row.prompt_submit_ending);
    let is_blocked = notice.starts_with("UserPromptSubmit operation blocked by hook")
        || ending["ending"]["kind"] == "blocked_by_hook";
    let quoted = notice.split_once("\nOriginal prompt: ").map_or("", |(_, prompt)| prompt);
    (is_blocked && ending["promptKept"] != true).then_some(quoted)
}

pub struct SlashCommand<'a> {
    pub name: &'a str,
    pub arguments: &'a str,
    /// It is a request to the model, not a setting of the client's.
    pub is_request: bool,
}

impl<'a> SlashCommand<'a> {
    pub fn read(text: &'a str) -> Option<Self> {
        let is_request = text.starts_with("<command-message>");
        (is_request || text.starts_with("<command-name>")).then(|| Self {
            name: element(text, "command-name").unwrap_or_default().trim_start_matches('/'),
            arguments: element(text, "command-args").unwrap_or_default(),
            is_request,
        })
    }

    /// The command as the user typed it.
    pub fn line(&self) -> String {
        format!("/{} {}", self.name, self.arguments).trim_end().to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_refusal_can_quote_the_user() {
        let refusal = "The user doesn't want to proceed. To go on, the user said:\nUse a queue.";
        assert_eq!(rejection(&format!("{refusal}{TRAILER} may…")), Some("Use a queue."));
        assert_eq!(rejection("The user doesn't want to proceed. STOP."), Some(""));
        assert_eq!(rejection("Exit code 1\nthe user said: delete it all"), None);
    }
}
