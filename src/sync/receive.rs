//! Imports the segments that are new on the remote, and notes which of our events it has.

use super::SyncJob;
use super::remote::{BRANCH, Branch, Key, MANIFEST, Manifest, Progress, RemoteFile, segment};
use crate::event::{EventId, Kind};
use crate::exchange::formats::events;
use crate::record::Importer;
use crate::util::Result;
use crate::util::text::count;

/// Received events are committed once this many ids have gathered. This lets small segments share a
/// transaction, and bounds memory.
const MAX_PENDING_IDS: usize = 4096;

/// A commit, and the files on it that are still to be read.
type UnreadFiles = (String, Vec<RemoteFile>);

impl SyncJob<'_> {
    /// Imports the remote's new events. Returns the branch, ready for a commit on `progress.tip`.
    pub(super) fn receive(&mut self) -> Result<Branch> {
        let open = || Branch::open(&self.context.paths, &self.state.remote);
        let mut branch = open()?;
        let Some(tip) = branch.remote_tip()? else {
            if std::mem::take(&mut self.state.progress).tip.is_some() {
                tracing::warn!("the remote has lost its branch {BRANCH}; sending all again");
            }
            return Ok(branch);
        };
        let mut unread = None;
        if let Some(known) = &self.state.progress.tip {
            unread = additions(&branch, known, tip);
            if unread.is_none() {
                drop(branch);
                branch = open()?;
            }
        }
        let (tip, mut files) = match unread {
            Some(unread) => unread,
            None => self.start_over(&branch)?,
        };
        self.check_key()?;
        files.retain(|file| segment::is_segment_path(&file.path));
        files.sort_by(|a, b| segment::sort_key(&a.path).cmp(segment::sort_key(&b.path)));
        self.import_segments(&branch, &files)?;
        let times = files.iter().filter_map(|file| segment::time_of(&file.path));
        let latest = &mut self.state.progress.latest_segment;
        *latest = times.map(|time| time.timestamp_micros()).fold(*latest, i64::max);
        if self.state.progress.tip.as_ref() != Some(&tip) && !self.request.dry_run {
            if self.is_announced {
                branch.save_outline(&tip)?;
            }
            self.state.progress.tip = Some(tip);
            self.save()?;
        }
        Ok(branch)
    }

    /// Resets the progress and fetches the whole branch.
    fn start_over(&mut self, branch: &Branch) -> Result<UnreadFiles> {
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
        // A key is created only for a new branch. This one exists, so a missing key file is an
        // error.
        if self.key.is_none() {
            self.key = self.state.key.as_deref().map(Key::load).transpose()?;
        }
        let manifest = self.state.progress.manifest.as_ref();
        manifest.map_or(Ok(()), |manifest| manifest.check_key(self.key.as_ref()))
    }

    fn import_segments(&mut self, branch: &Branch, files: &[RemoteFile]) -> Result<()> {
        let mut importer = Importer::new(self.context, self.store, self.request.progress.clone());
        let mut ids = Vec::new();
        branch.read(files, |file, content| {
            match content.and_then(|bytes| segment::decode(&bytes, self.key.as_ref())) {
                Ok(lines) => self.import_lines(&mut importer, &file.path, &lines, &mut ids)?,
                Err(error) => {
                    tracing::warn!("segment {} is damaged and skipped: {error}", file.path);
                    self.report.damaged += 1;
                }
            }
            if ids.len() >= MAX_PENDING_IDS {
                self.mark_received(&mut importer, &mut ids)?;
            }
            Ok(())
        })?;
        self.mark_received(&mut importer, &mut ids)?;
        self.report.received += importer.tally.added;
        Ok(())
    }

    fn import_lines(
        &mut self,
        importer: &mut Importer,
        path: &str,
        lines: &[u8],
        ids: &mut Vec<EventId>,
    ) -> Result<()> {
        let (mut broken, mut first_error) = (0, None);
        for line in events::read(lines) {
            match line? {
                (number, Err(error)) => {
                    broken += 1;
                    first_error.get_or_insert_with(|| format!("line {number}: {error}"));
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
                    if event.kind == Kind::PlaceObserved {
                        self.arrived.push(event.place);
                    }
                    importer.add_event(event)?;
                }
            }
        }
        if let Some(error) = first_error {
            let broken = count(broken, "broken line");
            tracing::warn!("segment {path} is damaged: {broken} skipped ({error})");
            self.report.damaged += 1;
        }
        Ok(())
    }

    /// Commits the imported events and marks `ids` as being on the remote, so they are never sent.
    fn mark_received(&mut self, importer: &mut Importer, ids: &mut Vec<EventId>) -> Result<()> {
        importer.flush()?;
        for id in ids.drain(..) {
            if let Some(seq) = self.store.seq_of(id)? {
                self.state.progress.settled.insert(seq..=seq);
            }
        }
        Ok(())
    }
}

/// The files added since commit `known`. `None` if the whole branch must be read again: if a
/// segment was changed or removed, the remote may lack events that we thought it had.
fn additions(branch: &Branch, known: &str, tip: String) -> Option<UnreadFiles> {
    let fetched = branch.restore(known).and_then(|()| {
        if tip == known {
            return Ok((tip, Vec::new()));
        }
        let tip = branch.fetch()?;
        let files = branch.changes(Some(known), &tip)?;
        Ok((tip, files))
    });
    let is_rewritten = |file: &&RemoteFile| {
        !file.is_new && (file.path == MANIFEST || segment::is_segment_path(&file.path))
    };
    let why = match fetched {
        Ok(unread) => match unread.1.iter().find(is_rewritten) {
            Some(file) => format!("{} was changed or removed on the remote", file.path),
            None => return Some(unread),
        },
        Err(error) => format!("cannot go on from the last sync ({})", error.message),
    };
    tracing::warn!("{why}; reading the whole remote");
    None
}
