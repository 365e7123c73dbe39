//! What a host provides so that hooks can read its transcripts. The caller owns the file, the
//! offsets and the limits; the host only turns lines into events.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::HostEvent;
use crate::event::{EventId, Identity, Kind};
use crate::util::Time;

/// The part of a host's table that is about transcripts: files of one JSON row a line.
pub struct TranscriptSpec {
    /// Whether the host would keep this session's transcript under this path. No other is read.
    pub is_file_of: fn(&Path, session: &str) -> bool,
    /// Finds a transcript that is no longer at this path.
    pub find_moved: fn(&Path) -> Option<PathBuf>,
    /// The transcripts of a session's subagents, given its own.
    pub subagent_files: fn(&Path) -> Vec<PathBuf>,
    pub parser: fn(Opening) -> Box<dyn TranscriptParser>,
}

/// The file that a parser will get its lines from.
pub struct Opening<'a> {
    pub path: &'a Path,
    /// Rows of any other session are left out.
    pub session: &'a str,
    /// The folder for rows that name none.
    pub folder: &'a str,
    /// When the session was forked from another. Earlier rows are copies.
    pub forked_at: Option<Time>,
    pub from: ReadFrom<'a>,
}

/// Where in the file the first line is.
#[derive(Clone, Copy)]
pub enum ReadFrom<'a> {
    /// The file's start. These are the bytes about to be read, for a parser that looks ahead.
    Start(&'a [u8]),
    /// Where an earlier parser's [`TranscriptParser::state`] applies.
    Mark(&'a Value),
    /// Some line after a part that nobody has read.
    Middle,
}

/// Turns a transcript's lines into events. An event must get the key that its hook would give it
/// or, if that has none, a key that is the same at each reading.
pub trait TranscriptParser {
    /// Takes the next line. The error says what is wrong with it, without quoting it.
    fn read(&mut self, line: &[u8], out: &mut EventQueue) -> Result<(), String>;

    /// Notes that a later parser may go on from the next line. It refuses, unless `force` is set,
    /// while something waits for later lines, as a call waits for its result.
    fn mark(&mut self, force: bool, out: &mut EventQueue) -> bool;

    /// What a later parser needs to go on from the latest mark. It is saved unredacted, so it must
    /// hold no text.
    fn state(&self) -> Value;

    /// Emits what is still pending at the end of the file.
    fn finish(&mut self, out: &mut EventQueue);
}

/// An event read from a transcript, with the time of its row.
#[derive(Debug)]
pub struct TimedEvent {
    pub time: Time,
    pub host_event: HostEvent,
    /// It is a prompt that another hook blocked. It is never stored, but serves to find the copy
    /// that our own hook recorded.
    pub is_blocked: bool,
}

/// Events that have been read and wait to be handed to the importer, oldest first.
pub type EventQueue = VecDeque<TimedEvent>;

impl TimedEvent {
    /// The id that the event will have in the log.
    pub fn id(&self) -> EventId {
        let kind = if self.is_blocked { Kind::TurnWithdrawn } else { self.host_event.body.kind() };
        self.id_as(&kind, self.host_event.agent_id.as_deref())
    }

    /// The id of the event with the same key but another kind or thread, such as a call's end.
    pub fn id_as(&self, kind: &Kind, agent_id: Option<&str>) -> EventId {
        let HostEvent { host, session_id, key, .. } = &self.host_event;
        let key = key.as_deref();
        let identity = Identity { host: host.name(), session_id: Some(session_id), agent_id, key };
        EventId::derive(identity, kind)
    }
}
