//! What a shell command line did: its simple commands, its test runs and its git calls. No I/O.

pub mod checks;
pub mod effects;
pub mod excerpt;
mod git;
mod observe;
pub mod shell;
