use std::io;

use super::output::say;
use crate::config::Paths;
use crate::event::{Body, Event, Note, NoteKind};
use crate::notes::{self, NoteWriter};
use crate::project::lookup;
use crate::setup::install::sandbox;
use crate::store::Store;
use crate::util::{Error, ErrorKind, Result, text, text_file};
use crate::{host, memory};

/// Record something for later briefings; a rule is pinned to the top of each
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl note rule 'Run the linter before every commit.'
  hookctl note rule --from 412
  hookctl note rule --global 'Answer in British English.'
  hookctl note decision 'Use a bounded queue' --why 'memory' --alt 'a channel' --file src/queue.rs
  hookctl note blocker 'Waiting for the staging key'")]
pub struct Args {
    kind: NoteKind,
    /// The note, or `-` to read it from stdin
    #[arg(required_unless_present = "from")]
    text: Vec<String>,
    /// The event that it comes from; without TEXT, the note is the words quoted under that number
    #[arg(long, value_name = "REF")]
    from: Option<String>,
    /// The rule holds in every project, and on every machine that you sync with
    #[arg(long, conflicts_with_all = ["session", "file"])]
    global: bool,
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
    add(args).map_err(explain_sandbox)
}

/// Names the likely cause, if the agent's shell may not write to the data folder.
pub fn explain_sandbox(error: Error) -> Error {
    let refusals = ["Read-only file system", "Operation not permitted", "readonly database"];
    let is_refused = refusals.iter().any(|words| error.message.contains(words));
    match Paths::from_env() {
        Ok(paths) if is_refused && host::is_agent() => {
            error.hint(format!("if this shell is sandboxed, {}", sandbox::remedy(&paths.data)))
        }
        _ => error,
    }
}

fn add(args: Args) -> Result<()> {
    if args.global && args.kind != NoteKind::Rule {
        return Err(Error::of(ErrorKind::Usage, "only a rule can hold in every project")
            .hint("leave out --global, or use `hookctl note rule`"));
    }
    let mut text = args.text.join(" ");
    if text == "-" {
        let mut bytes = Vec::new();
        io::copy(&mut io::stdin(), &mut bytes)?;
        text = text_file::decode(&bytes);
        text_file::check_readable(&text).map_err(|error| error.in_file("stdin".as_ref()))?;
    }
    let (context, store) = super::open()?;
    let source = args.from.as_deref().map(|reference| source(&store, reference)).transpose()?;
    if let Some(source) = source.as_ref().filter(|_| args.text.is_empty()) {
        text = memory::words_to_pin(&context, &store, source)?;
    }
    let note = Note {
        kind: args.kind,
        text,
        author: notes::author(),
        why: args.why,
        alternatives: args.alt,
        files: args.file,
        source_event: source.as_ref().map(|event| event.header.id),
    };
    let open = if args.kind == NoteKind::Rule { NoteWriter::for_rule } else { NoteWriter::open };
    let writer = open(&context, &store, args.session.as_deref())?;
    let added = if args.global { writer.add_global(note) } else { writer.add(note) }?;
    let (kind, seq) = (args.kind.name(), added.seq);
    let verb = if args.kind == NoteKind::Rule { "Pinned" } else { "Noted" };
    let scope = if args.global { " for all projects" } else { "" };
    // Nobody typed the text, so it is shown.
    let words = match added.body() {
        Some(Body::NoteAdded(note)) if args.text.is_empty() => {
            format!(": \"{}\"", text::one_line(&note.text, 500))
        }
        _ => String::new(),
    };
    say(format!("{verb} {kind} #{seq}{scope}{words}. `hookctl resolve {seq}` closes it."))
}

fn source(store: &Store, reference: &str) -> Result<Event> {
    lookup::event(store, reference)?.ok_or_else(|| {
        Error::new(format!("no event is called {reference:?}"))
            .hint("`hookctl notes --suggest` lists candidates with their numbers")
    })
}
