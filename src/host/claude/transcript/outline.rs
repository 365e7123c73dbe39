//! What a transcript's first rows tell: whose it is, when it starts, and what it copies.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::lines::TranscriptLines;
use super::row::{Blocks, RowType, TranscriptRow};
use super::words::SlashCommand;
use crate::host::wire::clean_id;
use crate::util::time::Time;

/// The rows that a fork took over from another session.
#[derive(Debug, Clone)]
pub struct Copied {
    pub origin: String,
    /// The number of the last line that is a copy.
    pub until: u64,
}

#[derive(Debug, Clone)]
pub struct TranscriptOutline {
    pub path: PathBuf,
    pub bytes: u64,
    pub session: String,
    pub is_subagent: bool,
    /// Of the first row, be it a copy; without any time in the file, its own.
    pub start: Time,
    pub cwd: Option<String>,
    pub copied: Option<Copied>,
    /// It began with `/clear`.
    pub is_cleared: bool,
    /// The first session of the same process of the client, where the rows say.
    pub process: Option<String>,
    /// The session that `/clear` ended. Only other transcripts can tell.
    pub follows: Option<String>,
    /// Transcripts that agree in this begin with the same rows.
    pub first_row: Option<u64>,
}

impl TranscriptOutline {
    /// Reads as far as the session's first reply of its own.
    pub fn read(path: &Path) -> io::Result<Self> {
        let file = path.metadata()?;
        let mut outline = Self {
            path: path.to_owned(),
            bytes: file.len(),
            session: clean_id(&path.file_stem().unwrap_or_default().to_string_lossy()),
            is_subagent: false,
            start: file.modified()?.into(),
            cwd: None,
            copied: None,
            is_cleared: false,
            process: None,
            follows: None,
            first_row: None,
        };
        let (mut lines, mut start, mut has_begun) = (TranscriptLines::open(path)?, None, false);
        let mut is_past_copy = false;
        while let Some(line) = lines.next()? {
            let Ok(Some(mut row)) = TranscriptRow::parse(line) else { continue };
            if row.r#type == RowType::QueueOperation {
                continue;
            }
            start = start.or(row.time());
            outline.cwd = outline.cwd.or(row.cwd.take());
            if row.is_message() && !std::mem::replace(&mut has_begun, true) {
                outline.session = row.session_id.as_deref().map_or(outline.session, clean_id);
                (outline.is_subagent, outline.first_row) = (!row.is_main(), row.mark());
            }
            if outline.take_in(row, lines.number, &mut is_past_copy) {
                break;
            }
        }
        Ok(Self { start: start.unwrap_or(outline.start), ..outline })
    }

    /// Whether this row is the last that matters.
    fn take_in(&mut self, row: TranscriptRow, number: u64, is_past_copy: &mut bool) -> bool {
        let asked_by =
            row.request_session_id.as_ref().filter(|_| row.request_session_id != row.session_id);
        let origin = row.forked_from["sessionId"].as_str().or(asked_by.map(String::as_str));
        if let Some(origin) = origin {
            self.copied = Some(Copied { origin: clean_id(origin), until: number });
        } else if row.r#type == RowType::Assistant {
            self.process = row.process;
            // The client's own stand-in for a reply comes from no request.
            return row.message.is_none_or(|reply| reply.model.as_deref() != Some("<synthetic>"));
        } else if let Some(message) = row.message {
            let blocks = Blocks::from(message.content);
            self.is_cleared |= SlashCommand::read(&blocks.text).is_some_and(|c| c.name == "clear");
            // Unmarked, but the copy goes on until the fork's own first prompt.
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

/// Finds the copies that older clients do not mark. The transcripts all begin with the same row,
/// and each can only be a copy of those before it.
pub fn mark_copies(family: &mut [TranscriptOutline]) -> io::Result<()> {
    let mut owners: HashMap<u64, usize> = HashMap::new();
    for at in 0..family.len() {
        let mut lines = TranscriptLines::open(&family[at].path)?;
        let (mut copied, mut has_own) = (None, false);
        while let Some(line) = lines.next()? {
            let Ok(Some(row)) = TranscriptRow::parse(line) else { continue };
            let Some(mark) = row.mark().filter(|_| row.is_message()) else { continue };
            let owner = *owners.entry(mark).or_insert(at);
            has_own |= family[owner].session == family[at].session;
            if !has_own {
                copied =
                    Some(Copied { origin: family[owner].session.clone(), until: lines.number });
            }
        }
        family[at].copied = copied.or(family[at].copied.take());
    }
    Ok(())
}
