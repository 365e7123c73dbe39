use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::output;
use crate::project::Selection;
use crate::store::DerivedLock;
use crate::timeline;
use crate::util::{Care, Error, IoContext, Result, STDERR_ONLY, files, text};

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
    scope: Selection,
    /// The file to write; - for stdout
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let filter = args.scope.filter(&context, &store)?;
    let lock = DerivedLock::shared(&context.paths)?;
    let cards = timeline::gather::cards(&context, &store, &filter)?;
    if cards.is_empty() {
        tracing::warn!(target: STDERR_ONLY, "{}", args.scope.empty_message(&store, "sessions")?);
    }
    let sessions = text::count(cards.len(), "session");
    let page = timeline::page(cards)?;
    let path = match args.out {
        Some(path) if path == Path::new("-") => {
            drop(lock);
            return Ok(io::stdout().write_all(page.as_bytes())?);
        }
        // Write in place, as the path may be a link or a device.
        Some(path) => {
            prepare_output(&path)?;
            let file = files::private_file().truncate(true).open(&path);
            file.and_then(|mut file| file.write_all(page.as_bytes())).cannot("write", &path)?;
            path
        }
        None => {
            let path = context.paths.cache().join("timeline.html");
            files::replace(&path, page, Care::Own).cannot("write", &path)?;
            path
        }
    };
    output::say(format!("Wrote {sessions} to {}", path.display()))
}

/// Creates the file's folder. Fails if the file holds anything but an earlier timeline page.
fn prepare_output(path: &Path) -> Result<()> {
    if path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        let mut head = Vec::new();
        let read = File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head));
        read.cannot("read", path)?;
        if !timeline::is_page(&String::from_utf8_lossy(&head)) {
            let error = Error::new("it exists, and is not a timeline page").in_file(path);
            return Err(error.hint("choose another name, or delete it first"));
        }
    }
    path.parent()
        .map_or(Ok(()), |folder| files::create_private_dir(folder).cannot("create", folder))
}
