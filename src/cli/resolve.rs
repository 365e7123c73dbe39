use super::output::say;
use crate::util::Result;
use crate::{host, notes};

/// Close a note or any numbered line of a briefing, or unpin a rule
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl resolve 412
  hookctl resolve 412 --wontfix")]
pub struct Args {
    /// The number of the note or the line, or its event's id
    #[arg(value_name = "REF")]
    note: String,
    /// It will not be dealt with
    #[arg(long)]
    wontfix: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let (author, session) = (notes::author(), host::session_id());
    let done =
        notes::resolve(&context, &store, &args.note, args.wontfix, author, session.as_deref());
    say(done.map_err(super::note::explain_sandbox)?)
}
