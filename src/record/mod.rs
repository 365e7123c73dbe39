//! Turns a draft into a stored event. Its place, thread, links and cycle are worked out from the
//! log.

mod delegation;
mod exclusion;
mod gaps;
mod hook_event;
mod importer;
mod lineage;
mod link;
mod paths;
mod pending;
mod placing;
mod tally;
mod thread;

use std::path::PathBuf;

pub use exclusion::is_excluded;
pub use gaps::{Gap, nothing_is_recorded};
pub use hook_event::{Outcome, Recording, hook_event, lost_call};
pub use importer::Importer;
pub use link::link_project;
pub use pending::read_spool;
use placing::observe;
pub use tally::Tally;
pub use thread::repeats_spooled;

use crate::event::{Body, Draft, Event, Identity, Lane, Notice, Origin, Raw};
use crate::project::Context;
use crate::redact::{Redacted, Redactor};
use crate::store::{KnownPlace, Session, Store, Writer, spool};
use crate::util::{Error, Result, Time};

/// How many spooled events one transaction takes in: few enough for a hook to afford.
const SPOOL_BATCH: usize = 200;

/// The result of appending a draft.
pub enum Recorded {
    Added(Box<Event>),
    /// The log has this event already.
    Duplicate,
}

/// Takes in one batch from the spool, then records the draft. Returns `None`, without recording the
/// draft, if older events still wait in the spool.
pub fn append_after_spool(
    context: &Context,
    store: &Store,
    draft: Redacted<Draft>,
) -> Result<Option<Recorded>> {
    let (taken, recorded) = store.write(|writer| {
        let (taken, is_empty) = take_spooled(context, writer)?;
        Ok((taken, is_empty.then(|| append(writer, &context.redactor, draft)).transpose()?))
    })?;
    spool::remove(&context.paths, &taken);
    Ok(recorded)
}

/// Runs `job` in a transaction that has first taken in the whole spool.
pub fn after_spool(
    context: &Context,
    store: &Store,
    job: impl FnOnce(&Writer) -> Result<()>,
) -> Result<()> {
    let taken = store.write(|writer| {
        let waiting = spool::waiting(&context.paths);
        append_spooled(context, writer, &waiting)?;
        job(writer).map(|()| waiting)
    })?;
    spool::remove(&context.paths, &taken);
    Ok(())
}

/// Records an event that a hookctl command made, such as a note.
pub fn append_own(context: &Context, store: &Store, draft: Draft) -> Result<Event> {
    if is_excluded(context, &draft, &[]) {
        return Err(Error::new("the config excludes this project, so nothing is recorded for it")
            .hint(format!("see [exclude] in {}", context.paths.config.display())));
    }
    let draft = context.redactor.draft(draft)?;
    match store.write(|writer| append(writer, &context.redactor, draft))? {
        Recorded::Added(event) => Ok(*event),
        Recorded::Duplicate => Err(Error::new("that is in the log already")),
    }
}

/// Records an operation on the log itself, such as a prune, under the place `home`.
pub fn upkeep(
    writer: &Writer,
    redactor: &Redactor,
    home: &KnownPlace,
    time: Time,
    body: Body,
) -> Result<()> {
    let key = format!("{} {} {}", home.id, time.timestamp_micros(), body.data()?);
    let identity = Identity { host: "hookctl", session_id: None, agent_id: None, key: Some(&key) };
    let draft =
        Draft::new(identity, Origin::Command, time, home.evidence.clone(), body, Raw::new());
    let event = redactor.draft(draft)?.amend(|draft| Ok(draft.into_event(home.id, home.cycle)?))?;
    writer.insert(&event).map(drop)
}

/// Opens the store for a command, and takes in whatever waits in the spool.
pub fn open_store(context: &Context) -> Result<Store> {
    let store = context.open_store()?;
    catch_up(context, &store);
    Ok(store)
}

/// For a reader that stays open: takes in the spool, or warns that it could not.
pub fn catch_up(context: &Context, store: &Store) {
    if let Err(error) = store.recover_dropped() {
        tracing::warn!("the newest events may be missing: {error}");
    }
    if let Err(error) = drain_spool(context, store) {
        tracing::warn!("some events still wait in the spool: {error}");
    }
}

/// Moves every event that waits in the spool into the store.
pub fn drain_spool(context: &Context, store: &Store) -> Result<()> {
    // Counted beforehand, so that files that cannot be removed are not taken in for ever.
    for _ in 0..spool::waiting(&context.paths).len().div_ceil(SPOOL_BATCH) {
        let (taken, _) = store.write(|writer| take_spooled(context, writer))?;
        spool::remove(&context.paths, &taken);
    }
    Ok(())
}

/// Appends one batch from the spool. Returns its files, which the caller removes after the commit,
/// and whether the batch was the last.
fn take_spooled(context: &Context, writer: &Writer) -> Result<(Vec<PathBuf>, bool)> {
    let mut waiting = spool::waiting(&context.paths);
    let is_all = waiting.len() <= SPOOL_BATCH;
    waiting.truncate(SPOOL_BATCH);
    append_spooled(context, writer, &waiting)?;
    Ok((waiting, is_all))
}

fn append_spooled(context: &Context, writer: &Writer, files: &[PathBuf]) -> Result<()> {
    for file in files {
        if let Some(draft) = spool::read(file, &context.redactor)? {
            append(writer, &context.redactor, draft)?;
        }
    }
    Ok(())
}

/// Appends a draft inside a transaction that the caller holds.
pub fn append(writer: &Writer, redactor: &Redactor, draft: Redacted<Draft>) -> Result<Recorded> {
    let draft = draft
        .amend(|mut draft| thread::attribute_compaction(writer, &mut draft).map(|()| draft))?;
    let session = draft
        .header
        .session_id
        .as_deref()
        .map(|id| writer.stored_session(id))
        .transpose()?
        .flatten();
    let has_imports = session.as_ref().is_some_and(|known| known.imported);
    if thread::repeats(writer, &draft)? || (has_imports && thread::was_imported(writer, &draft)?) {
        return Ok(Recorded::Duplicate);
    }
    let event = draft.amend(|draft| complete(writer, redactor, draft, session))?;
    Ok(match writer.insert(&event)? {
        Some(seq) => Recorded::Added(Box::new(Event { seq, ..Event::clone(&event) })),
        None => Recorded::Duplicate,
    })
}

/// Fills in what depends on the log: the place, relative paths, links, the prompt id and the cycle.
fn complete(
    writer: &Writer,
    redactor: &Redactor,
    mut draft: Draft,
    session: Option<Session>,
) -> Result<Event> {
    let place = placing::place(writer, redactor, &mut draft, session.as_ref())?;
    let time = draft.header.time;
    if let Some(step) =
        writer.clock_step_before(time).filter(|_| draft.header.origin != Origin::Import)
    {
        writer.clock_stepped_to(time);
        upkeep(writer, redactor, &place, time, Body::ClockSetBack(step))?;
    }
    paths::make_relative(&mut draft.body, &place.evidence.path);
    paths::set_aside_hosts_files(&mut draft.body);
    lineage::link(writer, &mut draft, &place)?;
    delegation::name_task(writer, &mut draft)?;
    if let (Body::PromptSubmitted(sent), Some(session)) = (&mut draft.body, &session)
        && draft.header.origin == Origin::Hook
        && session.is_scheduled(&sent.prompt)
    {
        let text = std::mem::take(&mut sent.prompt);
        draft.body = Body::NoticeReceived(Notice { text, ..Notice::default() });
    }
    name_turn(writer, &mut draft, session)?;
    let begins_cycle = draft.body.lane(draft.header.agent_id.is_none()) == Lane::Cycle;
    let cycle = match draft.cycle {
        Some(logged) => logged,
        None => cycle_before(writer, &draft, &place)?.saturating_add(begins_cycle.into()),
    };
    if begins_cycle && let Body::CompactionDetected(compaction) = &mut draft.body {
        compaction.cycle = Some(cycle);
    }
    let mut event = draft.into_event(place.id, cycle)?;
    writer.spare_from_earlier_orders(&mut event)?;
    Ok(event)
}

/// Gives the draft a prompt id if the host sent none: its own, or that of the turn that is going on.
fn name_turn(store: &Store, draft: &mut Draft, session: Option<Session>) -> Result<()> {
    let time = draft.header.time;
    if draft.header.prompt_id.is_none() {
        draft.header.prompt_id = match draft.body {
            Body::PromptSubmitted(_) => Some(draft.header.id.as_prompt_id()),
            _ => match session {
                Some(known) if known.last <= time => known.prompt_id,
                Some(known)
                    if store.locate(known.last, known.last_at.seq)?.corrected_time() <= time =>
                {
                    known.prompt_id
                }
                _ => None,
            },
        };
    }
    Ok(())
}

/// The project's cycle just before this event. For an imported event, that is the cycle at the
/// event's own time rather than the current one.
fn cycle_before(store: &Store, draft: &Draft, place: &KnownPlace) -> Result<u32> {
    match draft.header.origin {
        Origin::Import if store.has_compacted_since(place.project, draft.header.time)? => {
            Ok(1 + store.compactions_until(place.project, draft.header.time)?)
        }
        _ => Ok(place.cycle),
    }
}
