//! Tells what a person typed from what the client sends in their name.

use crate::event::{Body, Notice, Prompt};

/// Elements that the client or an editor wraps around a person's words.
const ADDED_ELEMENTS: [&str; 4] =
    ["system-reminder", "ide_opened_file", "ide_selection", "system_instruction"];

/// How the messages begin that the client itself sends with the user's role.
const CLIENT_PREFIXES: [&str; 14] = [
    "<task-notification>",
    "<bash-notification>",
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<teammate-message",
    "<user-memory-input>",
    "<user-prompt-submit-hook>",
    "[Request interrupted by user",
    "Caveat: The messages below",
    "Stop hook feedback:",
    "Operation stopped by hook:",
    "This session is being continued from a previous conversation",
];

/// Returns a prompt if a person typed `sent`, and a notice if the client generated it.
pub fn read(sent: &str) -> Body {
    let typed = without_added_elements(sent);
    let typed = typed.trim();
    let only_added = typed.is_empty() && !sent.trim().is_empty();
    if only_added || CLIENT_PREFIXES.iter().any(|prefix| typed.starts_with(prefix)) {
        let has_ended = element(typed, "status").is_some_and(|status| status != "running");
        let task_id = element(typed, "task-id").or_else(|| element(typed, "shell-id"));
        let task_id = task_id.filter(|_| has_ended).map(str::to_owned);
        let said = element(typed, "summary").and_then(|summary| summary.rsplit_once("exit code "));
        let exit_code = said.and_then(|(_, code)| code.trim_end_matches([')', '.']).parse().ok());
        return Body::NoticeReceived(Notice { text: typed.to_owned(), task_id, exit_code });
    }
    Body::PromptSubmitted(Prompt { prompt: typed.to_owned() })
}

fn without_added_elements(sent: &str) -> String {
    ADDED_ELEMENTS.iter().fold(sent.to_owned(), |text, name| {
        let (open, close) = (format!("<{name}>"), format!("</{name}>"));
        let (mut kept, mut rest) = (String::new(), text.as_str());
        while let Some((before, inside)) = rest.split_once(&open)
            && let Some((_, after)) = inside.split_once(&close)
        {
            kept.push_str(before);
            rest = after;
        }
        kept + rest
    })
}

/// The text inside the first `<name>` element.
pub fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.split_once(&format!("</{name}>"))?.0.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_editors_additions_are_not_the_users_words() {
        let sent = "<ide_opened_file>The user opened a.rs</ide_opened_file>\nFix the <b> tag.";
        assert_eq!(read(sent), Body::PromptSubmitted(Prompt { prompt: "Fix the <b> tag.".into() }));
    }
}
