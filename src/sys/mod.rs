//! The calls that differ between operating systems. Only Unix is implemented.

#[cfg(unix)]
mod unix;

#[cfg(unix)]
pub use unix::*;
