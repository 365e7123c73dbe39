use super::output::{Output, say};
use crate::project::Context;
use crate::setup::doctor::{self, Finding, Verdict};
use crate::upkeep::repair;
use crate::util::{Error, Result, text};

/// Check the whole set-up, and say how to mend it
///
/// Looks at the registration in every scope and the plugin, the binary that they name, the config,
/// the store, the last event's age, git and recent warnings. Exits 1 if there is a fault.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl doctor
  hookctl doctor --repair
  hookctl doctor -C ~/src/app")]
pub struct Args {
    /// Instead, salvage a damaged store into a new one, and keep the damaged file
    #[arg(long)]
    repair: bool,
}

pub fn run(args: Args) -> Result<()> {
    if args.repair {
        return say(repair::repair(&Context::load()?)?);
    }
    let findings = doctor::examine()?;
    let faults = findings.iter().filter(|finding| finding.verdict == Verdict::Fault).count();
    let printed = print(&findings, faults);
    // Faults fail the command even if printing stopped at a closed pipe.
    if faults > 0 {
        Err(Error::new(format!("found {}", text::count(faults, "fault"))))
    } else {
        printed
    }
}

fn print(findings: &[Finding], faults: usize) -> Result<()> {
    let mut output = Output::new();
    for Finding { verdict, topic, text, remedy } in findings {
        let label = match verdict {
            Verdict::Fine => "ok",
            Verdict::Warning => "warn",
            Verdict::Fault => "FAULT",
        };
        output.line(format!("{label:<6}{topic:<8}{text}"))?;
        if let Some(remedy) = remedy {
            output.line(format!("{:<14}fix: {remedy}", ""))?;
        }
    }
    if faults == 0 {
        output.line("No faults.")?;
    }
    output.flush()
}
