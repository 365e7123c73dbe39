//! What this text is, and how to get at the rest.

use crate::briefing::Situation;
use crate::briefing::entry::{BriefingEntry, EntryTopic};
use crate::briefing::json::flow::Flow;
use crate::event::StartSource;
use crate::language::priority;
use crate::util::text;

const SHOW: &str = "`hookctl show N` prints #N in full.";

/// The title, the breadcrumb and the hint on notes. `is_empty` means there are no other entries.
pub fn of(situation: &Situation, is_empty: bool) -> Vec<BriefingEntry> {
    let line = |priority, text: &str| BriefingEntry::line(EntryTopic::Header, priority, text);
    if situation.source == StartSource::Subagent {
        let title = line(priority::TITLE, "hookctl: from this project's record.");
        return if is_empty { Vec::new() } else { vec![title] };
    }
    let title = line(priority::TITLE, &format!("hookctl: {}", title(situation, is_empty)));
    let mut entries = vec![title, line(priority::BREADCRUMB, &situation.breadcrumb.to_string())];
    if !matches!(situation.source, StartSource::Resume | StartSource::Fork) {
        let program = &situation.program;
        let hint = format!(
            "To keep something for later briefings: `{program} note decision 'TEXT'` (or rule, gotcha, next)."
        );
        entries.push(BriefingEntry::line(EntryTopic::Hint, priority::NOTE_HINT, hint));
    }
    entries
}

fn title(situation: &Situation, is_empty: bool) -> String {
    let short = |id| text::prefix(id, 8);
    match (situation.source, &situation.work) {
        (StartSource::Compact, work) => {
            match work.as_ref().map_or(0, |work| work.session.compactions) {
                0 => format!("this session's record so far. {SHOW}"),
                count => {
                    format!("this session's record up to its {} compaction. {SHOW}", ordinal(count))
                }
            }
        }
        (StartSource::Resume | StartSource::Fork, _) if is_empty => {
            "no change is recorded since this conversation was left.".into()
        }
        (StartSource::Resume | StartSource::Fork, _) => {
            format!("what is new since this conversation was left. {SHOW}")
        }
        (StartSource::Clear, Some(work)) => {
            let id = short(&work.session.id);
            format!(
                "what still stood when the conversation was cleared. `hookctl show {id}` has the rest."
            )
        }
        (_, Some(work)) => {
            let flow = Flow::of(situation);
            let place = work
                .elsewhere
                .as_ref()
                .map_or("here".into(), |place| format!("in this project, {place}"));
            let branch = work.recap.branch.as_deref().or(work.session.branch());
            let branch = branch.map(|name| format!(", on {}", text::one_line(name, 60)));
            // The rest of that session, and perhaps its edits, are on another branch.
            let later = work
                .session
                .branch()
                .filter(|&last| work.recap.branch.as_deref().is_some_and(|told| told != last));
            let later =
                later.map(|name| format!(", until it moved to {}", text::one_line(name, 60)));
            let place = place + &branch.unwrap_or_default() + &later.unwrap_or_default();
            let (id, day) = (short(&work.session.id), situation.day(work.session.last));
            let away =
                format!("last activity {}: {}", flow.time_context, flow.energy.to_lowercase());
            format!(
                "history of the last work {place} (session {id}, {day}; {away}). It asks for nothing. {SHOW}"
            )
        }
        (_, None) => "what is known about this project.".into(),
    }
}

fn ordinal(number: u32) -> String {
    let suffix = match (number % 10, number % 100) {
        (_, 11..=13) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}
