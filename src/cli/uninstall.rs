use super::install::SettingsFlags;
use crate::setup::install;
use crate::util::Result;

/// Take hookctl out of a host's settings
///
/// Removes all that `install` added in that scope: hooks, MCP server, status line and permission
/// rule. What was recorded stays; `hookctl doctor` shows where.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl uninstall
  hookctl uninstall --scope project --dry-run")]
pub struct Args {
    #[command(flatten)]
    edit: SettingsFlags,
}

pub fn run(args: Args) -> Result<()> {
    args.edit.execute(&install::uninstall(args.edit.target())?)
}
