//! The write path. A hook is a new process each time, and SQLite's defaults are wrong for that.

use std::cell::{Cell, RefCell};
use std::fs;
use std::ops::Deref;
use std::time::{Duration, Instant};

use rusqlite::{Transaction, TransactionBehavior, params};

use super::forget::Order;
use super::repair::highwater::Highwater;
use super::{Store, lock, wal_of};
use crate::event::{Event, Lane, Seq};
use crate::redact::Redacted;
use crate::util::error::Result;

/// A lone process rereads the whole WAL when it opens, so the WAL is kept short.
const CHECKPOINT_BYTES: u64 = 256 * 1024;

pub const WAL_PRAGMAS: &str =
    "PRAGMA synchronous=NORMAL; PRAGMA wal_autocheckpoint=0; PRAGMA journal_size_limit=0";

/// How long work in batches lets go of the lock: longer than a hook sleeps between two tries.
pub const BATCH_PAUSE: Duration = Duration::from_millis(6);

/// The store, while its write lock is held and a transaction is open.
pub struct Writer<'a> {
    pub(super) store: &'a Store,
    /// The orders to forget, once an insert has needed them.
    pub(super) orders: RefCell<Option<Vec<Order>>>,
    /// The highest number that was ever given out.
    given: Cell<Seq>,
}

impl Deref for Writer<'_> {
    type Target = Store;
    fn deref(&self) -> &Store {
        self.store
    }
}

impl Store {
    /// Keeps more of the indexes in memory, for a process that will write many events.
    pub fn enlarge_page_cache(&self) {
        if let Err(error) = self.db.execute_batch("PRAGMA cache_size=-24000") {
            tracing::debug!("the page cache stays small: {error}");
        }
    }

    /// Runs `job` in one transaction. Hooks wait while it runs, so long work comes in batches.
    pub fn write<T>(&self, job: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        let end = Instant::now() + self.lock_timeout;
        let lock = lock::acquire(&self.paths, end)?;
        let wal = fs::metadata(wal_of(&self.paths.database()));
        // A rollback journal keeps SQLite's default, as with less a power cut could damage it.
        if wal.is_ok() {
            self.db.execute_batch(WAL_PRAGMAS)?;
        }
        // Before the insert, which then starts the WAL afresh. PASSIVE never waits for a reader.
        if wal.is_ok_and(|file| file.len() > CHECKPOINT_BYTES) {
            self.db.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))?;
        }
        self.db.busy_timeout(end.saturating_duration_since(Instant::now()))?;
        let begun = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate);
        self.db.busy_timeout(self.lock_timeout)?;
        let transaction = begun?;
        let (noted, last) = (Highwater::read(&lock.file), self.last_seq()?);
        let given = last.max(noted.stored).max(noted.lost);
        let writer = Writer { store: self, orders: RefCell::default(), given: given.into() };
        let mut mark = Highwater { stored: last, ..noted };
        if last < noted.stored {
            mark.untold += writer.recover(last + 1..=noted.stored)?;
            (mark.stored, mark.lost) = (self.last_seq()?, given);
        }
        let value = job(&writer)?;
        transaction.commit()?;
        if writer.given.get() > given {
            mark.stored = writer.given.get();
        }
        if mark != noted {
            mark.write(&lock.file);
        }
        Ok(value)
    }
}

impl Writer<'_> {
    /// Appends an event, whatever its own `seq` says. `None` if the log has its id already.
    /// What was forgotten is left out of it, and if it is an order to forget, that is carried out.
    pub fn insert(&self, event: &Redacted<Event>) -> Result<Option<Seq>> {
        let left = self.without_forgotten(event)?;
        let event = left.as_ref().unwrap_or(event);
        let (header, seq) = (&event.header, self.given.get() + 1);
        let added = self
            .db
            .prepare_cached("INSERT OR IGNORE INTO events VALUES(?,?,?,?,?,?,?,?,?,?,?,?,?,?)")?
            .execute(params![
                seq,
                header.id,
                header.time.timestamp_micros(),
                event.kind.name(),
                event.lane,
                header.host,
                header.origin,
                event.place,
                header.session_id,
                header.agent_id,
                header.prompt_id,
                header.head,
                event.cycle,
                header.fingerprint,
            ])?;
        if added == 0 {
            return Ok(None);
        }
        self.given.set(seq);
        if let Some(data) = &event.data {
            self.db.prepare_cached("INSERT INTO texts VALUES(?,?)")?.execute((seq, data.get()))?;
        }
        self.derive_from(event, seq)?;
        if let Some(order) = Order::of(event) {
            self.take_order(order)?;
        } else if event.lane == Lane::Place {
            self.follow_places()?;
        }
        Ok(Some(seq))
    }

    /// Brings the derived tables in step with one more event.
    pub(super) fn derive_from(&self, event: &Event, seq: Seq) -> Result<()> {
        self.update_session(event, seq)?;
        self.update_places(event)
    }
}
