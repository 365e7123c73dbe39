use std::io::{self, Write};

use clap::CommandFactory;

use crate::util::Result;

/// Print tab completions for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl completions bash > ~/.local/share/bash-completion/completions/hookctl
  hookctl completions fish > ~/.config/fish/completions/hookctl.fish")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<()> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "hookctl", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
