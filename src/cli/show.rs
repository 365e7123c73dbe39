use super::output::{say, say_json};
use crate::inspect::{conversation, show};
use crate::util::Result;

/// Print an event, a session or a breadcrumb's moment in full, with its surroundings
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl show 412
  hookctl show 7c01d2aa
  hookctl show 7c01d2aa --conversation > handover.md
  hookctl show s_7c01d2aa/c_8/g_9e41b07/p_50f3c6d1/t_1767225600
  hookctl show 412 --json | jq .data")]
pub struct Args {
    /// An event's number or id, the start of a session's id, or a breadcrumb
    #[arg(value_name = "REF")]
    reference: String,
    /// Print the whole session as Markdown: who said what, and what was done in between
    #[arg(long)]
    conversation: bool,
    /// Print one JSON object, or with --conversation one for each entry
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    if args.conversation {
        let session = show::session_of(&store, &args.reference)?;
        return if args.json {
            say_json(conversation::entries(&context, &store, &session.id, None)?)
        } else {
            say(conversation::page(&context, &store, &session)?)
        };
    }
    let shown = show::find(&context, &store, &args.reference)?;
    if args.json { say_json([shown.json(&store)?]) } else { say(shown.text()) }
}
