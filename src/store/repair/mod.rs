//! Noticing that SQLite has lost events, and reading them back from its files.

pub mod highwater;
pub mod pages;
pub mod recover;
pub mod salvage;
mod wal;
