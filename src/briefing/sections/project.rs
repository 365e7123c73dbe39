//! The project beyond one session: its own documents, and its other sessions.

use crate::briefing::entry::{BriefingEntry, EntryTopic, Quoting};
use crate::briefing::{OtherSession, Situation};
use crate::event::StartSource;
use crate::language::priority::{self, SPARE};
use crate::util::text;

const SPRINT_ITEMS_SHOWN: usize = 8;

pub fn documents(situation: &Situation) -> Vec<BriefingEntry> {
    let workspace = &situation.workspace;
    let mut entries = Vec::new();
    if let Some(sprint) = &workspace.sprint {
        let (done, goal) = (sprint.completed.len(), text::one_line(&sprint.goal, 240));
        let items = text::count(done + sprint.remaining.len(), "item");
        let line = format!(
            "\"{goal}\": {done} of {items} done, {}% of the boxes ticked ({})",
            sprint.progress, sprint.file
        );
        entries.push(BriefingEntry::line(EntryTopic::Sprint, priority::SPRINT_GOAL, line));
        let remaining = sprint.remaining.iter().map(|task| text::one_line(task, 100));
        let shown = priority::SPRINT_ITEMS.first().take(SPRINT_ITEMS_SHOWN);
        let items = remaining.zip(shown.chain(std::iter::repeat(SPARE)));
        let list = BriefingEntry::list(EntryTopic::Sprint, "Unticked there: ", items, "");
        entries.push(list.without_spare_parts());
    }
    for (adr, priority) in workspace.adrs.iter().zip(priority::DECISION_RECORDS.first()) {
        let status =
            adr.status.as_ref().map(|status| text::one_line(status, 30) + ", ").unwrap_or_default();
        let title = text::one_line(&adr.title, 120);
        let line = format!("- ADR-{:03}: {title} ({status}{})", adr.number, adr.file);
        entries.push(BriefingEntry::line(EntryTopic::Decision, priority, line));
    }
    for wake in &workspace.wake {
        let open = format!("From {}:", wake.file);
        let (quoting, split) = (Quoting::Block(&open), priority::WAKE_FILE);
        entries.push(BriefingEntry::excerpt(EntryTopic::Document, quoting, &wake.text, split));
    }
    if let Some(handoff) = &workspace.handoff {
        let day =
            handoff.time.map(|time| format!(", of {}", situation.day(time))).unwrap_or_default();
        let line = format!("Handoff file: {}{day}", handoff.file);
        entries.push(BriefingEntry::line(EntryTopic::Document, priority::HANDOFF_FILE, line));
    }
    entries
}

/// Lists other sessions. A resumed or forked conversation gets only those active since it stopped.
pub fn sessions(situation: &Situation) -> Vec<BriefingEntry> {
    let left = situation
        .recap()
        .map(|recap| recap.last)
        .filter(|_| situation.source != StartSource::Startup);
    let others = situation
        .other_sessions
        .iter()
        .filter(|other| !other.is_told && Some(other.session.last_at) > left);
    let entry = |(other, priority): (&OtherSession, _)| {
        let session = &other.session;
        let place = other.elsewhere.as_ref().map(|place| format!(", {place}")).unwrap_or_default();
        let size = format!(
            "{}, {}",
            text::count(session.prompts, "prompt"),
            text::count(session.edits, "edit")
        );
        let (when, id) = (situation.when(session.last), text::prefix(&session.id, 8));
        let title = text::one_line(&other.title, 90);
        let size = if session.account.is_some() { format!("from {}", session.host) } else { size };
        let ours = situation.git.as_ref().and_then(|git| git.head.branch.as_deref());
        let branch = session.branch().filter(|&theirs| Some(theirs) != ours || other.is_live);
        let branch = branch.map(|name| format!(", on {}", text::one_line(name, 60)));
        let branch = branch.unwrap_or_default();
        let state = match () {
            _ if other.is_live => ", live now",
            _ if other.is_merged => ", merged",
            _ if session.unattended => ", unattended",
            _ => "",
        };
        // An id invites the agent to look the session up.
        let id = if other.is_unrelated { String::new() } else { format!(" {id}") };
        let line = format!("- {when}{id}: \"{title}\" ({size}{state}{branch}{place})");
        BriefingEntry::line(EntryTopic::Session, priority, line)
            .withheld_if(title.is_empty(), "it has no prompt")
    };
    others.zip(priority::OTHER_SESSIONS.first()).map(entry).collect()
}
