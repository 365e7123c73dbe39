//! hookctl is a program, not a library: the command line is its interface.

mod checks;
mod cli;
mod config;
mod diag;
mod error;
mod event;
mod files;
mod redact;
mod shell;
mod text;

/// Runs hookctl with the process's arguments.
#[doc(hidden)]
pub fn main() -> std::process::ExitCode {
    cli::main()
}
