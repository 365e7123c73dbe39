mod suggestions;

use std::collections::HashSet;

use serde::Serialize;

use super::output::{Output, Table, local_time};
use crate::event::{Author, EventId, Lane, NoteKind, Seq};
use crate::project::{Selection, selected_places};
use crate::recap::load;
use crate::store::Filter;
use crate::util::{Result, Time, rfc3339};

/// List the open notes, oldest first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl notes
  hookctl notes --kind rule
  hookctl notes --suggest
  hookctl notes --resolved --json")]
pub struct Args {
    #[command(flatten)]
    scope: Selection,
    /// Only these kinds; repeat it or use commas
    #[arg(long, value_delimiter = ',')]
    kind: Vec<NoteKind>,
    /// The resolved ones too
    #[arg(long)]
    resolved: bool,
    /// List what may be worth pinning instead: words that recur or were meant to last, and errors
    /// that came back
    #[arg(long, conflicts_with_all = ["all", "session", "branch", "until", "resolved"])]
    suggest: bool,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct NoteJson<'a> {
    seq: Seq,
    id: EventId,
    #[serde(serialize_with = "rfc3339")]
    time: Time,
    session_id: Option<&'a str>,
    kind: NoteKind,
    text: &'a str,
    author: Author,
    why: Option<&'a str>,
    alternatives: &'a [String],
    files: &'a [String],
    status: &'static str,
    global: bool,
    source_event: Option<EventId>,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    if args.suggest {
        return suggestions::run(&context, &store, &args.kind, args.scope.since, args.json);
    }
    let filter = args.scope.filter(&context, &store)?;
    let places = match selected_places(&store, &filter)? {
        Some(places) => places,
        None => store.all_places()?.iter().map(|known| known.id).collect(),
    };
    let selected = Filter { places: None, lanes: vec![Lane::Note], ..filter };
    let selected: Option<HashSet<_>> = args
        .scope
        .is_narrowed()
        .then(|| store.find(&selected))
        .transpose()?
        .map(HashSet::from_iter);
    let state = load::project_state(&store, &places, None)?;
    let mut output = Output::new();
    let mut table = Table::new(&["#", "TIME", "KIND", "BY", "STATUS", "TEXT"]);
    let is_wanted = |kind| args.kind.is_empty() || args.kind.contains(&kind);
    for kept in state.notes.iter().filter(|kept| is_wanted(kept.note.kind)) {
        if selected.as_ref().is_some_and(|seqs| !seqs.contains(&kept.mark.seq)) {
            continue;
        }
        let status = match state.resolution(kept) {
            None => "open",
            Some(_) if !args.resolved => continue,
            Some((_, resolution)) if resolution.wontfix => "wontfix",
            Some(_) => "resolved",
        };
        let note = &kept.note;
        if args.json {
            output.json(&NoteJson {
                seq: kept.mark.seq,
                id: kept.id,
                time: kept.mark.time,
                session_id: kept.session_id.as_deref(),
                kind: note.kind,
                text: &note.text,
                author: note.author,
                why: note.why.as_deref(),
                alternatives: &note.alternatives,
                files: &note.files,
                status,
                global: kept.is_global,
                source_event: note.source_event,
            })?;
        } else {
            let (seq, time) = (kept.mark.seq.to_string(), local_time(kept.mark.time));
            let kind = if kept.is_global { "global rule" } else { note.kind.name() };
            let cells = [&seq, &time, kind, note.author.name(), status, &note.text];
            table.row(cells.map(str::to_owned).into())?;
        }
    }
    if args.json {
        output.flush()
    } else {
        table.finish("No notes. `hookctl note KIND TEXT` adds one.")
    }
}
