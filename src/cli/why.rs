use std::path::Path;

use super::filters;
use super::output::{say, say_json};
use crate::inspect::why::{self, WhyTarget};
use crate::util::{IoContext, Result};

/// Explain a file, lines or a commit: the prompts that led to it, the agent's words and decisions
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl why src/upload.rs
  hookctl why src/upload.rs:42
  hookctl why src/upload.rs:40-60
  hookctl why 9e41b07
  hookctl why main..HEAD")]
pub struct Args {
    /// A file, some of its lines as they are now, a commit, or a range of commits
    #[arg(value_name = "PATH[:LINES]|COMMIT")]
    target: String,
    /// Only the newest N turns; 0 for all
    #[arg(long, short = 'n', value_name = "N", default_value_t = 5)]
    limit: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let folder = std::env::current_dir().cannot("read", Path::new("the current folder"))?;
    let target = WhyTarget::parse(&context, &store, &folder, &args.target)?;
    let limit = filters::limit(args.limit).unwrap_or(usize::MAX);
    let why = why::explain(&context, &store, target, limit)?;
    if args.json { say_json([why.json(&store)?]) } else { say(why.text()) }
}
