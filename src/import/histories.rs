//! Imports documents that sum sessions up: deltas, session-ctx, and ginko's logs and handoffs.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::slice;

use super::ImportFormat;
use crate::event::{Author, Body, EventId, Kind, Note, NoteKind};
use crate::exchange::export;
use crate::exchange::formats::delta::{self, Delta, DeltaId};
use crate::exchange::formats::history::{ImportedSession, NoteOutcome};
use crate::exchange::formats::{Reading, ctx, ginko};
use crate::project::CurrentProject;
use crate::record::Importer;
use crate::store::{Filter, Session};
use crate::util::{IoContext, Result, Time, text_file};

pub const DELTAS: ImportFormat = ImportFormat {
    name: "session delta",
    recognises: |source| delta::recognises(&source.text),
    import: deltas,
};

pub const SESSION_CTX: ImportFormat = ImportFormat {
    name: "session-ctx file",
    recognises: |source| ctx::recognises(&source.text),
    import: |importer, paths| each(importer, paths, ctx::read, |ctx| ctx.histories()),
};

pub const GINKO_LOGS: ImportFormat = ImportFormat {
    name: "ginko log",
    recognises: |source| ginko::recognises_log(&source.text),
    import: |importer, paths| each(importer, paths, ginko::read_log, |history| vec![history]),
};

pub const GINKO_HANDOFFS: ImportFormat = ImportFormat {
    name: "ginko handoff",
    recognises: |source| ginko::recognises_handoff(&source.text),
    import: |importer, paths| each(importer, paths, ginko::read_handoff, |history| vec![history]),
};

/// For each session, the ids of its events according to the last file that holds it.
type Listings = BTreeMap<String, (ImportedSession, HashSet<EventId>)>;

fn deltas(importer: &mut Importer, paths: &[PathBuf]) -> Result<()> {
    let read = |path: &PathBuf| {
        text_file::read(path).ok().and_then(|text| delta::read(&text).value.continuation_of)
    };
    let continued: HashSet<_> = paths.iter().filter_map(read).collect();
    each(importer, paths, delta::read, |delta| vec![delta.history(continued.contains(&delta.id))])
}

/// Parses each file with `read`, and imports the sessions that `histories` finds in it.
fn each<T>(
    importer: &mut Importer,
    paths: &[PathBuf],
    read: fn(&str) -> Reading<T>,
    histories: impl Fn(T) -> Vec<ImportedSession>,
) -> Result<()> {
    let here = CurrentProject::current(importer.context, importer.store)?;
    let mut listings = Listings::new();
    for path in paths {
        let load = |text: String| Ok((read(&text).accept(path)?, modified(path)?));
        match text_file::read(path).and_then(load) {
            Ok((document, time)) => {
                for history in histories(document) {
                    add(importer, &here, history, time, &mut listings)?;
                }
            }
            Err(error) => importer.tally.failed(error),
        }
    }
    close_unlisted(importer, &here, listings)
}

fn modified(path: &Path) -> Result<Time> {
    Ok(path.metadata().and_then(|file| file.modified()).cannot("read", path)?.into())
}

/// Imports one session. `fallback` is the time to use where the document gives none.
fn add(
    importer: &mut Importer,
    here: &CurrentProject,
    mut history: ImportedSession,
    fallback: Time,
    listings: &mut Listings,
) -> Result<()> {
    let original = history.seal.as_ref().map(|seal| importer.store.session(seal.owner()));
    if let Some(original) = original.transpose()?.flatten() {
        // This is our own export of a session in the log, so import only what a person added.
        let is_intact = history.seal.as_ref().is_some_and(|seal| seal.is_intact);
        let known =
            if is_intact { HashSet::new() } else { exported_texts(importer, here, &original)? };
        history.items.retain(|item| !is_intact && !known.contains(&item.note.text));
        if history.items.is_empty() {
            importer.tally.count(false);
            return Ok(());
        }
    }
    let drafts = history.drafts(&here.location.place, fallback);
    let ids = drafts.iter().map(|draft| draft.header.id).collect();
    drafts.into_iter().try_for_each(|draft| importer.add(draft))?;
    if history.lists_every_next_step {
        let ImportedSession { format, identity, seal, end, .. } = history;
        let history = ImportedSession {
            format,
            identity,
            seal,
            end: end.or(Some(fallback)),
            ..ImportedSession::default()
        };
        listings.insert(history.session_id(), (history, ids));
    }
    Ok(())
}

/// Resolves the next steps that an earlier import brought, and the file no longer lists.
fn close_unlisted(
    importer: &mut Importer,
    here: &CurrentProject,
    listings: Listings,
) -> Result<()> {
    importer.flush()?;
    for (session, (history, listed)) in listings {
        let notes = Filter { kinds: vec![Kind::NoteAdded], ..Filter::session(&session) };
        for event in importer.store.list(&notes)? {
            let is_step =
                |note: &Note| note.kind == NoteKind::Next && note.author == Author::Imported;
            if !listed.contains(&event.header.id)
                && matches!(event.body(), Some(Body::NoteAdded(note)) if is_step(&note))
            {
                let time = history.end.unwrap_or_default().max(event.header.time);
                let (id, place) = (event.header.id, &here.location.place);
                importer.add(history.resolution(id, NoteOutcome::Resolved, time, place))?;
            }
        }
    }
    Ok(())
}

/// The text of every item that an export of this session could hold, including finished ones.
fn exported_texts(
    importer: &Importer,
    here: &CurrentProject,
    session: &Session,
) -> Result<HashSet<String>> {
    let mut texts = HashSet::new();
    let (context, sessions) = (importer.context, slice::from_ref(session));
    export::each_record(context, importer.store, sessions, &here.places, |mut record| {
        texts.extend(record.recap.tasks.iter().map(|task| record.line(&task.subject)));
        record.notes.iter_mut().for_each(|(_, resolution)| *resolution = None);
        let sessions = vec![ctx::CtxSession::of(&record, ctx::CtxLayout::V1)];
        let mut histories = ctx::Ctx { sessions, ..ctx::Ctx::default() }.histories();
        histories.push(Delta::of(&record, DeltaId::default()).history(false));
        texts.extend(
            histories.into_iter().flat_map(|history| history.items).map(|item| item.note.text),
        );
        Ok(true)
    })?;
    Ok(texts)
}
