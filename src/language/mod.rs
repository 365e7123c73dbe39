//! Natural language: sentences, cue words and search terms. No I/O.

mod mentions;
pub mod terms;
pub mod words;

pub use mentions::Mentions;
