//! Decides what a transcript adds to the events that hooks have recorded, and where it goes.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;

use super::pairing::{self, MAX_TIME_GAP, MatchKey};
use super::places::TranscriptPlaces;
use crate::event::*;
use crate::host::{HostEvent, TimedEvent};
use crate::record::Importer;
use crate::store::Store;
use crate::util::{Result, Time};

/// The smallest step between two stored times.
const TICK: TimeDelta = TimeDelta::microseconds(1);

/// How a transcript's events, the written ones, relate to the recorded ones. All keys are ids of
/// written events.
#[derive(Default)]
pub struct Merge {
    /// The id under which a hook recorded the same event, or the same blocked prompt.
    partners: HashMap<EventId, EventId>,
    /// The time for an event whose own would put it out of its place among the recorded ones.
    times: HashMap<EventId, Time>,
}

impl Merge {
    /// Both lists are in order.
    pub fn find(store: &Store, recorded: &[MatchKey], mut written: Vec<MatchKey>) -> Result<Self> {
        let mut stored = HashMap::new();
        for key in &mut written {
            let time = store.time_of(key.id)?;
            key.is_stored = time.is_some();
            stored.extend(time.map(|time| (key.id, time)));
        }
        let (blocked, mut written): (Vec<_>, Vec<_>) =
            written.into_iter().partition(|key| key.is_blocked);
        let mut merge = Self::default();
        let mut unpaired = Vec::new();
        for (ours, theirs) in recorded.iter().zip(pairing::find(recorded, &written)) {
            match theirs.map(|at| written[at].id) {
                Some(id) => {
                    merge.partners.insert(id, ours.id);
                    stored.insert(id, ours.time);
                }
                None => unpaired.push(ours),
            }
        }
        for row in blocked.iter().filter(|row| !row.is_stored) {
            let prompt = blocked_prompt(row, &unpaired).map(|at| unpaired.remove(at));
            merge.partners.extend(prompt.map(|prompt| (row.id, prompt.id)));
        }
        written.sort_by_key(|key| key.time);
        merge.place_between_stored(&written, &stored);
        Ok(merge)
    }

    /// The recorded event that this written one is, if any.
    pub fn partner(&self, written: EventId) -> Option<EventId> {
        self.partners.get(&written).copied()
    }

    /// Keeps each new event after the stored one that precedes it in the transcript, and before
    /// the one that follows it. A hook reads the clock at another moment than the host does.
    fn place_between_stored(&mut self, written: &[MatchKey], stored: &HashMap<EventId, Time>) {
        let mut after: Option<Time> = None;
        for run in written.split_inclusive(|key| stored.contains_key(&key.id)) {
            let before = run.last().and_then(|last| stored.get(&last.id)).copied();
            let new = &run[..run.len() - usize::from(before.is_some())];
            for (earlier, key) in (0..).zip(new) {
                let later = i32::try_from(new.len()).unwrap_or(i32::MAX) - earlier;
                let latest = before.map_or(key.time, |before| before - TICK * later);
                let earliest = after.map_or(Time::MIN_UTC, |after| after + TICK * (earlier + 1));
                let time = key.time.min(latest).max(earliest);
                if time != key.time {
                    self.times.insert(key.id, time);
                }
            }
            after = before;
        }
    }

    /// Hands the importer whatever this event adds to the log.
    pub fn add(
        &self,
        importer: &mut Importer,
        places: &mut TranscriptPlaces,
        mut timed: TimedEvent,
    ) -> Result<()> {
        let (store, id) = (importer.store, timed.id());
        places.note(&timed.host_event);
        if timed.is_blocked {
            let Some(prompt) = self.partner(id) else { return Ok(()) };
            let (reason, event_id) = (WithdrawalReason::Blocked, Some(prompt));
            timed.host_event.body =
                Body::TurnWithdrawn(Withdrawal { reason, event_id, prompt_id: None });
        } else if let Some(known) = self.known_as(store, &timed)? {
            importer.tally.count(false);
            if !reduce_to_what_is_missing(store, &mut timed, known)? {
                return Ok(());
            }
        }
        let place = places.of(store, &timed.host_event)?;
        let cwd = timed.host_event.cwd.take();
        let time = self.times.get(&id).copied().unwrap_or(timed.time);
        let draft = timed.host_event.into_draft(Origin::Import, time, place);
        importer.add_from(draft, cwd.as_deref().as_slice())
    }

    /// The stored event that makes this one needless.
    fn known_as(&self, store: &Store, timed: &TimedEvent) -> Result<Option<EventId>> {
        if let Some(partner) = self.partner(timed.id()) {
            return Ok(Some(partner));
        }
        let others: &[Kind] = match &timed.host_event.body {
            // No hook reports a command's start, which matters only until the command has ended.
            Body::ToolStarted(ToolCall { action: Action::Command(_), .. }) => {
                &[Kind::ToolUsed, Kind::ToolFailed]
            }
            // Older clients report a failed call like any other.
            Body::ToolFailed(_) => &[Kind::ToolUsed],
            // An earlier release, or a hook that could not tell, took it for a prompt.
            Body::NoticeReceived(_) => &[Kind::PromptSubmitted],
            _ => &[],
        };
        // Their hooks do not say that a call is a subagent's, either.
        let HostEvent { agent_id, body, .. } = &timed.host_event;
        let unnamed = (agent_id.is_some() && body.tool_call().is_some()).then_some(None);
        let threads = [agent_id.as_deref()].into_iter().chain(unnamed);
        let own = body.kind();
        let ids = threads.flat_map(|agent| {
            [&own].into_iter().chain(others).map(move |kind| timed.id_as(kind, agent))
        });
        for id in ids {
            if store.has(id)? {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }
}

/// Finds the recorded prompt that a row reports as blocked, among those with no row of their own.
/// The row may not quote it, so nearness in time is enough if none has the same words.
fn blocked_prompt(row: &MatchKey, unpaired: &[&MatchKey]) -> Option<usize> {
    let is_same = |key: &MatchKey| row.content.is_some() && key.content == row.content;
    let is_just_before =
        |key: &MatchKey| (TimeDelta::zero()..MAX_TIME_GAP).contains(&(row.time - key.time));
    let prompts = unpaired.iter().enumerate().filter(|(_, key)| key.class == row.class);
    let possible = prompts.filter(|(_, key)| is_same(key) || is_just_before(key));
    possible.min_by_key(|(_, key)| (!is_same(key), (row.time - key.time).abs())).map(|(at, _)| at)
}

/// Turns an event that the log has, as `known`, into one for the part that the log lacks. Returns
/// false if it lacks nothing.
fn reduce_to_what_is_missing(
    store: &Store,
    timed: &mut TimedEvent,
    known: EventId,
) -> Result<bool> {
    let event = &mut timed.host_event;
    // A hook cannot always tell which session a new one continues; the transcript can.
    if let Body::SessionStarted(Start { continues: Some(continues), .. }) = &event.body {
        let is_unlinked =
            store.session(&event.session_id)?.is_some_and(|it| it.continues.is_none());
        event.body = Body::SessionLinked(SessionLink { continues: continues.clone() });
        return Ok(is_unlinked);
    }
    // The first release kept only the two ends of a long report.
    let Some((text, subagent)) = long_report_in(&event.body) else { return Ok(false) };
    let stored = store.seq_of(known)?.map(|seq| store.event(seq)).transpose()?.flatten();
    if stored.and_then(|it| it.body()).is_none_or(|body| long_report_in(&body).is_some()) {
        return Ok(false);
    }
    // The call's result and the subagent's end hold the same report, and so get the same id.
    event.agent_id = subagent.cloned().or(event.agent_id.take()).or(event.key.take());
    event.key = Some(format!("report {}", text.len()));
    event.body = Body::AgentRemarked(AgentRemark { text: text.clone() });
    Ok(true)
}

/// A report that is too long for `result`, and its subagent if the body names it.
fn long_report_in(body: &Body) -> Option<(&String, Option<&String>)> {
    match body {
        Body::DelegationCompleted(ended) => Some((ended.text.as_ref()?, None)),
        Body::ToolUsed(ToolCall { action: Action::Delegate(call), .. }) => {
            Some((call.text.as_ref()?, call.subagent_id.as_ref()))
        }
        _ => None,
    }
}

/// The ids of the prompts that these events erased as blocked.
pub fn blocked_among<'a>(events: impl IntoIterator<Item = &'a Event>) -> HashSet<EventId> {
    let withdrawals = events.into_iter().filter(|event| event.kind == Kind::TurnWithdrawn);
    let blocked = |event: &Event| match event.body()? {
        Body::TurnWithdrawn(withdrawal) => withdrawal.event_id,
        _ => None,
    };
    withdrawals.filter_map(blocked).collect()
}
