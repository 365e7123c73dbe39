//! After `forget`, regenerates the exported files from what is left of the log.

use std::fs;
use std::path::Path;

use super::folder::Folder;
use super::{Exporter, ctx, oldest_first};
use crate::event::PlaceId;
use crate::exchange::formats::ctx as format;
use crate::exchange::formats::delta::{self, DeltaId};
use crate::exchange::ledger::ExportTarget;
use crate::project::Context;
use crate::store::{Forgotten, Session, Store};
use crate::util::{IoContext, Result, STDERR_ONLY, Time, files, text_file};

/// Rewrites every export that the ledger knows. Warns of each file that may still hold the
/// forgotten text, such as one that a person has edited.
pub fn rewrite_generated(context: &Context, store: &Store) -> Result<()> {
    let memory = context.paths.memory();
    if !context.paths.ledger().exists() && !memory.exists() {
        return Ok(());
    }
    let exporter = Exporter::new(context, store, super::LOCK_TIMEOUT)?;
    let places: Vec<_> = store.all_places()?.iter().map(|known| known.id).collect();
    let forgotten = store.forgotten()?;
    exporter.ledger.transaction(|| {
        // The ledger may have been deleted since these were written.
        let entries = files::if_present(fs::read_dir(&memory)).cannot("read", &memory)?;
for entry in entries.into_iter().flatten() {
            let path =
                entry.and_then(|entry| entry.path().canonicalize()).cannot("read", &memory)?;
            exporter.ledger.entries_of_target(&ExportTarget { is_folder: path.is_dir(), path, is_kept: true })?;
        }
        let mut failure = Ok(());
        for target in exporter.ledger.targets()?.iter().filter(|target| target.path.exists()) {
            let rewrite =
                Rewrite { exporter: &exporter, target, places: &places, forgotten: &forgotten };
            let left = match if target.is_folder { rewrite.folder() } else { rewrite.file() } {
                Ok(left) => left,
                // A copy made with `--out` is the user's, and a problem with it must not fail
                // `forget`.
                Err(error) if !target.is_kept => {
                    vec![format!("{} ({error})", target.path.display())]
                }
                Err(error) => {
                    failure = failure.and(Err(error));
                    continue;
                }
            };
            for left in left {
                tracing::warn!(target: STDERR_ONLY, "{left} is yours, and was left as it is; it may still hold the text");
            }
        }
        failure
    })
}

/// The rewrite of one target. `folder` and `file` return the names of what they left alone.
struct Rewrite<'a> {
    exporter: &'a Exporter<'a>,
    target: &'a ExportTarget,
    places: &'a [PlaceId],
    forgotten: &'a Forgotten,
}

impl Rewrite<'_> {
    /// A copy made with `--out` is a snapshot that may have been shared, so a session in it is
    /// rewritten only if something in that session was forgotten.
    fn needs_rewrite(&self, session: &Session, file: &Path, text: impl FnOnce() -> String) -> bool {
        self.target.is_kept || self.is_covered(session, file) || self.forgotten.is_in(&text())
    }

    /// Whether a `forget` order covers the session as it was when `file` was written.
    fn is_covered(&self, session: &Session, file: &Path) -> bool {
        let written = file.metadata().and_then(|file| file.modified()).map(Time::from);
        // If no prompt is left, the file predates the `forget`, whatever its date says.
        let written = written.ok().filter(|_| session.prompts > 0).unwrap_or(Time::MIN_UTC);
        self.forgotten.covers(session, written)
    }

    fn announce(&self) {
        if !self.target.is_kept {
            let path = self.target.path.display();
            tracing::warn!(target: STDERR_ONLY, "what held the text in {path} is written again from the log");
        }
    }

    fn folder(&self) -> Result<Vec<String>> {
        let Self { exporter, target, places, forgotten } = *self;
        let mut folder = Folder::open(exporter, target)?;
        folder.sync_ledger()?;
        let (mut sessions, mut is_changed) = (Vec::new(), target.is_kept);
        for id in folder.entries.newest(usize::MAX)? {
            let file = folder.file(DeltaId(id));
            let text = || text_file::read(&file).unwrap_or_default();
            let owner = folder.entries.session_of(id)?;
            let session = exporter.session(owner.as_deref())?;
            match (owner, session) {
                (_, Some(session)) if !self.needs_rewrite(&session, &file, text) => continue,
                (_, Some(session)) if session.prompts > 0 => sessions.push(session),
                (Some(owner), session) if session.is_some() || target.is_kept => {
                    folder.remove(DeltaId(id), &owner)?;
                }
                // Someone else's delta, or the only record of a session that the log has lost.
                _ => {
                    if forgotten.is_in(&text()) {
                        folder.outcome.spared.push(file.display().to_string());
                    }
                    continue;
                }
            }
            is_changed = true;
        }
        if !is_changed {
            return Ok(folder.outcome.spared);
        }
        self.announce();
        folder.write(&oldest_first(sessions), places, None)?;
        let outcome = folder.close()?;
        for path in [&target.path.join(delta::FOLDER), &target.path] {
            remove_temporary_files(path)?;
            // This fails unless the folder is empty.
            if target.is_kept {
                let _ = fs::remove_dir(path);
            }
        }
        Ok(outcome.spared)
    }

    /// Rewrites a session-ctx file. A session that was forgotten entirely stays as an empty row.
    fn file(&self) -> Result<Vec<String>> {
        let Self { exporter, target, places, forgotten } = *self;
        let (path, text) = (&target.path, text_file::read(&target.path).ok());
        let reading = text.as_deref().map(format::read);
        let Some(reading) = reading.filter(|reading| reading.first_error().is_none()) else {
            return Ok(vec![path.display().to_string()]);
        };
        let mut file = ctx::CtxFile::open(exporter, target, reading.value.version)?;
        let mut due = exporter.store.newest_sessions(None, usize::MAX, |it| file.holds(it))?;
        let others = (due.len() < reading.value.sessions.len())
            .then(|| format!("part of {}", path.display()));
        due.retain(|session| self.needs_rewrite(session, path, || file.text_of(session)));
        if !target.is_kept && due.is_empty() && !forgotten.is_in(&text.unwrap_or_default()) {
            return Ok(Vec::new());
        }
        self.announce();
        let is_whole = target.is_kept || due.iter().any(|session| self.is_covered(session, path));
        file.update(&oldest_first(due), places)?;
        file.erase_unused(|text| is_whole || forgotten.is_in(text));
        Ok(file.save("")?.spared.into_iter().chain(others).collect())
    }
}

fn remove_temporary_files(folder: &Path) -> Result<()> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_ours = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"session"))
    };
    paths
        .filter(|path| is_ours(path) && files::is_abandoned(path))
        .try_for_each(|path| fs::remove_file(&path).cannot("remove", &path))
}
