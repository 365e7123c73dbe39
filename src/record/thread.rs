//! Compares a new event with its session's latest ones, to detect duplicates and to find out which
//! thread compacted.

use std::ops::ControlFlow::{self, Break, Continue};

use chrono::TimeDelta;

use crate::event::{Action, Body, Draft, Header, Kind, Origin, StartSource, ToolCall};
use crate::host::Host;
use crate::project::Context;
use crate::store::{Store, spool};
use crate::util::Result;

/// A hook that is registered twice runs twice at once, but on a busy machine up to this far apart.
const MAX_REPEAT_GAP: TimeDelta = TimeDelta::seconds(5);
const MAX_REPEAT_LOOKBACK: usize = 200;
const MAX_SUBAGENT_LOOKBACK: usize = 5000;

/// Whether a payload with no key of its own only repeats its thread's previous event.
pub fn repeats(store: &Store, draft: &Draft) -> Result<bool> {
    let ours = &draft.header;
    let (Origin::Hook, Some(session), Some(_)) = (ours.origin, &ours.session_id, ours.fingerprint)
    else {
        return Ok(false);
    };
    let verdict =
        store.look_back(session, MAX_REPEAT_LOOKBACK, |event| compare(ours, &event.header))?;
    Ok(verdict.unwrap_or(false))
}

/// Like [`repeats`], for a spooled event: compares it with those that wait before it.
pub fn repeats_spooled(context: &Context, ours: &Header) -> bool {
    let earlier = spool::headers_before(&context.paths, ours).take(MAX_REPEAT_LOOKBACK);
    let mut of_session = earlier.filter(|theirs| theirs.session_id == ours.session_id);
    ours.fingerprint.is_some()
        && of_session.try_for_each(|theirs| compare(ours, &theirs)) == Break(true)
}

/// One step of a backward search. Breaks with whether `ours` repeats `theirs`, or continues if
/// `theirs` does not decide that.
fn compare(ours: &Header, theirs: &Header) -> ControlFlow<bool> {
    let is_thread = theirs.agent_id == ours.agent_id;
    let is_same = theirs.fingerprint == ours.fingerprint
        && (ours.prompt_id.is_none() || theirs.prompt_id == ours.prompt_id);
    match ours.time - theirs.time {
        // Only a hook's event is stored when it happens.
        _ if theirs.origin != Origin::Hook => Continue(()),
        gap if gap.abs() > MAX_REPEAT_GAP => Break(false),
        _ if is_thread && is_same => Break(true),
        // An event that happened later is not the previous one, though it was stored first.
        gap if is_thread && gap >= TimeDelta::zero() => Break(false),
        _ => Continue(()),
    }
}

/// Whether this hook event, which has no key, was already imported from a transcript, as happens
/// when hooks are replayed. Only a finished turn counts: in a running one, the event may be new.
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
    let kinds = [&kind, &Kind::TurnEnded, &Kind::DelegationCompleted];
    let imported = store.lately_imported(session, kinds, MAX_REPEAT_LOOKBACK)?;
    Ok(imported.iter().filter(|event| event.header.agent_id == ours.agent_id).any(|event| {
        is_over |= matches!(event.kind, Kind::TurnEnded | Kind::DelegationCompleted);
        let is_turn = is_over && event.header.prompt_id == ours.prompt_id;
        event.kind == kind
            && match (&draft.body, event.body()) {
                (Body::SessionStarted(_), _) => is_first_start,
                (Body::TurnEnded(turn), Some(Body::TurnEnded(other))) => {
                    is_turn && turn.message == other.message
                }
                _ => is_turn,
            }
    }))
}

/// Sets `agent_id` on a compaction that was a subagent's, though the payload does not say so.
///
/// Older clients report a subagent's compaction as if it were the main thread's. It is given to a
/// subagent if it is automatic, that subagent was active last, and the main thread is waiting for
/// a subagent. For example, with these events in the current turn:
///
/// ```text
/// 1  main     tool_started          Agent, call t1, in the foreground
/// 2  agent a  delegation_started
/// 3  agent a  tool_used             Read
/// 4  main     compaction_requested  trigger "auto"    <- the draft
/// ```
///
/// The search goes backwards, as far as the start of the turn. Event 3 makes `a` the candidate,
/// 2 shows that it started in this turn, and 1 that the main thread waits, as t1 has no result.
/// So event 4 is given to `a`, and the compaction does not begin a new cycle.
///
/// It would stay the main thread's if the trigger were "manual", if t1 ran in the background or had
/// returned, or if the main thread had used a tool between 3 and 4.
pub fn attribute_compaction(store: &Store, draft: &mut Draft) -> Result<()> {
    let header = &mut draft.header;
    let (Origin::Hook, Some(session), None) = (header.origin, &header.session_id, &header.agent_id)
    else {
        return Ok(());
    };
    if !Host::named(&header.host).is_some_and(|host| host.spec().has_unmarked_compactions) {
        return Ok(());
    }
    let mut trigger = match &draft.body {
        Body::CompactionRequested(step)
        | Body::CompactionDetected(step)
        | Body::CompactionSummarized(step) => step.trigger.clone(),
        _ => return Ok(()),
    };
    // The subagent that was active last, among those that have not ended.
    let mut candidate_agent: Option<String> = None;
    // The subagents that have ended, and the main thread's calls that have returned.
    let mut ended = Vec::new();
    let mut answered = Vec::new();
    let (mut has_started, mut is_waiting) = (false, false);
    let is_main_threads = store.look_back(session, MAX_SUBAGENT_LOOKBACK, |event| {
        let is_live = event.header.origin != Origin::Import;
        let Some(body) = is_live.then(|| event.body()).flatten() else { return Continue(()) };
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
            // The call has returned, so the subagent runs in the background. The main thread runs
            // on, and may well be the one that compacts.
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
    let is_automatic = trigger.as_deref() == Some("auto");
    if is_automatic && has_started && is_waiting && is_main_threads != Some(true) {
        header.agent_id = candidate_agent;
    }
    Ok(())
}
