//! The full-text index: which events hold which terms, without text or positions. It is a separate
//! file that readers update, so it does not slow recording.

use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OptionalExtension};

use super::document;
use crate::config::Paths;
use crate::event::{Event, EventId, Lane, PlaceId, Seq};
use crate::store::{DerivedLock, Lock, Store, lock_file};
use crate::sys;
use crate::util::{Error, ErrorKind, IoContext, Result, STDERR_ONLY, Time, files, progress};

/// Raised whenever the schema or the way that terms are made changes.
const FORMAT: u32 = 1;
const SCHEMA: &str = "
    PRAGMA auto_vacuum=FULL;
    BEGIN;
    CREATE VIRTUAL TABLE terms USING fts5(
        body, content='', detail=none, columnsize=0, tokenize=\"ascii tokenchars '_'\");
    CREATE TABLE blocks(block INTEGER PRIMARY KEY, earliest INT, latest INT);
    CREATE TABLE cursor(seq INT, id BLOB, begun_at INT);";
/// Imports add events out of time order, so the index keeps the time range of each block of this
/// many events.
const BLOCK: Seq = 256;
const BATCH: u32 = 500;
/// Work is committed this often, so that an interrupted build is not lost.
const BATCHES_PER_COMMIT: usize = 40;
/// Long enough for another search to build the index of a very large log.
const LOCK_TIMEOUT: Duration = Duration::from_secs(600);

pub struct SearchIndex {
    db: Connection,
    /// The newest event in it.
    pub last: Seq,
}

pub enum IndexError {
    /// The index is damaged or out of date, for the given reason.
    NeedsRebuild(String),
    Index(rusqlite::Error),
    Other(Error),
}

impl From<rusqlite::Error> for IndexError {
    fn from(cause: rusqlite::Error) -> Self {
        use ErrorCode::*;
        match cause.sqlite_error_code() {
            None | Some(DatabaseCorrupt | NotADatabase | Unknown | ConstraintViolation) => {
                Self::NeedsRebuild(format!("it is damaged ({cause})"))
            }
            _ => Self::Index(cause),
        }
    }
}

impl From<Error> for IndexError {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

/// Runs `job` on an index that holds the newest event, one process at a time.
pub fn with<T>(
    paths: &Paths,
    store: &Store,
    job: impl Fn(&SearchIndex) -> Result<T, IndexError>,
) -> Result<T> {
    let _derived = DerivedLock::shared(paths)?;
    let scratch = (!sys::is_writable(&paths.data)).then(tempfile::tempdir).transpose()?;
    if scratch.is_some() {
        tracing::warn!(target: STDERR_ONLY, "the data folder is read-only, so each search builds its index afresh");
    }
    let folder = scratch.as_ref().map_or(paths.cache(), |scratch| scratch.path().join("cache"));
    let path = folder.join("search.db");
    files::create_private_dir(&folder).cannot("create", &folder)?;
    let _lock = lock(&path.with_extension("lock"))?;
    let attempt = || job(&SearchIndex::open(&path, store)?);
    let outcome = match attempt() {
        Err(IndexError::NeedsRebuild(why)) => {
            tracing::warn!("rebuilding the search index: {why}");
            for file in [&path.with_extension("db-journal"), &path] {
                files::if_present(fs::remove_file(file)).cannot("remove", file)?;
            }
            attempt()
        }
        outcome => outcome,
    };
    outcome.map_err(|error| match error {
        IndexError::NeedsRebuild(why) => {
            Error::new(why).in_file(&path).hint("run `hookctl reindex`")
        }
        IndexError::Index(cause) => Error::from(cause).in_file(&path),
        IndexError::Other(error) => error,
    })
}

fn lock(path: &Path) -> Result<Lock> {
    match lock_file(path, Instant::now() + Duration::from_secs(3)) {
        Err(error) if error.kind == ErrorKind::Busy => {
            tracing::warn!(target: STDERR_ONLY, "waiting for another hookctl to finish with the search index");
            lock_file(path, Instant::now() + LOCK_TIMEOUT)
        }
        taken => taken,
    }
}

impl SearchIndex {
    fn open(path: &Path, store: &Store) -> Result<Self, IndexError> {
        files::private_file().open(path).cannot("create", path)?;
        let db = Connection::open(path)?;
        // The journal guards against a killed process; after a power cut the index can be rebuilt.
        db.execute_batch("PRAGMA synchronous=OFF")?;
        let newest = store.last_seq()?;
        match db.query_row("PRAGMA user_version", [], |row| row.get(0))? {
            FORMAT => {}
            0 => db.execute_batch(&format!(
                "{SCHEMA} INSERT INTO cursor VALUES(0,NULL,{newest}); \
                 PRAGMA user_version={FORMAT}; COMMIT"
            ))?,
            _ => return Err(IndexError::NeedsRebuild("another version of hookctl made it".into())),
        }
        let (last, id, begun_at): (Seq, Option<EventId>, Seq) =
            db.query_row("SELECT seq,id,begun_at FROM cursor", [], |row| row.try_into())?;
        if store.event(last)?.map(|event| event.header.id) != id {
            return Err(IndexError::NeedsRebuild("the log was replaced".into()));
        }
        let mut index = Self { db, last };
        if last < newest {
            index.catch_up(store, newest, begun_at)?;
        }
        Ok(index)
    }

    fn catch_up(&mut self, store: &Store, newest: Seq, begun_at: Seq) -> Result<(), IndexError> {
        let start = self.last;
        let bar = progress::bar("Indexing events", (newest - start).unsigned_abs());
        while self.last < newest {
            let transaction = self.db.unchecked_transaction()?;
            for _ in 0..BATCHES_PER_COMMIT {
                let events = store.events_after(self.last, BATCH)?;
                let Some(last) = events.last() else { break };
                if events.iter().any(|event| event.lane == Lane::Upkeep && event.seq > begun_at) {
                    return Err(IndexError::NeedsRebuild("text was erased from the log".into()));
                }
                self.add(store, &events)?;
                self.db.execute("UPDATE cursor SET seq=?,id=?", (last.seq, last.header.id))?;
                self.last = last.seq;
                bar.set_position((self.last - start).unsigned_abs());
            }
            transaction.commit()?;
        }
        // Optimise only when the index has doubled, which amortises the cost.
        if newest - start > start {
            self.db.execute("INSERT INTO terms(terms) VALUES('optimize')", [])?;
        }
        Ok(())
    }

    fn add(&self, store: &Store, events: &[Event]) -> Result<(), IndexError> {
        let mut insert = self.db.prepare_cached("INSERT INTO terms(rowid,body) VALUES(?,?)")?;
        for event in events.iter().filter(|event| event.lane != Lane::Place) {
            insert.execute((event.seq, document::terms(store, event)?))?;
        }
        let mut widen = self.db.prepare_cached(
            "INSERT INTO blocks VALUES(?1,?2,?3) ON CONFLICT DO UPDATE \
             SET earliest=min(earliest,?2),latest=max(latest,?3)",
        )?;
        for block in events.chunk_by(|one, next| one.seq / BLOCK == next.seq / BLOCK) {
            let times = || block.iter().map(|event| event.header.time.timestamp_micros());
            widen.execute((block[0].seq / BLOCK, times().min(), times().max()))?;
        }
        Ok(())
    }

    /// The events among `seqs` that fit an FTS5 expression, the last stored first.
    pub fn newest(
        &self,
        expression: &str,
        seqs: &RangeInclusive<Seq>,
        limit: usize,
    ) -> Result<Vec<Seq>, IndexError> {
        let mut query = self.db.prepare_cached(
            "SELECT rowid FROM terms(?) WHERE rowid BETWEEN ? AND ? ORDER BY rowid DESC",
        )?;
        let found = query.query_map((expression, seqs.start(), seqs.end()), |row| row.get(0))?;
        Ok(found.take(limit).collect::<Result<_, _>>()?)
    }

    /// A range of event numbers that includes every event in the period, and possibly others.
    pub fn during(
        &self,
        since: Option<Time>,
        until: Option<Time>,
    ) -> Result<RangeInclusive<Seq>, IndexError> {
        if since.or(until).is_none() {
            return Ok(1..=self.last);
        }
        let times = [since.unwrap_or(Time::MIN_UTC), until.unwrap_or(Time::MAX_UTC)];
        let sql = "SELECT min(block),max(block) FROM blocks WHERE latest>=? AND earliest<=? \
                   HAVING count(*)";
        let blocks: Option<(Seq, Seq)> = self
            .db
            .query_row(sql, times.map(|time| time.timestamp_micros()), |row| row.try_into())
            .optional()?;
        Ok(blocks.map_or(0..=0, |(first, last)| first * BLOCK..=(last + 1) * BLOCK - 1))
    }
}

/// An expression for the events that have any of these terms.
pub fn any_of(terms: impl IntoIterator<Item = String>) -> String {
    let terms: Vec<_> = terms.into_iter().map(|term| format!("\"{term}\"")).collect();
    if terms.is_empty() { "\"none_\"".into() } else { format!("({})", terms.join(" OR ")) }
}

/// The numbers of a file's edits in these places, the last stored first.
pub fn edits_of(paths: &Paths, store: &Store, places: &[PlaceId], file: &str) -> Result<Vec<Seq>> {
    with_facet(paths, store, places, &document::file(file))
}

/// The numbers of the commands that made a commit.
pub fn commits_of(paths: &Paths, store: &Store, places: &[PlaceId], sha: &str) -> Result<Vec<Seq>> {
    with_facet(paths, store, places, &document::commit(sha))
}

fn with_facet(paths: &Paths, store: &Store, places: &[PlaceId], facet: &str) -> Result<Vec<Seq>> {
    let expression = format!("{facet} AND {}", any_of(places.iter().copied().map(document::place)));
    with(paths, store, |index| index.newest(&expression, &(1..=index.last), usize::MAX))
}
