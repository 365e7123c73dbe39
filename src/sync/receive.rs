//! Takes in the segments that are new on the remote, and notes which of our events it has.

use super::SyncJob;
use super::remote::{BRANCH, Branch, Key, MANIFEST, Manifest, Progress, RemoteFile, segment};
use crate::event::{EventId, Kind};
use crate::exchange::formats::events;
use crate::record::Importer;
use crate::util::error::Result;
use crate::util::text::count;

/// Many small segments share a transaction, but no more ids than this wait in memory.
const UNSETTLED: usize = 4096;

/// A commit, and the files on it that are still to be read.
type News = (String, Vec<RemoteFile>);

impl SyncJob<'_> {
    /// Returns the branch, ready for a commit on the tip that the progress now names.
    pub(super) fn receive(&mut self) -> Result<Branch> {
        let open = || Branch::open(&self.context.paths, &self.state.remote);
        let mut branch = open()?;
        let Some(tip) = branch.remote_tip()? else {
            if std::mem::take(&mut self.state.progress).tip.is_some() {
                tracing::warn!("the remote has lost its branch {BRANCH}; sending all again");
            }
            return Ok(branch);
        };
        let mut news = None;
        if let Some(known) = &self.state.progress.tip {
            news = additions(&branch, known, tip);
            if news.is_none() {
                drop(branch);
                branch = open()?;
            }
        }
        let (tip, mut files) = match news {
            Some(news) => news,
            None => self.start_over(&branch)?,
        };
        self.check_key()?;
        files.retain(|file| segment::is_named(&file.path));
        files.sort_by(|a, b| segment::order(&a.path).cmp(segment::order(&b.path)));
        self.take_in(&branch, &files)?;
        if self.state.progress.tip.as_ref() != Some(&tip) && !self.request.dry_run {
            if self.is_announced {
                branch.save_outline(&tip)?;
            }
            self.state.progress.tip = Some(tip);
            self.save()?;
        }
        Ok(branch)
    }

    fn start_over(&mut self, branch: &Branch) -> Result<News> {
        let tip = branch.fetch()?;
        let (manifests, files): (Vec<_>, _) =
            branch.changes(None, &tip)?.into_iter().partition(|file| file.path == MANIFEST);
        let mut bytes = None;
        branch.read(&manifests, |_, content| {
            bytes = content.ok();
            Ok(())
        })?;
        let manifest = Some(Manifest::parse(bytes.as_deref())?);
        self.state.progress = Progress { manifest, ..Progress::default() };
        Ok((tip, files))
    }

    fn check_key(&mut self) -> Result<()> {
        // A key is only ever made for a new branch: here a missing file is a mistake.
        if self.key.is_none() {
            self.key = self.state.key.as_deref().map(Key::load).transpose()?;
        }
        let manifest = self.state.progress.manifest.as_ref();
        manifest.map_or(Ok(()), |manifest| manifest.admit(self.key.as_ref()))
    }

    fn take_in(&mut self, branch: &Branch, files: &[RemoteFile]) -> Result<()> {
        let mut importer = Importer::new(self.context, self.store, self.request.progress.clone());
        let mut ids = Vec::new();
        branch.read(files, |file, content| {
            match content.and_then(|bytes| segment::open(&bytes, self.key.as_ref())) {
                Ok(lines) => self.take_lines(&mut importer, &file.path, &lines, &mut ids)?,
                Err(fault) => {
                    tracing::warn!("segment {} is damaged and skipped: {fault}", file.path);
                    self.report.damaged += 1;
                }
            }
            if ids.len() < UNSETTLED { Ok(()) } else { self.settle(&mut importer, &mut ids) }
        })?;
        self.settle(&mut importer, &mut ids)?;
        self.report.received += importer.tally.added;
        Ok(())
    }

    fn take_lines(
        &mut self,
        importer: &mut Importer,
        path: &str,
        lines: &[u8],
        ids: &mut Vec<EventId>,
    ) -> Result<()> {
        let (mut broken, mut first_fault) = (0, None);
        for line in events::read(lines)? {
            match line? {
                (number, Err(fault)) => {
                    broken += 1;
                    first_fault.get_or_insert_with(|| format!("line {number}: {fault}"));
                }
                (_, Ok(event)) => {
                    self.request.progress.inc(1);
                    ids.push(event.header.id);
                    if self.store.has(event.header.id)? {
                        continue;
                    }
                    if self.request.dry_run {
                        self.report.received += 1;
                        continue;
                    }
                    self.arrived.extend((event.kind == Kind::PlaceObserved).then_some(event.place));
                    importer.add_event(event)?;
                }
            }
        }
        if let Some(fault) = first_fault {
            let broken = count(broken, "broken line");
            tracing::warn!("segment {path} is damaged: {broken} skipped ({fault})");
            self.report.damaged += 1;
        }
        Ok(())
    }

    /// What the remote holds need not go there, whoever recorded it.
    fn settle(&mut self, importer: &mut Importer, ids: &mut Vec<EventId>) -> Result<()> {
        importer.flush()?;
        for id in ids.drain(..) {
            if let Some(seq) = self.store.seq_of(id)? {
                self.state.progress.settled.insert(seq..=seq);
            }
        }
        Ok(())
    }
}

/// What was added since `known`. `None` if more than that happened: if a segment was changed or
/// removed, the remote may lack events that we thought it had.
fn additions(branch: &Branch, known: &str, tip: String) -> Option<News> {
    let fetched = branch.restore(known).and_then(|()| {
        if tip == known {
            return Ok((tip, Vec::new()));
        }
        let tip = branch.fetch()?;
        let files = branch.changes(Some(known), &tip)?;
        Ok((tip, files))
    });
    let is_rewritten = |file: &&RemoteFile| {
        !file.is_new && (file.path == MANIFEST || segment::is_named(&file.path))
    };
    let why = match fetched {
        Ok(news) => match news.1.iter().find(is_rewritten) {
            Some(file) => format!("{} was changed or removed on the remote", file.path),
            None => return Some(news),
        },
        Err(error) => format!("cannot go on from the last sync ({})", error.message),
    };
    tracing::warn!("{why}; reading the whole remote");
    None
}
