//! Printing text and JSON. Stored text is made printable before it reaches a terminal.

mod table;

use std::io::{self, BufWriter, StdoutLock, Write};

use serde::Serialize;

pub use table::Table;

pub use crate::util::text::{local_time, short_id};

use crate::config::env_text;
use crate::event::Event;
use crate::util::{Result, text};

/// Buffered stdout. Call [`Output::flush`] at the end, so that a failed write is not missed.
pub struct Output(BufWriter<StdoutLock<'static>>);

impl Output {
    pub fn new() -> Self {
        Self(BufWriter::with_capacity(32 * 1024, io::stdout().lock()))
    }

    pub fn line(&mut self, line: impl AsRef<str>) -> Result<()> {
        Ok(writeln!(self.0, "{}", text::printable(line.as_ref()))?)
    }

    /// Prints a line without removing escape codes. The caller must have made its text printable.
    pub fn styled_line(&mut self, line: impl AsRef<str>) -> Result<()> {
        Ok(writeln!(self.0, "{}", line.as_ref())?)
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

/// Asks on the terminal. Anything but a yes is a no.
pub fn confirmed(question: &str) -> Result<bool> {
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// Prints each value as one line of JSON.
pub fn say_json(values: impl IntoIterator<Item = impl Serialize>) -> Result<()> {
    let mut output = Output::new();
    values.into_iter().try_for_each(|value| output.json(&value))?;
    output.flush()
}

/// The terminal's width in columns, if it is known.
pub fn max_width() -> Option<usize> {
    let terminal = || terminal_size::terminal_size_of(io::stdout()).map(|size| size.0.0.into());
    env_text("COLUMNS").and_then(|columns| columns.parse().ok()).or_else(terminal)
}

/// Whether stdout is a terminal that wants colour.
pub fn has_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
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
