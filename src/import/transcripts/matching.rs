//! Keeps an import from duplicating events that hooks have recorded under other ids. That concerns
//! starts, stops, compactions and delegations, and an older client's prompts and tool calls.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::merge::{Merge, blocked_among};
use super::pairing::{Digest, MatchKey};
use crate::event::{Action, Body, Event, Kind, Origin, Seq, StartSource};
use crate::host::TimedEvent;
use crate::host::claude::transcript::{Assignments, Copies, TranscriptOutline, TranscriptReader};
use crate::record::Importer;
use crate::redact::Redactor;
use crate::util::Result;

/// How much of a text is compared: enough to tell texts apart, and less than the store ever keeps.
const COMPARED_CHARS: usize = 200;

/// Relates a whole transcript to what hooks have recorded of its sessions.
pub fn merge_with_hooks(
    importer: &Importer,
    outline: &TranscriptOutline,
    copies: Copies,
) -> Result<Merge> {
    let redactor = &importer.context.redactor;
    let origin = outline.copied.as_ref().filter(|_| copies == Copies::Keep);
    let named = outline.path.file_stem().and_then(|stem| stem.to_str());
    let sessions = [Some(outline.session.as_str()), origin.map(|it| it.origin.as_str()), named];
    let mut events = Vec::new();
    for session in sessions.into_iter().flatten().collect::<HashSet<_>>() {
        if !importer.store.session(session)?.is_some_and(|known| known.hooked) {
            continue;
        }
        events.extend(from_hooks(importer.store.without_keyed_calls(session, 0..=Seq::MAX)?));
    }
    events.sort_by_key(|event| event.seq);
    let recorded: Vec<_> = events.iter().map(|event| MatchKey::recorded(event, redactor)).collect();
    if recorded.is_empty() {
        return Ok(Merge::default());
    }
    // A file that cannot be read is reported when it is read again, for the import itself.
    Merge::find(importer.store, &recorded, written(outline, copies, redactor).unwrap_or_default())
}

/// Those of the events that hooks recorded, and that a transcript can have too.
pub fn from_hooks(mut events: Vec<Event>) -> Vec<Event> {
    use Kind::{CompactionDrafted, HookReceived, SessionEnded};
    let blocked = blocked_among(&events);
    events.retain(|event| {
        event.header.origin == Origin::Hook
            && !matches!(event.kind, HookReceived | CompactionDrafted | SessionEnded)
            && !blocked.contains(&event.header.id)
    });
    events
}

/// Reads the whole transcript, and returns the key of each event in it.
fn written(
    outline: &TranscriptOutline,
    copies: Copies,
    redactor: &Redactor,
) -> Result<Vec<MatchKey>> {
    let (mut reader, mut assignments) =
        (TranscriptReader::open(outline, copies)?, Assignments::default());
    let mut keys = Vec::new();
    while !reader.is_done() {
        reader.broken.clear();
        let Some(timed) = reader.step(&mut assignments)? else { continue };
        keys.push(MatchKey::written(&timed, redactor));
    }
    Ok(keys)
}

fn hash(value: impl Hash) -> Digest {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    Digest::new(hasher.finish()).unwrap_or(Digest::MIN)
}

impl MatchKey {
    pub fn recorded(event: &Event, redactor: &Redactor) -> Self {
        let (header, body) = (&event.header, event.body());
        let (session, agent) = (header.session_id.as_deref(), header.agent_id.as_deref());
        Self {
            id: header.id,
            time: header.time,
            class: class(session, agent, &event.kind, body.as_ref()),
            content: body.as_ref().and_then(|body| content_digest(body, redactor)),
            call: body.as_ref().and_then(call_digest),
            agent: agent.map(hash),
            // A subagent's rows have the main thread's latest prompt id, and its hooks do not.
            prompt: header.prompt_id.as_ref().filter(|_| agent.is_none()).map(hash),
            is_stored: false,
            is_blocked: false,
        }
    }

    pub fn written(timed: &TimedEvent, redactor: &Redactor) -> Self {
        let event = &timed.host_event;
        let (agent, body) = (event.agent_id.as_deref(), &event.body);
        Self {
            id: timed.id(),
            time: timed.time,
            class: class(Some(&event.session_id), agent, &body.kind(), Some(body)),
            content: content_digest(body, redactor),
            call: call_digest(body),
            agent: agent.map(hash),
            prompt: event.prompt_id.as_ref().filter(|_| agent.is_none()).map(hash),
            is_stored: false,
            is_blocked: timed.is_blocked,
        }
    }
}

/// `body` is `None` if it was erased.
fn class(session: Option<&str>, agent: Option<&str>, kind: &Kind, body: Option<&Body>) -> Digest {
    let variant = match (kind, body) {
        (Kind::CompactionRequested | Kind::CompactionDetected | Kind::CompactionSummarized, _) => {
            agent
        }
        // A transcript shows only a session's first start, so a resume must not match it.
        (_, Some(Body::SessionStarted(start))) if start.source() == StartSource::Resume => {
            Some("resume")
        }
        _ => None,
    };
    let kind = match kind {
        // A hook gets a slash command or a queued message as a prompt.
        Kind::UserRemarked | Kind::NoticeReceived => &Kind::PromptSubmitted,
        // Older clients report a failed call like any other.
        Kind::ToolFailed => &Kind::ToolUsed,
        other => other,
    };
    hash((session, kind, variant))
}

fn call_digest(body: &Body) -> Option<Digest> {
    body.tool_call()?.tool_use_id.as_ref().map(hash)
}

/// A digest of what the event says or acts on. `None` for an event with nothing to compare.
fn content_digest(body: &Body, redactor: &Redactor) -> Option<Digest> {
    // Only a text's end is compared, as a hook may get only the last block of a message.
    let ending = |text: &str| {
        let text = redactor.text(text);
        let last_line = text.trim_end().lines().next_back().unwrap_or_default();
        hash(last_line.trim().chars().rev().take(COMPARED_CHARS).collect::<String>())
    };
    let file_name = |path: &str| ending(path.rsplit('/').next().unwrap_or_default());
    let call = match body {
        Body::PromptSubmitted(prompt) => return Some(ending(&prompt.prompt)),
        Body::UserRemarked(remark) => return Some(ending(&remark.text)),
        Body::NoticeReceived(notice) => return Some(ending(&notice.text)),
        Body::TurnEnded(turn) if !turn.message.is_empty() => return Some(ending(&turn.message)),
        other => other.tool_call()?,
    };
    let subject = match &call.action {
        Action::Command(command) => Some(ending(&command.command)),
        Action::Edit { files } => files.first().map(|file| file_name(&file.path)),
        Action::Read { path } => Some(file_name(path)),
        Action::Delegate(delegate) => Some(ending(&delegate.task_description)),
        _ => None,
    };
    Some(hash((&call.tool, subject)))
}
