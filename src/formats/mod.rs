//! Exchange formats: a file or a folder for each.

pub mod events;
