//! Every value that decides what a briefing keeps when it is short of room.
//!
//! The user's sentences and all other entries share one scale, and higher is kept first. Only the
//! order of the values matters. They are judgements, not measurements, and none makes a rule.
//!
//! | Priority | Kept for |
//! |---|---|
//! | 95 and up | the header, faults, pinned rules |
//! | 88 to 94 | the core of the latest request; what is under way or failing |
//! | 70 to 88 | constraints, decisions; other open items; git's state; dead ends; the next step |
//! | 50 to 69 | the user's other statements; files; findings |
//! | below 50 | finished work, questions, indexes |

use std::iter::{repeat, repeat_n};
use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

/// A place on the scale, or a distance on it. `+` and `-` saturate, so a penalty cannot wrap
/// around and put a minor line first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Priority(u8);

impl Priority {
    /// Rounded down.
    pub fn half(self) -> Self {
        Self(self.0 / 2)
    }
}

impl Add for Priority {
    type Output = Self;

    fn add(self, bonus: Self) -> Self {
        Self(self.0.saturating_add(bonus.0))
    }
}

impl Sub for Priority {
    type Output = Self;

    fn sub(self, penalty: Self) -> Self {
        Self(self.0.saturating_sub(penalty.0))
    }
}

/// Two priorities for one list or text: `high` for its main part and `low` for the rest.
#[derive(Clone, Copy)]
pub struct Split {
    /// The size of the main part: items of a list, or bytes from the start of a text.
    pub size: usize,
    pub high: Priority,
    pub low: Priority,
}

impl Split {
    /// A priority for each item of a list whose first items matter most. It never ends.
    pub fn first(self) -> impl Iterator<Item = Priority> {
        repeat_n(self.high, self.size).chain(repeat(self.low))
    }

    /// The same for a list of `length` items whose last items matter most.
    pub fn last(self, length: usize) -> impl Iterator<Item = Priority> {
        repeat_n(self.low, length.saturating_sub(self.size)).chain(repeat(self.high))
    }
}

const fn split(size: usize, high: u8, low: u8) -> Split {
    Split { size, high: Priority(high), low: Priority(low) }
}

/// Shown only if everything fits.
pub const SPARE: Priority = Priority(0);

// A sentence of the user's, judged by its own words.

/// Forbids or obliges, so it most likely still applies later.
pub const CONSTRAINT: Priority = Priority(88);
/// Prefers or decides, which is less firm than a constraint.
pub const PREFERENCE: Priority = Priority(80);
/// Has only a weak cue, such as "not", which bug reports have too.
pub const QUALIFIED: Priority = Priority(76);
/// Threshold: from here up a sentence reads like a constraint, a preference or a decision.
pub const CUED: Priority = Priority(70);
/// "Can we keep the old name?" is a request, in spite of its question mark.
pub const CONSTRAINT_QUESTION: Priority = Priority(66);
/// A statement with no cue. In a language that we have no cues for, that is every statement.
pub const PLAIN: Priority = Priority(62);
/// "Should we use X instead?" may be a proposal.
pub const PREFERENCE_QUESTION: Priority = Priority(54);
/// A question with a weak cue may still imply a wish.
pub const QUALIFIED_QUESTION: Priority = Priority(46);
/// Threshold: a plain statement after both penalties below. Plain questions are under it.
pub const STATEMENT: Priority = Priority(PLAIN.0 - REPORT_PENALTY.0 - MAX_LENGTH_PENALTY);
/// A plain question has usually been answered.
pub const QUESTION: Priority = Priority(36);
/// "go on" and "thanks" say nothing by themselves.
pub const FILLER: Priority = Priority(5);
/// Code and logs are not the user's words.
pub const PASTED: Priority = SPARE;
/// "It doesn't work" has the words of a prohibition, but is a bug report.
pub const REPORT_PENALTY: Priority = Priority(14);
/// For a cued sentence in the middle of a long prompt, which was probably pasted.
pub const MID_PROMPT_PENALTY: Priority = Priority(14);
/// A cued sentence inside a log is halved and then gets this, to rank just below `PLAIN`.
pub const CUED_IN_LOG_BONUS: Priority = Priority(12);
/// Small, so that length mostly decides between sentences of one kind.
const MAX_LENGTH_PENALTY: u8 = 6;

/// One point for each 50 characters: of two similar sentences, the shorter leaves more room.
pub fn length_penalty(characters: usize) -> Priority {
    Priority((characters / 50).min(MAX_LENGTH_PENALTY.into()) as u8)
}

// A sentence of the user's, judged by what happened around it.

/// The main sentences of the latest request say what the agent is doing now.
pub const LATEST_REQUEST_CORE: Priority = Priority(92);
/// Lifts the rest of the latest request above earlier sentences of the same kind.
pub const RECENCY_BONUS: Priority = Priority(12);
/// The most that the rest can have before that bonus, so that earlier constraints still win.
pub const LATEST_REQUEST_REST_CAP: Priority = Priority(74);
/// The request that the work is about, when the latest is only a question or broke in.
pub const REQUEST_BEHIND: Priority = Priority(74);
/// An answer to the agent's question is a decision.
pub const ANSWER: Split = split(400, PREFERENCE.0, PLAIN.0);
/// The user approved the plan, but the agent wrote it. The caller sizes its main part.
pub const PLAN: Split = split(0, 72, 46);
/// A subagent's task is its latest request.
pub const SUBAGENT_TASK: Split = split(500, LATEST_REQUEST_CORE.0, 80);
/// Without this line the quoted prompts would seem to be all that there were.
pub const OMITTED_PROMPTS: Priority = Priority(80);

// The header and the layout.

/// Nothing else makes sense without the line that says what this text is.
pub const TITLE: Priority = Priority(100);
/// Short, and the address of this moment in the log.
pub const BREADCRUMB: Priority = Priority(99);
/// How to add a note: useful, but less so than constraints and open work.
pub const NOTE_HINT: Priority = Priority(64);
/// Lifts the topics that a template puts first by about half a band of the table above.
pub const TEMPLATE_BONUS: Priority = Priority(10);

// Notes.

/// Someone pinned it for every session.
pub const RULE: Priority = Priority(97);
/// Rules past half the budget give way to the work that is under way.
pub const OVERFLOWING_RULE: Priority = Priority(89);
/// A blocker stops work just as a failing test does.
pub const BLOCKERS: Split = split(5, 90, 71);
/// Questions and next steps rank with other open work.
pub const OPEN_NOTES: Split = split(8, 80, 52);
/// A resumed conversation cannot know the notes that were added after it was left.
pub const NEW_NOTES: Split = split(5, 80, 50);
/// Decisions, insights and the like rank with dead ends: both save repeating work.
pub const KNOWLEDGE_NOTES: Split = split(8, 77, 56);
/// Archived notes may be out of date, so none is favoured.
pub const ARCHIVED_NOTES: Split = split(0, 50, 50);
/// One line that stands for all older notes.
pub const ARCHIVE_POINTER: Priority = Priority(65);
/// The end of a long note is detail.
pub const NOTE_TAIL_CAP: Priority = Priority(54);
/// Old imported notes must not crowd out the user's words.
pub const OLD_IMPORT_CAP: Priority = Priority(35);

// Open work.

/// What the agent was doing when it was interrupted.
pub const TASK_IN_PROGRESS: Priority = Priority(90);
/// The next few tasks matter now, and the others later.
pub const OPEN_TASKS: Split = split(7, 82, 60);
/// Items of a handoff file stand in for tasks when there is no log.
pub const HANDOFF_FILE_ITEMS: Split = split(8, 80, 50);
/// The newest failing runs are probably what is being worked on.
pub const FAILING_RUNS: Split = split(2, 90, 66);
/// A few names identify a failure, and a rerun gives the rest. The caller sets `high` to the run's.
pub const FAILING_TESTS: Split = split(4, 0, 48);
/// A command that still runs, or was cut off, should not be started again blindly.
pub const PROCESSES: Split = split(4, 80, 50);

// Where the work stopped.

/// A handoff was written for exactly this moment.
pub const HANDOFF: Split = split(600, 90, 60);
/// The end of a closing message usually says what comes next.
pub const CLOSING_END: Priority = Priority(79);
/// Its start usually says where things stand.
pub const CLOSING_START: Priority = Priority(63);
/// Explains why the last turn has no closing message.
pub const TURN_ERROR: Priority = Priority(74);
/// Warns that the last turn's work may be half done.
pub const UNFINISHED_TURN: Priority = Priority(68);

// What was learned, and what was finished.

/// An approach that was clearly given up should not be tried again.
pub const SURE_DEAD_ENDS: Split = split(3, 77, 55);
/// An edit that was merely undone may have been a debug line.
pub const UNSURE_DEAD_ENDS: Split = split(2, 69, 50);
/// The agent said that it gave up, but no undo was seen.
pub const NO_UNDO_PENALTY: Priority = Priority(4);
/// An undo without a reason teaches little.
pub const NO_REASON_PENALTY: Priority = Priority(30);
/// A cause that the agent found has often been fixed since.
pub const CAUSE: Priority = Priority(52);
/// A subagent's conclusion would take many calls to find again.
pub const SUBAGENT_RESULT: Priority = Priority(50);
/// Work in another worktree shows nowhere in this one.
pub const SUBAGENT_WORKTREE: Priority = Priority(78);
/// Review comments and checks are looked up by its number.
pub const PULL_REQUEST: Priority = Priority(72);
/// The first few commands that worked are the likeliest to be needed again.
pub const WORKING_COMMANDS: Split = split(3, 58, 42);
/// A file that was only read is quickly found again.
pub const READ_FILES: Split = split(4, 49, 37);
/// An address cannot be guessed, but few are needed twice.
pub const LINKS: Split = split(2, 49, 37);
/// Finished work is listed only so that it is not done again.
pub const DONE: Split = split(5, 53, 38);
/// Without a log, commits or a handoff file are the only history, so the first rank a bit higher.
pub const DONE_WITHOUT_LOG: Split = split(5, 55, 35);
/// A test that passes again needs no action.
pub const FIXED_TEST: Priority = Priority(25);

// What other sessions have taught.

/// The user has had to say these again, so the first few rank with this session's preferences.
pub const SAYINGS: Split = split(3, 81, 68);
/// An error that keeps coming back costs as much as a dead end.
pub const PITFALLS: Split = split(2, 77, 60);
/// The agent can find the project's commands by itself, with a call or two.
pub const PROJECT_COMMANDS: Split = split(3, 59, 45);

// The repository and the project.

/// One short line that says which code all the rest is about.
pub const GIT_HEAD: Priority = Priority(82);
/// The session's own uncommitted files are its work in progress.
pub const OWN_UNCOMMITTED: Split = split(6, 81, 59);
/// Other uncommitted files. The caller takes the session's own off `size`.
pub const OTHER_UNCOMMITTED: Split = split(OWN_UNCOMMITTED.size, 71, 44);
/// Files that were edited and are settled only show where the work was.
pub const EDITED_FILES: Split = split(8, 57, 51);
/// A resumed conversation does not know of these commits.
pub const NEW_COMMITS: Split = split(3, 75, 50);
/// The sprint's goal is background, so it stays just below constraints.
pub const SPRINT_GOAL: Priority = Priority(69);
/// The sprint's file has the full list.
pub const SPRINT_ITEMS: Split = split(3, 54, 34);
/// Decision records are only an index of files.
pub const DECISION_RECORDS: Split = split(2, 49, 33);
/// A wake file was written to be read at a start, but can be long.
pub const WAKE_FILE: Split = split(600, 67, 32);
/// One line that points to a whole document.
pub const HANDOFF_FILE: Priority = Priority(60);
/// Other sessions are only an index.
pub const OTHER_SESSIONS: Split = split(2, 51, 31);

// Warnings.

/// The agent must know when the record cannot be trusted.
pub const FAULT: Priority = Priority(95);
/// An unfinished merge or rebase must be dealt with before other work.
pub const UNFINISHED_GIT: Priority = Priority(91);
/// Says that the briefing comes from a poorer source than the log.
pub const MISSING_SOURCE: Priority = Priority(85);
/// Says that the start of the session is missing, and how to add it.
pub const LATE_INSTALL: Priority = Priority(84);
/// The branch or commit has changed, so the rest may be out of date.
pub const HEAD_MOVED: Priority = Priority(83);
/// Another session did change the same files.
pub const SHARED_FILES: Priority = Priority(80);
/// Another session only might change the same files.
pub const LIVE_SESSION: Priority = Priority(75);
/// A fault in one of the project's documents affects only background.
pub const DOCUMENT_WARNING: Priority = Priority(61);
