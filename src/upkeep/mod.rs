//! The commands that change the log itself: `forget`, `prune` and `doctor --repair`.

#[cfg(test)]
mod clock_tests;
pub mod forget;
pub mod prune;
pub mod repair;
