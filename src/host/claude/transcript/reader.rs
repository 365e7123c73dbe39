//! Streams one transcript, sorting its rows into sessions and threads.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::rc::Rc;

use super::lines::TranscriptLines;
use super::outline::TranscriptOutline;
use super::row::{Blocks, RowType, TranscriptRow, mark};
use super::stamp::{Moments, RowContext, TimedEvent, update};
use super::subagents::{self, Assignments};
use super::thread::Thread;
use crate::event::Body;
use crate::host::wire::clean_id;
use crate::util::text;
use crate::util::time::Time;

/// How many rows back a repeated one is sure to be noticed. Beyond that, events' ids tell.
const REMEMBERED: usize = 200_000;

/// A session and, for a subagent, its id.
type ThreadKey = (Rc<str>, Option<Rc<str>>);

/// What to do with the rows that a fork copied.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Copies {
    /// Their own session's transcript is not at hand, so they stand in for it.
    Keep,
    Skip,
    /// They are not marked, but the log knows when the fork began.
    SkipBefore(Time),
}

pub struct TranscriptReader {
    outline: TranscriptOutline,
    copies: Copies,
    lines: TranscriptLines,
    is_done: bool,
    ready: Moments,
    /// The numbers and faults of skipped lines, for the caller to take.
    pub broken: Vec<(u64, String)>,
    seen: [HashSet<u64>; 2],
    /// `None` for one that is passed over.
    threads: BTreeMap<ThreadKey, Option<Thread>>,
    /// The subagent of each row, where rows do not name theirs.
    sidechains: HashMap<u64, Rc<str>>,
    /// Of the latest row.
    stamp: RowContext,
    /// The latest main row and its session.
    last_main: Option<(u64, Rc<str>)>,
}

impl TranscriptReader {
    pub fn open(outline: &TranscriptOutline, copies: Copies) -> io::Result<Self> {
        let stamp = RowContext {
            session: outline.session.as_str().into(),
            cwd: outline.cwd.as_deref().map(Into::into),
            time: outline.start,
            ..RowContext::default()
        };
        Ok(Self {
            outline: outline.clone(),
            copies,
            lines: TranscriptLines::open(&outline.path)?,
            is_done: false,
            ready: Moments::new(),
            broken: Vec::new(),
            seen: Default::default(),
            threads: BTreeMap::new(),
            sidechains: HashMap::new(),
            stamp,
            last_main: None,
        })
    }

    pub fn bytes_read(&self) -> u64 {
        self.lines.bytes
    }

    pub fn is_done(&self) -> bool {
        self.is_done && self.ready.is_empty()
    }

    /// The next moment, reading at most one line for it.
    pub fn step(&mut self, assignments: &mut Assignments) -> io::Result<Option<TimedEvent>> {
        if self.ready.is_empty() && !self.is_done {
            match self.lines.next()?.map(|line| (TranscriptRow::parse(line), line.len())) {
                Some((Ok(Some(row)), bytes)) => self.read(row, bytes, assignments),
                Some((Ok(None), _)) => {}
                Some((Err(fault), _)) => self.broken.push((self.lines.number, fault)),
                None => {
                    self.is_done = true;
                    self.finish(|_, _| true);
                }
            }
            self.ready.iter().for_each(|moment| assignments.note(moment));
        }
        Ok(self.ready.pop_front())
    }

    fn read(&mut self, mut row: TranscriptRow, bytes: usize, assignments: &mut Assignments) {
        if self.is_repeat(&row) || !self.restamp(&mut row) {
            return;
        }
        let key = (self.stamp.session.clone(), self.stamp.agent.clone());
        if !self.threads.contains_key(&key) {
            if !row.is_message() && row.subtype.as_deref() != Some("compact_boundary") {
                return;
            }
            let thread = self.begin(&row, assignments);
            self.threads.insert(key.clone(), thread);
        }
        let is_main = row.is_main();
        if let (true, Some(mark)) = (is_main, row.mark()) {
            self.last_main = Some((mark, key.0.clone()));
        }
        let Some(Some(thread)) = self.threads.get_mut(&key) else { return };
        let prompt_id = thread.stamp.prompt_id.take();
        thread.stamp = RowContext { prompt_id, ..self.stamp.clone() };
        thread.read(row, bytes, &mut self.ready);
        if is_main && thread.calls.is_idle() && !self.sidechains.is_empty() {
            // Such subagents end before their calls return.
            let ended: HashSet<_> = self.sidechains.drain().map(|(_, agent)| agent).collect();
            self.finish(|_, agent| agent.is_some_and(|agent| ended.contains(agent)));
        }
    }

    fn is_repeat(&mut self, row: &TranscriptRow) -> bool {
        let Some(mark) = row.mark() else { return false };
        let [newer, older] = &mut self.seen;
        if newer.len() >= REMEMBERED {
            std::mem::swap(newer, older);
            newer.clear();
        }
        older.contains(&mark) || !newer.insert(mark)
    }

    /// Brings the stamp up to this row. False if the row is to be skipped.
    fn restamp(&mut self, row: &mut TranscriptRow) -> bool {
        let time = row.time().unwrap_or(self.stamp.time);
        let copied =
            self.outline.copied.as_ref().filter(|copied| self.lines.number <= copied.until);
        let session = match (copied, self.copies) {
            (_, Copies::SkipBefore(start)) if self.threads.is_empty() && time < start => {
                return false;
            }
            (Some(_), Copies::Skip) => return false,
            (Some(_), _) if row.r#type == RowType::QueueOperation => return false,
            (Some(copied), _) => {
                let kept = row.prompt_id.take().filter(|_| !row.forked_from.is_null());
                row.prompt_id = row.turn_prompt_id.take().or(kept);
                Some(copied.origin.as_str())
            }
            (None, _) => row.session_id.as_deref().filter(|id| !id.is_empty()),
        };
        if let Some(session) = session.filter(|session| **session != *self.stamp.session) {
            self.stamp.session = clean_id(session).into();
        }
        self.stamp.time = time;
        self.stamp.row = match row.uuid.as_deref() {
            Some(uuid) => uuid.into(),
            None => format!("line {}", self.lines.number).into(),
        };
        update(&mut self.stamp.cwd, row.cwd.as_deref());
        if let Some(branch) = row.git_branch.as_deref() {
            self.stamp.branch.take_if(|known| **known != *branch);
            // A detached HEAD is no branch.
            update(&mut self.stamp.branch, Some(branch).filter(|branch| *branch != "HEAD"));
        }
        self.stamp.agent = (!row.is_main()).then(|| self.agent_of(row));
        true
    }

    fn agent_of(&mut self, row: &TranscriptRow) -> Rc<str> {
        if let Some(agent) = row.agent_id.as_deref().filter(|id| !id.is_empty()) {
            return clean_id(agent).into();
        }
        let parent = row.parent_uuid.as_deref().map(mark);
        let known =
            parent.and_then(|parent| self.sidechains.get(&parent).or(self.stamp.agent.as_ref()));
        let agent = known.cloned().unwrap_or_else(|| text::prefix(&self.stamp.row, 36).into());
        self.sidechains.extend(row.mark().map(|mark| (mark, agent.clone())));
        agent
    }

    /// Tells of a thread's start. The key is fixed, as it starts once.
    fn begin(&mut self, row: &TranscriptRow, assignments: &mut Assignments) -> Option<Thread> {
        let mut stamp = RowContext { row: "start".into(), ..self.stamp.clone() };
        let Some(agent) = &self.stamp.agent else {
            self.begin_session(row, &stamp);
            return Some(Thread::new(stamp, None));
        };
        let content = row.message.as_ref().map(|message| message.content.clone());
        let instructions = Blocks::from(content.unwrap_or_default()).text;
        if subagents::is_clients_own(agent, &instructions) {
            return None;
        }
        let task = assignments.claim(&stamp.session, &instructions, &self.outline.path);
        update(&mut stamp.prompt_id, row.prompt_id.as_deref());
        self.ready.push_back(stamp.unhooked(Body::DelegationStarted(task.clone())));
        Some(Thread::new(stamp, Some(task)))
    }

    fn begin_session(&mut self, row: &TranscriptRow, stamp: &RowContext) {
        let is_own = *stamp.session == self.outline.session;
        let origin = self.outline.copied.as_ref().map(|copied| copied.origin.clone());
        // The oldest clients resume under a new id, after the old rows.
        let parent = row.parent_uuid.as_deref().map(mark);
        let resumed = self.last_main.take().filter(|(last, _)| Some(*last) == parent);
        let (source, continues) = match (origin.filter(|_| is_own), resumed) {
            (Some(origin), _) => ("fork", Some(origin)),
            (None, Some((_, earlier))) => ("resume", Some(earlier.to_string())),
            _ if is_own && self.outline.is_cleared => ("clear", self.outline.follows.clone()),
            _ => ("startup", None),
        };
        self.finish(|session, _| continues.as_deref() == Some(session));
        let mut moment = stamp.hook("SessionStart", [("source", source.into())]);
        if let Body::SessionStarted(start) = &mut moment.host_event.body {
            start.continues = continues;
        }
        self.ready.push_back(moment);
    }

    fn finish(&mut self, has_ended: impl Fn(&str, Option<&Rc<str>>) -> bool) {
        let keys =
            self.threads.keys().filter(|(session, agent)| has_ended(session, agent.as_ref()));
        for key in keys.cloned().collect::<Vec<_>>() {
            if let Some(thread) = self.threads.remove(&key).flatten() {
                thread.finish(&mut self.ready);
            }
        }
    }
}
