//! Keeps an import from duplicating events that hooks have recorded under other ids. That concerns
//! starts, stops, compactions and delegations, and an older client's prompts and tool calls.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow::Continue;

use super::pairing::{self, Digest, MatchKey};
use crate::event::{Action, Body, EventId, Header, Kind, Origin, Place, StartSource};
use crate::host::claude::transcript::{Assignments, Copies, TranscriptOutline, TranscriptReader};
use crate::record::Importer;
use crate::redact::Redactor;
use crate::util::Result;

/// How much of a text is compared: enough to tell texts apart, and less than the store ever keeps.
const COMPARED_CHARS: usize = 200;

/// The ids of this transcript's events that hooks have already recorded under another id.
pub fn recorded_by_hooks(
    importer: &Importer,
    outline: &TranscriptOutline,
    copies: Copies,
) -> Result<HashSet<EventId>> {
    let redactor = &importer.context.redactor;
    let origin = outline.copied.as_ref().filter(|_| copies == Copies::Keep);
    let named = outline.path.file_stem().and_then(|stem| stem.to_str());
    let sessions = [Some(outline.session.as_str()), origin.map(|it| it.origin.as_str()), named];
    let mut recorded = Vec::new();
    for session in sessions.into_iter().flatten().collect::<HashSet<_>>() {
        if !importer.store.session(session)?.is_some_and(|known| known.hooked) {
            continue;
        }
        importer.store.look_back::<()>(session, usize::MAX, |event| {
            if event.header.origin == Origin::Hook && event.kind != Kind::HookReceived {
                let body = event.body();
                recorded.push(MatchKey::new(&event.header, &event.kind, body.as_ref(), redactor));
            }
            Continue(())
        })?;
    }
    if recorded.is_empty() {
        return Ok(HashSet::new());
    }
    recorded.reverse();
    recorded.sort_by_key(|key| key.time);
    // A file that cannot be read is reported when it is read again, for the import itself.
    let mut written = written(outline, copies, redactor).unwrap_or_default();
    for key in &mut written {
        key.is_stored = importer.store.has(key.id)?;
    }
    Ok(pairing::find(&recorded, &written))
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
        let draft = timed.host_event.into_draft(Origin::Import, timed.time, Place::default());
        keys.push(MatchKey::new(&draft.header, &draft.body.kind(), Some(&draft.body), redactor));
    }
    Ok(keys)
}

fn hash(value: impl Hash) -> Digest {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    Digest::new(hasher.finish()).unwrap_or(Digest::MIN)
}

impl MatchKey {
    /// `body` is `None` if it was erased.
    fn new(header: &Header, kind: &Kind, body: Option<&Body>, redactor: &Redactor) -> Self {
        let variant = match (kind, body) {
            (
                Kind::CompactionRequested | Kind::CompactionDetected | Kind::CompactionSummarized,
                _,
            ) => header.agent_id.as_deref(),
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
        let call = body.and_then(Body::tool_call).and_then(|call| call.tool_use_id.as_ref());
        Self {
            id: header.id,
            time: header.time,
            class: hash((&header.session_id, kind, variant)),
            content: body.and_then(|body| content_digest(body, redactor)),
            call: call.map(hash),
            agent: header.agent_id.as_ref().map(hash),
            // A subagent's rows have the main thread's latest prompt id, and its hooks do not.
            prompt: header.prompt_id.as_ref().filter(|_| header.agent_id.is_none()).map(hash),
            is_stored: false,
        }
    }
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
