//! A session's title: the host's, or else its plan's heading, or else its first real request.

use crate::event::{Event, Kind};
use crate::language::words;
use crate::store::{Session, Store, ThreadPosition};
use crate::util::{Result, text};

const MAX_GRAPHEMES: usize = 160;
/// How many prompts may follow a "hi" or a bare command before that has to do as the title.
const MAX_LATER_PROMPTS: u32 = 6;
/// Words that say only that a heading is a plan's.
const PLAN_LABELS: [&str; 2] = ["plan", "implementation plan"];

/// One printable line, or nothing if the session has no words on record. It usually reads one
/// event, so a listing can afford it for every row.
pub fn of(store: &Store, session: &Session) -> Result<String> {
    let named = session.custom_title.or(session.host_title);
    if let Some(named) = named.map(|seq| store.event(seq)).transpose()?.flatten() {
        return Ok(named.summary());
    }
    let opening = session.first_prompt.or(session.account);
    let Some(first) = opening.map(|seq| store.event(seq)).transpose()?.flatten() else {
        return Ok(String::new());
    };
    let withdrawn = store.withdrawn()?;
    let standing_title = |event: &Event| title_in(event).filter(|_| !withdrawn.covers(event));
    if let Some(title) = standing_title(&first) {
        return Ok(title);
    }
    let kinds = [Kind::PromptSubmitted, Kind::UserRemarked];
    let later = ThreadPosition::of(&first).map(|at| store.after(at, &kinds, MAX_LATER_PROMPTS));
    let later = later.transpose()?.unwrap_or_default();
    let said = || first.message()?.title().map(|said| text::one_line(&said, MAX_GRAPHEMES));
    Ok(later.iter().find_map(standing_title).or_else(said).unwrap_or_default())
}

fn title_in(event: &Event) -> Option<String> {
    let Some(message) = event.message() else { return event.body().map(|body| body.summary()) };
    let request = || of_request(&message.typed()?);
    message.plan().map(of_plan).or_else(request).or_else(|| of_request(&message.quotable()?))
}

/// A plan's heading, or else its first words.
pub fn of_plan(plan: &str) -> String {
    let words = || plan.trim_start_matches(['#', ' ', '\n']);
    text::one_line(plan_heading(plan).unwrap_or_else(words), MAX_GRAPHEMES)
}

/// A request on one line, with a plan reduced to its heading. `None` if it says too little to tell
/// one piece of work from another.
pub fn of_request(request: &str) -> Option<String> {
    let request = request.trim();
    if let Some(heading) = plan_heading(request) {
        return Some(text::one_line(heading, MAX_GRAPHEMES));
    }
    let is_bare_command = request.starts_with('/') && !request.contains(char::is_whitespace);
    let says_little =
        is_bare_command || words::is_terse(request) || words::is_acknowledgement(request);
    (!says_little).then(|| text::one_line(request, MAX_GRAPHEMES))
}

/// The top heading of a document that is the whole request, or that one line introduces.
fn plan_heading(request: &str) -> Option<&str> {
    let mut lines = request.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.next()?;
    let line = if first.ends_with(':') && !first.starts_with('#') { lines.next()? } else { first };
    let heading = line.strip_prefix("# ")?.trim();
    let is_label = |words: &str| PLAN_LABELS.contains(&words.trim().to_lowercase().as_str());
    let heading = match heading.split_once(':') {
        Some((label, rest)) if is_label(label) => rest.trim(),
        _ => heading,
    };
    if heading.is_empty() || is_label(heading) {
        // The plan has no name, so its first line of prose has to do.
        return lines.find(|line| !line.starts_with('#'));
    }
    Some(heading)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_is_called_by_its_heading() {
        for (request, title) in [
            ("Implement the following plan:\n\n# Plan: Retry uploads\n\n## Why", "Retry uploads"),
            ("Setze das um:\r\n\r\n# Fix: leere Seite\r\nText", "Fix: leere Seite"),
            ("# Plan\n\n## Context\nUploads time out.\n", "Uploads time out."),
            (
                "I got this review:\n\n## Summary\nToo slow",
                "I got this review: ## Summary Too slow",
            ),
        ] {
            assert_eq!(of_request(request).as_deref(), Some(title));
        }
    }

    #[test]
    fn greetings_and_bare_commands_are_no_titles() {
        for request in ["hi", "/security-review-all", "yes please, go on", ""] {
            assert_eq!(of_request(request), None, "{request}");
        }
        assert!(of_request("/review the upload queue").is_some());
        assert!(of_request("アップロードを直して").is_some());
    }
}
