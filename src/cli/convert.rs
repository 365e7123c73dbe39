use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::output::say;
use crate::exchange::formats::ctx::{self, CtxLayout};
use crate::project::Context;
use crate::util::text::count;
use crate::util::{Care, Error, IoContext, Result, STDERR_ONLY, files, text_file};

/// Turn a session-ctx file from V1 into V2, or from V2 into V1
///
/// The short-key variant is read as V1. An OUT whose name is .session-ctx.json gets V1, and one
/// whose name ends in .v2.json gets V2, whatever IN is.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl convert .session-ctx.json .session-ctx.v2.json
  hookctl convert .session-ctx.v2.json - | less")]
pub struct Args {
    /// The file to read
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write, or - for stdout
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// Overwrite OUT if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(Args { input, output, force }: Args) -> Result<()> {
    let context = Context::load()?;
    let read = ctx::read(&text_file::read(&input)?).accept(&input)?;
    let ctx = read.cleaned(&|text| context.redactor.text(text).into_owned());
    if ctx != read {
        tracing::warn!(target: STDERR_ONLY, "what looks like a secret is masked in the copy");
    }
    let version = wanted_version(&output, read.version);
    let lost = if version == CtxLayout::V2 { ctx.beyond_v2() } else { Vec::new() };
    if !lost.is_empty() {
        tracing::warn!(target: STDERR_ONLY, "V2 has no place for {}; {} still has all",
            lost.join(", "),
            input.display());
    }
    let text = ctx.write(version);
    if output == Path::new("-") {
        return Ok(std::io::stdout().write_all(text.as_bytes())?);
    }
    let real =
        output.canonicalize().or_else(|_| std::path::absolute(&output)).cannot("write", &output)?;
    match real.metadata() {
        // A pipe or a device cannot be replaced.
        Ok(old) if !old.is_file() => {
            return File::options()
                .write(true)
                .open(&output)
                .and_then(|mut file| file.write_all(text.as_bytes()))
                .cannot("write", &output);
        }
        Ok(old) if old.len() > 0 && !force => {
            return Err(Error::new("it exists already")
                .in_file(&output)
                .hint("choose another name, or give --force"));
        }
        _ => files::replace(&real, &text, Care::Durable).cannot("write", &output)?,
    }
    say(format!(
        "Wrote {} to {} as {version:?}.",
        count(ctx.sessions.len(), "session"),
        output.display()
    ))
}

fn wanted_version(output: &Path, read: CtxLayout) -> CtxLayout {
    let is_v2 = output.as_os_str().as_encoded_bytes().ends_with(b".v2.json");
    if is_v2 || (read == CtxLayout::V1 && !output.ends_with(CtxLayout::V1.file_name())) {
        CtxLayout::V2
    } else {
        CtxLayout::V1
    }
}
