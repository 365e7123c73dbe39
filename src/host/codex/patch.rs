//! The files that an `apply_patch` call changes. They are named only inside the patch.

use std::path::Path;

use serde_json::{Map, Value};

use crate::event::{Change, FileChange, digest};

/// How the answer to a patch that was not applied begins.
const FAILURES: [&str; 4] =
    ["apply_patch verification failed", "Failed", "patch rejected", "aborted"];

/// One file's part of a patch.
struct Section<'a> {
    path: &'a str,
    change: Change,
    moved_to: Option<&'a str>,
    removed: Vec<&'a str>,
    added: Vec<&'a str>,
}

/// The files that `patch` changes. Its paths are relative to `folder`, which is empty for the
/// session's own folder.
pub fn files(patch: &str, folder: &Path) -> Vec<FileChange> {
    let mut files = Vec::new();
    for Section { path, change, moved_to, removed, added } in sections(patch) {
        let file = |path: &str, change| {
            let path = folder.join(path.trim()).to_string_lossy().into_owned();
            FileChange { path, change, ..FileChange::default() }
        };
        // A later patch that undoes this one has the same lines, the other way round.
        let digest_of = |lines: &[&str]| Some(digest(&lines.join("\n")));
        match (change, moved_to) {
            (_, Some(to)) => files.extend([file(path, Change::Deleted), file(to, Change::Created)]),
            (Change::Deleted, _) => files.push(file(path, change)),
            _ => files.push(FileChange {
                before: digest_of(&removed).filter(|_| change == Change::Modified),
                after: digest_of(&added),
                ..file(path, change)
            }),
        }
    }
    files
}

fn sections(patch: &str) -> Vec<Section<'_>> {
    let mut sections: Vec<Section> = Vec::new();
    for line in patch.lines() {
        let header = line.strip_prefix("*** ").and_then(|header| header.split_once(": "));
        let (change, path) = match (header, sections.last_mut()) {
            (Some(("Add File", path)), _) => (Change::Created, path),
            (Some(("Update File", path)), _) => (Change::Modified, path),
            (Some(("Delete File", path)), _) => (Change::Deleted, path),
            (Some(("Move to", path)), Some(section)) => {
                section.moved_to = Some(path);
                continue;
            }
            (_, Some(section)) => {
                section.removed.extend(line.strip_prefix('-'));
                section.added.extend(line.strip_prefix('+'));
                continue;
            }
            (_, None) => continue,
        };
        sections.push(Section { path, change, moved_to: None, removed: vec![], added: vec![] });
    }
    sections
}

/// The patch that makes these changes, which is how a rollout lists them by path.
pub fn of_changes(changes: &Map<String, Value>) -> String {
    let section = |(path, change): (&String, &Value)| {
        let text = |name| change[name].as_str().unwrap_or_default();
        match (text("type"), text("move_path")) {
            ("add", _) => {
                let lines: String =
                    text("content").lines().flat_map(|line| ["\n+", line]).collect();
                format!("*** Add File: {path}{lines}\n")
            }
            ("delete", _) => format!("*** Delete File: {path}\n"),
            (_, "") => format!("*** Update File: {path}\n{}\n", text("unified_diff")),
            (_, to) => format!("*** Update File: {path}\n*** Move to: {to}\n"),
        }
    };
    changes.iter().map(section).collect()
}

/// The response's first line, if it says that the patch failed. The other lines quote files.
pub fn failure(answer: &str) -> Option<String> {
    let first = answer.lines().next()?;
    let has_failed = match first.strip_prefix("Exit code: ") {
        Some(code) => code.trim() != "0",
        None => FAILURES.iter().any(|start| first.starts_with(start)),
    };
    has_failed.then(|| first.to_owned())
}

/// Whether a shell command is only a wrapper around a patch.
pub fn is_applied_by(command: &str) -> bool {
    let first = command.lines().next().unwrap_or_default();
    let last_step = first.rsplit("&&").next().unwrap_or_default().trim_start();
    last_step.starts_with("apply_patch") && command.contains("*** Begin Patch")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_files_lines_cannot_pose_as_headers_and_an_undo_mirrors_its_edit() {
        let patch = |old, new| {
            let text = format!("*** Update File: a b.rs\n@@\n *** Add File: no\n-{old}\n+{new}\n");
            files(&text, Path::new("/p"))
        };
        let (edit, undo) = (patch("x", "*** Delete File: no"), patch("*** Delete File: no", "x"));
        assert_eq!((edit.len(), edit[0].path.as_str()), (1, "/p/a b.rs"));
        assert_eq!((&edit[0].before, &edit[0].after), (&undo[0].after, &undo[0].before));
        assert_ne!(edit[0].before, edit[0].after);
    }
}
