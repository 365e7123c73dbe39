//! Warnings, on stderr and in a bounded diagnostic log. `HOOKCTL_LOG` sets the log's level.

use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use chrono::{SecondsFormat, Utc};

use crate::config::env_text;
use crate::redact::Redactor;
use crate::util::{files, text};

/// Past this size the log becomes the one older file that is kept.
const ROTATE_BYTES: u64 = 256 * 1024;
const LINE_LIMIT: usize = 1000;

struct Log {
    path: PathBuf,
    redactor: Redactor,
}

static LOG: Mutex<Option<Log>> = Mutex::new(None);

#[derive(PartialEq, PartialOrd)]
enum Level {
    Off,
    Warn,
    Debug,
}

/// Until this is called, warnings go to stderr only.
pub fn log_to(path: PathBuf, redactor: Redactor) {
    *LOG.lock().unwrap_or_else(PoisonError::into_inner) = Some(Log { path, redactor });
}

pub fn warn(message: impl Display) {
    notice(record(Level::Warn, "warning", &message));
}

/// A warning that only concerns whoever typed the command, so it stays out of the log.
pub fn notice(message: impl Display) {
    let line = text::one_line(&message.to_string(), LINE_LIMIT);
    let _ = io::stderr().write_all(format!("hookctl: warning: {line}\n").as_bytes());
}

pub fn debug(message: impl Display) {
    if level() >= Level::Debug {
        record(Level::Debug, "debug", &message);
    }
}

/// The log's older half.
pub fn rotated(path: &Path) -> PathBuf {
    path.with_extension("log.1")
}

fn level() -> Level {
    match env_text("HOOKCTL_LOG").map(|level| level.to_lowercase()).as_deref() {
        Some("off" | "error") => Level::Off,
        Some("info" | "debug" | "trace") => Level::Debug,
        _ => Level::Warn,
    }
}

/// Logs the message if its level is on, and returns it as one redacted line.
fn record(wanted: Level, label: &str, message: &dyn Display) -> String {
    let message = message.to_string();
    // `try_lock`, because a panic while logging comes back here.
    let guard = LOG.try_lock().ok();
    let Some(log) = guard.as_ref().and_then(|guard| guard.as_ref()) else {
        return text::one_line(&Redactor::default().text(&message), LINE_LIMIT);
    };
    let line = text::one_line(&log.redactor.text(&message), LINE_LIMIT);
    if level() >= wanted {
        let time = Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true);
        // A log that cannot be written has nowhere to say so; stderr has the warning itself.
        let _ = append(&log.path, &format!("{time} {label} {line}\n"));
    }
    line
}

fn append(path: &Path, line: &str) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|file| file.len() > ROTATE_BYTES) {
        fs::rename(path, rotated(path))?;
    }
    path.parent().map_or(Ok(()), files::create_private_dir)?;
    files::private_file().append(true).open(path)?.write_all(line.as_bytes())
}
