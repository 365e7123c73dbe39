//! The files that a host gives its agent at every start, so that a briefing need not repeat them.

use std::fs;
use std::path::{Path, PathBuf};

use super::{claude, codex};

/// Where such files may be, for a project with these folders. Most will not exist.
pub fn instruction_files(roots: &[&Path]) -> Vec<PathBuf> {
    let (claude, codex) = ((claude::SPEC.user_folder)().ok(), (codex::SPEC.user_folder)().ok());
    let mut files: Vec<_> = claude.iter().map(|folder| folder.join("CLAUDE.md")).collect();
    files.extend(codex.map(|folder| folder.join("AGENTS.md")));
    if let Some(root) = roots.first() {
        let names = ["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md"];
        files.extend(names.map(|name| root.join(name)));
        let rules = fs::read_dir(root.join(".claude/rules")).into_iter().flatten().flatten();
        files.extend(
            rules.map(|rule| rule.path()).filter(|path| path.extension() == Some("md".as_ref())),
        );
    }
    for root in roots {
        let slug = root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        files.extend(
            claude
                .iter()
                .map(|folder| folder.join("projects").join(&slug).join("memory/MEMORY.md")),
        );
    }
    files
}
