//! Finds the user's words in the places where no hook sees them.

use super::stamp::{RowContext, TimedEvent};
use crate::event::{Body, Remark, RemarkOccasion};
use crate::host::claude::prompt::{self, element};

pub const INTERRUPTED: &str = "[Request interrupted by user";

/// Of the rows that the client writes in the user's name, those that reach a hook too.
const NOTICES: [&str; 3] = ["<task-notification>", "<bash-notification>", "<teammate-message"];
const REJECTIONS: [&str; 2] =
    ["The user doesn't want to ", "Permission for this tool use was denied"];
const QUOTE_OPENINGS: [&str; 2] = ["the user said:", "reason for the rejection:"];
/// The client's advice to the model, after the quote.
const AFTERWORD: &str = "\n\nNote: The user's next message";

pub fn remark(stamp: &RowContext, text: &str, occasion: RemarkOccasion) -> TimedEvent {
    stamp.unhooked(Body::UserRemarked(Remark { text: text.to_owned(), occasion }))
}

/// What a person typed, if `text` is that and not empty.
pub fn typed(text: &str) -> Option<String> {
    match prompt::read(text) {
        Body::PromptSubmitted(said) => Some(said.prompt).filter(|said| !said.is_empty()),
        _ => None,
    }
}

pub fn is_notice(text: &str) -> bool {
    NOTICES.iter().any(|opening| text.starts_with(opening))
}

/// If this error is the user's refusal of a call or a plan: what they said, which may be nothing.
pub fn rejection(error: &str) -> Option<&str> {
    REJECTIONS.iter().find(|opening| error.starts_with(*opening))?;
    let quote = QUOTE_OPENINGS.iter().find_map(|opening| error.split_once(opening));
    let said = quote.map_or("", |(_, said)| said);
    Some(said.split_once(AFTERWORD).map_or(said, |(said, _)| said).trim())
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

    /// As it was typed.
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
        assert_eq!(rejection(&format!("{refusal}{AFTERWORD} may…")), Some("Use a queue."));
        assert_eq!(rejection("The user doesn't want to proceed. STOP."), Some(""));
        assert_eq!(rejection("Exit code 1\nthe user said: delete it all"), None);
    }
}
