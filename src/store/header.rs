//! Reads a database's header directly. Opening it through SQLite would create files beside it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub struct DatabaseHeader {
    /// The store's format (`user_version`). Out of date while a migration is still in the WAL.
    pub format: u32,
    /// SQLite's write and read versions: 1 with a rollback journal, 2 with a WAL.
    journal: [u8; 2],
}

impl DatabaseHeader {
    /// `None` if there is no sound header to read. Closing the file drops every lock that this
    /// process has on it, so SQLite must not have it open.
    pub fn read(path: &Path) -> Option<Self> {
        let mut bytes = [0; 64];
        File::open(path).ok()?.read_exact(&mut bytes).ok()?;
        let format = u32::from_be_bytes(*bytes.last_chunk()?);
        let journal = [bytes[18], bytes[19]];
        bytes.starts_with(b"SQLite format 3\0").then_some(Self { format, journal })
    }

    pub fn uses_wal(&self) -> bool {
        self.journal != [1, 1]
    }

    /// Whether the version bytes are invalid. SQLite would assume that a later SQLite wrote the
    /// file, and refuse to write to it.
    pub fn is_garbled(&self) -> bool {
        !matches!(self.journal, [1 | 2, 1 | 2])
    }
}
