//! The markers by which hosts and editors set their own text apart from the user's. They are
//! distinctive, so one list serves all hosts.

use super::{Passage, Voice};

/// Elements that a host or an editor adds around a person's words.
const ADDED_ELEMENTS: [&str; 6] = [
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "system_instruction",
    "environment_context",
];

/// Codex's editors put the open tabs and the selection between these two headings.
const EDITOR_CONTEXTS: [&str; 2] =
    ["# Context from my IDE setup:", "# Files mentioned by the user:"];
const EDITOR_REQUEST: &str = "## My request for Codex:";

/// The elements in which another agent's message arrives.
const AGENT_ELEMENTS: [&str; 4] =
    ["agent-message", "teammate-message", "cross-session-message", "subagent_notification"];

/// How the messages begin that a host itself sends with the user's role.
const HOST_PREFIXES: [&str; 17] = [
    "<task-notification>",
    "<agent-notification>",
    "<bash-notification>",
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<user-memory-input>",
    "<user-prompt-submit-hook>",
    "<user_shell_command>",
    "<turn_aborted>",
    "# AGENTS.md instructions for ",
    "[Request interrupted by user",
    "Caveat: The messages below",
    "Stop hook feedback:",
    "Operation stopped by hook:",
    "This session is being continued from a previous conversation",
];

/// Claude Code's prompt for a plan that was approved with "clear context". After the plan come
/// hints to the model, and then any words that the user added.
const PLAN_PREFIX: &str = "Implement the following plan:\n\n";
const PLAN_HINTS: [&str; 2] = [
    "\n\nIf you need specific details from before exiting plan mode",
    "\n\nIf this plan can be broken down into multiple independent tasks",
];
const PLAN_FEEDBACK: &str = "\n\nUser feedback on this plan:";

const PASTE_ELEMENT: &str = "pasted_content";

/// Divides a message by author.
pub fn passages(sent: &str) -> Vec<Passage> {
    let text = without_additions(sent);
    let is_only_added = text.is_empty() && !sent.trim().is_empty();
    if is_only_added || HOST_PREFIXES.iter().any(|prefix| text.starts_with(prefix)) {
        return vec![Passage { voice: Voice::Host, text }];
    }
    if AGENT_ELEMENTS.iter().any(|name| begins_with_element(&text, name)) {
        return vec![Passage { voice: Voice::OtherAgent, text }];
    }
    let mut found = Vec::new();
    let mut add = |voice, text: &str| {
        if !text.trim().is_empty() {
            found.push(Passage { voice, text: text.trim().to_owned() });
        }
    };
    let mut rest = text.as_str();
    if let Some(plan) = rest.strip_prefix(PLAN_PREFIX) {
        let (plan, feedback) = plan.rsplit_once(PLAN_FEEDBACK).unwrap_or((plan, ""));
        let end = PLAN_HINTS.iter().filter_map(|hint| plan.rfind(hint)).min();
        add(Voice::Plan, &plan[..end.unwrap_or(plan.len())]);
        rest = feedback;
    }
    while let Some((before, pasted, after)) = next_paste(rest) {
        add(Voice::Typed, before);
        add(Voice::Pasted, pasted);
        rest = after;
    }
    add(Voice::Typed, rest);
    found
}

/// The message without what an editor or the host added to it, trimmed.
pub fn without_additions(sent: &str) -> String {
    let has_context = EDITOR_CONTEXTS.iter().any(|heading| sent.trim_start().starts_with(heading));
    let request = sent.rsplit_once(EDITOR_REQUEST).filter(|_| has_context);
    let sent = request.map_or(sent, |(_, request)| request);
    if !sent.contains("</") {
        return sent.trim().to_owned();
    }
    let kept = ADDED_ELEMENTS.iter().fold(sent.to_owned(), |text, name| {
        let (open, close) = (format!("<{name}>"), format!("</{name}>"));
        let (mut kept, mut rest) = (String::new(), text.as_str());
        while let Some((before, inside)) = rest.split_once(&open)
            && let Some((_, after)) = inside.split_once(&close)
        {
            kept.push_str(before);
            rest = after;
        }
        kept + rest
    });
    kept.trim().to_owned()
}

/// Whether the text is such an element, rather than a sentence that begins by naming it. The host
/// may put one line of its own first, which then ends in a colon.
fn begins_with_element(text: &str, name: &str) -> bool {
    let close = format!("</{name}>");
    let is_element = |text: &str| {
        let rest = text.strip_prefix('<').and_then(|rest| rest.strip_prefix(name));
        rest.is_some_and(|rest| rest.starts_with([' ', '>']) && rest.contains(&close))
    };
    let after_preamble = text.split_once(" sent a message").and_then(|(sender, rest)| {
        let (line, rest) = rest.split_once('\n')?;
        (!sender.contains('\n') && line.ends_with(':')).then(|| rest.trim_start())
    });
    is_element(text) || after_preamble.is_some_and(is_element)
}

/// The text before the next paste, the paste, and the text after it. The closing marker repeats the
/// opening one's id, so a paste cannot end itself. One whose end was cut off lasts to the end.
fn next_paste(text: &str) -> Option<(&str, &str, &str)> {
    let open = format!("<{PASTE_ELEMENT}");
    text.match_indices(&open).find_map(|(at, _)| {
        let line = text[at + open.len()..].lines().next()?;
        let attributes = &line[..line.find('>')?];
        let inside = &text[at + open.len() + attributes.len() + 1..];
        let ends = [format!("</{PASTE_ELEMENT}{attributes}>"), format!("</{PASTE_ELEMENT}>")];
        let closed = ends.iter().find_map(|end| inside.split_once(end));
        let is_marker = attributes.starts_with(" id=") && inside.starts_with(['\n', '\r']);
        let (pasted, after) = closed.or(is_marker.then_some((inside, "")))?;
        Some((&text[..at], pasted, after))
    })
}

/// The text inside the first `<name>` element.
pub fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.split_once(&format!("</{name}>"))?.0.trim())
}
