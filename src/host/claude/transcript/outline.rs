//! Reads a transcript's first rows to learn its session, its start, and which rows are copies.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::lines::{self, TranscriptLine};
use super::row::{Blocks, RowType, TranscriptRow};
use super::words::SlashCommand;
use crate::host::wire::clean_id;
use crate::util::Time;

/// The rows that a fork took over from another session.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Copied {
    /// The session that the rows were copied from.
    pub origin: String,
    /// The number of the last line that is a copy.
    pub until: u64,
}

/// What is needed to order and link transcripts before they are imported.
#[derive(Debug, Clone, Default)]
pub struct TranscriptOutline {
    pub path: PathBuf,
    pub bytes: u64,
    pub session: String,
    pub is_subagent: bool,
    /// The time of the first row, even a copied one. If no row has a time, the file's own.
    pub start: Time,
    pub cwd: Option<String>,
    pub copied: Option<Copied>,
    /// It began with `/clear`.
    pub is_cleared: bool,
    /// The first session of the same process of the client, where the rows say.
    pub process: Option<String>,
    /// The session that `/clear` ended. The import sets this by comparing transcripts.
    pub follows: Option<String>,
    /// The uuid hash of the first message. A fork has the same one as its original.
    pub first_row: Option<u64>,
}

impl TranscriptOutline {
    /// Reads as far as the session's first reply of its own.
    pub fn read(path: &Path) -> io::Result<Self> {
        let file = path.metadata()?;
        let outline = Self {
            path: path.to_owned(),
            bytes: file.len(),
            session: clean_id(&path.file_stem().unwrap_or_default().to_string_lossy()),
            start: file.modified()?.into(),
            ..Self::default()
        };
        outline.with_lines(lines::open(path)?)
    }

    /// The same for a hook, which has read only these first bytes of the file.
    pub(super) fn with_rows_in(self, bytes: &[u8]) -> Self {
        let parse = |(line, number): (&[u8], u64)| {
            Ok(TranscriptLine { number, bytes: line.len(), row: TranscriptRow::parse(line) })
        };
        let lines = bytes.split(|&byte| byte == b'\n').zip(1..).map(parse);
        self.with_lines(lines).unwrap_or_default()
    }

    fn with_lines(
        self,
        lines: impl Iterator<Item = io::Result<TranscriptLine>>,
    ) -> io::Result<Self> {
        let mut outline = self;
        let (mut start, mut has_begun, mut is_past_copy) = (None, false, false);
        for line in lines {
            let TranscriptLine { number, row: Ok(Some(mut row)), .. } = line? else { continue };
            if row.r#type == RowType::QueueOperation {
                continue;
            }
            start = start.or(row.time());
            outline.cwd = outline.cwd.or(row.cwd.take());
            if row.is_message() && !std::mem::replace(&mut has_begun, true) {
                outline.session = row.session_id.as_deref().map_or(outline.session, clean_id);
                (outline.is_subagent, outline.first_row) = (!row.is_main(), row.uuid_hash());
            }
            if outline.read_row(row, number, &mut is_past_copy) {
                break;
            }
        }
        Ok(Self { start: start.unwrap_or(outline.start), ..outline })
    }

    /// Updates the outline from one row. Returns true if no further row needs to be read.
    fn read_row(&mut self, row: TranscriptRow, number: u64, is_past_copy: &mut bool) -> bool {
        let asked_by =
            row.request_session_id.as_ref().filter(|_| row.request_session_id != row.session_id);
        let origin = row.forked_from["sessionId"].as_str().or(asked_by.map(String::as_str));
        if let Some(origin) = origin {
            self.copied = Some(Copied { origin: clean_id(origin), until: number });
        } else if row.r#type == RowType::Assistant {
            self.process = row.process;
            // A `<synthetic>` reply is made up by the client, so it does not end the copy.
            return row.message.is_none_or(|reply| reply.model.as_deref() != Some("<synthetic>"));
        } else if let Some(message) = row.message {
            let blocks = Blocks::from(message.content);
            self.is_cleared |= SlashCommand::read(&blocks.text).is_some_and(|c| c.name == "clear");
            // Such rows have no fork marker, but are copies up to the fork's own first prompt.
            let is_own = blocks.results.is_empty()
                && row.turn_prompt_id.is_some()
                && row.turn_prompt_id == row.prompt_id;
            match &mut self.copied {
                Some(_) if is_own || *is_past_copy => *is_past_copy = true,
                Some(copied) if row.turn_prompt_id.is_some() || !blocks.results.is_empty() => {
                    copied.until = number;
                }
                Some(copied) if row.is_compact_summary == Some(true) => copied.until = number,
                _ => {}
            }
        }
        false
    }
}

/// Sets `copied` for forks made by older clients, which do not mark the rows they copy. The
/// transcripts in `group` must begin with the same row, and each original must precede its forks.
pub fn mark_copies(group: &mut [TranscriptOutline]) -> io::Result<()> {
    let mut owners: HashMap<u64, usize> = HashMap::new();
    for at in 0..group.len() {
        let (mut copied, mut has_own) = (None, false);
        for line in lines::open(&group[at].path)? {
            let TranscriptLine { number, row: Ok(Some(row)), .. } = line? else { continue };
            let Some(hash) = row.uuid_hash().filter(|_| row.is_message()) else { continue };
            let owner = *owners.entry(hash).or_insert(at);
            has_own |= group[owner].session == group[at].session;
            if !has_own {
                copied = Some(Copied { origin: group[owner].session.clone(), until: number });
            }
        }
        group[at].copied = copied.or(group[at].copied.take());
    }
    Ok(())
}
