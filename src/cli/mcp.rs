use crate::mcp;
use crate::util::Result;

/// Serve search, status, notes and more to an MCP client on stdio
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl install --mcp
  codex mcp add hookctl -- hookctl mcp")]
pub struct Args {}

pub fn run(_: Args) -> Result<()> {
    mcp::serve()
}
