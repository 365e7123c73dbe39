//! The fields of `brief --json`.

pub mod flow;
mod synthesis;

pub use synthesis::Synthesis;
