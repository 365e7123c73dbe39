use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::filters::Scope;
use super::output;
use crate::error::{IoContext, Result};
use crate::ops::{self, Context};
use crate::{diag, files, text, timeline};

/// Write the sessions as one HTML page that works offline
///
/// The page quotes prompts and answers, so by default it goes into hookctl's data folder rather
/// than into the project, where it might get committed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl timeline
  hookctl timeline --all --out ~/sessions.html")]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
    /// The file to write; - for stdout
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let context = Context::load()?;
    let store = context.store()?;
    let places = args.scope.places(&context, &store)?;
    let cards = ops::timeline::cards(&context, &store, places.as_deref())?;
    if cards.is_empty() {
        diag::notice(args.scope.nothing(&store, "sessions")?);
    }
    let sessions = text::count(cards.len(), "session");
    let page = timeline::page(cards)?;
    let path = match args.out {
        Some(path) if path == Path::new("-") => return Ok(io::stdout().write_all(page.as_bytes())?),
        // In place, as it may be a link or a device.
        Some(path) => {
            let file = files::private_file().truncate(true).open(&path);
            file.and_then(|mut file| file.write_all(page.as_bytes())).cannot("write", &path)?;
            path
        }
        None => {
            let path = context.paths.cache().join("timeline.html");
            files::replace_private(&path, page.as_bytes()).cannot("write", &path)?;
            path
        }
    };
    output::say(format!("Wrote {sessions} to {}", path.display()))
}
