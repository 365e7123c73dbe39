use std::path::PathBuf;

use super::output::Output;
use crate::exchange::export;
use crate::exchange::formats::ctx::CtxLayout;
use crate::exchange::validate::Validator;
use crate::project::{Context, CurrentProject};
use crate::record;
use crate::util::text::count;
use crate::util::{Error, Result};

/// Check exchange files, or a folder of them, and say where each fault is
///
/// It reads session deltas and their index, session-ctx, MACF logs, ginko's logs and handoffs, and
/// what `export events` wrote. In a folder it also checks that each session referred to has a delta.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl validate
  hookctl validate .claude/memory .session-ctx.json")]
pub struct Args {
    /// Files or folders [default: this project's deltas and session-ctx files]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(Args { paths }: Args) -> Result<()> {
    let context = Context::load()?;
    let paths = if paths.is_empty() { own_files(&context)? } else { paths };
    let mut output = Output::new();
    let mut printed = Ok(());
    let mut report = |fault: String| {
        printed = printed.clone().and_then(|()| output.line(context.redactor.text(&fault)))
    };
    let mut validator = Validator::new(&mut report);
    paths.iter().for_each(|path| validator.check(path));
    let Validator { files, faults, .. } = validator;
    if faults == 0 {
        output.line(match files {
            0 => "Found nothing to check.".into(),
            _ => format!("Checked {}: no faults.", count(files, "file")),
        })?;
        return output.flush();
    }
    // Ignore a closed pipe here: it would exit 0 although faults were found.
    let _ = printed.and_then(|()| output.flush());
    Err(Error::new(format!("found {}", count(faults, "fault")))
        .hint("correct what is listed above"))
}

fn own_files(context: &Context) -> Result<Vec<PathBuf>> {
    let store = record::open_store(context)?;
    let here = CurrentProject::current(context, &store)?;
    let names = [
        ".claude/memory",
        CtxLayout::V1.file_name(),
        CtxLayout::V2.file_name(),
        ".session-ctx.min.json",
    ];
    let mut paths = vec![export::delta_folder(context, &store, &here)?];
    paths.extend(names.map(|name| here.root().join(name)));
    paths.dedup();
    paths.retain(|path| path.exists());
    Ok(paths)
}
