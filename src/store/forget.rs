//! Applies forget orders, which are `text_forgotten` events. Inserting an order erases the matching
//! text already in the log. Every later insert is checked against it too, whether the event comes
//! from a hook, an import or a sync.

use std::cell::RefMut;
use std::collections::{BTreeSet, HashSet};

use rusqlite::config::DbConfig;

use super::{Filter, Session, Store, Writer};
use crate::event::{Body, Event, ForgetOrder, Kind, Origin, PlaceId, Seq};
use crate::util::{Result, Time, time};

/// Whether anything was forgotten. It is stored as `PRAGMA application_id`, in the file header that
/// a hook reads anyway, so a store that has forgotten nothing needs no query for orders.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ForgetState {
    Nothing = 0,
    Something = 1,
    /// Erased text may still lie in free pages and other files.
    Unswept = 2,
}

/// A forget order with the time at which it was given.
pub(super) struct Order {
    time: Time,
    /// The number of its event; 0 while that is being inserted.
    seq: Seq,
    what: ForgetOrder,
    /// All places of the projects that it forgets. Looked up only when an event is old enough for
    /// the order to cover it.
    places: Option<HashSet<PlaceId>>,
}

impl Order {
    pub(super) fn of(event: &Event) -> Option<Self> {
        match (event.kind == Kind::TextForgotten).then(|| event.body())?? {
            Body::TextForgotten(what) => {
                Some(Self { time: event.header.time, seq: event.seq, what, places: None })
            }
            _ => None,
        }
    }

    /// Erases from the event whatever the order covers. Returns whether the event changed.
    fn apply(&mut self, store: &Store, event: &mut Event) -> Result<bool> {
        if self.places.is_none()
            && !self.what.place_ids.is_empty()
            && self.what.reaches(self.time, event)
        {
            self.places = Some(store.places_with(&self.what.place_ids, self.time)?);
        }
        let in_project = self.places.as_ref().is_some_and(|places| places.contains(&event.place));
        Ok(self.what.apply(self.time, event, in_project))
    }
}

/// All forget orders, for applying to text that is stored outside the log.
pub struct Forgotten(Vec<Order>);

impl Forgotten {
    /// Whether the text contains a forgotten phrase.
    pub fn is_in(&self, text: &str) -> bool {
        self.0.iter().any(|order| order.what.is_in(text))
    }

    /// Replaces each forgotten phrase in the text with a placeholder.
    pub fn mask(&self, text: &mut String) {
        self.0.iter().for_each(|order| _ = order.what.mask(text));
    }

    /// Whether the session or its project was forgotten at or after this time.
    pub fn covers(&self, session: &Session, since: Time) -> bool {
        let has_place = |order: &Order| {
            order.places.as_ref().is_some_and(|places| places.contains(&session.place))
        };
        let mut later = self.0.iter().filter(|order| order.time >= since);
        later.any(|order| order.what.session_ids.contains(&session.id) || has_place(order))
    }
}

impl Store {
    pub(super) fn forget_state(&self) -> Result<ForgetState> {
        Ok(match self.db.query_row("PRAGMA application_id", [], |row| row.get(0))? {
            0 => ForgetState::Nothing,
            1 => ForgetState::Something,
            _ => ForgetState::Unswept,
        })
    }

    pub(super) fn set_forget_state(&self, state: ForgetState) -> Result<()> {
        Ok(self.db.pragma_update(None, "application_id", state as i32)?)
    }

    /// Whether text was erased and [`Store::sweep`] has not finished since.
    pub fn has_unfinished_forget(&self) -> Result<bool> {
        Ok(self.forget_state()? == ForgetState::Unswept)
    }

    /// Whether a forget order was stored after event `seq`, or a turn withdrawn. If so, text that
    /// was read before then may have been erased, or may no longer stand.
    pub fn has_forgotten_since(&self, seq: Seq) -> Result<bool> {
        let filter = Filter { kinds: vec![Kind::TextForgotten], ..Filter::default() };
        Ok(self.forget_state()? != ForgetState::Nothing
            && self.find(&filter)?.iter().any(|&at| at > seq)
            || self.has_withdrawn_since(seq)?)
    }

    /// Loads all forget orders.
    pub fn forgotten(&self) -> Result<Forgotten> {
        let mut orders = self.orders_if_flagged()?;
        for order in orders.iter_mut().filter(|order| !order.what.place_ids.is_empty()) {
            order.places = Some(self.places_with(&order.what.place_ids, order.time)?);
        }
        Ok(Forgotten(orders))
    }

    /// Visits each event that an order given now would change, as it is now.
    pub fn each_to_forget(&self, what: &ForgetOrder, mut visit: impl FnMut(Event)) -> Result<()> {
        let mut order = Order { time: Time::MAX_UTC, seq: 0, what: what.clone(), places: None };
        self.each_covered(&mut order, |before, _| {
            visit(before);
            Ok(())
        })
    }

    /// Visits each event that the order changes, passing it as it is before and after.
    fn each_covered(
        &self,
        order: &mut Order,
        mut visit: impl FnMut(Event, Event) -> Result<()>,
    ) -> Result<()> {
        self.each_stored(|before| {
            let mut after = before.clone();
            if order.apply(self, &mut after)? { visit(before, after) } else { Ok(()) }
        })
    }

    /// The event as it would be stored if it were recorded now.
    pub(super) fn as_recorded_now(&self, mut event: Event) -> Result<Event> {
        let orders = self.orders_if_flagged()?;
        self.mark_as_following(&orders, &mut event)?;
        for mut order in orders {
            order.apply(self, &mut event)?;
        }
        Ok(event)
    }

    /// Marks an event that is being recorded here with the orders that it follows, if they would
    /// otherwise cover it.
    fn mark_as_following(&self, orders: &[Order], event: &mut Event) -> Result<()> {
        let mut followed = Vec::new();
        for order in orders {
            let is_in_doubt =
                order.what.reaches(order.time, event) || order.what.bars_import(event);
            if is_in_doubt && self.happened_after(order, event)? {
                followed.push(order.time.timestamp_micros());
            }
        }
        followed.dedup();
        Ok(event.follow_forgets(followed)?)
    }

    /// Whether an event that is being recorded here is known to have happened after a stored order.
    fn happened_after(&self, order: &Order, event: &Event) -> Result<bool> {
        let header = &event.header;
        if header.origin != Origin::Import {
            return Ok(true);
        }
        // The order's clock was fast, and has been set back since.
        let (given_by, now) = (self.locate(order.time, order.seq)?.corrected_time(), time::now());
        if now < order.time
            && (given_by..=now).contains(&header.time)
            && !order.what.bars_import(event)
        {
            let sql = "SELECT 1 FROM events WHERE session=? AND seq<?";
            if !self.db.prepare_cached(sql)?.exists((&header.session_id, order.seq))? {
                return Ok(true);
            }
        }
        // A hook reported the prompt of its turn after the order.
        let id = header.session_id.as_deref();
        if !id.map(|id| self.stored_session(id)).transpose()?.flatten().is_some_and(|it| it.hooked)
        {
            return Ok(false);
        }
        let sql =
            "SELECT 1 FROM events WHERE session=? AND seq>? AND prompt=? AND kind=? AND origin=?";
        let prompt = Kind::PromptSubmitted.name();
        let values = (id, order.seq, &header.prompt_id, prompt, Origin::Hook);
        Ok(self.db.prepare_cached(sql)?.exists(values)?)
    }

    /// Like [`Self::orders`], but skips the query if the header says that nothing was forgotten.
    fn orders_if_flagged(&self) -> Result<Vec<Order>> {
        if self.forget_state()? == ForgetState::Nothing { Ok(Vec::new()) } else { self.orders() }
    }

    /// Every order in the log, oldest first.
    pub(super) fn orders(&self) -> Result<Vec<Order>> {
        let filter = Filter { kinds: vec![Kind::TextForgotten], ..Filter::default() };
        let mut orders: Vec<_> = self.list(&filter)?.iter().filter_map(Order::of).collect();
        // An order is stored once for each project that it touched.
        orders.dedup_by(|a, b| a.time == b.time && a.what == b.what);
        Ok(orders)
    }
}

impl Writer<'_> {
    fn loaded_orders(&self) -> Result<RefMut<'_, Vec<Order>>> {
        let orders = self.orders.take().map_or_else(|| self.orders_if_flagged(), Ok)?;
        Ok(RefMut::map(self.orders.borrow_mut(), |loaded| loaded.insert(orders)))
    }

    /// Marks an event that is being recorded here, not copied from another store, so that no order
    /// given before it erases it.
    pub fn spare_from_earlier_orders(&self, event: &mut Event) -> Result<()> {
        self.mark_as_following(&self.loaded_orders()?, event)
    }

    /// The event without its forgotten text. `None` if no order changes it.
    pub(super) fn without_forgotten(&self, event: &Event) -> Result<Option<Event>> {
        let mut orders = self.loaded_orders()?;
        if orders.is_empty() {
            return Ok(None);
        }
        let (mut left, mut is_changed) = (event.clone(), false);
        for order in orders.iter_mut() {
            is_changed |= order.apply(self, &mut left)?;
        }
        Ok(is_changed.then_some(left))
    }

    /// Carries out a newly inserted order, unless the same one is already stored for another
    /// project.
    pub(super) fn execute_if_new(&self, order: Order) -> Result<()> {
        let is_same = |known: &Order| known.time == order.time && known.what == order.what;
        let is_known = self.orders.take().is_some_and(|orders| orders.iter().any(is_same));
        if is_known { Ok(()) } else { self.execute(order) }
    }

    /// Applies orders again if a forgotten project has gained a place. That place's events may be
    /// stored already: from another store, they can arrive before the event that links it to the
    /// project.
    pub(super) fn apply_orders_to_new_places(&self) -> Result<()> {
        for order in self.orders.take().unwrap_or_default() {
            let Some(before) = &order.places else { continue };
            let now = self.places_with(&order.what.place_ids, order.time)?;
            let places = Some(now.difference(before).copied().collect());
            let ahead = order.what.ahead.values().copied().filter_map(Time::from_timestamp_micros);
            let until = ahead.chain([order.time]).max();
            let covered = Filter { places, until, limit: Some(1), ..Filter::default() };
            if !self.find(&covered)?.is_empty() {
                self.execute(Order { places: Some(now), ..order })?;
            }
        }
        Ok(())
    }

    /// Erases what the order covers from all stored events, and rebuilds the affected sessions.
    pub(super) fn execute(&self, mut order: Order) -> Result<()> {
        let mut sessions = BTreeSet::new();
        self.without_triggers(|| {
            self.each_covered(&mut order, |_, left| {
                let sql = match left.data {
                    Some(_) => "UPDATE texts SET data=?2 WHERE seq=?1",
                    None => "DELETE FROM texts WHERE seq=?1 AND ?2 IS NULL",
                };
                let data = left.data.as_ref().map(|data| data.get());
                self.db.prepare_cached(sql)?.execute((left.seq, data))?;
                sessions.extend(left.header.session_id);
                Ok(())
            })
        })?;
        sessions.iter().try_for_each(|id| self.rebuild_session(id))?;
        self.set_forget_state(ForgetState::Unswept)
    }

    /// Runs `job` with the append-only triggers turned off, for this connection only.
    pub(super) fn without_triggers<T>(&self, job: impl FnOnce() -> Result<T>) -> Result<T> {
        self.db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
        let done = job();
        self.db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, true)?;
        done
    }
}
