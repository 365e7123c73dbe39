use super::output::say;
use crate::project::Context;
use crate::util::error::Result;
use crate::{host, notes, record};

/// Close a note, or unpin a rule
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl resolve 412
  hookctl resolve 412 --wontfix")]
pub struct Args {
    /// The note's number or id
    #[arg(value_name = "REF")]
    note: String,
    /// It will not be dealt with
    #[arg(long)]
    wontfix: bool,
}

pub fn run(args: Args) -> Result<()> {
    let context = Context::load()?;
    let store = record::open_store(&context)?;
    let session = host::session_id();
    let (note, was_open) = notes::resolve(
        &context,
        &store,
        &args.note,
        args.wontfix,
        notes::author(),
        session.as_deref(),
    )?;
    say(format!(
        "{} #{}, {}",
        if was_open { "Resolved" } else { "Already resolved:" },
        note.seq,
        note.summary()
    ))
}
