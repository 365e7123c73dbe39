use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use super::import;
use super::output::{confirmed, say};
use crate::host::{self, Host};
use crate::project::Context;
use crate::record;
use crate::setup::install::{self, Extras, InstallPlan, InstallTarget, SettingsScope};
use crate::store::Session;
use crate::util::{Result, text};

/// Register hookctl in a host's settings
///
/// Only hookctl's own entries change, and a backup is left. Installing again is safe: it brings
/// them up to date, and points them at this binary.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl install
  hookctl install --allow-notes --mcp --statusline
  hookctl install --scope project --dry-run
  hookctl install --host codex")]
pub struct Args {
    #[command(flatten)]
    edit: SettingsFlags,

    /// Let the agent run `hookctl note` without asking
    #[arg(long)]
    allow_notes: bool,

    /// Also register `hookctl mcp` as an MCP server
    #[arg(long)]
    mcp: bool,

    /// Also show `hookctl statusline`, unless you have a status line
    #[arg(long)]
    statusline: bool,
}

/// The flags that `install` and `uninstall` share.
#[derive(clap::Args)]
pub struct SettingsFlags {
    /// Whose settings to edit
    #[arg(long, value_enum, default_value = "user")]
    scope: SettingsScope,

    /// Which program's settings to edit
    #[arg(long, value_enum, default_value = "claude")]
    host: Host,

    /// Print the diff and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args) -> Result<()> {
    let extras =
        Extras { allow_notes: args.allow_notes, mcp: args.mcp, status_line: args.statusline };
    args.edit.execute(&install::install(args.edit.target(), extras)?)?;
    let is_attended = io::stdin().is_terminal() && io::stderr().is_terminal() && !host::is_agent();
    match (args.edit.dry_run, is_attended) {
        (true, _) => Ok(()),
        (false, true) => offer_import(args.edit.host),
        (false, false) => say("`hookctl import` brings in your earlier sessions."),
    }
}

/// Asks whether to import the host's transcripts, if it has any and the log has no session yet.
fn offer_import(host: Host) -> Result<()> {
    let has_files = |folder: &PathBuf| folder.read_dir().is_ok_and(|mut all| all.next().is_some());
    if !host.transcript_folders()?.iter().any(has_files) {
        return Ok(());
    }
    let store = record::open_store(&Context::load()?)?;
    let is_of_host = |session: &Session| session.host == host.name();
    if !store.newest_sessions(None, 1, is_of_host)?.is_empty() {
        return Ok(());
    }
    drop(store);
    if confirmed("Import your earlier sessions now, for briefings and search?")? {
        return import::run(import::Args::default());
    }
    say("`hookctl import` does that at any time.")
}

impl SettingsFlags {
    pub fn target(&self) -> InstallTarget {
        InstallTarget { host: self.host, scope: self.scope }
    }

    pub fn execute(&self, plan: &InstallPlan) -> Result<()> {
        if self.dry_run {
            let mut out = io::stdout().lock();
            for change in &plan.changes {
                // Line by line, so that the diff of a CRLF file still applies.
                for line in change.diff().split_terminator('\n') {
                    let end = if line.ends_with('\r') { "\r" } else { "" };
                    writeln!(out, "{}{end}", text::printable(line))?;
                }
            }
            let count = text::count(plan.changes.len(), "file");
            return Ok(writeln!(
                io::stderr(),
                "Dry run: {count} would change; nothing was written."
            )?);
        }
        plan.changes.iter().try_for_each(|change| change.write())?;
        for change in plan.changes.iter().filter(|change| change.backs_up) {
            say(format!("Backup: {}", change.file.backup.display()))?;
        }
        say(plan.report.join("\n"))
    }
}
