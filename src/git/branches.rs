//! Branches other than HEAD: which is the trunk, how old one is, and whether it was merged.

use std::collections::HashSet;
use std::fs;
use std::time::Duration;

use super::head::MAX_LINKS;
use super::{Checkout, read_line};
use crate::util::{Result, Time};

const USUAL_TRUNKS: [&str; 3] = ["main", "master", "trunk"];
const MERGE_DEADLINE: Duration = Duration::from_millis(300);

/// What a branch's reflog tells. A branch that is gone, or was never here, has none.
#[derive(Debug, Default, PartialEq)]
pub struct BranchLog {
    pub created: Option<Time>,
    pub last_commit: Option<Time>,
}

impl BranchLog {
    /// A line is `OLD NEW NAME <ADDRESS> SECONDS ZONE`, a tab, and the reason.
    fn parse(reflog: &str) -> Self {
        let entries = reflog.lines().filter_map(|line| {
            let (who, reason) = line.split_once('\t').unwrap_or((line, ""));
            Some((Time::from_timestamp(who.rsplit(' ').nth(1)?.parse().ok()?, 0)?, reason))
        });
        let last_commit = entries.clone().rfind(|(_, reason)| reason.starts_with("commit"));
        Self {
            created: entries.map(|(time, _)| time).next(),
            last_commit: last_commit.map(|(time, _)| time),
        }
    }
}

impl Checkout {
    /// The names that may be the trunk: the remote's default branch, then the usual ones.
    fn trunks(&self) -> impl Iterator<Item = String> {
        let default = read_line(&self.common_dir.join("refs/remotes/origin/HEAD"))
            .and_then(|line| Some(line.strip_prefix("ref: refs/remotes/origin/")?.to_owned()));
        default.into_iter().chain(USUAL_TRUNKS.map(String::from))
    }

    pub fn is_trunk(&self, branch: &str) -> bool {
        self.trunks().any(|trunk| trunk == branch)
    }

    /// The trunk's commit here and on the remote, either of which may be ahead.
    pub fn trunk_commits(&self) -> Vec<String> {
        let commits_of = |trunk: String| -> Vec<String> {
            let references = ["heads", "remotes/origin"].map(|at| format!("refs/{at}/{trunk}"));
            references
                .iter()
                .filter_map(|reference| self.resolve(reference, MAX_LINKS).commit)
                .collect()
        };
        let mut commits =
            self.trunks().map(commits_of).find(|found| !found.is_empty()).unwrap_or_default();
        commits.dedup();
        commits
    }

    pub fn branch_commit(&self, branch: &str) -> Option<String> {
        is_plain(branch).then(|| self.resolve(&format!("refs/heads/{branch}"), MAX_LINKS).commit)?
    }

    pub fn branch_log(&self, branch: &str) -> BranchLog {
        let path = self.common_dir.join("logs/refs/heads").join(branch);
        let reflog = is_plain(branch).then(|| fs::read(path).ok()).flatten().unwrap_or_default();
        BranchLog::parse(&String::from_utf8_lossy(&reflog))
    }

    /// Whether `trunk` has all that `commit` changed. Comparing files also finds a squash or a
    /// rebase, until the trunk changes those files again.
    pub fn has_merged(&self, trunk: &str, commit: &str) -> Result<bool> {
        // The commit may come from an imported event, and must not be read as an option.
        if !commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Ok(false);
        }
        let diff = |dots| {
            let range = format!("{trunk}{dots}{commit}");
            self.start(&["diff", "--name-only", "--no-renames", "-z", &range, "--"])
        };
        let (own, different) = (diff("..."), diff(".."));
        let (own, different) = (own.finish(MERGE_DEADLINE)?, different.finish(MERGE_DEADLINE)?);
        let own: HashSet<_> = own.split_terminator('\0').collect();
        Ok(!different.split_terminator('\0').any(|path| own.contains(path)))
    }
}

/// Whether a recorded name stays inside the folder of branches when it is used as a path.
fn is_plain(branch: &str) -> bool {
    !branch.starts_with('/') && !branch.contains("..")
}
