//! A recorded session as a delta. Whatever was not observed stays empty.

use super::write::inert;
use super::{Delta, DeltaId};
use crate::event::{Change, Note, NoteKind};
use crate::exchange::formats::SessionRecord;
use crate::recap::topics::Profile;
use crate::recap::{FileTouch, Request};
use crate::util::text::count;

const GOAL: usize = 300;
const EXCHANGES: usize = 12;
const QUOTE: usize = 700;

impl Delta {
    /// Without its links to other sessions.
    pub fn of(record: &SessionRecord, id: DeltaId) -> Self {
        let recap = &record.recap;
        let Profile { work_type, topics, keywords } =
            Profile::of(recap, record.session.tool_calls > 0);
        let [start, end] = record.span();
        let notes = |kinds: &[NoteKind]| -> Vec<_> {
            record.open_notes(kinds).map(|each| note(record, each)).collect()
        };
        let created = recap.files.all.iter().filter(|touch| touch.change == Change::Created);
        let commits = recap.commands.commits.iter().map(|commit| match &commit.sha {
            Some(sha) => format!("{} (commit {})", record.line(&commit.subject), record.line(sha)),
            None => format!("{} (commit)", record.line(&commit.subject)),
        });
        let causes = recap.findings.causes.iter().map(|cause| record.line(&cause.text));
        Self {
            id,
            platform: "desktop".into(),
            start: Some(start),
            end: Some(end),
            work_type,
            primary_topic: topics.first().cloned().unwrap_or_default(),
            topics,
            summary: summary(record),
            insights: notes(&[NoteKind::Insight, NoteKind::Gotcha, NoteKind::Pattern])
                .into_iter()
                .chain(causes)
                .chain(dead_ends(record))
                .collect(),
            decisions: notes(&[NoteKind::Decision, NoteKind::Rule])
                .into_iter()
                .chain(record.choices())
                .collect(),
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
    let paragraphs = [
        Some(format!("Asked: {}", record.goal(GOAL))),
        (!done.is_empty()).then(|| format!("Completed: {}", record.line(&done.join("; ")))),
        recap
            .closing
            .as_ref()
            .filter(|closing| !closing.text.is_empty())
            .map(|closing| format!("The agent's last message: {}", record.line(&closing.text))),
    ];
    paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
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
    let counts: Vec<_> = counts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, noun)| count(*number, noun))
        .collect();
    let branch = recap.branch.as_ref().map(|name| format!(", on branch {}", record.line(name)));
    let end = match &session.ended {
        Some(reason) => format!("It ended ({}).", record.line(reason)),
        None => "No end is recorded: end_time is that of its last event.".into(),
    };
    format!("{}{}. {end}", counts.join(", "), branch.unwrap_or_default())
}

fn narrative(record: &SessionRecord) -> String {
    let recap = &record.recap;
    let bullet = |text: String| format!("- {}\n", inert(&text, QUOTE));
    let plan = recap
        .requests
        .plan
        .iter()
        .map(|plan| format!("Approved plan: {}", record.cut(&plan.text, QUOTE)));
    let delegated = recap.delegations.all.iter().map(|each| {
        let result = each
            .result
            .as_ref()
            .map(|result| format!(" Its report: {}", record.line(&result.text)));
        format!("A subagent was asked: {}.{}", record.line(&each.task), result.unwrap_or_default())
    });
    let proven = recap
        .commands
        .proven()
        .take(5)
        .map(|line| format!("This command worked: {}", record.line(&line.text)));
    let log = format!("The whole record: hookctl show {}", record.session.id);
    let sections: [(&str, String); 4] = [
        (
            "How We Got Here",
            format!(
                "The session began with this request:\n\n> {}\n",
                inert(&record.goal(GOAL), GOAL)
            ),
        ),
        ("Key Exchanges", exchanges(record)),
        (
            "Evolution of Thinking",
            plan.chain(delegated).chain(dead_ends(record)).map(bullet).collect(),
        ),
        ("For Future Reference", proven.chain([log]).map(bullet).collect()),
    ];
    let section = |(title, body): &(&str, String)| match body.trim_end() {
        "" => format!("\n## {title}\n\nNothing was recorded.\n"),
        body => format!("\n## {title}\n\n{body}\n"),
    };
    format!("# Session Narrative\n{}", sections.iter().map(section).collect::<String>())
}

/// The first request and the last, and between them those that bind most or led to edits.
fn exchanges(record: &SessionRecord) -> String {
    let mut chosen: Vec<(usize, &Request)> = record.requests().enumerate().collect();
    let last = chosen.len().saturating_sub(1);
    chosen.sort_by_key(|(at, request)| {
        let weight = request.sentence_texts().map(|(_, weight)| weight).max();
        std::cmp::Reverse((*at == 0 || *at == last, weight, request.led_to_edits))
    });
    chosen.truncate(EXCHANGES);
    chosen.sort_by_key(|(at, _)| *at);
    let speech = |who: &str, mark: crate::recap::EventRef, text: &str| {
        let quoted = inert(&record.cut(text, QUOTE), QUOTE);
        format!("**{who}**, {} UTC:\n\n> {quoted}\n\n", mark.time.format("%H:%M"))
    };
    let exchange = |(_, request): &(usize, &Request)| {
        let reply = request.reply.iter().filter(|reply| !reply.text.is_empty());
        let reply: String = reply.map(|reply| speech("Agent", reply.mark, &reply.text)).collect();
        speech("User", request.mark, &request.text) + &reply
    };
    chosen.iter().map(exchange).collect()
}
