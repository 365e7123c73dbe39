use serde::Serialize;

use super::output::{Output, say_json};
use crate::briefing::gather::{PreviewRequest, preview};
use crate::briefing::{LeftOut, Synthesis};
use crate::event::StartSource;
use crate::project::Context;
use crate::recap::WorkType;
use crate::record;
use crate::util::{Result, Time, text, time};

/// Print the briefing that a start would get; it records no start
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl brief
  hookctl brief --source compact --budget 3000 --explain
  hookctl brief --template troubleshooting
  hookctl brief --json | jq .resumePoint")]
pub struct Args {
    /// This session, in any project
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// What kind of start
    #[arg(long, value_enum, default_value_t)]
    source: StartSource,
    /// At most this many characters, rather than the config's budget for the source
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
    /// As it would be at this time, past or future; git's state is always today's
    #[arg(long, value_name = "TIME", value_parser = time::start)]
    at: Option<Time>,
    /// In the outline for this kind of work
    #[arg(long, value_name = "TYPE")]
    template: Option<WorkType>,
    /// Also list what was left out, and why
    #[arg(long)]
    explain: bool,
    /// Print the synthesis and the text as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct BriefJson {
    #[serde(flatten)]
    synthesis: Synthesis,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out: Option<Vec<LeftOut>>,
}

pub fn run(args: Args) -> Result<()> {
    let Args { session, source, budget, at, template, explain, json } = args;
    let context = Context::load()?;
    let store = record::open_store(&context);
    // Leave room for the final newline, so that the whole output fits the budget.
    let budget = budget.map(|budget| budget.saturating_sub((!json).into()));
    let asked = PreviewRequest { session, source, budget, at, template };
    let (situation, briefing) = preview(&context, store.as_ref().map_err(Clone::clone), &asked)?;
    let left_out = explain.then(|| briefing.left_out());
    if json {
        return say_json([BriefJson {
            synthesis: Synthesis::of(&situation),
            text: briefing.text,
            left_out,
        }]);
    }
    let mut output = Output::new();
    if !briefing.text.is_empty() {
        output.line(&briefing.text)?;
    }
    if let Some(left_out) = left_out {
        output.line(if left_out.is_empty() { "\nNothing was left out." } else { "\nLeft out:" })?;
        for LeftOut { text, why } in left_out {
            output.line(format!(
                "- [{why}] {}",
                text::one_line(text.trim_start_matches("- "), 2000)
            ))?;
        }
    }
    output.flush()
}
