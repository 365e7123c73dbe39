//! Which place an event belongs to. A session stays in the project where it started, wherever it
//! does `cd`, but follows into that project's other worktrees.

use std::path::Path;

use crate::event::{Body, Draft, Origin, Place};
use crate::git::Checkout;
use crate::redact::Redactor;
use crate::store::{KnownPlace, Session, Writer};
use crate::util::{Error, Result, Time};

/// The place to store the draft under. If the session has moved into another project, this is the
/// session's own place, and the commit and branch that were read there are discarded.
pub fn place(
    writer: &Writer,
    redactor: &Redactor,
    draft: &mut Draft,
    session: Option<&Session>,
) -> Result<KnownPlace> {
    let time = draft.header.time;
    let is_elsewhere = |session: &&Session| {
        draft.header.origin != Origin::Command && session.place != draft.place.id()
    };
    let session = session.filter(is_elsewhere);
    let home = session.map(|session| writer.place(session.place)).transpose()?.flatten();
    let (Some(session), Some(home)) = (session, home) else {
        return observe(writer, redactor, &draft.place, time);
    };
    let is_resumed = matches!(draft.body, Body::SessionStarted(_));
    let there = if is_resumed || draft.place.shares_repository(&home.evidence) {
        Some(observe(writer, redactor, &draft.place, time)?)
    } else {
        writer.place(draft.place.id())?
    };
    Ok(there.filter(|there| there.project == home.project).unwrap_or_else(|| {
        // HEAD and branch were read in another repository.
        if draft.header.origin == Origin::Hook {
            draft.header.head.clone_from(&session.head);
        }
        if let Body::TurnEnded(turn) = &mut draft.body {
            turn.branch = None;
        }
        home
    }))
}

/// Returns the log's record of a place. If the place, its remote or its root commit is new to the
/// log, a `PlaceObserved` event is appended first.
pub fn observe(
    writer: &Writer,
    redactor: &Redactor,
    place: &Place,
    time: Time,
) -> Result<KnownPlace> {
    let id = place.id();
    let mut evidence = place.clone();
    // A repair may have lost the evidence and kept the place.
    match writer.place(id)?.filter(|known| known.evidence != Place::default()) {
        Some(known) => {
            let is_new = |seen: &Option<String>, stored| seen.is_some() && seen != stored;
            let stored = &known.evidence;
            let remote = place.remote.as_deref().map(|remote| redactor.text(remote).into_owned());
            if !is_new(&remote, &stored.remote) && !is_new(&place.root_commit, &stored.root_commit)
            {
                return Ok(known);
            }
            evidence.remote = evidence.remote.or(known.evidence.remote);
            evidence.root_commit = evidence.root_commit.or(known.evidence.root_commit);
        }
        None if evidence.remote.is_none() && evidence.repository.is_some() => {
            evidence.remote =
                Checkout::discover(Path::new(&place.path)).and_then(|git| git.remote());
        }
        None => {}
    }
    let draft =
        redactor.draft(Draft::own(None, time, place.clone(), Body::PlaceObserved(evidence)))?;
    writer.insert(&draft.amend(|draft| Ok(draft.into_event(id, 1)?))?)?;
    writer.place(id)?.ok_or_else(|| {
        Error::new("a place is missing from the index").hint("run `hookctl reindex`")
    })
}
