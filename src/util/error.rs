//! The one error type: what went wrong, and what to do next.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The cases that callers handle differently. `Failed` is every other error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    Failed,
    /// The command line is invalid.
    Usage,
    /// Another process holds the store.
    Busy,
    /// The store needs a repair.
    Damaged,
    /// The reader of our output closed the pipe, as `head` does.
    ClosedPipe,
}

#[derive(Debug, Clone)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// What the user can do about it.
    pub hint: Option<String>,
}

impl Error {
    pub fn new(message: impl Display) -> Self {
        Self::of(ErrorKind::Failed, message)
    }

    pub fn of(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), hint: None }
    }

    /// Puts the file's path before the message.
    pub fn in_file(self, path: &Path) -> Self {
        Self { message: format!("{}: {}", path.display(), self.message), ..self }
    }

    pub fn hint(mut self, hint: impl Display) -> Self {
        self.hint = Some(hint.to_string());
        self
    }
}

/// Message and hint on one line, for warnings.
impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hint {
            Some(hint) => write!(f, "{}; {hint}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::of(ErrorKind::ClosedPipe, error),
            _ => Self::new(error),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        if error.is_io() { io::Error::from(error).into() } else { Self::new(error) }
    }
}

/// Names the file in an I/O error, and gives the usual remedy.
pub trait IoContext<T> {
    /// `verb` completes "cannot … PATH".
    fn cannot(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, verb: &str, path: &Path) -> Result<T> {
        use io::ErrorKind::*;
        self.map_err(|cause| {
            let error = Error::new(format!("cannot {verb} {}: {cause}", path.display()));
            match cause.kind() {
                PermissionDenied => error.hint("check its owner and permissions"),
                StorageFull | QuotaExceeded | FileTooLarge => error.hint("free some disk space"),
                ReadOnlyFilesystem => error.hint("use a disk that can be written to"),
                _ => error.hint("check the path"),
            }
        })
    }
}
