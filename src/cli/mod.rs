//! The command line. A file per command: parse, call, print.

mod breadcrumb;
mod brief;
mod completions;
mod conflicts;
mod convert;
mod cycles;
mod doctor;
mod events;
mod export;
mod export_events;
mod export_sessions;
mod filters;
mod forget;
mod handoff;
mod hook;
mod import;
mod install;
mod mcp;
mod note;
mod notes;
mod output;
mod project;
mod prune;
#[cfg(test)]
mod reference;
mod reindex;
mod resolve;
mod search;
mod sessions;
mod show;
mod statusline;
mod sync;
mod timeline;
mod uninstall;
mod validate;
mod why;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::util::error::{Error, ErrorKind, IoContext, Result};
use crate::util::text;

/// Never 2: the host takes that as "block the user".
const USAGE_EXIT: u8 = 64;

/// A memory for Claude Code: records every hook event, and briefs the agent after each compaction.
#[derive(Parser)]
#[command(name = "hookctl", version, max_term_width = 100)]
struct Cli {
    /// Act on the project in this folder
    #[arg(short = 'C', global = true, value_name = "DIR")]
    folder: Option<PathBuf>,

    #[command(subcommand)]
    command: CliCommand,
}

#[derive(Subcommand)]
enum CliCommand {
    #[command(visible_alias = "start")]
    Brief(brief::Args),
    Note(note::Args),
    Notes(notes::Args),
    Resolve(resolve::Args),
    Handoff(handoff::Args),
    Events(events::Args),
    Sessions(sessions::Args),
    Search(search::Args),
    Show(show::Args),
    Why(why::Args),
    Cycles(cycles::Args),
    Conflicts(conflicts::Args),
    Breadcrumb(breadcrumb::Args),
    Timeline(timeline::Args),
    Export(export::Args),
    Import(import::Args),
    Convert(convert::Args),
    Validate(validate::Args),
    Forget(forget::Args),
    Prune(prune::Args),
    Reindex(reindex::Args),
    Sync(sync::Args),
    Project(project::Args),
    Install(install::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Hook(hook::Args),
    Mcp(mcp::Args),
    Statusline(statusline::Args),
    Completions(completions::Args),
}

/// Returns the exit code.
pub fn main() -> u8 {
    match Cli::try_parse() {
        Ok(cli) => run(cli).map_or_else(report, |()| 0),
        Err(error) => {
            let _ = error.print();
            if error.use_stderr() { USAGE_EXIT } else { 0 }
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    if let Some(folder) = &cli.folder {
        std::env::set_current_dir(folder).cannot("enter", folder)?;
    }
    match cli.command {
        CliCommand::Brief(args) => brief::run(args),
        CliCommand::Note(args) => note::run(args),
        CliCommand::Notes(args) => notes::run(args),
        CliCommand::Resolve(args) => resolve::run(args),
        CliCommand::Handoff(args) => handoff::run(args),
        CliCommand::Events(args) => events::run(args),
        CliCommand::Sessions(args) => sessions::run(args),
        CliCommand::Search(args) => search::run(args),
        CliCommand::Show(args) => show::run(args),
        CliCommand::Why(args) => why::run(args),
        CliCommand::Cycles(args) => cycles::run(args),
        CliCommand::Conflicts(args) => conflicts::run(args),
        CliCommand::Mcp(args) => mcp::run(args),
        CliCommand::Statusline(args) => statusline::run(args),
        CliCommand::Breadcrumb(args) => breadcrumb::run(args),
        CliCommand::Timeline(args) => timeline::run(args),
        CliCommand::Export(args) => export::run(args),
        CliCommand::Convert(args) => convert::run(args),
        CliCommand::Validate(args) => validate::run(args),
        CliCommand::Import(args) => import::run(args),
        CliCommand::Forget(args) => forget::run(args),
        CliCommand::Prune(args) => prune::run(args),
        CliCommand::Reindex(args) => reindex::run(args),
        CliCommand::Sync(args) => sync::run(args),
        CliCommand::Project(args) => project::run(args),
        CliCommand::Hook(args) => hook::run(args),
        CliCommand::Install(args) => install::run(args),
        CliCommand::Uninstall(args) => uninstall::run(args),
        CliCommand::Doctor(args) => doctor::run(args),
        CliCommand::Completions(args) => completions::run(args),
    }
}

fn report(error: Error) -> u8 {
    if error.kind == ErrorKind::ClosedPipe {
        return 0;
    }
    let mut stderr = io::stderr();
    let _ = writeln!(stderr, "hookctl: {}", text::printable(&error.message));
    if let Some(hint) = &error.hint {
        let _ = writeln!(stderr, "hint: {}", text::printable(hint));
    }
    if error.kind == ErrorKind::Usage { USAGE_EXIT } else { 1 }
}
