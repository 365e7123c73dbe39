//! Finds a subagent's task. The host gives it only in the tool call that started the subagent.

use std::ops::ControlFlow::{Break, Continue};

use crate::event::{Action, Body, Delegate, Delegation, Draft, Lane, ToolCall};
use crate::store::Store;
use crate::util::Result;

/// How many events are searched. A subagent starts soon after its call, but may end much later.
const MAX_START_LOOKBACK: usize = 200;
const MAX_END_LOOKBACK: usize = 20_000;

/// Fills in the task of a subagent's start or end, if the draft lacks it.
pub fn name_task(store: &Store, draft: &mut Draft) -> Result<()> {
    let Some(session) = &draft.header.session_id else { return Ok(()) };
    let agent = draft.header.agent_id.as_deref();
    let (delegation, found) = match &mut draft.body {
        Body::DelegationStarted(new) if new.task_description.is_empty() => {
            let found = unclaimed_call(store, session, agent, &new.subagent_type)?;
            (new, found)
        }
        Body::DelegationCompleted(ended) if ended.task_description.is_empty() => {
            let found = match agent {
                Some(agent) => start_of(store, session, agent)?,
                None => unclaimed_call(store, session, None, "")?,
            };
            (ended, found)
        }
        _ => return Ok(()),
    };
    if let Some(found) = found {
        let parent_session = std::mem::take(&mut delegation.parent_session);
        let (result, text) = (delegation.result.take(), delegation.text.take());
        *delegation = Delegation { parent_session, result, text, ..found };
    }
    Ok(())
}

fn from_call(call: &ToolCall, delegate: &Delegate) -> Delegation {
    Delegation {
        subagent_type: delegate.subagent_type.clone(),
        task_description: delegate.task_description.clone(),
        tool_use_id: call.tool_use_id.clone(),
        ..Delegation::default()
    }
}

/// The task of `agent`, if this event gives it: the subagent's own start, or a call whose result
/// names the subagent.
fn known_for(agent: &str, thread: Option<&str>, body: &Body) -> Option<Delegation> {
    match body {
        Body::DelegationStarted(start) if thread == Some(agent) => Some(start.clone()),
        Body::ToolUsed(call @ ToolCall { action: Action::Delegate(delegate), .. }) => {
            (delegate.subagent_id.as_deref() == Some(agent)).then(|| from_call(call, delegate))
        }
        _ => None,
    }
}

fn start_of(store: &Store, session: &str, agent: &str) -> Result<Option<Delegation>> {
    store.look_back(session, MAX_END_LOOKBACK, |event| {
        let body = (event.lane == Lane::Work).then(|| event.body()).flatten();
        let found = body.and_then(|body| known_for(agent, event.header.agent_id.as_deref(), &body));
        found.map_or(Continue(()), Break)
    })
}

/// This turn's oldest call for a subagent of this type that is not matched to another subagent. The
/// result is marked `uncertain` if another call could be the right one.
fn unclaimed_call(
    store: &Store,
    session: &str,
    agent: Option<&str>,
    kind: &str,
) -> Result<Option<Delegation>> {
    let mut claimed: Vec<Delegation> = Vec::new();
    let mut open: Vec<Delegation> = Vec::new();
    let mut has_uncertain_claim = false;
    let certain = store.look_back(session, MAX_START_LOOKBACK, |event| {
        let Some(body) = event.body() else { return Continue(()) };
        if let Some(known) =
            agent.and_then(|agent| known_for(agent, event.header.agent_id.as_deref(), &body))
        {
            return Break(Some(known));
        }
        match (&body, body.tool_call().map(|call| (call, &call.action))) {
            (Body::PromptSubmitted(_) | Body::SessionStarted(_), _) => return Break(None),
            (Body::DelegationStarted(other) | Body::DelegationCompleted(other), _) => {
                claimed.push(other.clone());
            }
            (Body::ToolStarted(_), Some((call, Action::Delegate(delegate)))) => {
                let call = from_call(call, delegate);
                let is_same = |other: &&Delegation| {
                    (&other.tool_use_id, &other.task_description)
                        == (&call.tool_use_id, &call.task_description)
                };
                match claimed.iter().find(is_same) {
                    _ if !kind.is_empty() && !kind.eq_ignore_ascii_case(&call.subagent_type) => {}
                    Some(claim) => has_uncertain_claim |= claim.uncertain,
                    None => open.push(call),
                }
            }
            (_, Some((call, Action::Delegate(delegate)))) => {
                claimed.push(from_call(call, delegate))
            }
            _ => {}
        }
        Continue(())
    })?;
    let uncertain = has_uncertain_claim || open.len() > 1;
    Ok(certain.flatten().or(open.pop().map(|call| Delegation { uncertain, ..call })))
}
