//! Jobs that span modules.

mod context;
pub mod doctor;
pub mod forget;
mod here;
pub mod import;
pub mod listing;
pub mod log_export;
pub mod lookup;
mod namesakes;
pub mod recaps;
pub mod record;

pub use context::Context;
pub use here::{Here, Spot};
