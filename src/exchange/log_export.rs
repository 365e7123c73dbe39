//! Writes the log out as `export events` lines, a batch of events at a time.

use std::io::Write;

use super::formats::events;
use crate::event::{Event, Lane};
use crate::project::{Context, EventJson, PlaceLookup, selected_places};
use crate::redact::Redactor;
use crate::store::{Filter, Store};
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

/// Writes the filter's events in the order they were stored, and returns how many. The events that
/// describe its projects' places come too, as no other can be imported without them.
pub fn write(
    context: &Context,
    store: &Store,
    filter: &Filter,
    output: &mut impl Write,
) -> Result<u64> {
    let places = selected_places(store, filter)?;
    let evidence = Filter { places, lanes: vec![Lane::Place], ..Filter::default() };
    let mut lines = LineWriter::new(context, store);
    let mut written = 0;
    store.each_in(1..=store.last_seq()?, |event| {
        if !filter.admits(&event) && !evidence.admits(&event) {
            return Ok(());
        }
        written += 1;
        lines.write(output, event)
    })?;
    output.flush()?;
    Ok(written)
}
