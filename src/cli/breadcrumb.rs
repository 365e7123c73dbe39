use super::output::say;
use crate::project::{CurrentProject, lookup};
use crate::util::{Result, time};

/// Print where we are: session, cycle, commit, prompt and time
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  hookctl breadcrumb
  git commit --trailer "Breadcrumb: $(hookctl breadcrumb)""#)]
pub struct Args {
    /// This session, rather than the one the command runs in or the project's newest
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let mut here = CurrentProject::current(&context, &store)?;
    let session = lookup::current_session(&store, &here, args.session.as_deref())?;
    if let Some(session) = session.as_ref().filter(|_| args.session.is_some()) {
        here = CurrentProject::known(&context, &store, session.place)?;
    }

    say(here.breadcrumb(session.as_ref(), time::now()).to_string())
}
