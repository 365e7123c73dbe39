//! Jobs that span modules.

pub mod brief;
pub mod conflicts;
mod context;
pub mod cycles;
pub mod doctor;
pub mod documents;
pub mod export;
pub mod forget;
pub mod gaps;
pub mod handoff;
mod here;
pub mod import;
pub mod listing;
pub mod log_export;
pub mod lookup;
mod namesakes;
pub mod notes;
pub mod other_runs;
pub mod profiles;
pub mod prune;
pub mod recaps;
pub mod record;
pub mod repair;
mod saved;
pub mod show;
pub mod sync;
pub mod timeline;
mod turn;
pub mod validate;
pub mod why;

pub use context::Context;
pub use here::{Here, Spot};
