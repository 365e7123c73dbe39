//! hookctl is a program, not a library: the command line is its interface.

mod briefing;
mod checks;
mod cli;
mod config;
mod diag;
mod error;
mod event;
mod files;
mod formats;
#[cfg(fuzzing)]
pub mod fuzzing;
mod git;
mod hook;
mod host;
mod install;
mod lines;
mod mcp;
mod ops;
mod platform;
mod progress;
mod recap;
mod redact;
mod report;
mod search;
mod shell;
mod statusline;
mod store;
mod sync;
mod text;
mod timeline;
mod when;
mod workspace;

/// Runs hookctl with the process's arguments.
#[doc(hidden)]
pub fn main() -> ! {
    platform::prepare_process();
    let mut words = std::env::args_os().skip(1);
    let wants_help = || std::env::args_os().any(|word| word == "--help" || word == "-h");
    let command = words.next().unwrap_or_default();
    let mut code = 0;
    if command == "hook" && !wants_help() {
        hook::main(|| hook::Args::parse(words));
    } else if command == "statusline" && words.next().is_none() {
        statusline::main();
    } else {
        code = cli::main();
    }
    // This flushes stdout, which returning to C would not.
    std::process::exit(code.into())
}
