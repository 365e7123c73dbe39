//! Sends `tracing` events to stderr and to a bounded diagnostic log, each as one redacted line.
//! `HOOKCTL_LOG` sets the log's level.

use std::fmt::{self, Write as _};
use std::fs;
use std::io::{self, Write};

use chrono::{SecondsFormat, Utc};
use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields, layer};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

use crate::config::{Paths, env_text};
use crate::project::Context;
use crate::util::{STDERR_ONLY, files, text};

/// Past this size the log becomes the one older file that is kept.
const ROTATE_BYTES: u64 = 256 * 1024;
const LINE_LIMIT: usize = 1000;

pub fn init() {
    let level = match env_text("HOOKCTL_LOG").map(|level| level.to_lowercase()).as_deref() {
        Some("off" | "error") => LevelFilter::OFF,
        Some("info" | "debug" | "trace") => LevelFilter::DEBUG,
        _ => LevelFilter::WARN,
    };
    // Libraries' events stay out: they may quote what was recorded.
    let ours = |level| Targets::new().with_target("hookctl", level);
    let stderr =
        layer().event_format(Line::Stderr).with_writer(io::stderr).log_internal_errors(false);
    let file = layer().event_format(Line::Log).with_writer(|| LogFile).log_internal_errors(false);
    tracing_subscriber::registry()
        .with(file.with_filter(ours(level).with_target(STDERR_ONLY, LevelFilter::OFF)))
        .with(stderr.with_filter(ours(LevelFilter::WARN)))
        .init();
}

/// The two formats. `doctor` parses the log's.
enum Line {
    Stderr,
    Log,
}

impl<S, N> FormatEvent<S, N> for Line
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, _: &FmtContext<S, N>, mut out: Writer, event: &Event) -> fmt::Result {
        let mut message = String::new();
        event.record(&mut |_: &Field, value: &dyn fmt::Debug| _ = write!(message, "{value:?}"));
        let redactor = Context::last_loaded().map(|(_, redactor)| redactor).unwrap_or_default();
        let line = text::one_line(&redactor.text(&message), LINE_LIMIT);
        let label = if *event.metadata().level() <= Level::WARN { "warning" } else { "debug" };
        match self {
            Self::Stderr => writeln!(out, "hookctl: {label}: {line}"),
            Self::Log => {
                let time = Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true);
                writeln!(out, "{time} {label} {line}")
            }
        }
    }
}

/// Opened for each line, so that a hook with nothing to say never touches it. Until the config is
/// loaded, the user's patterns of secrets are unknown, and nothing is logged.
struct LogFile;

impl Write for LogFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        Context::last_loaded().map_or(Ok(()), |(paths, _)| append(&paths, line))?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn append(paths: &Paths, line: &[u8]) -> io::Result<()> {
    if fs::metadata(paths.log()).is_ok_and(|file| file.len() > ROTATE_BYTES) {
        fs::rename(paths.log(), paths.older_log())?;
    }
    files::create_private_dir(&paths.data)?;
    files::private_file().append(true).open(paths.log())?.write_all(line)
}
