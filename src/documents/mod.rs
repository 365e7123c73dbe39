//! Readers of the project's own documents: sprint, decision records, handoff and wake files.

mod adr;
mod handoff;
pub mod markdown;
mod mentions;
mod project;
mod sprint;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use adr::Adr;
pub use handoff::HandoffFile;
pub use mentions::docs_mentioning;
use project::DocumentReader;
pub use sprint::Sprint;

use crate::redact::Redactor;

/// Wake files hold text that a project wants the agent to read when a session starts. They are
/// listed in loading order, each with the paths where it may be.
const WAKE_FILES: [&[&str]; 2] = [
    &[".claude/ESSENTIAL.md"],
    &[".claude/context/active-context.md", ".claude/memory/active-context.md"],
];

/// What the project's documents say. Every `file` in it is relative to the project's root.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ProjectDocuments {
    pub sprint: Option<Sprint>,
    /// The newest few, newest first.
    pub adrs: Vec<Adr>,
    pub handoff: Option<HandoffFile>,
    pub wake: Vec<WakeFile>,
    /// Files that are there but were left out or cut. The caller shows and logs these.
    pub warnings: Vec<String>,
}

/// A file, such as `.claude/ESSENTIAL.md`, whose text is included in briefings.
#[derive(Debug, Clone, PartialEq)]
pub struct WakeFile {
    pub file: String,
    pub text: String,
}

/// Reads the documents under `root`. Problems become warnings, and never errors.
pub fn read(root: &Path, redactor: &Redactor) -> ProjectDocuments {
    let mut project = DocumentReader::new(root, redactor);
    ProjectDocuments {
        sprint: sprint::current(&mut project),
        adrs: adr::newest(&mut project),
        handoff: handoff::latest(&mut project),
        wake: WAKE_FILES.iter().filter_map(|paths| wake_file(&mut project, paths)).collect(),
        warnings: project.warnings,
    }
}

fn wake_file(project: &mut DocumentReader, paths: &[&str]) -> Option<WakeFile> {
    paths.iter().find_map(|&file| {
        let text = project.read(file)?.trim().to_owned();
        (!text.is_empty()).then(|| WakeFile { file: file.to_owned(), text })
    })
}
