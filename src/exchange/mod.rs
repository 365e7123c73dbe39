//! Files that other tools read and write: session deltas, session-ctx, and event logs.

pub mod export;
pub mod formats;
pub mod ledger;
pub mod log_export;
mod source;
pub mod validate;

pub use ledger::Ledger;
pub use source::InputPath;
