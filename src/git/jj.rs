//! A workspace of Jujutsu (`jj`) with no `.git` of its own. Git cannot be asked about it, but it
//! belongs to the repository that stores its commits.

use std::path::Path;

use super::{follow, read_line};
use crate::event::Place;

/// The workspace that holds `folder`. Only folders below `checkout_root` count, since git knows
/// better about that one.
pub fn workspace(folder: &Path, checkout_root: Option<&Path>, machine: &str) -> Option<Place> {
    let mut roots = folder.ancestors().take_while(|root| Some(*root) != checkout_root);
    let root = roots.find(|root| root.join(".jj").is_dir())?;
    let dot_jj = root.join(".jj");
    // In the first workspace `repo` is the folder itself, and in the others a file that names it.
    let repo = follow(&dot_jj, &read_line(&dot_jj.join("repo")).unwrap_or("repo".into()))?;
    let store = repo.join("store");
    let git_dir = read_line(&store.join("git_target")).and_then(|to| follow(&store, &to));
    Some(super::place(machine, root, &git_dir.unwrap_or(repo)))
}
