//! Finds the documents that a change may have made stale.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;

use super::project::{DocumentReader, is_markdown};
use crate::redact::Redactor;

const MAX_FOLDERS: usize = 2000;
const MAX_DOCS: usize = 500;
const MAX_PATHS: usize = 200;
const MAX_FOUND: usize = 20;
const SKIPPED: &[&str] =
    &["node_modules", "target", "vendor", "dist", "build", "venv", "__pycache__"];
/// Names that many folders share, so that only the whole path means one file.
const COMMON_STEMS: &[&str] = &["mod", "lib", "main", "index", "__init__", "README", "tests"];

/// Markdown files that name one of these paths and are not among them, shallowest first.
pub fn docs_mentioning(
    root: &Path,
    redactor: &Redactor,
    changed_paths: &[impl AsRef<str>],
) -> Vec<String> {
    let changed: Vec<&str> =
        changed_paths.iter().map(AsRef::as_ref).filter(|path| !path.is_empty()).collect();
    if changed.is_empty() {
        return Vec::new();
    }
    let mut project = DocumentReader::new(root, redactor);
    let (docs, is_complete) = docs(&mut project, root);
    let mentions_any =
        |text: String| changed.iter().take(MAX_PATHS).any(|path| mentions(&text, path));
    let is_stale = |doc: &String| {
        !changed.contains(&doc.as_str()) && project.read(doc).is_some_and(mentions_any)
    };
    let mut found: Vec<_> = docs.into_iter().filter(is_stale).take(MAX_FOUND + 1).collect();
    project.warnings.iter().for_each(|text| tracing::warn!("{text}"));
    if !is_complete || changed.len() > MAX_PATHS || found.len() > MAX_FOUND {
        tracing::warn!(
            "there are too many files to list every document that mentions a changed one"
        );
    }
    found.truncate(MAX_FOUND);
    found
}

/// The project's documents, and whether that is all of them.
fn docs(project: &mut DocumentReader, root: &Path) -> (Vec<String>, bool) {
    let mut docs = Vec::new();
    let mut folders = VecDeque::from([String::new()]);
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = folders.pop_front() else { return (docs, true) };
        for name in project.list(&folder) {
            let path = format!("{folder}{name}");
            if name.starts_with('.') || SKIPPED.contains(&name.as_str()) {
                continue;
            } else if fs::symlink_metadata(root.join(&path)).is_ok_and(|entry| entry.is_dir()) {
                folders.push_back(path + "/");
            } else if docs.len() == MAX_DOCS {
                return (docs, false);
            } else if is_markdown(&name) {
                docs.push(path);
            }
        }
    }
    (docs, false)
}

/// Whether the text names the file by its path, or by its name alone if that is distinctive.
fn mentions(text: &str, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_distinctive =
        name.split_once('.').is_some_and(|(stem, _)| !COMMON_STEMS.contains(&stem));
    let in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let has_word = |wanted: &str, after_folder: bool| {
        text.match_indices(wanted).any(|(at, _)| {
            let joined = text[..at].ends_with(|c| in_name(c) || c == '/' && !after_folder);
            !joined && !text[at + wanted.len()..].starts_with(in_name)
        })
    };
    has_word(path, true) || is_distinctive && has_word(name, false)
}
