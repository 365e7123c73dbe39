use super::output::say;
use crate::notes::{self, NoteWriter, handoff};
use crate::util::Result;
use crate::util::text::count;

/// Mark the end of a piece of work, and tidy up; briefings never need this
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl handoff
  hookctl handoff 'Uploads retry now; rate limits are next' --commit")]
pub struct Args {
    /// What the next session should know
    message: Option<String>,
    /// Commit what is staged, with the breadcrumb as a trailer
    #[arg(long)]
    commit: bool,
    /// This session, rather than the one the command runs in or the latest on this branch
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let note_writer = NoteWriter::open(&context, &store, args.session.as_deref())?;
    let message = args.message.filter(|message| !message.trim().is_empty());
    let is_guess = args.session.is_none() && crate::host::session_id().is_none();
    let report = handoff::run(note_writer, message, args.commit, is_guess, notes::author())?;
    let mut lines = vec![format!("Archived as #{}: {}.", report.seq, report.handoff.summary)];
    for (title, items) in [
        ("Done", &report.handoff.completed),
        ("Still open", &report.handoff.open),
        ("Sprint items that look done", &report.sprint_items),
        ("Docs that mention changed files", &report.docs),
    ] {
        if !items.is_empty() {
            lines.push(format!("{title}:\n  {}", items.join("\n  ")));
        }
    }
    lines.push(format!("Kept {} for later briefings.", count(report.kept_notes, "reusable note")));
    lines.push(format!("Cleared {}.", count(report.temporary_files, "temporary file")));
    match report.commit {
        Some(commit) => lines.push(format!("Committed what was staged as {commit}.")),
        None if args.commit => lines.push("Nothing is staged, so nothing was committed.".into()),
        None => {}
    }
    lines.push("The next session on this branch starts from this handoff.".into());
    say(lines.join("\n"))
}
