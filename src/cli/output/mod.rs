//! Printing for people and for scripts. Stored text never reaches a terminal as it is.

mod table;

use std::io::{self, BufWriter, StdoutLock, Write};

use chrono::{Datelike, Local};
use serde::Serialize;

pub use table::Table;

use crate::error::Result;
use crate::event::{Event, Time};
use crate::text;

/// Buffered stdout. Call [`Output::flush`] at the end, so that a failed write is not missed.
pub struct Output(BufWriter<StdoutLock<'static>>);

impl Output {
    pub fn new() -> Self {
        Self(BufWriter::with_capacity(32 * 1024, io::stdout().lock()))
    }

    pub fn line(&mut self, line: impl AsRef<str>) -> Result<()> {
        Ok(writeln!(self.0, "{}", text::printable(line.as_ref()))?)
    }

    /// One line of JSON Lines.
    pub fn json(&mut self, value: &impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut self.0, value)?;
        Ok(self.0.write_all(b"\n")?)
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(self.0.flush()?)
    }
}

/// Prints some text and a newline.
pub fn say(text: impl AsRef<str>) -> Result<()> {
    let mut output = Output::new();
    output.line(text)?;
    output.flush()
}

pub fn say_json(value: &impl Serialize) -> Result<()> {
    let mut output = Output::new();
    output.json(value)?;
    output.flush()
}

/// Local time, with the year only if it is not this one.
pub fn local_time(time: Time) -> String {
    let local = time.with_timezone(&Local);
    let format =
        if local.year() == Local::now().year() { "%b %d %H:%M:%S" } else { "%Y-%m-%d %H:%M" };
    local.format(format).to_string()
}

pub fn short_id(id: &str) -> String {
    text::prefix(id, 8).to_owned()
}

pub const EVENT_COLUMNS: [&str; 6] = ["#", "TIME", "SESSION", "CYCLE", "KIND", "SUMMARY"];

pub fn event_row(event: &Event) -> Vec<String> {
    let thread = if event.is_main_thread() { "" } else { "↳ " };
    vec![
        event.seq.to_string(),
        local_time(event.header.time),
        short_id(event.header.session_id.as_deref().unwrap_or("-")),
        event.cycle.to_string(),
        event.kind.name().to_owned(),
        format!("{thread}{}", event.summary()),
    ]
}
