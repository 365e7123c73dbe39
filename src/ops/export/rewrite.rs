//! After `forget`: the files that hookctl generated are made again from what is left of the log.

use std::fs;
use std::path::Path;

use super::folder::Folder;
use super::{Exporter, Outcome, ctx, oldest_first};
use crate::error::{IoContext, Result};
use crate::event::PlaceId;
use crate::formats::ctx as format;
use crate::formats::delta::{self, DeltaId};
use crate::ops::{Context, documents};
use crate::store::{Store, Target};
use crate::{diag, files};

/// Warns of each file that may still hold the text, as one that a person has edited.
pub fn rewrite_generated(context: &Context, store: &Store) -> Result<()> {
    let memory = context.paths.memory();
    if !context.paths.ledger().exists() && !memory.exists() {
        return Ok(());
    }
    let exporter = Exporter::new(context, store, super::PATIENCE)?;
    let places: Vec<_> = store.all_places()?.iter().map(|known| known.id).collect();
    exporter.ledger.alone(|| {
        // The ledger may have been deleted since these were written.
        for entry in
            files::if_present(fs::read_dir(&memory)).cannot("read", &memory)?.into_iter().flatten()
        {
            let path =
                entry.and_then(|entry| entry.path().canonicalize()).cannot("read", &memory)?;
            exporter.ledger.shelf(&Target { is_folder: path.is_dir(), path, is_kept: true })?;
        }
        let mut failure = Ok(());
        for target in exporter.ledger.targets()?.iter().filter(|target| target.path.exists()) {
            let outcome = match target.is_folder {
                true => folder(&exporter, target, &places).map(|outcome| outcome.spared),
                false => file(&exporter, target, &places),
            };
            for left in outcome.as_deref().unwrap_or_default() {
                diag::notice(format!(
                    "{left} is yours, and was left as it is; it may still hold the text"
                ));
            }
            failure = failure.and(outcome.map(drop));
        }
        failure
    })
}

fn folder(exporter: &Exporter, target: &Target, places: &[PlaceId]) -> Result<Outcome> {
    let mut folder = Folder::open(exporter, target)?;
    folder.take_stock()?;
    let mut sessions = Vec::new();
    for id in folder.shelf.newest(usize::MAX)? {
        let Some(owner) = folder.shelf.session_of(id)? else { continue };
        match exporter.store.session(&owner)? {
            Some(session) if session.prompts > 0 => sessions.push(session),
            // The log has lost it, and this copy may be all that is left.
            None if !target.is_kept => {
                folder.outcome.spared.push(folder.file(DeltaId(id)).display().to_string());
            }
            _ => folder.remove(DeltaId(id), &owner)?,
        }
    }
    folder.write(&oldest_first(sessions), places, None)?;
    let outcome = folder.close()?;
    for path in [&target.path.join(delta::FOLDER), &target.path] {
        remove_abandoned(path)?;
        // It only succeeds if nothing is left.
        let _ = target.is_kept.then(|| fs::remove_dir(path));
    }
    Ok(outcome)
}

fn remove_abandoned(folder: &Path) -> Result<()> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_ours = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"session"))
    };
    paths
        .filter(|path| is_ours(path) && files::is_abandoned(path))
        .try_for_each(|path| fs::remove_file(&path).cannot("remove", &path))
}

/// Returns what it left alone. A session that was forgotten whole stays as an empty row.
fn file(exporter: &Exporter, target: &Target, places: &[PlaceId]) -> Result<Vec<String>> {
    let reading = documents::read(&target.path).ok().map(|text| format::read(&text));
    let Some(reading) = reading.filter(|reading| reading.first_serious().is_none()) else {
        return Ok(vec![target.path.display().to_string()]);
    };
    let mut file = ctx::File::open(exporter, target, reading.value.version)?;
    let held = exporter.store.newest_sessions(None, usize::MAX, |session| file.holds(session))?;
    let others = (held.len() < reading.value.sessions.len())
        .then(|| format!("part of {}", target.path.display()));
    file.update(&oldest_first(held), places)?;
    file.erase_unused(|_| true);
    Ok(file.save("")?.spared.into_iter().chain(others).collect())
}
