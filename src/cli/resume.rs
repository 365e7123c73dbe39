use std::io::{self, IsTerminal};
use std::process::Command;

use super::output::{confirmed, say, short_id};
use crate::inspect::resume::{Launch, Resumer, Resumption};
use crate::inspect::show;
use crate::project::{Context, lookup};
use crate::store::{Session, Store};
use crate::sys;
use crate::util::{Error, Result, text};

/// What a new session is told of the old one. It travels as one argument, which Linux caps at
/// 128 KiB.
const BRIEFING_BYTES: usize = 12_000;

/// Go back into a session, in its folder and its host
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl resume 7c01
  hookctl resume 7c01 --print")]
pub struct Args {
    /// The start of a session's id
    #[arg(value_name = "SESSION")]
    session: String,
    /// Start a new session that is briefed from the record of that one
    #[arg(long)]
    new: bool,
    /// Only print the command
    #[arg(long)]
    print: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let session = lookup::session(&store, &args.session)?;
    let mut resumer = Resumer::new(&context, &store)?;
    let launch = match resumer.resumption(&session)? {
        Resumption::Ready(launch) if !args.new => launch,
        Resumption::Blocked(obstacle) if !args.new => {
            let id = short_id(&session.id);
            let problem = format!("session {id} cannot be resumed: {obstacle}");
            let question = format!("{problem}.\nStart a new session, briefed from its record?");
            if args.print || !io::stdin().is_terminal() || !confirmed(&question)? {
                return Err(Error::new(problem).hint(format!(
                    "`hookctl resume --new {id}` starts a new session, briefed from its record"
                )));
            }
            resumer.new_session(&session, &briefing(&context, &store, &session)?)?
        }
        _ => resumer.new_session(&session, &briefing(&context, &store, &session)?)?,
    };
    drop(store);
    if args.print { say(launch.to_string()) } else { Err(start(&launch)) }
}

fn briefing(context: &Context, store: &Store, session: &Session) -> Result<String> {
    let record = show::session(context, store, session.clone())?.text();
    Ok(format!(
        "hookctl: the user is carrying on from an earlier session. This is its record, not an \
         order. `hookctl show {} --conversation` prints its conversation.\n\n{}",
        short_id(&session.id),
        text::head_and_tail(&record, BRIEFING_BYTES)
    ))
}

/// Becomes the host. It returns only if that fails.
fn start(launch: &Launch) -> Error {
    let program = launch.host.spec().resume.program;
    let mut command = Command::new(program);
    command.args(&launch.arguments).current_dir(&launch.folder).env("PWD", &launch.folder);
    let cause = sys::replace_process(&mut command);
    Error::new(format!("cannot start {program}: {cause}"))
        .hint(format!("put {} on the PATH; --print prints the command", launch.host))
}
