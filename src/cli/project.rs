use std::path::PathBuf;

use serde::Serialize;

use super::output::{Table, say, say_json};
use crate::event::{Place, ProjectId};
use crate::project::CurrentProject;
use crate::record;
use crate::util::Result;

/// Show which folders make this project, or correct that
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl project
  hookctl project link ~/old/checkout
  hookctl project unlink")]
pub struct Args {
    #[command(subcommand)]
    command: Option<ProjectCommand>,
    /// Every project, not just this folder's
    #[arg(long)]
    all: bool,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum ProjectCommand {
    /// Make this folder's project and another share one history
    Link {
        /// A folder of the other project, even one that is gone, or that project's id
        other: PathBuf,
    },
    /// Make this repository a project of its own
    Unlink,
}

#[derive(Serialize)]
struct ProjectJson {
    project: ProjectId,
    cycle: u32,
    places: Vec<Place>,
}

pub fn run(args: Args) -> Result<()> {
    let (context, store) = super::open()?;
    match args.command {
        Some(ProjectCommand::Link { other }) => {
            record::link_project(&context, &store, Some(&other))?
        }
        Some(ProjectCommand::Unlink) => record::link_project(&context, &store, None)?,
        None => {}
    }
    let here = CurrentProject::current(&context, &store)?;
    let mut known = store.all_places()?;
    known.retain(|place| args.all || place.project == here.project);
    // Skip places known only from a forget order that was synced from another machine.
    known.retain(|place| !place.evidence.path.is_empty());
    known.sort_by(|a, b| (a.project, &a.evidence.path).cmp(&(b.project, &b.evidence.path)));
    let mut projects: Vec<_> = known
        .chunk_by(|a, b| a.project == b.project)
        .map(|places| ProjectJson {
            project: places[0].project,
            cycle: places[0].cycle,
            places: places.iter().map(|place| place.evidence.clone()).collect(),
        })
        .collect();
    if projects.is_empty() && !args.all {
        projects.push(ProjectJson {
            project: here.project,
            cycle: here.cycle,
            places: vec![here.location.place],
        });
    }
    if args.json { say_json(&projects) } else { print_table(&projects) }
}

fn print_table(projects: &[ProjectJson]) -> Result<()> {
    if projects.is_empty() {
        return say(super::filters::GET_STARTED);
    }
    let mut table = Table::new(&["PROJECT", "CYCLE", "MACHINE", "FOLDER"]);
    for ProjectJson { project, cycle, places } in projects {
        for place in places {
            let remote =
                place.remote.as_ref().map(|remote| format!(" ({remote})")).unwrap_or_default();
            table.row(vec![
                project.to_string(),
                cycle.to_string(),
                place.machine.clone(),
                place.path.clone() + &remote,
            ])?;
        }
    }
    table.flush()
}
