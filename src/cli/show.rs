use super::output::{say, say_json};
use crate::inspect::show;
use crate::util::Result;

/// Print an event, a session or a breadcrumb's moment in full, with its surroundings
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl show 412
  hookctl show 7c01d2aa
  hookctl show s_7c01d2aa/c_8/g_9e41b07/p_50f3c6d1/t_1767225600
  hookctl show 412 --json | jq .data")]
pub struct Args {
    /// An event's number or id, the start of a session's id, or a breadcrumb
    #[arg(value_name = "REF")]
    reference: String,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let shown = show::find(&context, &store, &args.reference)?;
    if args.json { say_json([shown.json(&store)?]) } else { say(shown.text()) }
}
