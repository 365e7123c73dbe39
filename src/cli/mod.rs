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
mod help;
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
mod report;
mod resolve;
mod resume;
mod search;
mod sessions;
mod show;
mod status;
mod statusline;
mod sync;
mod timeline;
mod uninstall;
mod validate;
mod why;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::project::Context;
use crate::record;
use crate::store::Store;
use crate::util::{Error, ErrorKind, IoContext, Result, text};

/// The exit code for a usage error. It is not clap's 2, which the host takes as "block the user".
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

/// Defines `CliCommand`, its dispatch and the groups of `--help` from one list. Each module is
/// named as its command, and provides an `Args` type and a `run` function.
macro_rules! commands {
    ($($group:literal { $($(#[$attribute:meta])* $variant:ident => $module:ident,)* })*) => {
        #[derive(Subcommand)]
        enum CliCommand {
            $($($(#[$attribute])* $variant($module::Args),)*)*
        }

        const GROUPS: &[(&str, &[&str])] = &[$(($group, &[$(stringify!($module)),*])),*];

        fn dispatch(command: CliCommand) -> Result<()> {
            match command {
                $($(CliCommand::$variant(args) => $module::run(args),)*)*
            }
        }
    };
}

commands! {
    "Every day" {
        Status => status,
        Resume => resume,
        Search => search,
        Show => show,
        Why => why,
        Report => report,
        Sessions => sessions,
        Timeline => timeline,
    }
    "What the agent is told" {
        #[command(visible_alias = "start")]
        Brief => brief,
        Note => note,
        Notes => notes,
        Resolve => resolve,
        Handoff => handoff,
    }
    "Setting up" {
        Install => install,
        Import => import,
        Doctor => doctor,
        Project => project,
        Sync => sync,
        Completions => completions,
        Uninstall => uninstall,
    }
    "Your data" {
        Forget => forget,
        Prune => prune,
        #[command(subcommand)]
        Export => export,
        Convert => convert,
        Validate => validate,
        Reindex => reindex,
    }
    "The log in detail" {
        Events => events,
        Cycles => cycles,
        Conflicts => conflicts,
        Breadcrumb => breadcrumb,
    }
    "Called by the host" {
        Hook => hook,
        Mcp => mcp,
        Statusline => statusline,
    }
}

/// Parses the arguments, runs the command, and returns the exit code.
pub fn main() -> u8 {
    let matches = help::grouped(Cli::command(), GROUPS).try_get_matches();
    match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => run(cli).map_or_else(explain, |()| 0),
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
    dispatch(cli.command)
}

/// Loads the configuration and opens the store, which is how most commands begin.
fn open() -> Result<(Context, Store)> {
    let context = Context::load()?;
    let store = record::open_store(&context)?;
    Ok((context, store))
}

fn explain(error: Error) -> u8 {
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
