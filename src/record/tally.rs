//! Counts what an import did, for the summary at its end.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::util::text::count;
use crate::util::{Error, STDERR_ONLY};

/// A file of nothing but broken lines must fill neither the screen nor the memory.
const MAX_NAMED_LINES: usize = 20;

#[derive(Debug, Default)]
pub struct Tally {
    /// How many files or folders of each format were found.
    pub sources: Vec<(&'static str, usize)>,
    pub added: u64,
    /// Events that the log had already.
    pub known: u64,
    /// Events of projects that the config excludes.
    pub excluded: u64,
    /// Files inside a folder that no format recognised.
    pub passed_over: u64,
    pub broken_lines: u64,
    /// The first broken lines, each with its file, its number and the reason.
    pub named_lines: Vec<String>,
    undated_files: HashSet<PathBuf>,
    /// One error for each file that could not be imported.
    pub failures: Vec<Error>,
    /// What the user may want to do next.
    pub advice: Vec<String>,
}

impl Tally {
    /// Counts one event, as added or as already known.
    pub fn count(&mut self, was_added: bool) {
        *if was_added { &mut self.added } else { &mut self.known } += 1;
    }

    /// A line was skipped. `line` counts from 1.
    pub fn broken(&mut self, file: &Path, line: u64, error: impl Display) {
        self.broken_lines += 1;
        if self.named_lines.len() < MAX_NAMED_LINES {
            self.named_lines.push(format!("{}:{line}: skipped: {error}", file.display()));
        }
    }

    /// A line's time could not be read. Each file is named once.
    pub fn undated(&mut self, file: &Path, line: u64) {
        if self.undated_files.insert(file.to_owned()) {
            let file = file.display();
            tracing::warn!(
                target: STDERR_ONLY,
                "{file}:{line}: its time is not like 2026-03-01T09:00:00Z; such lines get the time \
                 of the line before, or else the file's"
            );
        }
    }

    /// A whole file was skipped: the import goes on, and exits 1. The error names the file.
    pub fn failed(&mut self, error: Error) {
        self.failures.push(error);
    }

    /// The one-line summary that ends an import.
    pub fn summary_line(&self) -> String {
        let sources: Vec<_> = self.sources.iter().map(|(name, n)| count(*n, name)).collect();
        let mut line = match sources.as_slice() {
            [] => "Found nothing to import".to_owned(),
            _ => format!(
                "Read {}: {} added, {} already there",
                sources.join(", "),
                count(self.added, "event"),
                self.known
            ),
        };
        if self.excluded > 0 {
            line += &format!(", {} excluded by the config", self.excluded);
        }
        if self.broken_lines > 0 {
            line += &format!(", {} skipped", count(self.broken_lines, "broken line"));
        }
        if self.passed_over > 0 {
            line += &format!("; passed over {}", count(self.passed_over, "other file"));
        }
        line + "."
    }
}
