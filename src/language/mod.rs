//! Natural language: sentences, cue words, search terms and the ranking's values. No I/O.

mod mentions;
pub mod priority;
pub mod terms;
pub mod words;

pub use mentions::Mentions;
