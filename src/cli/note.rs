use std::io;

use super::output::say;
use crate::event::{Note, NoteKind};
use crate::notes::{self, NoteWriter};
use crate::util::{Result, text_file};

/// Record something for later briefings; a rule is pinned to the top of each
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl note rule 'Run the linter before every commit.'
  hookctl note decision 'Use a bounded queue' --why 'memory' --alt 'a channel' --file src/queue.rs
  hookctl note blocker 'Waiting for the staging key'")]
pub struct Args {
    kind: NoteKind,
    /// The note, or `-` to read it from stdin
    #[arg(required = true)]
    text: Vec<String>,
    /// The reason
    #[arg(long, value_name = "TEXT")]
    why: Option<String>,
    /// An alternative that was rejected; repeat for more
    #[arg(long, value_name = "TEXT")]
    alt: Vec<String>,
    /// A file that it concerns; repeat for more
    #[arg(long, value_name = "PATH")]
    file: Vec<String>,
    /// File it under this session, rather than the one the command runs in or the project's newest
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let mut text = args.text.join(" ");
    if text == "-" {
        let mut bytes = Vec::new();
        io::copy(&mut io::stdin(), &mut bytes)?;
        text = text_file::decode(&bytes);
        text_file::check_readable(&text).map_err(|error| error.in_file("stdin".as_ref()))?;
    }
    let (context, store) = super::open()?;
    let note = Note {
        kind: args.kind,
        text,
        author: notes::author(),
        why: args.why,
        alternatives: args.alt,
        files: args.file,
    };
    let seq = NoteWriter::open(&context, &store, args.session.as_deref())?.add(note)?.seq;
    let verb = if args.kind == NoteKind::Rule { "Pinned" } else { "Noted" };
    say(format!("{verb} {} #{seq}. `hookctl resolve {seq}` closes it.", args.kind.name()))
}
