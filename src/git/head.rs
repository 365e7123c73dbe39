//! HEAD, read from the repository's files: starting git would triple a hook's cost.

use std::fs;
use std::time::Duration;

use super::{Checkout, read_line};
use crate::util::text;

pub(super) const REFTABLE_DEADLINE: Duration = Duration::from_millis(200);
/// What the file HEAD names in a reftable repository.
const REFTABLE_HEAD: &str = "refs/heads/.invalid";
/// Git's own limit on a chain of symbolic references.
pub(super) const MAX_LINKS: u8 = 5;

/// With neither field, HEAD could not be read.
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
            Some(REFTABLE_HEAD) => self.reftable_head(),
            Some(reference) => self.resolve(reference, MAX_LINKS),
        }
    }

    /// Whether the references are in git's binary tables, which only git itself reads.
    pub(super) fn has_reftable(&self) -> bool {
        self.git_dir.join("reftable").is_dir()
    }

    /// Follows a reference to its commit. A branch may itself be a link to another.
    pub(super) fn resolve(&self, reference: &str, links_left: u8) -> Head {
        let loose = read_line(&self.common_dir.join(reference));
        let commit = match loose.as_deref().map(|it| (it, it.strip_prefix("ref:"))) {
            Some((_, Some(_))) if links_left == 0 => return Head::default(),
            Some((_, Some(next))) => return self.resolve(next.trim(), links_left - 1),
            Some((sha, None)) => abbreviate(sha),
            None => self.packed(reference),
        };
        Head { branch: branch(reference), commit }
    }

    fn packed(&self, reference: &str) -> Option<String> {
        let packed = fs::read(self.common_dir.join("packed-refs")).ok()?;
        let end = memchr::memmem::find(&packed, format!(" {reference}\n").as_bytes())?;
        let start = memchr::memrchr(b'\n', &packed[..end]).map_or(0, |newline| newline + 1);
        abbreviate(str::from_utf8(&packed[start..end]).ok()?)
    }

    fn reftable_head(&self) -> Head {
        let args = ["rev-parse", "--revs-only", "HEAD", "--symbolic-full-name", "HEAD"];
        let head = self.run(&args, REFTABLE_DEADLINE).and_then(|output| {
            let mut lines = output.lines();
            if let Some(commit) = lines.next().and_then(abbreviate) {
                return Ok(Head { commit: Some(commit), branch: lines.next().and_then(branch) });
            }
            // Before the first commit, HEAD names a branch that is no revision yet.
            let unborn = self.run(&["symbolic-ref", "HEAD"], REFTABLE_DEADLINE)?;
            Ok(Head { commit: None, branch: branch(unborn.trim()) })
        });
        head.inspect_err(|error| tracing::warn!("HEAD is unknown: {error}")).unwrap_or_default()
    }
}

fn branch(reference: &str) -> Option<String> {
    reference.strip_prefix("refs/heads/").map(str::to_owned)
}

fn abbreviate(sha: &str) -> Option<String> {
    let is_sha = sha.len() >= 40 && sha.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_sha.then(|| text::prefix(sha, 7).to_owned())
}
