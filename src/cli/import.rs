use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};

use super::output::say;
use crate::host::Host;
use crate::import;
use crate::inspect::stranded;
use crate::memory;
use crate::project::Context;
use crate::record::{self, Importer, Tally};
use crate::util::text::count;
use crate::util::{Error, Result, STDERR_ONLY};

/// Take in Claude Code's and Codex's transcripts, or files of any format that hookctl reads
///
/// Formats are told apart by content, and folders are searched. Only what the log lacks is added,
/// so it is safe to run again.
#[derive(clap::Args, Default)]
#[command(after_help = "Examples:
  hookctl import
  hookctl import ~/backup/projects session.jsonl")]
pub struct Args {
    /// Files or folders [default: all of the hosts' transcripts]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(Args { paths }: Args) -> Result<()> {
    let context = Context::load()?;
    let mut own = Vec::new();
    if paths.is_empty() {
        for host in Host::ALL {
            own.extend(host.transcript_folders()?);
        }
        let names: Vec<_> = own.iter().map(|folder| folder.display().to_string()).collect();
        own.retain(|folder| folder.exists());
        if own.is_empty() {
            return say(format!("Found nothing to import: there is no {}.", names.join(" or ")));
        }
    }
    let store = record::open_store(&context)?;
    let known = store.all_places()?.iter().map(|place| place.project).collect();
    let seen = store.last_seq()?;
    let mut importer = Importer::new(&context, &store, progress_bar());
    let outcome = if paths.is_empty() {
        import::transcripts_in(&mut importer, &own)
    } else {
        import::run(&mut importer, &paths)
    };
    importer.progress.finish_and_clear();
    // A format's own advice names the very folder to link, which is better than a list.
    if importer.tally.advice.is_empty() {
        importer.tally.advice.extend(stranded::advice(&context, &store, &known)?);
    }
    if let Err(error) = memory::update_after(&context, &store, seen) {
        tracing::warn!("the next start will have to read the imported sessions: {error}");
    }
    let reported = report(importer.tally);
    outcome.and(reported)
}

/// It draws only if stderr is a terminal.
fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left");
    ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

fn report(mut tally: Tally) -> Result<()> {
    tally.named_lines.iter().for_each(|text| tracing::warn!(target: STDERR_ONLY, "{text}"));
    let unnamed = tally.broken_lines - tally.named_lines.len() as u64;
    if unnamed > 0 {
        tracing::warn!(target: STDERR_ONLY, "and {}", count(unnamed, "more broken line"));
    }
    if !tally.sources.is_empty() || tally.failures.is_empty() {
        say(tally.summary_line())?;
    }
    tally.advice.iter().try_for_each(say)?;
    if tally.failures.is_empty()
        && tally.broken_lines > 0
        && tally.added + tally.known + tally.excluded == 0
    {
        return Err(Error::new("no line could be read, so nothing was imported").hint(
            "the warnings above say why; each line must be one JSON object and end in LF or CRLF",
        ));
    }
    if tally.failures.len() <= 1 {
        return tally.failures.pop().map_or(Ok(()), Err);
    }
    tally.failures.iter().for_each(|text| tracing::warn!(target: STDERR_ONLY, "{text}"));
    Err(Error::new(format!("{} files could not be imported", tally.failures.len()))
        .hint("the warnings above say why"))
}
