//! Drops old tool output, a batch at a time so that hooks keep recording, then shrinks the file.

use std::thread;

use crate::event::{Body, Kind, PlaceId, Pruning, Seq};
use crate::project::Context;
use crate::record;
use crate::store::{BATCH_PAUSE, Filter, Store, clear_cache};
use crate::util::{Result, Time, time};

const BATCH: usize = 200;

/// The events whose output would be removed, and the total size of that output.
#[derive(Default)]
pub struct PrunePlan {
    pub seqs: Vec<Seq>,
    pub bytes: u64,
    older_than: Time,
}

/// Finds the tool output recorded up to `older_than`. `places` is `None` for all places.
pub fn plan(store: &Store, places: Option<Vec<PlaceId>>, older_than: Time) -> Result<PrunePlan> {
    let kinds = vec![Kind::ToolStarted, Kind::ToolUsed, Kind::ToolFailed, Kind::HookReceived];
    let filter = Filter { places, kinds, until: Some(older_than), ..Filter::default() };
    let mut plan = PrunePlan { older_than, ..PrunePlan::default() };
    for batch in store.find(&filter)?.chunks(BATCH) {
        for (seq, bytes) in store.prunable(batch)? {
            plan.seqs.push(seq);
            plan.bytes += u64::from(bytes);
        }
    }
    Ok(plan)
}

/// Removes the planned output, and shrinks the database file.
pub fn execute(context: &Context, store: &Store, plan: &PrunePlan) -> Result<()> {
    let newest = plan.seqs.last().map(|&seq| store.event(seq)).transpose()?.flatten();
    if let Some(place) = newest.map(|event| store.place(event.place)).transpose()?.flatten() {
        // Record the pruning first, so that the log explains the missing output even after a crash.
        let pruning = Pruning { events: plan.seqs.len(), older_than: plan.older_than.timestamp() };
        let body = Body::OutputPruned(pruning);
        store
            .write(|writer| record::upkeep(writer, &context.redactor, &place, time::now(), body))?;
    }
    for batch in plan.seqs.chunks(BATCH) {
        store.write(|writer| writer.prune(batch))?;
        thread::sleep(BATCH_PAUSE);
    }
    // The search index holds the output too.
    if !plan.seqs.is_empty() {
        clear_cache(&context.paths)?;
    }
    store.shrink()?;
    record::drain_spool(context, store)
}
