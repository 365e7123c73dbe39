//! Natural language: sentences, cue words, search terms and the ranking's values. No I/O.

mod function_words;
mod mentions;
pub mod priority;
mod stems;
pub mod terms;
pub mod words;

pub use mentions::Mentions;
