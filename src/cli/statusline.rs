use crate::hook::statusline;
use crate::util::Result;

/// Print the cycle, open tasks and failing tests, for the client's status line
///
/// It reads the client's JSON on stdin, and always exits 0.
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  hookctl install --statusline
  echo '{"session_id":"demo"}' | hookctl statusline"#)]
pub struct Args {}

/// Reached only with a global flag; a plain `hookctl statusline` goes around clap.
pub fn run(_: Args) -> Result<()> {
    statusline::main();
    Ok(())
}
