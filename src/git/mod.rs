//! What git knows. Recording reads `.git` itself; only a briefing or a command starts git.

mod branches;
mod head;
mod history;
pub mod jj;
mod process;
mod remote;
mod status;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

pub use head::Head;
pub use history::{Blame, Revision};
pub use remote::normalise as normalise_remote;
pub use status::{LogEntry, Status};

use crate::event::Place;

/// One worktree of a repository.
#[derive(Debug, Clone)]
pub struct Checkout {
    pub root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
}

impl Checkout {
    /// The checkout that holds `folder`, which need not exist any more.
    pub fn discover(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let (git_dir, common_dir) = if fs::metadata(&dot_git).ok()?.is_file() {
            let git_dir = follow(root, read_line(&dot_git)?.strip_prefix("gitdir:")?)?;
            let common = read_line(&git_dir.join("commondir")).and_then(|to| follow(&git_dir, &to));
            (git_dir.clone(), common.unwrap_or(git_dir))
        } else {
            (dot_git.clone(), dot_git)
        };
        git_dir.join("HEAD").is_file().then(|| Self { root: root.to_owned(), git_dir, common_dir })
    }

    /// This checkout as a place. The remote and the root commit cost more to find, and are left
    /// out.
    pub fn place(&self, machine: &str) -> Place {
        place(machine, &self.root, &self.common_dir)
    }

    /// The root of the repository's main worktree. For a submodule or a bare repository, the root
    /// of this checkout.
    pub fn main_worktree(&self) -> &Path {
        self.common_dir.parent().filter(|_| self.common_dir.ends_with(".git")).unwrap_or(&self.root)
    }

    /// The merge, rebase or the like that was begun and not finished.
    pub fn operation(&self) -> Option<&'static str> {
        const STATES: [(&str, &str); 7] = [
            ("rebase-merge", "rebase"),
            ("rebase-apply/applying", "am"),
            ("rebase-apply", "rebase"),
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
            ("BISECT_LOG", "bisect"),
        ];
        // With reftable, two of these are references and no files. Both leave a message behind.
        let may_be_reference = self.has_reftable() && self.git_dir.join("MERGE_MSG").exists();
        let is_there = |state: &str| {
            let ask = || self.run(&["rev-parse", "--verify", "-q", state], head::REFTABLE_DEADLINE);
            self.git_dir.join(state).exists()
                || may_be_reference && state.ends_with("_HEAD") && ask().is_ok()
        };
        STATES.iter().find(|(state, _)| is_there(state)).map(|(_, name)| *name)
    }
}

fn place(machine: &str, root: &Path, common_dir: &Path) -> Place {
    let created = fs::metadata(common_dir).and_then(|folder| folder.created()).ok();
    let born = created.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Place {
        machine: machine.to_owned(),
        path: root.to_string_lossy().into_owned(),
        repository: Some(common_dir.to_string_lossy().into_owned()),
        born: born.and_then(|since| since.as_micros().try_into().ok()),
        ..Place::default()
    }
}

fn read_line(path: &Path) -> Option<String> {
    Some(fs::read_to_string(path).ok()?.trim().to_owned())
}

fn follow(from: &Path, to: &str) -> Option<PathBuf> {
    from.join(to.trim()).canonicalize().ok()
}
