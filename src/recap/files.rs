//! The files that a session changed, and the changes that it took back.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{EventRef, push_bounded, take_where};
use crate::command::shell;
use crate::event::{Change, Command, FileChange};

const KEPT: usize = 400;
/// How many edits back an undo is recognised.
const MAX_UNDO_LOOKBACK: usize = 24;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Files {
    /// The most recently changed is last.
    pub all: Vec<FileTouch>,
    /// Path, and digests of the text before and after, for the latest edits.
    recent: Vec<(String, String, String)>,
    /// The paths that were in `recent` when the newest commit was made.
    committed: Vec<String>,
    /// The edits that `git stash` took out of `recent`, and that have not come back.
    stashed: Vec<(String, String, String)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileTouch {
    pub path: String,
    /// What the session did to it on the whole: a file it created and edited is `Created`.
    pub change: Change,
    pub edits: u32,
    /// Its last change.
    pub mark: EventRef,
}

impl Files {
    /// Returns the path if this edit takes back an earlier one.
    pub(super) fn edit(&mut self, file: &FileChange, mark: EventRef) -> Option<String> {
        if file.path.is_empty() {
            return None;
        }
        let known = take_where(&mut self.all, |touch| touch.path == file.path);
        let change = match (known.as_ref().map(|touch| touch.change), file.change) {
            (Some(Change::Created), Change::Modified) => Change::Created,
            (_, change) => change,
        };
        let edits = known.map_or(0, |touch| touch.edits) + 1;
        let touch = FileTouch { path: file.path.clone(), change, edits, mark };
        push_bounded(&mut self.all, touch, KEPT);
        let (before, after) =
            file.before.clone().zip(file.after.clone()).filter(|(a, b)| a != b)?;
        let reversed = (file.path.clone(), after.clone(), before.clone());
        let undone = take_where(&mut self.recent, |edit| *edit == reversed);
        if undone.is_none() {
            push_bounded(&mut self.recent, (file.path.clone(), before, after), MAX_UNDO_LOOKBACK);
        }
        undone.map(|(path, ..)| path)
    }

    /// Applies `rm`, `mv`, and the git commands that discard changes. Returns the paths whose edits were
    /// discarded.
    pub(super) fn follow_command(&mut self, command: &Command, mark: EventRef) -> Vec<String> {
        let line = &command.command;
        if command.commit.is_some() {
            self.committed = self.recent.drain(..).map(|(path, ..)| path).collect();
        }
        // A soft reset keeps the changes.
        if command.undoes_commit() && (line.contains("--hard") || line.contains("revert")) {
            return std::mem::take(&mut self.committed);
        }
        let may_matter = ["checkout", "restore", "reset", "stash", "rm ", "mv "]
            .iter()
            .any(|verb| line.contains(verb));
        if !may_matter {
            return Vec::new();
        }
        let has_failed =
            command.exit_code.is_some_and(|code| code != 0) && command.checks.is_empty();
        let folder = Path::new(command.folder.as_deref().unwrap_or_default());
        let mut discarded = Vec::new();
        for words in shell::simple_commands(line) {
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            let names = |arguments: &[&str], path: &str| {
                let given =
                    arguments.iter().filter(|word| !word.starts_with('-') && !word.is_empty());
                let mut targets =
                    given.map(|word| word.trim_start_matches("./").trim_end_matches('.'));
                // The project's root is not known here, so a full path is matched by its end.
                let is_in_full = |target: &str| {
                    target.starts_with('/')
                        && !target.starts_with("/tmp/")
                        && Path::new(target).ends_with(path)
                };
                targets.any(|target| {
                    Path::new(path).starts_with(folder.join(target)) || is_in_full(target)
                })
            };
            let arguments = match words.as_slice() {
                // Even with conflicts, the edits are back.
                ["git", "stash", "pop" | "apply", ..] => {
                    self.recent.append(&mut self.stashed);
                    continue;
                }
                _ if has_failed => continue,
                ["git", "stash", "drop" | "clear", ..] => {
                    discarded.extend(self.stashed.drain(..).map(|(path, ..)| path));
                    continue;
                }
                ["git", "stash"] | ["git", "stash", "push" | "save" | "-u" | "-m", ..] => {
                    // With paths it takes only some files, and which is not worth working out.
                    if !words.contains(&"--") {
                        self.stashed = std::mem::take(&mut self.recent);
                    }
                    continue;
                }
                ["rm", rest @ ..]
                | ["git", "rm", rest @ ..]
                | ["mv", rest @ .., _]
                | ["git", "mv", rest @ .., _]
                    if !rest.contains(&"--cached") =>
                {
                    for touch in self.all.iter_mut().filter(|touch| names(rest, &touch.path)) {
                        (touch.change, touch.mark) = (Change::Deleted, mark);
                    }
                    continue;
                }
                ["git", "checkout" | "restore", rest @ ..] if discards(rest) => rest,
                ["git", "reset", "--hard", ..] => &["."],
                _ => continue,
            };
            let gone = self.recent.extract_if(.., |(path, ..)| names(arguments, path));
            discarded.extend(gone.map(|(path, ..)| path));
        }
        discarded
    }

    pub(super) fn prepend(&mut self, mut earlier: Self) {
        earlier.all.retain(|old| self.all.iter().all(|touch| touch.path != old.path));
        self.all.splice(..0, earlier.all);
    }
}

/// Whether `git checkout` or `git restore` with these arguments discards edits. Making a branch,
/// unstaging and choosing a side of a conflict do not.
fn discards(arguments: &[&str]) -> bool {
    !arguments
        .iter()
        .any(|flag| ["-b", "-B", "--staged", "-S", "--ours", "--theirs"].contains(flag))
}
