use std::fs::{self, File};
use std::io::{self, BufWriter, Read};
use std::path::{Path, PathBuf};

use super::output::say;
use crate::exchange::formats::events;
use crate::exchange::log_export;
use crate::project::Selection;
use crate::store::DerivedLock;
use crate::util::{Error, IoContext, Result, STDERR_ONLY, files, text, text_file};

/// The log itself, as JSON Lines that `import` turns into an exact copy
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl export events --all --out backup.jsonl
  hookctl export events --session 7c01 | jq -r .summary")]
pub struct Args {
    /// The file to write, or a folder for events.jsonl [default: stdout]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    #[command(flatten)]
    scope: Selection,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let filter = args.scope.filter(&context, &store)?;
    let export = |output: &mut dyn io::Write| {
        let mut output = BufWriter::with_capacity(64 * 1024, output);
        log_export::write(&context, &store, &filter, &mut output)
    };
    let replace = |path: &Path| {
        let _lock = DerivedLock::shared(&context.paths)?;
        replace(path, export)
    };
    let written = match args.out.as_deref().filter(|path| *path != Path::new("-")) {
        None => export(&mut io::stdout().lock())?,
        Some(path) if path.is_dir() => replace(&path.join("events.jsonl"))?,
        // A pipe or a device cannot be replaced.
        Some(path) if path.exists() && !path.is_file() => {
            export(&mut File::options().write(true).open(path).cannot("open", path)?)?
        }
        Some(path) => replace(path)?,
    };
    if written == 0 {
        tracing::warn!(target: STDERR_ONLY, "{}", args.scope.empty_message(&store, "events")?);
    }
    Ok(())
}

/// Exports to a temporary file and renames it, so that a failure leaves an earlier export intact.
fn replace(path: &Path, export: impl Fn(&mut dyn io::Write) -> Result<u64>) -> Result<u64> {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(64 * 1024).read_to_end(&mut start));
    files::if_present(read).cannot("read", path)?;
    if !start.is_empty() && events::line_format(&text_file::decode(&start)).is_none() {
        let error = Error::new("it holds something other than an export").in_file(path);
        return Err(error.hint("choose another name, or remove it first"));
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    let created = fs::create_dir_all(folder).and_then(|()| tempfile::NamedTempFile::new_in(folder));
    let mut file = created.cannot("write to", folder)?;
    let written = export(file.as_file_mut()).map_err(|error| error.in_file(path))?;
    file.as_file().sync_all().cannot("write", path)?;
    file.persist(&target).map_err(|failed| failed.error).cannot("write", path)?;
    say(format!("Wrote {} to {}.", text::count(written, "event"), path.display()))?;
    Ok(written)
}
