//! A memory folder: which delta is whose, its index, and what may be overwritten.

use std::fs;
use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use super::{ExportOutcome, Exporter};
use crate::exchange::formats::delta::index::{self, DeltaIndex, DeltaStatus, IndexEntry};
use crate::exchange::formats::delta::{self, Delta, DeltaId};
use crate::exchange::formats::seal::{self, Seal};
use crate::exchange::ledger::{ExportTarget, TargetEntries};
use crate::store::Session;
use crate::sys;
use crate::util::error::{IoContext, Result};
use crate::util::files::{self, Care};
use crate::util::{text_file, time};

/// A session with no end and no event for this long is taken to be over.
const IDLE: TimeDelta = TimeDelta::hours(24);

pub struct Folder<'a> {
    pub exporter: &'a Exporter<'a>,
    pub entries_of_target: TargetEntries<'a>,
    pub outcome: ExportOutcome,
    /// Every id from the first up to the second is taken.
    taken: (i64, i64),
}

impl<'a> Folder<'a> {
    pub fn open(exporter: &'a Exporter<'a>, target: &ExportTarget) -> Result<Self> {
        let outcome = ExportOutcome { path: target.path.clone(), ..ExportOutcome::default() };
        let mut folder = Self {
            exporter,
            entries_of_target: exporter.ledger.entries_of_target(target)?,
            outcome,
            taken: (0, 0),
        };
        if folder.entries_of_target.is_new {
            folder.take_stock()?;
        }
        Ok(folder)
    }

    pub fn file(&self, id: DeltaId) -> PathBuf {
        self.outcome.path.join(delta::FOLDER).join(id.file_name())
    }

    /// Brings the ledger in step with the files. One of ours that it does not know keeps its id.
    pub fn take_stock(&mut self) -> Result<()> {
        let path = self.outcome.path.join(delta::FOLDER);
        let entries = files::if_present(fs::read_dir(&path)).cannot("read", &path)?;
        for entry in entries.into_iter().flatten() {
            let name = entry.cannot("read", &path)?.file_name();
            let Some(id) = name.to_str().and_then(DeltaId::of_file) else { continue };
            if self.entries_of_target.session_of(id.0)?.is_some() {
                continue;
            }
            let owner =
                seal_of(&self.file(id)).map(|seal| self.exporter.store.session(seal.owner()));
            let owner = owner.transpose()?.flatten().map(|session| session.id);
            self.entries_of_target.put(id.0, owner.as_deref(), None)?;
            owner.map_or(Ok(()), |owner| self.exporter.ledger.give_id(id.0, &owner))?;
        }
        for id in self.entries_of_target.newest(usize::MAX)? {
            if !text_file::is_present(&self.file(DeltaId(id))) {
                self.entries_of_target.remove(id)?;
            }
        }
        Ok(())
    }

    /// The session's id: its starting minute, or the next that is free. Once given, it changes
    /// only in a folder where someone else's file has that name.
    pub fn name(&mut self, session: &Session) -> Result<DeltaId> {
        let ledger = &self.exporter.ledger;
        if let Some(id) = self.entries_of_target.id_of(&session.id)? {
            return Ok(DeltaId(id));
        }
        let fits = |id: i64| {
            let file = self.file(DeltaId(id));
            !text_file::is_present(&file)
                || seal_of(&file).is_some_and(|seal| seal.is_of(&session.id))
        };
        let id = match ledger.id_of(&session.id)?.filter(|&id| fits(id)) {
            Some(id) => id,
            None => {
                let start = DeltaId::at(session.first).0;
                let is_known = (self.taken.0..self.taken.1).contains(&start);
                let first_free = ledger.free_id(if is_known { self.taken.1 } else { start })?;
                let mut id = first_free;
                while !fits(id) {
                    id = ledger.free_id(id + 1)?;
                }
                ledger.give_id(id, &session.id)?;
                self.taken = (start, first_free);
                id
            }
        };
        self.entries_of_target.put(id, Some(&session.id), None)?;
        Ok(DeltaId(id))
    }

    /// Writes a file, or removes it, unless a person made or changed it. Says whether it did.
    pub fn put(&mut self, path: &Path, owner: &str, text: Option<&str>) -> Result<bool> {
        let old = text_file::is_present(path).then(|| text_file::read(path).unwrap_or_default());
        if old.as_deref() == text {
            return Ok(false);
        }
        // A power cut can leave one of ours empty.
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
        for id in self.entries_of_target.newest(index::REACH)?.into_iter().map(DeltaId) {
            let path = self.file(id);
            if !text_file::is_present(&path) {
                self.entries_of_target.remove(id.0)?;
                continue;
            }
            let read = text_file::read(&path).map(|text| delta::read(&text));
            match read.ok().filter(|reading| reading.first_serious().is_none()) {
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
        let index = DeltaIndex {
            entries,
            total: self.entries_of_target.count()?,
            oldest: self.entries_of_target.oldest()?.map(DeltaId),
        };
        let text = (index.total > 0).then(|| index.write());
        self.put(&self.outcome.path.join(index::FILE), index::OWNER, text.as_deref())?;
        Ok(self.outcome)
    }

    /// What the index quotes of a delta that a person has had a hand in.
    fn redacted(&self, mut delta: Delta) -> Delta {
        if !delta.seal.as_ref().is_some_and(|seal| seal.is_intact) {
            let lists =
                [&mut delta.topics, &mut delta.artifacts, &mut delta.decisions, &mut delta.files];
            for text in
                lists.into_iter().flatten().chain([&mut delta.summary, &mut delta.primary_topic])
            {
                *text = self.exporter.context.redactor.text(text).into_owned();
            }
        }
        delta
    }

    fn status(&self, id: DeltaId) -> Result<DeltaStatus> {
        let session =
            self.entries_of_target.session_of(id.0)?.map(|id| self.exporter.store.session(&id));
        Ok(match session.transpose()?.flatten().filter(|session| session.ended.is_none()) {
            None => DeltaStatus::Complete,
            Some(open)
                if time::now() - open.last < IDLE && open.pid.is_none_or(sys::process_exists) =>
            {
                DeltaStatus::Active
            }
            Some(_) => DeltaStatus::Unfinished,
        })
    }
}

fn seal_of(path: &Path) -> Option<Seal> {
    seal::find(&text_file::read(path).ok()?)
}
