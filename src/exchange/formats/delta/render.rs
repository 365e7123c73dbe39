//! A recorded session as a delta. Whatever was not observed stays empty.

use super::write::escape_markdown;
use super::{Delta, DeltaId};
use crate::event::{Change, Note, NoteKind};
use crate::exchange::formats::SessionRecord;
use crate::recap::{FileTouch, Profile, Request};
use crate::util::text::count;

const MAX_GOAL: usize = 300;
const MAX_EXCHANGES: usize = 12;
const MAX_QUOTE: usize = 700;

impl Delta {
    /// Renders a recorded session. Links to other deltas are left for the folder to fill in.
    pub fn of(record: &SessionRecord, id: DeltaId) -> Self {
        let recap = &record.recap;
        let Profile { work_type, topics, keywords } =
            Profile::of(recap, record.session.tool_calls > 0);
        let [start, end] = record.span();
        let notes = |kinds: &[NoteKind]| -> Vec<_> {
            record.open_notes(kinds).map(|each| note(record, &each.note)).collect()
        };
        let created = recap.files.all.iter().filter(|touch| touch.change == Change::Created);
        let commits = recap.commands.commits.iter().map(|commit| match &commit.sha {
            Some(sha) => format!("{} (commit {})", record.line(&commit.subject), record.line(sha)),
            None => format!("{} (commit)", record.line(&commit.subject)),
        });
        let causes = recap.findings.causes.iter().map(|cause| record.line(&cause.text));
        let insights = notes(&[NoteKind::Insight, NoteKind::Gotcha, NoteKind::Pattern]);
        let decisions = notes(&[NoteKind::Decision, NoteKind::Rule]);
        Self {
            id,
            platform: "desktop".into(),
            start: Some(start),
            end: Some(end),
            work_type,
            primary_topic: topics.first().cloned().unwrap_or_default(),
            topics,
            summary: summary(record),
            insights: insights.into_iter().chain(causes).chain(dead_ends(record)).collect(),
            decisions: decisions.into_iter().chain(record.choices()).collect(),
            questions: notes(&[NoteKind::Question]),
            artifacts: commits.chain(created.map(|touch| record.line(&touch.path))).collect(),
            files: recap.files.all.iter().map(|touch| change(record, touch)).collect(),
            next: record.next_steps(),
            flow: flow(record),
            blockers: notes(&[NoteKind::Blocker]).into_iter().chain(record.failures()).collect(),
            keywords,
            narrative: narrative(record),
            ..Self::default()
        }
    }
}

fn note(record: &SessionRecord, note: &Note) -> String {
    let why = note.why.iter().map(|why| format!(" (why: {why})"));
    let others = note.alternatives.iter().map(|other| format!(" (not: {other})"));
    record.whole(&note.text)
        + &why.chain(others).map(|part| record.whole(&part)).collect::<String>()
}

fn change(record: &SessionRecord, touch: &FileTouch) -> String {
    let verb = touch.change.name();
    format!("{}: {verb}, {}", record.line(&touch.path), count(touch.edits, "edit"))
}

fn dead_ends(record: &SessionRecord) -> impl Iterator<Item = String> {
    record.recap.findings.dead_ends.iter().map(|end| match &end.quote {
        Some(quote) if !quote.is_empty() => record.line(quote),
        _ => record.line(&format!("Changes to {} were taken back.", end.reverted.join(", "))),
    })
}

fn summary(record: &SessionRecord) -> String {
    let recap = &record.recap;
    let done: Vec<_> = recap.tasks.completed().map(|task| task.subject.as_str()).collect();
    let mut summary = format!("Asked: {}", record.goal(MAX_GOAL));
    if !done.is_empty() {
        summary += &format!("\n\nCompleted: {}", record.line(&done.join("; ")));
    }
    if let Some(closing) = recap.closing.as_ref().filter(|closing| !closing.text.is_empty()) {
        summary += &format!("\n\nThe agent's last message: {}", record.line(&closing.text));
    }
    summary
}

fn flow(record: &SessionRecord) -> String {
    let SessionRecord { session, recap, .. } = record;
    let counts = [
        (session.prompts as usize, "prompt"),
        (session.tool_calls as usize, "tool call"),
        (session.edits as usize, "edit"),
        (recap.commands.commits.len(), "commit"),
        (recap.delegations.all.len(), "subagent"),
        (session.compactions as usize, "compaction"),
    ];
    let nonzero = counts.into_iter().filter(|(number, _)| *number > 0);
    let counts: Vec<_> = nonzero.map(|(number, noun)| count(number, noun)).collect();
    let branch = recap.branch.as_ref().map(|name| format!(", on branch {}", record.line(name)));
    let end = match &session.ended {
        Some(reason) => format!("It ended ({}).", record.line(reason)),
        None => "No end is recorded: end_time is that of its last event.".into(),
    };
    format!("{}{}. {end}", counts.join(", "), branch.unwrap_or_default())
}

fn narrative(record: &SessionRecord) -> String {
    let recap = &record.recap;
    let bullet = |text: String| format!("- {}\n", escape_markdown(&text, MAX_QUOTE));
    let plan = recap.requests.plan.iter().map(|plan| record.cut(&plan.text, MAX_QUOTE));
    let plan = plan.map(|plan| format!("Approved plan: {plan}"));
    let delegated = recap.delegations.all.iter().map(|each| {
        let report =
            each.result.as_ref().map(|it| format!(" Its report: {}", record.line(&it.text)));
        format!("A subagent was asked: {}.{}", record.line(&each.task), report.unwrap_or_default())
    });
    let proven = recap.commands.worked.proven().take(5);
    let proven = proven.map(|line| format!("This command worked: {}", record.line(&line.text)));
    let log = format!("The whole record: hookctl show {}", record.session.id);
    let goal = escape_markdown(&record.goal(MAX_GOAL), MAX_GOAL);
    let thinking = plan.chain(delegated).chain(dead_ends(record));
    let sections = [
        ("How We Got Here", format!("The session began with this request:\n\n> {goal}\n")),
        ("Key Exchanges", exchanges(record)),
        ("Evolution of Thinking", thinking.map(bullet).collect()),
        ("For Future Reference", proven.chain([log]).map(bullet).collect()),
    ];
    let section = |(title, body): (&str, String)| match body.trim_end() {
        "" => format!("\n## {title}\n\nNothing was recorded.\n"),
        body => format!("\n## {title}\n\n{body}\n"),
    };
    format!("# Session Narrative\n{}", sections.map(section).concat())
}

/// Quotes requests with their replies: the first, the last, and then those with the highest
/// sentence weight, preferring ones that led to edits.
fn exchanges(record: &SessionRecord) -> String {
    let mut chosen: Vec<(usize, &Request)> = record.requests().enumerate().collect();
    let last = chosen.len().saturating_sub(1);
    chosen.sort_by_key(|(at, request)| {
        let weight = request.sentence_texts().map(|(_, weight)| weight).max();
        std::cmp::Reverse((*at == 0 || *at == last, weight, request.led_to_edits))
    });
    chosen.truncate(MAX_EXCHANGES);
    chosen.sort_by_key(|(at, _)| *at);
    let speech = |who: &str, mark: crate::recap::EventRef, text: &str| {
        let quoted = escape_markdown(&record.cut(text, MAX_QUOTE), MAX_QUOTE);
        format!("**{who}**, {} UTC:\n\n> {quoted}\n\n", mark.time.format("%H:%M"))
    };
    let exchange = |(_, request): &(usize, &Request)| {
        let reply = request.reply.iter().filter(|reply| !reply.text.is_empty());
        let reply: String = reply.map(|reply| speech("Agent", reply.mark, &reply.text)).collect();
        speech("User", request.mark, &request.text) + &reply
    };
    chosen.iter().map(exchange).collect()
}
