//! A session's recap as titled lists, which a terminal, an agent and a web page can each lay out.

use serde::Serialize;

use super::Page;
use crate::event::Seq;
use crate::recap::{EventRef, EventText, KeptNote, Recap};
use crate::util::{Time, text};

/// A text is cut here; `show` of its event has the rest.
const ITEM_LIMIT: usize = 400;

/// Each list is oldest first.
/// The JSON field names are a stable interface.
#[derive(Serialize)]
pub struct SessionRecap {
    requests: Vec<RecapItem>,
    /// How many more requests the log has.
    omitted_requests: usize,
    notes: Vec<RecapItem>,
    open: Vec<RecapItem>,
    learned: Vec<RecapItem>,
    done: Vec<RecapItem>,
    delegations: Vec<RecapItem>,
    files: Vec<RecapItem>,
    compactions: Vec<RecapItem>,
    last_answer: Option<RecapItem>,
}

#[derive(Serialize)]
pub struct RecapItem {
    pub seq: Seq,
    #[serde(serialize_with = "crate::util::rfc3339")]
    pub time: Time,
    /// One printable line.
    pub text: String,
}

pub fn item(mark: EventRef, text: impl AsRef<str>) -> RecapItem {
    RecapItem { seq: mark.seq, time: mark.time, text: text::one_line(text.as_ref(), ITEM_LIMIT) }
}

fn labelled(label: &str, marked: &EventText) -> RecapItem {
    item(marked.mark, format!("{label}: {}", marked.text))
}

fn in_order(items: impl Iterator<Item = RecapItem>) -> Vec<RecapItem> {
    let mut items: Vec<_> = items.collect();
    items.sort_by_key(|item| (item.time, item.seq));
    items
}

/// What the user asked for, answered and approved, in full and oldest first.
pub fn requests(recap: &Recap) -> Vec<(EventRef, String)> {
    let prompts = recap.requests.all.iter().map(|request| (request.mark, request.text.clone()));
    let answers = recap.requests.answers.iter().map(|(mark, answer)| {
        (*mark, format!("asked \"{}\", answered: {}", answer.question, answer.answer))
    });
    let plan = recap.requests.plan.iter();
    let plan = plan.map(|plan| (plan.mark, format!("approved a plan: {}", plan.text)));
    let mut all: Vec<_> = prompts.chain(answers).chain(plan).collect();
    all.sort_by_key(|(mark, _)| *mark);
    all
}

/// `notes` are the open ones that were made in this session.
pub fn session_recap(recap: &Recap, notes: &[&KeptNote]) -> SessionRecap {
    let note = |kept: &&KeptNote| {
        let (kind, author) = (kept.note.kind.name(), kept.note.author.name());
        item(kept.mark, format!("{kind} ({author}): {}", kept.note.text))
    };
    let delegations = recap.delegations.all.iter().map(|each| {
        let result = each.result.as_ref().map(|result| format!(" → {}", result.text));
        let mark = each.result.as_ref().map_or(each.mark, |result| result.mark);
        item(mark, format!("{}: {}{}", each.subagent_type, each.task, result.unwrap_or_default()))
    });
    let files = recap.files.all.iter().map(|file| {
        let change = file.change.name();
        item(file.mark, format!("{} ({change}, {})", file.path, text::count(file.edits, "edit")))
    });
    SessionRecap {
        requests: requests(recap).into_iter().map(|(mark, text)| item(mark, text)).collect(),
        omitted_requests: recap.requests.omitted,
        notes: notes.iter().map(note).collect(),
        open: open(recap),
        learned: learned(recap),
        done: done(recap),
        delegations: in_order(delegations),
        files: in_order(files),
        compactions: recap.compactions.iter().map(|&mark| item(mark, "compacted")).collect(),
        last_answer: recap.closing.as_ref().map(|closing| item(closing.mark, &closing.text)),
    }
}

/// What a session left unfinished, oldest first.
pub fn open(recap: &Recap) -> Vec<RecapItem> {
    let tasks = recap.tasks.open().map(|task| {
        let doubt = if recap.tasks.is_stale(task) { "last marked " } else { "" };
        let status = task.status.name().replace('_', " ");
        item(task.mark, format!("{doubt}{status}: {}", task.subject))
    });
    let failing = recap.failures.open.iter().map(|failed| {
        item(
            failed.mark,
            format!("{}: `{}` {}", failed.state(), failed.run.rerun, failed.names.join(", ")),
        )
    });
    let running =
        recap.commands.background.iter().map(|(_, line)| labelled("in the background", line));
    let error = recap.turn_error.iter().map(|error| labelled("the turn failed", error));
    in_order(tasks.chain(failing).chain(running).chain(error))
}

fn learned(recap: &Recap) -> Vec<RecapItem> {
    let dead_ends = recap.findings.dead_ends.iter().map(|end| match &end.quote {
        Some(quote) => item(end.mark, format!("agent: {quote}")),
        None => item(end.mark, format!("reverted: {}", end.reverted.join(", "))),
    });
    in_order(dead_ends.chain(recap.findings.causes.iter().map(|cause| labelled("agent", cause))))
}

fn done(recap: &Recap) -> Vec<RecapItem> {
    let tasks = recap.tasks.completed().map(|task| item(task.mark, &task.subject));
    let commits = recap.commands.commits.iter().map(|commit| {
        let sha = commit.sha.as_deref().unwrap_or("(id unknown)");
        item(commit.mark, format!("commit {sha}: {}", commit.subject))
    });
    let fixed = recap.failures.fixed.iter().map(|test| labelled("passes again", test));
    in_order(tasks.chain(commits).chain(fixed))
}

impl SessionRecap {
    /// The lists that are not empty, with their titles.
    pub fn sections(&self) -> impl Iterator<Item = (&'static str, &[RecapItem])> {
        let sections: [(_, &[RecapItem]); 9] = [
            ("Requests", &self.requests),
            ("Notes", &self.notes),
            ("Left open", &self.open),
            ("Learned", &self.learned),
            ("Done", &self.done),
            ("Delegated", &self.delegations),
            ("Files", &self.files),
            ("Compactions", &self.compactions),
            ("Last answer", self.last_answer.as_slice()),
        ];
        sections.into_iter().filter(|(_, items)| !items.is_empty())
    }

    pub fn write(&self, page: &mut Page) {
        for (title, items) in self.sections() {
            let line = |item: &RecapItem| {
                format!("{} {} #{}", text::local_time(item.time), item.text, item.seq)
            };
            page.list(title, items.iter().map(line));
        }
        if self.omitted_requests > 0 {
            let omitted = text::count(self.omitted_requests, "more request");
            page.gap();
            page.line(format!("The log has {omitted}: `hookctl events --session` lists them."));
        }
    }
}
