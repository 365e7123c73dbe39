//! Recovers the newest events when SQLite has dropped them, as after a power cut or damage to the
//! WAL. The rest of the store is intact then, so recording continues without a repair.

use std::ops::RangeInclusive;

use super::highwater::Highwater;
use super::pages::Pages;
use super::salvage::{folder_for_copies, keep_copy};
use crate::event::{Lane, Seq};
use crate::store::forget::Order;
use crate::store::{Store, Writer, wal_of};
use crate::util::{IoContext, Result, text};

impl Store {
    /// Recovers dropped events, if there are any. Every write does this itself; a reader calls it
    /// so as not to answer without them.
    pub fn recover_dropped(&self) -> Result<()> {
        self.reset_clock();
        let noted = Highwater::peek(&self.paths).stored;
        if self.last_seq()? < noted { self.write(|_| Ok(())) } else { Ok(()) }
    }
}

impl Writer<'_> {
    /// Reads the missing events back from the WAL, and returns how many remain lost. It must run
    /// before any write overwrites the WAL.
    pub(in crate::store) fn recover(&self, missing: RangeInclusive<Seq>) -> Result<i64> {
        let (first, last) = (*missing.start(), *missing.end());
        let database = self.paths.database();
        let wal = wal_of(&database);
        let pages = Pages::of_wal(&database).cannot("read", &wal)?;
        for row in pages.numbers().flat_map(|number| pages.rows(number)) {
            if row.rowid.is_some_and(|seq| missing.contains(&seq)) {
                self.insert_raw(row)?;
            }
        }
        self.without_triggers(|| {
            let sql = "DELETE FROM events WHERE seq>=?1 AND lane!=?2 \
                AND seq NOT IN (SELECT seq FROM texts WHERE seq>=?1)";
            self.db.execute(sql, (first, Lane::Cycle))?;
            let sql = "DELETE FROM texts WHERE seq>=?1 \
                AND seq NOT IN (SELECT seq FROM events WHERE seq>=?1)";
            Ok(self.db.execute(sql, [first])?)
        })?;
        let (mut lost, mut orders) = (last - first + 1, Vec::new());
        self.each_in(missing, |event| {
            lost -= 1;
            orders.extend(Order::of(&event));
            self.derive_from(&event, event.seq)
        })?;
        orders.into_iter().try_for_each(|order| self.execute(order))?;

        let mut outcome = if lost > 0 {
            format!("lost {}, which `hookctl import` may bring back", text::count(lost, "event"))
        } else {
            "all were recovered".to_owned()
        };
        if lost > 0 && pages.numbers().next().is_some() {
            let folder = folder_for_copies(&self.paths);
            outcome += &match keep_copy(&wal, &folder) {
                Ok(()) => format!("; the WAL is kept in {}", folder.display()),
                Err(error) => format!("; {error}"),
            };
        }
        tracing::warn!("{} had dropped #{first} to #{last}: {outcome}", database.display());
        Ok(lost)
    }
}
