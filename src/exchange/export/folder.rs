//! A folder of deltas: assigns their ids, writes the index, and protects files that people edited.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use super::{ExportOutcome, Exporter};
use crate::exchange::formats::delta::index::{self, DeltaIndex, DeltaStatus, IndexEntry};
use crate::exchange::formats::delta::{self, Delta, DeltaId};
use crate::exchange::formats::seal::{self, Seal};
use crate::exchange::ledger::{ExportTarget, TargetEntries};
use crate::store::Session;
use crate::sys;
use crate::util::{Care, IoContext, Result, files, text_file, time};

/// A session with no end and no event for this long is taken to be over.
const MAX_IDLE: TimeDelta = TimeDelta::hours(24);

/// A folder of deltas that is being updated. [`Folder::close`] writes its index.
pub struct Folder<'a> {
    pub exporter: &'a Exporter<'a>,
    pub entries: TargetEntries<'a>,
    pub outcome: ExportOutcome,
    /// A run of ids known to be taken, which the search for a free id can skip.
    taken: Range<i64>,
}

impl<'a> Folder<'a> {
    pub fn open(exporter: &'a Exporter<'a>, target: &ExportTarget) -> Result<Self> {
        let outcome = ExportOutcome { path: target.path.clone(), ..ExportOutcome::default() };
        let entries = exporter.ledger.entries_of_target(target)?;
        let mut folder = Self { exporter, entries, outcome, taken: 0..0 };
        if folder.entries.is_new {
            folder.sync_ledger()?;
        }
        Ok(folder)
    }

    pub fn file(&self, id: DeltaId) -> PathBuf {
        self.outcome.path.join(delta::FOLDER).join(id.file_name())
    }

    /// Makes the ledger match the files on disk. A delta that hookctl wrote keeps its id, even if
    /// the ledger had lost it.
    pub fn sync_ledger(&mut self) -> Result<()> {
        let path = self.outcome.path.join(delta::FOLDER);
        let entries = files::if_present(fs::read_dir(&path)).cannot("read", &path)?;
        for entry in entries.into_iter().flatten() {
            let name = entry.cannot("read", &path)?.file_name();
            let Some(id) = name.to_str().and_then(DeltaId::of_file) else { continue };
            if self.entries.session_of(id.0)?.is_some() {
                continue;
            }
            let seal = seal_of(&self.file(id));
            let owner = self.exporter.session(seal.as_ref().map(Seal::owner))?.map(|it| it.id);
            self.entries.put(id.0, owner.as_deref(), None)?;
            owner.map_or(Ok(()), |owner| self.exporter.ledger.assign_id(id.0, &owner))?;
        }
        for id in self.entries.newest(usize::MAX)? {
            if !text_file::is_present(&self.file(DeltaId(id))) {
                self.entries.remove(id)?;
            }
        }
        Ok(())
    }

    /// The session's id: its starting minute, or the next that is free. Once given, it changes
    /// only in a folder where someone else's file has that name.
    pub fn assign_id(&mut self, session: &Session) -> Result<DeltaId> {
        let ledger = &self.exporter.ledger;
        if let Some(id) = self.entries.id_of(&session.id)? {
            return Ok(DeltaId(id));
        }
        let is_usable = |id: i64| {
            let file = self.file(DeltaId(id));
            !text_file::is_present(&file)
                || seal_of(&file).is_some_and(|seal| seal.is_of(&session.id))
        };
        let id = match ledger.id_of(&session.id)?.filter(|&id| is_usable(id)) {
            Some(id) => id,
            None => {
                let start = DeltaId::at(session.first).0;
                let from = if self.taken.contains(&start) { self.taken.end } else { start };
                let first_free = ledger.free_id(from)?;
                let mut id = first_free;
                while !is_usable(id) {
                    id = ledger.free_id(id + 1)?;
                }
                ledger.assign_id(id, &session.id)?;
                self.taken = start..first_free;
                id
            }
        };
        self.entries.put(id, Some(&session.id), None)?;
        Ok(DeltaId(id))
    }

    /// Writes a file, or removes it if `text` is `None`, unless a person made or changed it.
    /// Returns whether the file changed.
    pub fn put(&mut self, path: &Path, owner: &str, text: Option<&str>) -> Result<bool> {
        let old = text_file::is_present(path).then(|| text_file::read(path).unwrap_or_default());
        if old.as_deref() == text {
            return Ok(false);
        }
        // A power cut can leave a generated file empty, so an empty file may be replaced.
        let is_empty = path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() == 0);
        let is_ours = |old: &String| {
            is_empty || seal::find(old).is_some_and(|seal| seal.is_intact && seal.is_of(owner))
        };
        if !old.as_ref().is_none_or(is_ours) {
            self.outcome.spared.push(path.display().to_string());
            return Ok(false);
        }
        match text {
            Some(text) => files::replace(path, text, Care::Export).cannot("write", path)?,
            None => fs::remove_file(path).cannot("remove", path)?,
        }
        Ok(true)
    }

    /// Writes the index from the newest deltas, whoever wrote them.
    pub fn close(mut self) -> Result<ExportOutcome> {
        let mut entries = Vec::new();
        for id in self.entries.newest(index::MAX_SESSIONS)?.into_iter().map(DeltaId) {
            let path = self.file(id);
            if !text_file::is_present(&path) {
                self.entries.remove(id.0)?;
                continue;
            }
            let read = text_file::read(&path).map(|text| delta::read(&text));
            match read.ok().filter(|reading| reading.first_error().is_none()) {
                Some(reading) => entries.push(IndexEntry {
                    delta: self.redacted(Delta { id, ..reading.value }),
                    status: self.status(id)?,
                }),
                None => tracing::warn!(
                    "the index leaves out {}; `hookctl validate` says what is wrong with it",
                    path.display()
                ),
            }
        }
        let (total, oldest) = (self.entries.count()?, self.entries.oldest()?.map(DeltaId));
        let index = DeltaIndex { entries, total, oldest };
        let text = (index.total > 0).then(|| index.write());
        self.put(&self.outcome.path.join(index::FILE), index::OWNER, text.as_deref())?;
        Ok(self.outcome)
    }

    /// Redacts the fields that the index quotes, if a person wrote or edited the delta.
    fn redacted(&self, mut delta: Delta) -> Delta {
        if !delta.seal.as_ref().is_some_and(|seal| seal.is_intact) {
            let lists =
                [&mut delta.topics, &mut delta.artifacts, &mut delta.decisions, &mut delta.files];
            let texts = [&mut delta.summary, &mut delta.primary_topic];
            for text in lists.into_iter().flatten().chain(texts) {
                *text = self.exporter.context.redactor.text(text).into_owned();
            }
        }
        delta
    }

    fn status(&self, id: DeltaId) -> Result<DeltaStatus> {
        let session = self.exporter.session(self.entries.session_of(id.0)?.as_deref())?;
        let Some(open) = session.filter(|session| session.ended.is_none()) else {
            return Ok(DeltaStatus::Complete);
        };
        let is_active =
            time::now() - open.last < MAX_IDLE && open.pid.is_none_or(sys::process_exists);
        Ok(if is_active { DeltaStatus::Active } else { DeltaStatus::Unfinished })
    }
}

fn seal_of(path: &Path) -> Option<Seal> {
    seal::find(&text_file::read(path).ok()?)
}
