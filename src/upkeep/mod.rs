//! The commands that change the log itself: `forget`, `prune` and `doctor --repair`.

pub mod forget;
pub mod prune;
pub mod repair;
