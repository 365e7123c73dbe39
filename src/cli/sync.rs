use std::io::{self, IsTerminal};
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};

use super::output::{Output, confirmed, say};
use crate::project::Context;
use crate::record;
use crate::sync::remote::{Address, BRANCH};
use crate::sync::{self, SendPlan, SyncRequest};
use crate::util::text::count;
use crate::util::{Error, ErrorKind, Result};

/// Share one memory between your machines, through a git repository of yours
///
/// It takes in what the others have sent, and sends what is new here, for every project that
/// exclude.sync in the config does not name. The first sync says what will leave the machine.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl sync --remote git@example.com:me/memory.git --dry-run
  hookctl sync --remote git@example.com:me/memory.git --key ~/.config/hookctl/sync.key
  hookctl sync")]
pub struct Args {
    /// The repository, as for `git clone`; it is remembered
    #[arg(long, value_name = "URL")]
    remote: Option<String>,
    /// Encrypt with this age key, which is made if the remote is new; the path is remembered
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Say what would travel, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before the first sync, even on a terminal
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: Args) -> Result<()> {
    let context = Context::load()?;
    let remote = args.remote.as_deref().map(Address::parse).transpose()?;
    let key = args.key.map(std::path::absolute).transpose()?;
    let announce = |plan: &SendPlan| {
        // A closed pipe normally exits 0. Here it aborts the sync, so it must count as a failure.
        show(plan).map_err(|error| Error { kind: ErrorKind::Failed, ..error })?;
        let must_ask = !args.dry_run && !args.yes && io::stdin().is_terminal();
        if must_ask && !confirmed("Send this, and what is recorded from now on?")? {
            return Err(Error::new("nothing was sent, and the remote is not remembered"));
        }
        Ok(())
    };
    let style = ProgressStyle::with_template("{spinner} {human_pos} events");
    let progress = ProgressBar::no_length()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    let request = SyncRequest {
        remote,
        key,
        dry_run: args.dry_run,
        announce: &announce,
        progress: progress.clone(),
    };
    let outcome = sync::run(&context, &record::open_store(&context)?, request);
    progress.finish_and_clear();
    let report = outcome?;
    let received = count(report.received, "event");
    let mut line = if args.dry_run {
        format!("Nothing is changed yet. A sync would also receive {received}")
    } else {
        format!("Synced with {}: received {received}, sent {}", report.remote, report.sent)
    };
    if report.damaged > 0 {
        line += &format!("; {}", count(report.damaged, "damaged segment"));
    }
    say(line + ".")?;
    report.advice.iter().try_for_each(say)
}

fn show(plan: &SendPlan) -> Result<()> {
    let mut output = Output::new();
    let events = count(plan.projects.iter().map(|(_, events)| events).sum::<u64>(), "event");
    output
        .line(format!("{events} will leave this machine for {}, branch {BRANCH}.", plan.remote))?;
    for (folder, events) in &plan.projects {
        output.line(format!("  {events:>8}  {folder}"))?;
    }
    for folder in &plan.left_out {
        output.line(format!("  left out  {folder}"))?;
    }
    output.line(
        "Events hold your prompts, the agent's answers and summaries, notes, commands with parts\n\
         of their output, and the names of files, folders, branches and machines. Secrets are masked\n\
         where they were recognised. Every project is sent, now and later, unless exclude.sync in\n\
         the config names it.",
    )?;
    output.line(if plan.is_encrypted {
        "They are encrypted. The remote sees machine names, times and sizes."
    } else {
        "They are NOT encrypted: whoever can read the repository can read them. See --key."
    })?;
    if let Some(path) = &plan.new_key {
        output.line(format!(
            "A new key goes into {}. Copy it to your other machines, and keep it safe.",
            path.display()
        ))?;
    }
    output.flush()
}
