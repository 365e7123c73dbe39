//! `notes --suggest`: what may be worth pinning, for a person or the agent to judge.

use serde::Serialize;

use crate::cli::output::{Output, say};
use crate::event::{NoteKind, Seq};
use crate::memory::{Evidence, Memory};
use crate::project::{Context, CurrentProject};
use crate::recap::load;
use crate::store::Store;
use crate::util::{Result, Time, rfc3339, text};

/// About 8,000 characters, which an agent can judge in one reading.
const MAX_LISTED: usize = 60;

#[derive(Serialize)]
struct Suggestion {
    seq: Seq,
    /// The kind of note that it would make.
    kind: NoteKind,
    evidence: &'static str,
    sessions: usize,
    #[serde(serialize_with = "rfc3339")]
    time: Time,
    text: String,
}

pub fn run(
    context: &Context,
    store: &Store,
    kinds: &[NoteKind],
    since: Option<Time>,
    json: bool,
) -> Result<()> {
    let mut found = gather(context, store)?;
    found.retain(|each| kinds.is_empty() || kinds.contains(&each.kind));
    found.retain(|each| Some(each.time) >= since);
    if json {
        let mut output = Output::new();
        found.iter().try_for_each(|each| output.json(each))?;
        return output.flush();
    }
    if found.is_empty() {
        return say("Nothing to suggest. Suggestions come from what is said or goes wrong again.");
    }
    // Not a table, which would cut the words that are to be judged.
    let mut lines = Vec::new();
    for each in found.iter().take(MAX_LISTED) {
        let day = each.time.with_timezone(&chrono::Local).format("%-d %b");
        let (sessions, words) =
            (text::count(each.sessions, "session"), text::one_line(&each.text, 400));
        lines.push(format!("#{} {}, {sessions}, {day}: {words}", each.seq, each.evidence));
    }
    if found.len() > MAX_LISTED {
        lines.push(format!("and {} weaker ones, which --json lists", found.len() - MAX_LISTED));
    }
    lines.push(
        "\n`hookctl note rule --from N` pins one, and `hookctl resolve N` dismisses it.".into(),
    );
    lines.into_iter().try_for_each(say)
}

fn gather(context: &Context, store: &Store) -> Result<Vec<Suggestion>> {
    let here = CurrentProject::current(context, store)?;
    let mut lessons = Memory::of(context, store, here.project)?.everything()?;
    lessons.drop_known(&load::project_state(store, &here.places, None)?, &here);
    let errors = lessons.pitfalls.iter().map(|pitfall| Suggestion {
        seq: pitfall.mark.seq,
        kind: NoteKind::Gotcha,
        evidence: "error",
        sessions: pitfall.sessions,
        time: pitfall.mark.time,
        text: pitfall.sentence(),
    });
    let words = lessons.sayings.iter().map(|saying| Suggestion {
        seq: saying.mark.seq,
        kind: NoteKind::Rule,
        evidence: match saying.evidence {
            Evidence::Lasting => "lasting",
            Evidence::Convention => "convention",
            Evidence::Correction => "correction",
            Evidence::Directive => "directive",
            _ => "request",
        },
        sessions: saying.sessions,
        time: saying.last,
        text: saying.text.clone(),
    });
    Ok(errors.chain(words).collect())
}
