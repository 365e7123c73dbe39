//! What a database's first bytes say, without SQLite, which cannot look without making files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub struct Header {
    /// It may be out of date while a change of format waits in the WAL.
    pub format: u32,
    pub uses_wal: bool,
}

impl Header {
    /// `None` if there is no sound header to read. Closing the file drops every lock that this
    /// process has on it, so SQLite must not have it open.
    pub fn read(path: &Path) -> Option<Self> {
        let mut bytes = [0; 64];
        File::open(path).ok()?.read_exact(&mut bytes).ok()?;
        let format = u32::from_be_bytes(*bytes.last_chunk()?);
        bytes.starts_with(b"SQLite format 3\0").then_some(Self { format, uses_wal: bytes[18] == 2 })
    }
}
