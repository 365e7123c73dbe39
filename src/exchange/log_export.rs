//! Writes the log out as `export events` lines, a batch of events at a time.

use std::collections::HashSet;
use std::io::Write;

use super::formats::events;
use crate::event::{Event, PlaceId};
use crate::project::{Context, EventJson, PlaceLookup};
use crate::redact::Redactor;
use crate::store::Store;
use crate::util::Result;

/// Writes events as JSON Lines, for `export events` and for sync.
pub struct LineWriter<'a> {
    redactor: &'a Redactor,
    places: PlaceLookup<'a>,
}

impl<'a> LineWriter<'a> {
    pub fn new(context: &'a Context, store: &'a Store) -> Self {
        Self { redactor: &context.redactor, places: PlaceLookup::new(store) }
    }

    /// Writes one event. It is redacted again, since the user may have added a pattern to the
    /// config after the event was recorded.
    pub fn write(&mut self, output: &mut impl Write, event: Event) -> Result<()> {
        let event = self.redactor.event(event)?;
        events::write(output, &event, EventJson::new(&event, &mut self.places)?)
    }
}

/// Writes the events of these places, or of all, in the order they were stored. Returns how many.
pub fn write(
    context: &Context,
    store: &Store,
    places: Option<&[PlaceId]>,
    output: &mut impl Write,
) -> Result<u64> {
    let wanted: Option<HashSet<_>> = places.map(|places| places.iter().collect());
    let mut lines = LineWriter::new(context, store);
    let mut written = 0;
    store.each_in(1..=store.last_seq()?, |event| {
        if wanted.as_ref().is_some_and(|wanted| !wanted.contains(&event.place)) {
            return Ok(());
        }
        written += 1;
        lines.write(output, event)
    })?;
    output.flush()?;
    Ok(written)
}
