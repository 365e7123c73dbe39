//! HEAD, read from the repository's files: starting git would triple a hook's cost.

use std::fs;
use std::time::Duration;

use super::{Checkout, read_line};
use crate::util::text;

const REFTABLE_DEADLINE: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Head {
    /// `None` when detached.
    pub branch: Option<String>,
    /// Seven hex digits; `None` before the first commit.
    pub commit: Option<String>,
}

impl Checkout {
    pub fn head(&self) -> Head {
        let content = read_line(&self.git_dir.join("HEAD")).unwrap_or_default();
        match content.strip_prefix("ref:").map(str::trim) {
            None => Head { branch: None, commit: abbreviate(&content) },
            Some("refs/heads/.invalid") => self.reftable_head(),
            Some(reference) => Head { branch: branch(reference), commit: self.resolve(reference) },
        }
    }

    fn resolve(&self, reference: &str) -> Option<String> {
        if let Some(loose) = read_line(&self.common_dir.join(reference)) {
            return abbreviate(&loose);
        }
        let packed = fs::read(self.common_dir.join("packed-refs")).ok()?;
        let end = memchr::memmem::find(&packed, format!(" {reference}\n").as_bytes())?;
        let start = memchr::memrchr(b'\n', &packed[..end]).map_or(0, |newline| newline + 1);
        abbreviate(str::from_utf8(&packed[start..end]).ok()?)
    }

    fn reftable_head(&self) -> Head {
        let args = ["rev-parse", "--revs-only", "HEAD", "--symbolic-full-name", "HEAD"];
        match self.run(&args, REFTABLE_DEADLINE) {
            Ok(output) => {
                let mut lines = output.lines();
                let commit = lines.next().and_then(abbreviate);
                Head { commit, branch: lines.next().and_then(branch) }
            }
            Err(error) => {
                tracing::warn!("HEAD is unknown: {error}");
                Head::default()
            }
        }
    }
}

fn branch(reference: &str) -> Option<String> {
    reference.strip_prefix("refs/heads/").map(str::to_owned)
}

fn abbreviate(sha: &str) -> Option<String> {
    let is_sha = sha.len() >= 40 && sha.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_sha.then(|| text::prefix(sha, 7).to_owned())
}
