//! Starts `hookctl-embed` and talks to it. `src/bin/hookctl-embed/main.rs` has the protocol.

use std::fmt::Display;
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde::Deserialize;

use super::vectors::Vector;
use crate::config::{self, Paths, SemanticConfig};
use crate::util::{Error, Result};

const PROGRAM: &str = "hookctl-embed";
const INSTALL: &str = "run `./install.sh --semantic` in hookctl's source folder";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    model: String,
    vectors: Vec<Vec<f32>>,
    error: Option<String>,
    hint: Option<String>,
}

pub struct Companion {
    child: Child,
    replies: BufReader<ChildStdout>,
    /// The loaded model's fingerprint.
    pub model: String,
}

impl Companion {
    /// Returns once the model is loaded. A download shows its progress on our stderr.
    pub fn start(paths: &Paths, config: &SemanticConfig) -> Result<Self> {
        let model = match config.model.strip_prefix("~/") {
            Some(below_home) => config::home()?.join(below_home),
            None => PathBuf::from(&config.model),
        };
        let mut command = Command::new(program());
        command.arg("--").arg(model).arg(paths.models());
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = started.map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => companion_error("is not installed"),
            _ => companion_error(format!("cannot be started: {cause}")),
        })?;
        let replies =
            BufReader::new(child.stdout.take().ok_or_else(|| companion_error("has no output"))?);
        let mut companion = Self { child, replies, model: String::new() };
        companion.model = companion.reply()?.model;
        // It becomes part of a file's name.
        let model = &companion.model;
        if model.is_empty() || !model.chars().all(|c| c.is_ascii_alphanumeric()) {
            return Err(companion_error("did not name its model"));
        }
        Ok(companion)
    }

    pub fn embed(&mut self, texts: &[&str]) -> Result<Vec<Vector>> {
        let request = serde_json::to_string(texts)? + "\n";
        // Ignore a failed write: if the child has exited, reading its reply gives a better error.
        let _ = self.child.stdin.as_mut().map(|pipe| pipe.write_all(request.as_bytes()));
        let vectors = self.reply()?.vectors;
        if vectors.len() != texts.len() || vectors.iter().any(Vec::is_empty) {
            return Err(companion_error("did not give a vector for each text"));
        }
        Ok(vectors.iter().map(|numbers| Vector::new(numbers)).collect())
    }

    fn reply(&mut self) -> Result<Reply> {
        let unreadable =
            |cause: &dyn Display| companion_error(format!("gave an unreadable reply ({cause})"));
        let mut line = String::new();
        if self.replies.read_line(&mut line).map_err(|cause| unreadable(&cause))? == 0 {
            return Err(companion_error("stopped early"));
        }
        match serde_json::from_str(&line).map_err(|cause| unreadable(&cause))? {
            Reply { error: Some(error), hint, .. } => Err(Error { hint, ..Error::new(error) }),
            reply => Ok(reply),
        }
    }
}

impl Drop for Companion {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The one beside this program, which is of its version; otherwise the one on PATH.
fn program() -> PathBuf {
    let own = crate::sys::own_path().and_then(|path| path.canonicalize().ok());
    let beside = own.map(|own| own.with_file_name(PROGRAM));
    beside.filter(|path| path.is_file()).unwrap_or_else(|| PROGRAM.into())
}

fn companion_error(what: impl Display) -> Error {
    Error::new(format!("{PROGRAM} {what}")).hint(INSTALL)
}
