//! Reads what is new in a session's transcripts, and appends what the hooks missed. Hooks call
//! this at quiet moments, so the work of one call is bounded, and the rest waits for the next.

mod cursor;

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};

use super::matching;
use super::merge::Merge;
use super::pairing::MatchKey;
use super::places::TranscriptPlaces;
use crate::event::{Body, Kind, PlaceId, Seq, StartSource};
use crate::host::{Host, Opening, ReadFrom, TranscriptSpec};
use crate::project::Context;
use crate::record::Importer;
use crate::store::{Cache, Session, Store};
use crate::sys;
use crate::util::{IoContext, Result, Time, files, text};
use cursor::{Cursor, Part, Source};

/// How long one call goes on reading. An unoptimised build is many times slower.
const TIME_LIMIT: Duration = Duration::from_millis(if cfg!(debug_assertions) { 4000 } else { 120 });
/// A larger backlog would slow very many turns, so it is read only when the host is busy anyway.
const MAX_EAGER_BACKLOG: u64 = 64 << 20;
/// How many of a project's newest sessions a start looks at.
const RECENT_SESSIONS: usize = 4;
/// How many recorded events may wait for their rows once all has been read. Some never get one.
const MAX_UNMATCHED: usize = 32;

/// What is saved for a session between calls. It holds no text.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    path: Option<PathBuf>,
    /// By file name, which stays the same when the host moves the file.
    cursors: BTreeMap<String, Cursor>,
    /// The session's events up to this one have been looked at.
    seen: Seq,
    /// Those of them that a row may yet turn out to repeat.
    unmatched: Vec<Seq>,
    forked_at: Option<Time>,
}

/// One hook call's reading of transcripts. A failure is only a warning, as the next call retries.
pub struct TailReader<'a> {
    context: &'a Context,
    store: &'a Store,
    deadline: Instant,
    /// The host is about to keep the user waiting in any case.
    pub has_time: bool,
}

impl<'a> TailReader<'a> {
    pub fn new(context: &'a Context, store: &'a Store) -> Self {
        Self { context, store, deadline: Instant::now() + TIME_LIMIT, has_time: false }
    }

    /// Catches up with one session. `path` is its transcript, if a payload has just named it.
    pub fn read_session(&self, id: &str, path: Option<&Path>) {
        let read = |session: Option<Session>| session.map_or(Ok(()), |it| self.read(&it, path));
        if let Err(error) = self.store.session(id).and_then(read) {
            tracing::warn!("words between the hooks may be missing for now: {error}");
        }
    }

    /// Catches up with the sessions that a start in this place may be told about: the project's
    /// newest, and recent ones that had no orderly end.
    pub fn read_recent(&self, place: PlaceId, except: Option<&str>) {
        let recent = || -> Result<Vec<Session>> {
            let Some(known) = self.store.place(place)? else { return Ok(Vec::new()) };
            let places = self.store.places_of(known.project)?;
            let is_other = |session: &Session| Some(session.id.as_str()) != except;
            self.store.newest_sessions(Some(&places), RECENT_SESSIONS, is_other)
        };
        // A store that cannot be read is reported by the briefing that follows.
        for (rank, session) in recent().unwrap_or_default().iter().enumerate() {
            if session.hooked && (rank == 0 || session.ended.is_none()) {
                self.read_session(&session.id, None);
            }
        }
    }

    fn read(&self, session: &Session, named: Option<&Path>) -> Result<()> {
        let spec = Host::named(&session.host).map(|host| &host.spec().transcripts);
        let Some(spec) = spec else { return Ok(()) };
        let name = xxhash_rust::xxh3::xxh3_128(session.id.as_bytes());
        let cache = Cache::new(&self.context.paths, "tails", format_args!("{name:032x}"));
        let mut progress = match cache.read::<Progress>() {
            // A log that is shorter than it was has been restored or repaired.
            Some(saved) if saved.seen <= self.store.last_seq()? => saved,
            _ => self.first_progress(session)?,
        };
        let is_own = |path: &&Path| path.is_absolute() && (spec.is_file_of)(path, &session.id);
        let Some(path) = named.or(progress.path.as_deref()).filter(is_own) else { return Ok(()) };
        let found = if path.exists() { Some(path.to_owned()) } else { (spec.find_moved)(path) };
        // The host writes the file late, and some sessions keep none.
        let Some(path) = found else { return Ok(()) };
        let mut has_read = false;
        for file in [path.clone()].into_iter().chain((spec.subagent_files)(&path)) {
            if Instant::now() < self.deadline {
                has_read |= self.read_file(spec, session, &file, &mut progress)?;
            }
        }
        if !has_read {
            return Ok(());
        }
        let is_behind = |cursor: &Cursor| cursor.backlog_bytes() > 0;
        if Instant::now() < self.deadline && !progress.cursors.values().any(is_behind) {
            progress.unmatched.drain(..progress.unmatched.len().saturating_sub(MAX_UNMATCHED));
        }
        progress.path = Some(path);
        cache.write(&progress, self.store, self.store.last_seq()?)
    }

    /// What the session's first event tells, for a session with nothing saved.
    fn first_progress(&self, session: &Session) -> Result<Progress> {
        let first = self.store.first_of(&session.id)?.filter(|it| it.kind == Kind::SessionStarted);
        let Some(start) = first else { return Ok(Progress::default()) };
        let is_fork = matches!(start.body(), Some(Body::SessionStarted(it)) if it.source() == StartSource::Fork);
        Ok(Progress {
            path: start.transcript_path(),
            forked_at: is_fork.then_some(start.header.time),
            ..Progress::default()
        })
    }

    /// Reads one file's new rows, if it has any, and says whether it had.
    fn read_file(
        &self,
        spec: &TranscriptSpec,
        session: &Session,
        path: &Path,
        progress: &mut Progress,
    ) -> Result<bool> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let Some(about) = files::if_present(path.symlink_metadata()).cannot("read", path)? else {
            return Ok(false);
        };
        if !about.is_file() {
            return Err(io::Error::other("it is not a plain file")).cannot("read", path);
        }
        let wants_backlog = |cursor: &Cursor| match cursor.backlog_bytes() {
            0 => false,
            bytes => self.has_time || bytes <= MAX_EAGER_BACKLOG,
        };
        let is_done = |cursor: &Cursor| cursor.is_current(&about) && !wants_backlog(cursor);
        if progress.cursors.get(&name).is_some_and(is_done) {
            return Ok(false);
        }
        let file = sys::open_plain_file(path).cannot("read", path)?;
        let mut cursor = progress.cursors.remove(&name).unwrap_or_default();
        if !cursor.fits(&file).cannot("read", path)? {
            tracing::warn!("{} was shortened or replaced, and is read again", path.display());
            (cursor, progress.seen, progress.unmatched) = Default::default();
        }
        let folder =
            self.store.place(session.place)?.map(|it| it.evidence.path).unwrap_or_default();
        let forked_at = progress.forked_at;
        let new_parser = |from: ReadFrom| {
            (spec.parser)(Opening { path, session: &session.id, folder: &folder, forked_at, from })
        };
        let source = Source { path, file: &file, new_parser: &new_parser, deadline: self.deadline };
        let backlog = cursor.backlog_bytes();
        let newest = cursor.read_tail(&source).cannot("read", path)?;
        if cursor.backlog_bytes() > backlog.max(MAX_EAGER_BACKLOG) {
            let (size, path) = (text::size(cursor.backlog_bytes()), path.display());
            tracing::warn!("{size} of {path} are read only bit by bit; `hookctl import` reads all");
        }
        self.append(session, &folder, newest, progress)?;
        if wants_backlog(&cursor) && Instant::now() < self.deadline {
            let older = cursor.read_backlog(&source).cannot("read", path)?;
            self.append(session, &folder, older, progress)?;
        }
        progress.cursors.insert(name, cursor);
        Ok(true)
    }

    /// Appends the part's events that the log lacks.
    fn append(
        &self,
        session: &Session,
        folder: &str,
        part: Part,
        progress: &mut Progress,
    ) -> Result<()> {
        if part.events.is_empty() {
            return Ok(());
        }
        let (store, redactor) = (self.store, &self.context.redactor);
        let reading = store.snapshot()?;
        let seen = store.last_seq()?;
        let mut events = store.fetch(&progress.unmatched)?;
        events.extend(store.without_keyed_calls(&session.id, progress.seen + 1..=seen)?);
        let mut events = matching::from_hooks(events);
        let written: Vec<_> =
            part.events.iter().map(|it| MatchKey::written(it, redactor)).collect();
        let mut recorded: Vec<_> =
            events.iter().map(|it| MatchKey::recorded(it, redactor)).collect();
        if part.is_cut {
            drop_later(&mut recorded, &written);
        }
        let merge = Merge::find(store, &recorded, written)?;

        let settled = part.events.iter().take(part.settled);
        let matched: HashSet<_> = settled.filter_map(|timed| merge.partner(timed.id())).collect();
        events.retain(|event| !matched.contains(&event.header.id));
        let mut importer =
            Importer::new(self.context, store, ProgressBar::hidden()).reading_in(reading);
        let mut places = TranscriptPlaces::new(self.context.machine()?);
        places.set_start(&session.id, folder.as_ref());
        for timed in part.events {
            merge.add(&mut importer, &mut places, timed)?;
        }
        importer.flush()?;
        (progress.seen, progress.unmatched) = (seen, events.iter().map(|it| it.seq).collect());
        Ok(())
    }
}

/// Leaves out the recorded events whose rows lie past the end of a part, lest they be taken for
/// earlier ones with the same words.
fn drop_later(recorded: &mut Vec<MatchKey>, written: &[MatchKey]) {
    let Some(end) = written.iter().map(|key| key.time).max() else { return };
    let turns: HashSet<_> = written.iter().filter_map(|key| key.prompt).collect();
    let is_in_turn = |key: &MatchKey| key.prompt.is_some_and(|prompt| turns.contains(&prompt));
    recorded.retain(|key| key.time <= end || is_in_turn(key));
}
