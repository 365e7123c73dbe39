//! What only a thread's latest events can tell about a new one.

use std::ops::ControlFlow::{self, Break, Continue};

use chrono::TimeDelta;

use crate::event::{Action, Body, Draft, Header, Kind, Origin, StartSource, ToolCall};
use crate::host::Host;
use crate::project::Context;
use crate::store::{Store, spool};
use crate::util::error::Result;

/// Two registrations of one hook start together, but a busy machine can part them.
const MOMENTS: TimeDelta = TimeDelta::seconds(5);
const REPEAT_REACH: usize = 200;
const SUBAGENT_REACH: usize = 5000;

/// Whether a payload with no key of its own only repeats its thread's previous event.
pub fn repeats(store: &Store, draft: &Draft) -> Result<bool> {
    let ours = &draft.header;
    let (Origin::Hook, Some(session), Some(_)) = (ours.origin, &ours.session_id, ours.fingerprint)
    else {
        return Ok(false);
    };
    let verdict = store.look_back(session, REPEAT_REACH, |event| compare(ours, &event.header))?;
    Ok(verdict.unwrap_or(false))
}

/// The same for an event in the spool, among those that wait before it.
pub fn repeats_spooled(context: &Context, ours: &Header) -> bool {
    let earlier = spool::headers_before(&context.paths, ours).take(REPEAT_REACH);
    let mut of_session = earlier.filter(|theirs| theirs.session_id == ours.session_id);
    ours.fingerprint.is_some()
        && of_session.try_for_each(|theirs| compare(ours, &theirs)) == Break(true)
}

/// Goes on until `theirs`, going backwards, tells whether `ours` is a repeat.
fn compare(ours: &Header, theirs: &Header) -> ControlFlow<bool> {
    let is_thread = theirs.agent_id == ours.agent_id && theirs.origin == Origin::Hook;
    let is_same = theirs.fingerprint == ours.fingerprint
        && (ours.prompt_id.is_none() || theirs.prompt_id == ours.prompt_id);
    match ours.time - theirs.time {
        gap if gap > MOMENTS => Break(false),
        gap if is_thread && is_same && gap.abs() <= MOMENTS => Break(true),
        // An event that happened later is not the previous one, though it was stored first.
        gap if is_thread && gap >= TimeDelta::zero() => Break(false),
        _ => Continue(()),
    }
}

/// Whether an import got to a keyless event before its hook did, as when hooks are replayed.
/// Only a turn that the transcript showed to be over counts: in a running one, this may be new.
pub fn was_imported(store: &Store, draft: &Draft) -> Result<bool> {
    let ours = &draft.header;
    let (Origin::Hook, Some(session), Some(_)) = (ours.origin, &ours.session_id, ours.fingerprint)
    else {
        return Ok(false);
    };
    let is_first_start =
        matches!(&draft.body, Body::SessionStarted(start) if start.source() != StartSource::Resume);
    if ours.prompt_id.is_none() && !is_first_start {
        return Ok(false);
    }
    let (kind, mut is_over) = (draft.body.kind(), false);
    let verdict = store.look_back(session, REPEAT_REACH, |event| {
        let theirs = &event.header;
        let is_ours = theirs.origin == Origin::Import && theirs.agent_id == ours.agent_id;
        is_over |= is_ours && matches!(event.kind, Kind::TurnEnded | Kind::DelegationCompleted);
        if !is_ours || event.kind != kind {
            return Continue(());
        }
        let is_turn = is_over && theirs.prompt_id == ours.prompt_id;
        let is_same = match (&draft.body, event.body()) {
            (Body::SessionStarted(_), _) => is_first_start,
            (Body::TurnEnded(turn), Some(Body::TurnEnded(other))) => {
                is_turn && turn.message == other.message
            }
            _ => is_turn,
        };
        if is_same { Break(true) } else { Continue(()) }
    })?;
    Ok(verdict.unwrap_or(false))
}

/// Older clients do not mark a subagent's compaction. It is taken for one if it is automatic and
/// follows a subagent's event while the main thread waits for that subagent.
pub fn attribute_compaction(store: &Store, draft: &mut Draft) -> Result<()> {
    let header = &mut draft.header;
    let (Origin::Hook, Some(session), None) = (header.origin, &header.session_id, &header.agent_id)
    else {
        return Ok(());
    };
    let mut trigger = match &draft.body {
        _ if !Host::named(&header.host)
            .is_some_and(|host| host.spec().has_unmarked_compactions) =>
        {
            return Ok(());
        }
        Body::CompactionRequested(step)
        | Body::CompactionDetected(step)
        | Body::CompactionSummarized(step) => step.trigger.clone(),
        _ => return Ok(()),
    };
    let mut candidate_agent: Option<String> = None;
    let mut ended = Vec::new();
    let mut answered = Vec::new();
    let (mut has_started, mut is_waiting) = (false, false);
    let is_main_threads = store.look_back(session, SUBAGENT_REACH, |event| {
        let Some(body) = event.body() else { return Continue(()) };
        let thread = event.header.agent_id;
        match body {
            Body::CompactionRequested(step) => trigger = trigger.take().or(step.trigger),
            Body::CompactionDrafted(_)
            | Body::CompactionDetected(_)
            | Body::CompactionSummarized(_)
            | Body::HookReceived(_)
            | Body::NoteAdded(_) => {}
            Body::DelegationCompleted(_) => ended.push(thread),
            Body::PromptSubmitted(_)
            | Body::NoticeReceived(_)
            | Body::TurnEnded(_)
            | Body::SessionStarted(_) => {
                return Break(false);
            }
            _ if candidate_agent.is_none() && thread.is_none() => return Break(true),
            _ if candidate_agent.is_none() => {
                candidate_agent = thread.filter(|agent| !ended.contains(&Some(agent.clone())))
            }
            Body::DelegationStarted(_) => has_started |= thread == candidate_agent,
            // In the background, the main thread runs on and may well be the one that compacts.
            Body::ToolUsed(ToolCall { action: Action::Delegate(call), .. })
                if call.subagent_id == candidate_agent =>
            {
                return Break(true);
            }
            Body::ToolUsed(call) | Body::ToolFailed(call) if thread.is_none() => {
                answered.extend(call.tool_use_id)
            }
            Body::ToolStarted(ToolCall { action: Action::Delegate(call), tool_use_id, .. })
                if thread.is_none() =>
            {
                is_waiting |=
                    !call.background && tool_use_id.is_none_or(|id| !answered.contains(&id));
            }
            _ => {}
        }
        Continue(())
    })?;
    if has_started
        && is_waiting
        && is_main_threads != Some(true)
        && trigger.as_deref() == Some("auto")
    {
        header.agent_id = candidate_agent;
    }
    Ok(())
}
