//! Streams one transcript, sorting its rows into sessions and threads.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::rc::Rc;

use super::context::{EventQueue, RowContext, TimedEvent, update};
use super::lines::{self, TranscriptLine, TranscriptLines};
use super::outline::TranscriptOutline;
use super::row::{Blocks, RowType, TranscriptRow, hash};
use super::subagents::{self, Assignments};
use super::thread::{Thread, ThreadState};
use crate::event::{Body, Delegation};
use crate::host::claude::environment::is_scripted_entry;
use crate::host::wire::clean_id;
use crate::util::{Time, text};

/// A repeated row is always noticed within this many rows. The events of an older repeat are left
/// to the store, which drops ids that it already has.
const MAX_SEEN_ROWS: usize = 200_000;

/// A session and, for a subagent, its id.
type ThreadKey = (Rc<str>, Option<Rc<str>>);

/// What to do with the rows that a fork copied.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Copies {
    /// Import them under the original session, whose own transcript is not available.
    Keep,
    /// Leave them out, because the original session's transcript provides them.
    Skip,
    /// Leave out the rows before this time. The copies are not marked, but the log knows when the
    /// fork began.
    SkipBefore(Time),
}

/// Turns one transcript into events. Call [`Self::step`] until [`Self::is_done`].
pub struct TranscriptReader {
    outline: TranscriptOutline,
    copies: Copies,
    lines: TranscriptLines,
    /// Roughly how much of the file has been read, for the progress bar.
    pub bytes_read: u64,
    is_done: bool,
    pub(super) ready: EventQueue,
    /// The number of each skipped line, and the reason. The caller drains this list.
    pub broken: Vec<(u64, String)>,
    /// Hashes of the uuids of recent rows: the newer set, then the older one.
    seen: [HashSet<u64>; 2],
    /// The open threads. `None` for one of the client's internal agents, which is not imported.
    threads: BTreeMap<ThreadKey, Option<Thread>>,
    /// The subagent of each row, by the hash of its uuid, for rows that have no `agentId`.
    sidechains: HashMap<u64, Rc<str>>,
    /// The context of the latest row.
    context: RowContext,
    /// The uuid hash and the session of the main thread's latest row.
    last_main: Option<(u64, Rc<str>)>,
    /// Set until the first row, if the file's thread began before the part that is being read.
    resumed: Option<ThreadState>,
    /// The lines whose time cannot be read, and which take that of the line before.
    pub undated: Vec<u64>,
}

impl TranscriptReader {
    pub fn open(outline: &TranscriptOutline, copies: Copies) -> io::Result<Self> {
        Ok(Self { lines: lines::open(&outline.path)?, ..Self::resume(outline, copies, None) })
    }

    /// A reader that gets its lines through [`Self::read`].
    pub(super) fn resume(
        outline: &TranscriptOutline,
        copies: Copies,
        resumed: Option<ThreadState>,
    ) -> Self {
        let context = RowContext {
            session: outline.session.as_str().into(),
            cwd: outline.cwd.as_deref().map(Into::into),
            time: outline.start,
            ..RowContext::default()
        };
        Self {
            outline: outline.clone(),
            copies,
            lines: Box::new(std::iter::empty()),
            bytes_read: 0,
            is_done: false,
            ready: EventQueue::new(),
            broken: Vec::new(),
            seen: Default::default(),
            threads: BTreeMap::new(),
            sidechains: HashMap::new(),
            context,
            last_main: None,
            resumed,
            undated: Vec::new(),
        }
    }

    /// Whether no thread waits for a later row.
    pub(super) fn settle(&mut self) -> bool {
        self.threads.values_mut().flatten().all(|thread| thread.settle(&mut self.ready))
    }

    /// The latest row's time, and the state of the file's own thread once that has begun.
    pub(super) fn state(&self) -> (Time, Option<ThreadState>) {
        let mut own =
            self.threads.iter().filter(|((session, _), _)| **session == self.outline.session);
        let thread = own.find_map(|(_, thread)| thread.as_ref());
        (self.context.time, thread.map(Thread::state).or_else(|| self.resumed.clone()))
    }

    pub fn is_done(&self) -> bool {
        self.is_done && self.ready.is_empty()
    }

    /// Reads at most one line, and returns the next event if one is ready.
    pub fn step(&mut self, assignments: &mut Assignments) -> io::Result<Option<TimedEvent>> {
        if self.ready.is_empty() && !self.is_done {
            if let Some(line) = self.lines.next().transpose()? {
                self.read(line, assignments);
            } else {
                self.is_done = true;
                self.finish(|_, _| true);
            }
        }
        Ok(self.ready.pop_front())
    }

    pub(super) fn read(&mut self, line: TranscriptLine, assignments: &mut Assignments) {
        self.bytes_read += line.bytes as u64 + 1;
        let mut row = match line.row {
            Ok(Some(row)) => row,
            Ok(None) => return,
            Err(error) => return self.broken.push((line.number, error)),
        };
        if self.is_repeat(&row) || !self.update_context(&mut row, line.number) {
            return;
        }
        let key = (self.context.session.clone(), self.context.agent.clone());
        if let Some(state) = self.resumed.take_if(|_| *key.0 == self.outline.session) {
            // The log knows a subagent's task from its start.
            let task = Delegation { parent_session: key.0.to_string(), ..Delegation::default() };
            let thread = Thread::resume(self.context.clone(), key.1.as_ref().map(|_| task), state);
            self.threads.insert(key.clone(), Some(thread));
        }
        if !self.threads.contains_key(&key) {
            if !row.is_message() && row.subtype.as_deref() != Some("compact_boundary") {
                return;
            }
            let thread = self.begin(&row, assignments);
            self.threads.insert(key.clone(), thread);
        }
        let is_main = row.is_main();
        if is_main && let Some(hash) = row.uuid_hash() {
            self.last_main = Some((hash, key.0.clone()));
        }
        let Some(Some(thread)) = self.threads.get_mut(&key) else { return };
        let prompt_id = thread.context.prompt_id.take();
        thread.context = RowContext { prompt_id, ..self.context.clone() };
        thread.read(row, line.bytes, &mut self.ready);
        self.ready.iter().for_each(|timed| assignments.note(timed));
        if is_main && thread.calls.is_idle() && !self.sidechains.is_empty() {
            // Subagents without an `agentId` end before their calls return, and all calls have.
            let ended: HashSet<_> = self.sidechains.drain().map(|(_, agent)| agent).collect();
            self.finish(|_, agent| agent.is_some_and(|agent| ended.contains(agent)));
        }
    }

    fn is_repeat(&mut self, row: &TranscriptRow) -> bool {
        let Some(hash) = row.uuid_hash() else { return false };
        let [newer, older] = &mut self.seen;
        if newer.len() >= MAX_SEEN_ROWS {
            std::mem::swap(newer, older);
            newer.clear();
        }
        older.contains(&hash) || !newer.insert(hash)
    }

    /// Updates the context from this row. Returns false if the row is a copy to be skipped.
    fn update_context(&mut self, row: &mut TranscriptRow, line: u64) -> bool {
        let time = row.time().unwrap_or_else(|| {
            self.undated.extend(row.has_unreadable_time().then_some(line));
            self.context.time
        });
        let copied = self.outline.copied.as_ref().filter(|copied| line <= copied.until);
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
        if let Some(session) = session.filter(|session| **session != *self.context.session) {
            self.context.session = clean_id(session).into();
        }
        self.context.time = time;
        self.context.row = match row.uuid.as_deref() {
            Some(uuid) => uuid.into(),
            None => format!("line {line}").into(),
        };
        update(&mut self.context.cwd, row.cwd.as_deref());
        if let Some(branch) = row.git_branch.as_deref() {
            self.context.branch.take_if(|known| **known != *branch);
            // A detached HEAD is no branch.
            update(&mut self.context.branch, Some(branch).filter(|branch| *branch != "HEAD"));
        }
        self.context.agent = (!row.is_main()).then(|| self.agent_of(row));
        true
    }

    /// The id of the subagent that wrote this row. If the rows name none, a subagent is identified
    /// by its first row's uuid, and later rows are traced to it through their parents.
    fn agent_of(&mut self, row: &TranscriptRow) -> Rc<str> {
        if let Some(agent) = row.agent_id.as_deref().filter(|id| !id.is_empty()) {
            return clean_id(agent).into();
        }
        let parent = row.parent_uuid.as_deref().map(hash);
        let known =
            parent.and_then(|parent| self.sidechains.get(&parent).or(self.context.agent.as_ref()));
        let agent = known.cloned().unwrap_or_else(|| text::prefix(&self.context.row, 36).into());
        self.sidechains.extend(row.uuid_hash().map(|hash| (hash, agent.clone())));
        agent
    }

    /// Emits a thread's start event, whose key is fixed because a thread starts only once. Returns
    /// `None` for one of the client's internal agents.
    fn begin(&mut self, row: &TranscriptRow, assignments: &mut Assignments) -> Option<Thread> {
        let mut context = RowContext { row: "start".into(), ..self.context.clone() };
        let Some(agent) = &self.context.agent else {
            self.begin_session(row, &context);
            return Some(Thread::new(context, None));
        };
        let content = row.message.as_ref().map(|message| message.content.clone());
        let instructions = Blocks::from(content.unwrap_or_default()).text;
        if subagents::is_internal_agent(agent, &instructions) {
            return None;
        }
        let task = assignments.claim(&context.session, &instructions, &self.outline.path);
        update(&mut context.prompt_id, row.prompt_id.as_deref());
        self.ready.push_back(context.event(Body::DelegationStarted(task.clone())));
        Some(Thread::new(context, Some(task)))
    }

    fn begin_session(&mut self, row: &TranscriptRow, context: &RowContext) {
        let is_own = *context.session == self.outline.session;
        let origin = self.outline.copied.as_ref().map(|copied| copied.origin.clone());
        // The oldest clients resume under a new id, after the old rows.
        let parent = row.parent_uuid.as_deref().map(hash);
        let resumed = self.last_main.take().filter(|(last, _)| Some(*last) == parent);
        let (source, continues) = match (origin.filter(|_| is_own), resumed) {
            (Some(origin), _) => ("fork", Some(origin)),
            (None, Some((_, earlier))) => ("resume", Some(earlier.to_string())),
            _ if is_own && self.outline.is_cleared => ("clear", self.outline.follows.clone()),
            _ => ("startup", None),
        };
        self.finish(|session, _| continues.as_deref() == Some(session));
        let mut timed = context.hook("SessionStart", [("source", source.into())]);
        if let Body::SessionStarted(start) = &mut timed.host_event.body {
            start.continues = continues;
            start.unattended = row.entrypoint.as_deref().is_some_and(is_scripted_entry);
        }
        self.ready.push_back(timed);
    }

    /// Closes the threads for which `has_ended(session, agent)` holds, and emits their last events.
    pub(super) fn finish(&mut self, has_ended: impl Fn(&str, Option<&Rc<str>>) -> bool) {
        let keys =
            self.threads.keys().filter(|(session, agent)| has_ended(session, agent.as_ref()));
        for key in keys.cloned().collect::<Vec<_>>() {
            if let Some(thread) = self.threads.remove(&key).flatten() {
                thread.finish(&mut self.ready);
            }
        }
    }
}
