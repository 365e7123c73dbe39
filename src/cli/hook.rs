use crate::hook;
use crate::host::Host;
use crate::util::Result;

/// Handle one hook event from stdin; the host calls this
///
/// It always exits 0, and prints nothing or one JSON object.
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  echo '{"session_id":"demo","hook_event_name":"SessionStart","source":"startup"}' | hookctl hook"#)]
pub struct Args {
    /// The event, for a payload that has no hook_event_name
    event: Option<String>,
    /// Whose payload it is
    #[arg(long, value_enum, default_value_t)]
    host: Host,
}

/// Reached only when a global flag comes first; a plain `hookctl hook` bypasses clap.
pub fn run(Args { event, host }: Args) -> Result<()> {
    hook::main(|| hook::Args { event, host });
    Ok(())
}
