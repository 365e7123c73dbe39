//! hookctl is a program, not a library: the command line is its interface.

mod briefing;
mod cli;
mod command;
mod config;
mod documents;
mod event;
mod exchange;
#[cfg(fuzzing)]
pub mod fuzzing;
mod git;
mod hook;
mod host;
mod import;
mod inspect;
mod language;
mod logging;
mod mcp;
mod memory;
mod notes;
mod project;
mod recap;
mod record;
mod redact;
mod search;
mod setup;
mod store;
mod sync;
mod sys;
mod timeline;
mod tui;
mod upkeep;
mod util;

/// Runs hookctl with the process's arguments.
#[doc(hidden)]
pub fn main() -> ! {
    sys::prepare_process();
    logging::init();
    let mut words = std::env::args_os().skip(1);
    let wants_help = || std::env::args_os().any(|word| word == "--help" || word == "-h");
    let command = words.next().unwrap_or_default();
    let mut code = 0;
    if command == "hook" && !wants_help() {
        hook::main(|| hook::Args::parse(words));
    } else if command == "statusline" && words.next().is_none() {
        hook::statusline::main();
    } else {
        code = cli::main();
    }
    // This flushes stdout, which returning to C would not.
    std::process::exit(code.into())
}
