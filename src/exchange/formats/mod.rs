//! Exchange formats: a file or a folder for each.

pub mod ctx;
pub mod delta;
pub mod events;
mod field;
pub mod ginko;
pub mod history;
pub mod macf;
mod record;
pub mod seal;
mod time;
mod yaml;

pub use field::{FormatProblem, Reading};
pub use record::SessionRecord;
