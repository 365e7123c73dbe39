//! Leaves out the lessons that the agent has already, or that someone has closed.

use std::path::Path;

use super::Lessons;
use crate::event::{NoteKind, Seq};
use crate::host;
use crate::language::Mentions;
use crate::project::CurrentProject;
use crate::recap::ProjectState;
use crate::util::{text, text_file};

/// Only the start of a longer file of instructions is compared.
const MAX_FILE_BYTES: usize = 64 * 1024;

impl Lessons {
    /// Drops what was resolved or pinned, and what the hosts' files of instructions say.
    pub fn drop_known(&mut self, notes: &ProjectState, here: &CurrentProject) {
        let is_open = |events: &[Seq]| {
            !events.iter().any(|seq| notes.closed.contains(seq) || notes.sources.contains(seq))
        };
        self.sayings.retain(|saying| is_open(&saying.events));
        self.commands.retain(|command| is_open(&command.events));
        self.pitfalls.retain(|pitfall| is_open(&pitfall.events));
        if self.sayings.len() + self.commands.len() + self.pitfalls.len() == 0 {
            return;
        }
        // A rule that was unpinned counts too: it must not come back as a quotation.
        let rules = notes.notes.iter().filter(|kept| kept.note.kind == NoteKind::Rule);
        let mut known: String = rules.flat_map(|kept| [&kept.note.text, "\n"]).collect();
        // The client keeps one memory for all of a repository's worktrees.
        let main =
            here.location.place.repository.as_deref().and_then(|git| Path::new(git).parent());
        let roots: Vec<_> =
            [here.root()].into_iter().chain(main.filter(|&main| main != here.root())).collect();
        for path in host::instruction_files(&roots) {
            match text_file::read_if_present(&path) {
                Ok(found) => known
                    .extend(found.iter().flat_map(|file| [text::head(file, MAX_FILE_BYTES), "\n"])),
                Err(error) => {
                    tracing::warn!("the briefing may repeat what this file says: {error}")
                }
            }
        }
        let has_command = |line: &str| {
            let goes_on = |c: char| c.is_alphanumeric() || ":-_".contains(c);
            known.match_indices(line).any(|(at, _)| !known[at + line.len()..].starts_with(goes_on))
        };
        self.commands.retain(|command| !has_command(&command.line));
        self.pitfalls.retain(|pitfall| !known.contains(&pitfall.complaint));
        if !self.sayings.is_empty() && !known.is_empty() {
            let mentions = Mentions::of(&known);
            self.sayings.retain(|saying| !mentions.has(&saying.gist()));
        }
    }
}
