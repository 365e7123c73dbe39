//! The full-text index: which events hold which terms, without text or positions. It is a separate
//! file that readers update, so it does not slow recording.

use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OptionalExtension};

use super::document;
use crate::config::Paths;
use crate::event::{Event, EventId, Lane, Seq};
use crate::store::{DerivedLock, Lock, Store, lock_file};
use crate::sys;
use crate::util::{Error, ErrorKind, IoContext, Result, STDERR_ONLY, Time, files, progress};

/// Raised whenever the schema or the way that terms are made changes.
const FORMAT: u32 = 2;
const SCHEMA: &str = "
    PRAGMA auto_vacuum=FULL;
    BEGIN;
    CREATE VIRTUAL TABLE terms USING fts5(
        body, content='', detail=none, columnsize=0, tokenize=\"ascii tokenchars '_'\");
    CREATE TABLE blocks(block INTEGER PRIMARY KEY, earliest INT, latest INT);
    CREATE TABLE priors(page INTEGER PRIMARY KEY, bytes BLOB);
    CREATE TABLE cursor(seq INT, id BLOB, begun_at INT);";
/// Imports add events out of time order, so the index keeps the time range of each block of this
/// many events.
const BLOCK: Seq = 256;
/// A row of `priors` has a byte for each of this many events.
const PRIORS_PER_PAGE: Seq = 4000;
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
    /// Another version of hookctl made it, which is no fault.
    OtherFormat,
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
    let attempt = || {
        let index = SearchIndex::open(&path, store)?;
        // One read transaction for all lookups, rather than a lock and an unlock for each.
        let _reading = index.db.unchecked_transaction()?;
        job(&index)
    };
    let outcome = match attempt() {
        Err(error @ (IndexError::NeedsRebuild(_) | IndexError::OtherFormat)) => {
            if let IndexError::NeedsRebuild(why) = error {
                tracing::warn!("rebuilding the search index: {why}");
            }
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
        IndexError::OtherFormat => {
            Error::new("another version of hookctl is using it").in_file(&path).hint("try again")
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
            _ => return Err(IndexError::OtherFormat),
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
        let page_of = |event: &Event| event.seq / PRIORS_PER_PAGE;
        for events in events.chunk_by(|one, next| page_of(one) == page_of(next)) {
            let page = page_of(&events[0]);
            let mut priors = self.page_of_priors(page)?;
            for event in events.iter().filter(|event| event.lane != Lane::Place) {
                let (terms, prior) = document::entry(store, event)?;
                insert.execute((event.seq, terms))?;
                priors[(event.seq % PRIORS_PER_PAGE) as usize] = prior;
            }
            self.db.prepare_cached("REPLACE INTO priors VALUES(?,?)")?.execute((page, priors))?;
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

    fn page_of_priors(&self, page: Seq) -> Result<Vec<u8>, IndexError> {
        let mut query = self.db.prepare_cached("SELECT bytes FROM priors WHERE page=?")?;
        let mut bytes: Vec<u8> =
            query.query_row([page], |row| row.get(0)).optional()?.unwrap_or_default();
        bytes.resize(PRIORS_PER_PAGE as usize, 0);
        Ok(bytes)
    }

    /// The prior of each of these events, which should be in order.
    pub fn priors(&self, seqs: &[Seq]) -> Result<Vec<u8>, IndexError> {
        let mut priors = Vec::with_capacity(seqs.len());
        for seqs in seqs.chunk_by(|one, next| one / PRIORS_PER_PAGE == next / PRIORS_PER_PAGE) {
            let page = self.page_of_priors(seqs[0] / PRIORS_PER_PAGE)?;
            priors.extend(seqs.iter().map(|seq| page[seq.rem_euclid(PRIORS_PER_PAGE) as usize]));
        }
        Ok(priors)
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
