use std::io::{self, IsTerminal};

use super::filters::ProjectScope;
use super::output::{EVENT_COLUMNS, Table, confirmed, event_row, say};
use crate::event::ForgetOrder;
use crate::project::{Context, lookup};
use crate::store::Store;
use crate::upkeep::forget::{self, ForgetPreview};
use crate::util::{Error, Result, STDERR_ONLY, text};

/// Erase this project's record, a session, or some text, for good
///
/// It shows what would go, and asks. Afterwards the text is in none of hookctl's files, and no
/// import or sync brings it back. The host's own transcripts are not touched.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl forget --match 'correct horse battery'
  hookctl forget --session 7c01d2aa --yes
  hookctl -C ~/clients/acme forget")]
pub struct Args {
    /// One session, in any project, by any unique prefix of its id
    #[arg(long, value_name = "ID", conflicts_with = "text")]
    session: Option<String>,
    /// Whatever holds this text, in every project; it is masked in all that comes later
    #[arg(long = "match", value_name = "TEXT", allow_hyphen_values = true)]
    text: Option<String>,
    #[command(flatten)]
    scope: ProjectScope,
    /// Erase without asking
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    let what = forget_order(&args, &context, &store)?;
    let found = forget::preview(&context, &store, &what)?;
    if found.places_containing_text > 0 {
        let places = text::count(found.places_containing_text, "place");
        tracing::warn!(target: STDERR_ONLY, "the text stays in the folder name or remote of {places}");
    }
    if let (Some(text), 0) = (&args.text, found.events) {
        let case = if text.is_ascii() {
            ""
        } else {
            "; beyond ASCII, letter case must be as typed, or all lower, upper or title case"
        };
        tracing::warn!(target: STDERR_ONLY, "no event holds exactly this text{case}");
    }
    let events = text::count(found.events, "event");
    if !args.yes {
        show(&store, &found)?;
        if !io::stdin().is_terminal() {
            return say("Nothing is erased yet: add --yes to go ahead.");
        }
        if !confirmed("Erase for good?")? {
            return Err(Error::new("nothing was erased"));
        }
    }
    forget::erase(&context, &store, &what, &found)?;
    say(format!("Erased text from {events}."))?;
    say("Files written with `export events --out` or `timeline --out` are not changed.")
}

fn forget_order(args: &Args, context: &Context, store: &Store) -> Result<ForgetOrder> {
    if let Some(text) = &args.text {
        return forget::text(text);
    }
    if let Some(prefix) = &args.session {
        let session_ids = vec![lookup::session(store, prefix)?.id];
        return Ok(ForgetOrder { session_ids, ..ForgetOrder::default() });
    }
    let place_ids = args.scope.place_ids(context, store)?;
    if place_ids.is_empty() {
        return Err(Error::new("nothing is recorded for this project")
            .hint("`hookctl project --all` lists the projects"));
    }
    Ok(ForgetOrder { place_ids, ..ForgetOrder::default() })
}

/// Lists what would be erased. Event summaries are printed only to a terminal, because piped output
/// could end up in an agent's transcript.
fn show(store: &Store, found: &ForgetPreview) -> Result<()> {
    say(format!("This would erase text from {}.", text::count(found.events, "event")))?;
    for (&place, &events) in &found.places {
        let folder = store.place(place)?.map(|known| known.evidence.path).unwrap_or_default();
        say(format!("  {events} in {folder}"))?;
    }
    if !found.samples.is_empty() {
        let shown = EVENT_COLUMNS.len() - usize::from(!io::stdout().is_terminal());
        let mut table = Table::new(&EVENT_COLUMNS[..shown]);
        for event in &found.samples {
            table.row(event_row(event).into_iter().take(shown).collect())?;
        }
        table.flush()?;
    }
    if found.events > found.samples.len() {
        say(format!("… and {} more.", found.events - found.samples.len()))?;
    }
    if found.has_damaged_copies {
        say("The damaged copies that `doctor --repair` kept would be deleted too.")?;
    }
    Ok(())
}
