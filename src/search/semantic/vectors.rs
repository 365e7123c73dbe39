//! The embeddings made so far: a file in the cache for each model, with no text in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OptionalExtension};

use crate::config::Paths;
use crate::event::{EventId, Lane, Seq};
use crate::store::{DerivedLock, Filter, Store};
use crate::util::{Error, IoContext, Result, files};

/// Raised whenever the schema or the way that passages are cut changes.
const FORMAT: u32 = 1;
const SCHEMA: &str = "
    PRAGMA page_size=16384;
    PRAGMA synchronous=OFF;
    PRAGMA secure_delete=ON;
    CREATE TABLE IF NOT EXISTS vectors(seq INTEGER PRIMARY KEY, passages BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS anchor(only INTEGER PRIMARY KEY, seq INT, id BLOB);";
const LOCK_TIMEOUT: Duration = Duration::from_secs(30);

/// An embedding quantised to one byte per dimension, which is precise enough for ranking.
pub struct Vector(Vec<u8>);

impl Vector {
    pub fn new(numbers: &[f32]) -> Self {
        let peak = numbers.iter().fold(f32::MIN_POSITIVE, |peak, number| number.abs().max(peak));
        let byte = |number: &f32| ((number / peak * 127.0).round() as i8).cast_unsigned();
        Self(numbers.iter().map(byte).collect())
    }

    /// The cosine with the nearest of some vectors laid end to end; 0 if there are none.
    fn similarity(&self, passages: &[u8]) -> f32 {
        let dot = |one: &[u8], other: &[u8]| {
            let signed = |byte: &u8| i64::from(byte.cast_signed());
            one.iter().zip(other).map(|(a, b)| signed(a) * signed(b)).sum::<i64>() as f32
        };
        let own = dot(&self.0, &self.0);
        let cosine = |other| dot(&self.0, other) / (own * dot(other, other)).sqrt().max(1.0);
        passages.chunks_exact(self.0.len().max(1)).map(cosine).fold(0.0, f32::max)
    }
}

/// An event, and how near it is.
type Score = (Seq, f32);

pub struct Vectors {
    db: Connection,
    path: PathBuf,
    _lock: DerivedLock,
}

impl Vectors {
    pub fn open(paths: &Paths, store: &Store, model: &str) -> Result<Self> {
        let _lock = DerivedLock::shared(paths)?;
        files::create_private_dir(&paths.cache()).cannot("create", &paths.cache())?;
        let path = paths.cache().join(format!("vectors-{FORMAT}-{model}.db"));
        let connect = || files::private_file().open(&path).map(|_| connect(&path));
        let mut connected = connect().cannot("create", &path)?;
        if let Err(cause) = &connected
            && is_damage(cause)
        {
            tracing::warn!("embedding afresh, as {} is damaged: {cause}", path.display());
            files::if_present(fs::remove_file(&path)).cannot("remove", &path)?;
            connected = connect().cannot("create", &path)?;
        }
        let (db, anchor) = connected.map_err(|cause| database_error(&path, cause))?;
        let vectors = Self { db, path, _lock };
        vectors.drop_stale(store, anchor)?;
        Ok(vectors)
    }

    /// Deletes the vectors if they are stale. The anchor is the log's last event at the previous
    /// search. If it is gone, the log was replaced and its numbers mean other events. If text was
    /// erased since, its vectors must go too.
    fn drop_stale(&self, store: &Store, anchor: Option<(Seq, EventId)>) -> Result<()> {
        let id_of = |seq| Ok::<_, Error>(store.event(seq)?.map(|event| event.header.id));
        let last = store.last_seq()?;
        if let Some((seq, id)) = anchor {
            let erasures =
                Filter { lanes: vec![Lane::Upkeep], after: Some(seq), ..Filter::default() };
            if id_of(seq)? != Some(id) || !store.find(&erasures)?.is_empty() {
                tracing::warn!(
                    "embedding afresh, as the log was replaced or text was erased from it"
                );
                self.checked(self.db.execute("DELETE FROM vectors", []))?;
            } else if seq == last {
                return Ok(());
            }
        }
        self.checked(self.db.execute("REPLACE INTO anchor VALUES(1,?,?)", (last, id_of(last)?)))?;
        Ok(())
    }

    /// How near each of these events is to `target`, and those that have no vectors yet.
    pub fn similarities(&self, seqs: &[Seq], target: &Vector) -> Result<(Vec<Score>, Vec<Seq>)> {
        let _reading = self.checked(self.db.unchecked_transaction())?;
        let sql = "SELECT passages FROM vectors WHERE seq=?";
        let mut query = self.checked(self.db.prepare_cached(sql))?;
        let (mut scores, mut missing) = (Vec::new(), Vec::new());
        for &seq in seqs {
            let row =
                query.query_row([seq], |row| Ok(target.similarity(row.get_ref(0)?.as_blob()?)));
            match self.checked(row.optional())? {
                Some(similarity) => scores.push((seq, similarity)),
                None => missing.push(seq),
            }
        }
        Ok((scores, missing))
    }

    /// Commits, so that the work outlives an interruption.
    pub fn add(&self, events: &[(Seq, Vec<Vector>)]) -> Result<()> {
        let transaction = self.checked(self.db.unchecked_transaction())?;
        for (seq, passages) in events {
            let bytes: Vec<u8> = passages.iter().flat_map(|vector| &vector.0).copied().collect();
            self.checked(transaction.execute("REPLACE INTO vectors VALUES(?,?)", (seq, bytes)))?;
        }
        self.checked(transaction.commit())
    }

    fn checked<T>(&self, outcome: rusqlite::Result<T>) -> Result<T> {
        outcome.map_err(|cause| database_error(&self.path, cause))
    }
}

fn connect(path: &Path) -> rusqlite::Result<(Connection, Option<(Seq, EventId)>)> {
    let db = Connection::open(path)?;
    db.busy_timeout(LOCK_TIMEOUT)?;
    db.execute_batch(SCHEMA)?;
    let anchor = db.query_row("SELECT seq,id FROM anchor", [], |row| row.try_into()).optional()?;
    Ok((db, anchor))
}

fn is_damage(cause: &rusqlite::Error) -> bool {
    matches!(cause.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

fn database_error(path: &Path, cause: rusqlite::Error) -> Error {
    let is_damaged = is_damage(&cause);
    let error = Error::from(cause).in_file(path);
    if is_damaged { error.hint("run `hookctl reindex`") } else { error }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_keep_the_cosine_and_the_nearest_passage_counts() {
        let target = Vector::new(&[3.0, -4.0]);
        let passages = [[-3.0, 4.0], [0.04, -0.03]].map(|each| Vector::new(&each).0).concat();
        assert!((target.similarity(&passages) - 0.96).abs() < 0.005);
        assert_eq!(target.similarity(&[]), 0.0);
        assert_eq!(target.similarity(&Vector::new(&[0.0, 0.0]).0), 0.0);
    }
}
