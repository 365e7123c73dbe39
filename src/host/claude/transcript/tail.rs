//! Lets hooks use the importer's reader on a part of a transcript.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::lines::TranscriptLine;
use super::outline::{Copied, TranscriptOutline};
use super::reader::{Copies, TranscriptReader};
use super::row::TranscriptRow;
use super::subagents::Assignments;
use super::thread::ThreadState;
use crate::host::{EventQueue, Opening, ReadFrom, TranscriptParser, TranscriptSpec};
use crate::util::{Time, time};

pub const SPEC: TranscriptSpec =
    TranscriptSpec { is_file_of, find_moved, subagent_files, parser: Parser::open };

fn is_file_of(path: &Path, session: &str) -> bool {
    let name = path.file_name().and_then(|name| name.to_str());
    name.and_then(|name| name.strip_suffix(".jsonl")) == Some(session)
}

/// Entering a worktree moves the transcript to the folder of another project.
fn find_moved(path: &Path) -> Option<PathBuf> {
    let projects = path.parent()?.parent().filter(|folder| folder.ends_with("projects"))?;
    let name = path.file_name()?;
    let folders = fs::read_dir(projects).ok()?.flatten();
    folders.map(|folder| folder.path().join(name)).find(|moved| moved.exists())
}

fn subagent_files(path: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(path.with_extension("").join("subagents")).into_iter().flatten();
    let files = entries.flatten().map(|entry| entry.path());
    files.filter(|file| file.extension().is_some_and(|it| it == "jsonl")).collect()
}

/// What is known at a mark.
#[derive(Clone, Default, Serialize, Deserialize)]
struct State {
    /// The number of the line before the mark.
    line: u64,
    time: Option<Time>,
    /// `None` until the file's thread has had a message.
    thread: Option<ThreadState>,
    copied: Option<Copied>,
}

struct Parser {
    reader: TranscriptReader,
    assignments: Assignments,
    session: String,
    line: u64,
    marked: State,
}

impl Parser {
    fn open(opening: Opening) -> Box<dyn TranscriptParser> {
        let state = match opening.from {
            ReadFrom::Start(_) => State::default(),
            ReadFrom::Mark(saved) => State::deserialize(saved).unwrap_or_default(),
            ReadFrom::Middle => State { thread: Some(ThreadState::default()), ..State::default() },
        };
        let mut outline = TranscriptOutline {
            path: opening.path.to_owned(),
            start: state.time.unwrap_or_else(time::now),
            copied: state.copied.clone(),
            ..TranscriptOutline::default()
        };
        if let ReadFrom::Start(bytes) = opening.from {
            outline = outline.with_rows_in(bytes);
        }
        outline.session = opening.session.to_owned();
        outline.cwd.get_or_insert_with(|| opening.folder.to_owned());
        let copies = match opening.forked_at {
            Some(start) if state.copied.is_none() && outline.copied.is_none() => {
                Copies::SkipBefore(start)
            }
            _ => Copies::Skip,
        };
        Box::new(Self {
            reader: TranscriptReader::resume(&outline, copies, state.thread.clone()),
            assignments: Assignments::default(),
            session: outline.session,
            line: state.line,
            marked: State { copied: outline.copied, ..state },
        })
    }

    fn take_events(&mut self, out: &mut EventQueue) {
        let ready = self.reader.ready.drain(..);
        out.extend(ready.filter(|timed| timed.host_event.session_id == self.session));
    }
}

impl TranscriptParser for Parser {
    fn read(&mut self, line: &[u8], out: &mut EventQueue) -> Result<(), String> {
        self.line += 1;
        let row = if line.is_empty() { Ok(None) } else { TranscriptRow::parse(line) };
        let line = TranscriptLine { number: self.line, bytes: line.len(), row };
        self.reader.read(line, &mut self.assignments);
        self.take_events(out);
        self.reader.broken.pop().map_or(Ok(()), |(_, error)| Err(error))
    }

    fn mark(&mut self, force: bool, out: &mut EventQueue) -> bool {
        if !force && !self.reader.settle() {
            return false;
        }
        self.take_events(out);
        let (time, thread) = self.reader.state();
        // Until the first message, the file's first rows may still turn out to be a fork's copies.
        if thread.is_none() && !force {
            return false;
        }
        (self.marked.line, self.marked.time, self.marked.thread) = (self.line, Some(time), thread);
        true
    }

    fn state(&self) -> Value {
        serde_json::to_value(&self.marked).unwrap_or_default()
    }

    fn finish(&mut self, out: &mut EventQueue) {
        self.reader.finish(|_, _| true);
        self.take_events(out);
    }
}
