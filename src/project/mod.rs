//! Which project a folder belongs to, and what every command starts from.

mod context;
mod here;
mod listing;
pub mod lookup;
pub mod same_path;
mod selection;

pub use context::Context;
pub use here::{CurrentProject, DiskLocation};
pub use listing::{EventJson, PlaceLookup};
pub use selection::{Selection, selected_places, selected_sessions};
