//! The derived `sessions` table: enough about each session to list it, and to fill in the header of
//! its next event.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::branches::Branches;
use super::{Filter, Store, Writer, row};
use crate::event::{Action, Body, Event, EventRef, Kind, Lane, Origin, PlaceId, Seq};
use crate::host::prompt_digest;
use crate::util::{Result, Time};

/// A summary of one session. `forget` builds it again from what is left of the events.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    #[serde(skip)]
    pub id: String,
    pub host: String,
    /// Where it last worked.
    pub place: PlaceId,
    #[serde(with = "chrono::serde::ts_microseconds")]
    pub first: Time,
    #[serde(with = "chrono::serde::ts_microseconds")]
    pub last: Time,
    /// The time of its last prompt or tool call. `last` can be much later, as closing or reopening
    /// the session moves that too.
    #[serde(with = "chrono::serde::ts_microseconds")]
    pub worked: Time,
    /// Its first event, its last prompt or tool call, and its last event. Compare these rather than
    /// the times, which come from a clock that may have been wrong.
    #[serde(skip)]
    pub began_at: EventRef,
    #[serde(skip)]
    pub worked_at: EventRef,
    #[serde(skip)]
    pub last_at: EventRef,
    pub prompt_id: Option<String>,
    pub head: Option<String>,
    pub first_prompt: Option<Seq>,
    /// For a session imported from another tool's file: the latest event that summarises it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<Seq>,
    /// The latest `session_titled` events: with the host's own title, and with the user's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_title: Option<Seq>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub custom_title: Option<Seq>,
    /// A script or a program started it, or last resumed it.
    pub unattended: bool,
    /// Digests of the prompts that a schedule may send, as of the last turn's end.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scheduled: Vec<String>,
    /// The prompts that the user sent.
    pub prompts: u32,
    pub edits: u32,
    pub tool_calls: u32,
    /// Commits, approved plans and changes to the task list.
    pub steps: u32,
    pub compactions: u32,
    /// The host's reason for ending the session. Cleared when the session is resumed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended: Option<String>,
    /// The host's process id.
    pub pid: Option<u32>,
    /// The id of the session that this one continues, through `/clear` or a fork.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub continues: Option<String>,
    /// Whether any of its events came from a hook, and whether any came from an import.
    pub hooked: bool,
    pub imported: bool,
    /// See [`Session::branch`]. `None` in a row that an earlier version wrote.
    pub branches: Option<Branches>,
}

impl Session {
    /// Whether this prompt is one that a schedule sends.
    pub fn is_scheduled(&self, prompt: &str) -> bool {
        !self.scheduled.is_empty() && self.scheduled.contains(&prompt_digest(prompt))
    }

    /// Whether it has a prompt, a tool call or an imported summary.
    pub fn has_work(&self) -> bool {
        self.prompts + self.tool_calls > 0 || self.first_prompt.is_some() || self.account.is_some()
    }

    /// Updates the summary with one event. Imports and syncs deliver events out of order, so only
    /// the newest event sets the current state.
    fn fold_in(&mut self, event: &Event, at: EventRef) {
        let (header, seq, is_latest) = (&event.header, at.seq, at >= self.last_at);
        // A forgotten event does not count as work, so it is neither listed nor briefed from.
        let is_kept = event.data.is_some();
        match event.kind {
            _ if !is_kept => {}
            Kind::TurnEnded if header.origin == Origin::Hook => {
                self.scheduled = event.scheduled_prompts()
            }
            // The first release stored a schedule's prompts as the user's.
            Kind::PromptSubmitted
                if event.message().is_some_and(|it| self.is_scheduled(&it.text())) => {}
            Kind::PromptSubmitted | Kind::UserRemarked => {
                self.prompts += u32::from(event.is_users_prompt());
                if self.first_prompt.is_none()
                    && event.message().and_then(|it| it.title()).is_some()
                {
                    self.first_prompt = Some(seq);
                }
            }
            Kind::SessionStarted | Kind::SessionTitled => match event.body() {
                Some(Body::SessionStarted(start)) => self.unattended = start.unattended,
                Some(Body::SessionTitled(titled)) if titled.custom => self.custom_title = Some(seq),
                _ => self.host_title = Some(seq),
            },
            Kind::SessionImported => self.account = Some(seq),
            Kind::ToolUsed | Kind::ToolFailed => self.tool_calls += 1,
            _ => {}
        }
        self.edits += u32::from(is_kept && event.lane == Lane::Edit);
        self.steps += u32::from(is_kept && is_step(event));
        self.compactions += u32::from(event.lane == Lane::Cycle);
        if matches!(event.kind, Kind::PromptSubmitted | Kind::ToolUsed | Kind::ToolFailed) {
            self.worked_at = self.worked_at.max(at);
            self.worked = self.worked_at.time;
        }
        self.branches.get_or_insert_default().fold_in(event, is_latest);
        (self.first, self.began_at) = (self.first.min(header.time), self.began_at.min(at));
        self.hooked |= header.origin == Origin::Hook;
        self.imported |= header.origin == Origin::Import;
        let is_lifecycle =
            matches!(event.kind, Kind::SessionStarted | Kind::SessionEnded | Kind::SessionLinked);
        let lifecycle = is_lifecycle.then(|| event.body()).flatten();
        self.continues = self.continues.take().or(match &lifecycle {
            Some(Body::SessionStarted(start)) => start.continues.clone(),
            Some(Body::SessionLinked(link)) => Some(link.continues.clone()),
            _ => None,
        });
        if !is_latest {
            return;
        }
        (self.last, self.last_at) = (header.time, at);
        // A subagent may have a worktree of its own.
        if event.is_main_thread() {
            self.place = event.place;
            self.head = header.head.clone().or(self.head.take());
        }
        self.prompt_id = header.prompt_id.clone().or(self.prompt_id.take());
        match lifecycle {
            Some(Body::SessionStarted(start)) => (self.ended, self.pid) = (None, start.pid),
            Some(Body::SessionEnded(end)) => {
                (self.ended, self.pid) = (Some(end.reason), end.pid.or(self.pid));
            }
            _ if event.kind == Kind::PromptSubmitted && header.origin == Origin::Hook => {
                self.ended = None
            }
            _ => {}
        }
    }
}

/// Whether the event counts towards [`Session::steps`].
fn is_step(event: &Event) -> bool {
    let body =
        (event.kind == Kind::ToolUsed && event.lane == Lane::Work).then(|| event.body()).flatten();
    match body.as_ref().and_then(Body::tool_call).map(|call| &call.action) {
        Some(Action::Command(command)) => command.commit.is_some(),
        Some(Action::Task(_) | Action::TaskList { .. } | Action::Plan { .. }) => true,
        _ => false,
    }
}

/// A session's row. Every hook rewrites one, so its [`EventRef`]s are kept in short.
#[derive(Serialize, Deserialize)]
struct Row<S> {
    #[serde(flatten)]
    session: S,
    /// The numbers of `began_at`, `worked_at` and `last_at`.
    #[serde(default)]
    seqs: [Seq; 3],
    /// The time of `began_at`, if the clock was later set back to before it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(with = "chrono::serde::ts_microseconds_option")]
    began: Option<Time>,
}

fn session(row: &rusqlite::Row) -> rusqlite::Result<Session> {
    let Row::<Session> { session, seqs, began } = row::json(row, 1)?;
    Ok(Session {
        id: row.get(0)?,
        began_at: EventRef::new(began.unwrap_or(session.first), seqs[0]),
        worked_at: EventRef::new(session.worked, seqs[1]),
        last_at: EventRef::new(session.last, seqs[2]),
        ..session
    })
}

impl Store {
    /// Counts a session's prompts again, for a row that the first release wrote: it took all that
    /// came with the user's role for the user's.
    pub(super) fn recount_prompts(&self, session: &mut Session) -> Result<()> {
        let kinds = vec![Kind::PromptSubmitted, Kind::UserRemarked, Kind::TurnEnded];
        let mut counted = Session::default();
        for event in self.list(&Filter { kinds, ..Filter::session(&session.id) })? {
            counted.fold_in(&event, EventRef::of(&event));
        }
        (session.prompts, session.first_prompt) = (counted.prompts, counted.first_prompt);
        session.scheduled = counted.scheduled;
        Ok(())
    }

    pub fn session(&self, id: &str) -> Result<Option<Session>> {
        let pending = self.pending.borrow().sessions.iter().find(|it| it.id == id).cloned();
        let found = pending.map_or_else(|| self.stored_session(id), |it| Ok(Some(it)))?;
        found.map(|session| self.located(session)).transpose()
    }

    /// Like [`Self::session`], but saves a query by not allowing for wrong clocks.
    pub fn stored_session(&self, id: &str) -> Result<Option<Session>> {
        let found = self.query_one("SELECT id,state FROM sessions WHERE id=?", [id], session)?;
        found.map(|session| self.with_branches(session)).transpose()
    }

    fn located(&self, mut session: Session) -> Result<Session> {
        for at in [&mut session.began_at, &mut session.worked_at, &mut session.last_at] {
            *at = self.locate(at.time, at.seq)?;
        }
        Ok(session)
    }

    /// The session of an event, once that is stored as number `seq`. `None` if it changes none.
    pub(super) fn session_after(
        &self,
        known: Option<Session>,
        event: &Event,
        seq: Seq,
    ) -> Result<Option<Session>> {
        let (header, at) = (&event.header, EventRef::new(event.header.time, seq));
        let Some(id) = &header.session_id else { return Ok(None) };
        let (mut session, at) = match known {
            // A note that a person files under a session does not mean that it is active.
            Some(_) if header.origin == Origin::Command => return Ok(None),
            Some(known)
                if header.origin == Origin::Import
                    || at.time < known.last.max(known.worked).max(known.began_at.time) =>
            {
                (self.located(known)?, self.locate(at.time, seq)?)
            }
            Some(known) => (known, at),
            None => {
                let (id, host, place) = (id.clone(), header.host.clone(), event.place);
                let (first, began_at, last_at) = (at.time, at, at);
                (Session { id, host, place, first, began_at, last_at, ..Session::default() }, at)
            }
        };
        session.fold_in(event, at);
        Ok(Some(session))
    }

    /// Up to `limit` sessions whose id begins with `prefix`.
    pub fn sessions_with_prefix(&self, prefix: &str, limit: u32) -> Result<Vec<Session>> {
        let sql = "SELECT id,state FROM sessions WHERE id>=?1 AND id<?1||char(1114111) LIMIT ?2";
        let found = self.query_all(sql, (prefix, limit), session)?;
        found.into_iter().map(|session| self.located(self.with_branches(session)?)).collect()
    }

    /// The newest sessions that `wanted` accepts, newest first. `places` is `None` for all.
    pub fn newest_sessions(
        &self,
        places: Option<&[PlaceId]>,
        limit: usize,
        mut wanted: impl FnMut(&Session) -> bool,
    ) -> Result<Vec<Session>> {
        let place_ids = places;
        let places = places.map_or("SELECT id FROM places".into(), row::place_list);
        let mut query = self.db.prepare_cached(&format!(
            "SELECT id,state FROM sessions WHERE place IN ({places}) ORDER BY last DESC,id DESC LIMIT ? OFFSET ?"
        ))?;
        // A `LIMIT` lets SQLite stop early in each place. `wanted` may reject any number of rows,
        // so they are read in pages of growing size.
        let (mut found, mut seen, mut page) = (Vec::new(), 0, limit.clamp(1, 256) as i64);
        let mut outdated = Vec::new();
        // A session whose time was wrong waits here until the rows have reached its real place.
        let mut waiting = BTreeMap::new();
        let pending = self.pending.borrow().sessions.clone();
        for each in pending.iter().filter(|it| place_ids.is_none_or(|ids| ids.contains(&it.place)))
        {
            let each = self.located(each.clone())?;
            waiting.insert((each.last_at, each.id.clone()), each);
        }
        'pages: loop {
            let before = seen;
            for each in query.query_map((page, before), session)? {
                let each = each?;
                seen += 1;
                if pending.iter().any(|it| it.id == each.id) {
                    continue;
                }
                outdated.extend(each.branches.is_none().then(|| each.id.clone()));
                let each = self.located(self.with_branches(each)?)?;
                let key = (each.last_at, each.id.clone());
                if each.last_at.corrected_time() < each.last {
                    waiting.insert(key, each);
                    continue;
                }
                let due = waiting.split_off(&key).into_values().rev().chain([each]);
                found.extend(due.filter(&mut wanted).take(limit - found.len()));
                if found.len() >= limit {
                    break 'pages;
                }
            }
            if seen - before < page {
                break;
            }
            page *= 8;
        }
        found.extend(waiting.into_values().rev().filter(wanted).take(limit - found.len()));
        self.save_branches(&outdated);
        Ok(found)
    }
}

impl Writer<'_> {
    pub(super) fn rebuild_session(&self, id: &str) -> Result<()> {
        self.db.prepare_cached("DELETE FROM sessions WHERE id=?")?.execute([id])?;
        let sql = format!("{} WHERE session=? ORDER BY seq", row::SELECT_EVENTS);
        for event in self.db.prepare_cached(&sql)?.query_map([id], row::event)? {
            let event = event?;
            self.update_session(&event, event.seq)?;
        }
        Ok(())
    }

    pub(super) fn update_session(&self, event: &Event, seq: Seq) -> Result<()> {
        let Some(id) = &event.header.session_id else { return Ok(()) };
        let session = self.session_after(self.stored_session(id)?, event, seq)?;
        session.map_or(Ok(()), |session| self.save_session(&session))
    }

    pub(super) fn save_session(&self, session: &Session) -> Result<()> {
        let seqs = [session.began_at, session.worked_at, session.last_at].map(|at| at.seq);
        let began = Some(session.began_at.time).filter(|&time| time != session.first);
        let state = serde_json::to_string(&Row { session, seqs, began })?;
        let values = (&session.id, session.place, session.last.timestamp_micros(), state);
        self.db.prepare_cached("REPLACE INTO sessions VALUES(?,?,?,?)")?.execute(values)?;
        Ok(())
    }
}
