//! `hookctl-embed`: runs the sentence-embedding model for `hookctl search --semantic`.
//!
//! It is a program of its own because merely linking the model's libraries would slow every hook.
//! Each line of stdin is a JSON array of texts. Each line of stdout is one JSON object: first
//! `{"model": FINGERPRINT}`, then `{"vectors": […]}` for each line read, or `{"error", "hint"}`.

mod hub;
mod model;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use serde::Serialize;
use serde_json::json;

use model::Model;

/// Embeds texts for `hookctl search --semantic`, which starts it. It has no other use.
#[derive(Parser)]
#[command(name = "hookctl-embed", version)]
struct Args {
    /// A model's name on Hugging Face, or the absolute path of its folder
    model: String,
    /// Where downloaded models are kept
    downloads: PathBuf,
}

#[derive(Serialize)]
struct Failure {
    error: String,
    hint: &'static str,
}

impl Failure {
    fn new(error: impl Display, hint: &'static str) -> Self {
        Self { error: error.to_string(), hint }
    }
}

fn main() -> ExitCode {
    match Args::try_parse().map(|args| serve(&args)) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(failure)) => {
            let _ = reply(&failure);
            ExitCode::FAILURE
        }
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() { 64.into() } else { ExitCode::SUCCESS }
        }
    }
}

fn serve(args: &Args) -> Result<(), Failure> {
    let folder = match Path::new(&args.model) {
        folder if folder.is_absolute() => folder.to_owned(),
        _ => hub::fetch(&args.model, &args.downloads)?,
    };
    let model = Model::load(&folder)?;
    reply(&json!({"model": model.fingerprint}))?;
    for line in io::stdin().lines() {
        let texts: Vec<String> = serde_json::from_str(&line.map_err(talk)?).map_err(talk)?;
        reply(&json!({"vectors": model.embed(&texts)?}))?;
    }
    Ok(())
}

fn reply(message: &impl Serialize) -> Result<(), Failure> {
    let line = serde_json::to_string(message).map_err(talk)?;
    writeln!(io::stdout(), "{line}").map_err(talk)
}

fn talk(cause: impl Display) -> Failure {
    let hint = "install both programs from one version: `./install.sh --semantic`";
    Failure::new(format!("hookctl-embed cannot talk to hookctl: {cause}"), hint)
}
