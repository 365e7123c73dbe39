//! Writing events. Each hook is a new process, so SQLite is tuned for a short life: see "The write
//! path" in docs/architecture.md.

use std::cell::{Cell, RefCell};
use std::fs;
use std::ops::Deref;
use std::time::{Duration, Instant};

use rusqlite::{Transaction, TransactionBehavior, params};

use super::forget::Order;
use super::repair::highwater::{Highwater, LatestTime};
use super::{Store, lock, wal_of};
use crate::event::{Event, Kind, Lane, Seq};
use crate::redact::Redacted;
use crate::util::Result;

/// A WAL larger than this is checkpointed. It is kept short because the first process to open the
/// database reads the whole WAL.
const CHECKPOINT_BYTES: u64 = 256 * 1024;

/// Settings for writing in WAL mode: no fsync on commit, and no automatic checkpoint.
pub const WAL_PRAGMAS: &str =
    "PRAGMA synchronous=NORMAL; PRAGMA wal_autocheckpoint=0; PRAGMA journal_size_limit=0";

/// How long to release the write lock between batches. It is longer than a hook sleeps between two
/// attempts, so a waiting hook gets its turn.
pub const BATCH_PAUSE: Duration = Duration::from_millis(6);

/// The store, while its write lock is held and a transaction is open.
pub struct Writer<'a> {
    pub(super) store: &'a Store,
    /// The forget orders, loaded when an insert first needs them.
    pub(super) orders: RefCell<Option<Vec<Order>>>,
    /// The highest event number ever assigned, including those of lost events.
    highest_seq: Cell<Seq>,
    /// See [`LatestTime`].
    pub(super) latest_time: Cell<i64>,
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
        let lock = lock::acquire(&self.paths, self.lock_timeout)?;
        let wal = fs::metadata(wal_of(&self.paths.database()));
        // Without a WAL, SQLite's default syncing stays: with less, a power cut could corrupt the
        // database.
        if wal.is_ok() {
            self.db.execute_batch(WAL_PRAGMAS)?;
        }
        // Checkpoint first, so that the insert restarts the WAL. PASSIVE never waits for a reader.
        if wal.is_ok_and(|file| file.len() > CHECKPOINT_BYTES) {
            self.db.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))?;
        }
        self.db.busy_timeout(end.saturating_duration_since(Instant::now()))?;
        let begun = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate);
        self.db.busy_timeout(self.lock_timeout)?;
        let transaction = begun?;
        let (noted, last) = (Highwater::read(&lock.file), self.last_seq()?);
        let highest_seq = last.max(noted.stored).max(noted.lost);
        self.reset_clock();
        let latest_time = LatestTime::read(&lock.file, last).unwrap_or_else(|| {
            // This fails if a derived table is missing, and `job` may be about to rebuild it.
            let each = self.latest_times(&Lane::ALL).unwrap_or_default();
            each.into_iter().map(|(_, time)| time).max().unwrap_or_default()
        });
        let (orders, latest_time) = (RefCell::default(), latest_time.into());
        let writer = Writer { store: self, orders, highest_seq: highest_seq.into(), latest_time };
        let mut mark = Highwater { stored: last, ..noted };
        if last < noted.stored {
            mark.unreported += writer.recover(last + 1..=noted.stored)?;
            (mark.stored, mark.lost) = (self.last_seq()?, highest_seq);
        }
        let value = job(&writer)?;
        transaction.commit()?;
        if writer.highest_seq.get() > highest_seq {
            mark.stored = writer.highest_seq.get();
            LatestTime { micros: writer.latest_time.get(), newest: mark.stored }.write(&lock.file);
        }
        if mark != noted {
            mark.write(&lock.file);
        }
        Ok(value)
    }
}

impl Writer<'_> {
    /// Appends an event and returns its new number; its own `seq` is ignored. `None` if the log
    /// already has its id. Forgotten text is removed from the event first. If the event is itself a
    /// forget order, the order is carried out.
    pub fn insert(&self, event: &Redacted<Event>) -> Result<Option<Seq>> {
        let left = self.without_forgotten(event)?;
        let event = left.as_ref().unwrap_or(event);
        let (header, seq) = (&event.header, self.highest_seq.get() + 1);
        let sql = "INSERT OR IGNORE INTO events VALUES(?,?,?,?,?,?,?,?,?,?,?,?,?,?)";
        let added = self.db.prepare_cached(sql)?.execute(params![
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
        self.highest_seq.set(seq);
        self.latest_time.set(self.latest_time.get().max(header.time.timestamp_micros()));
        if let Some(data) = &event.data {
            self.db.prepare_cached("INSERT INTO texts VALUES(?,?)")?.execute((seq, data.get()))?;
        }
        self.derive_from(event, seq)?;
        self.erase_if_blocked(event)?;
        if let Some(order) = Order::of(event) {
            self.execute_if_new(order)?;
        } else if event.lane == Lane::Place {
            self.apply_orders_to_new_places()?;
        }
        Ok(Some(seq))
    }

    /// Updates the derived tables with one more event.
    pub(super) fn derive_from(&self, event: &Event, seq: Seq) -> Result<()> {
        if event.kind == Kind::ClockSetBack {
            self.reset_clock();
        }
        self.update_session(event, seq)?;
        self.update_places(event)
    }
}
