//! `export delta` and `export session-ctx`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::output::say;
use crate::exchange::export::{self, ExportOutcome};
use crate::exchange::formats::ctx::CtxLayout;
use crate::project::{Context, CurrentProject, Selection, selected_sessions};
use crate::store::{Filter, Store};
use crate::util::text::count;
use crate::util::{Error, ErrorKind, Result, STDERR_ONLY};

/// A Markdown file for each session that has a prompt, and an index of them
///
/// A file that a person wrote or changed is never overwritten.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl export delta
  hookctl export delta --session 7c01 --out .claude/memory")]
pub struct DeltaArgs {
    /// The folder for session-deltas/ and session_index.md [default: where they are kept]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    #[command(flatten)]
    scope: Selection,
}

/// The project's sessions as minified session-ctx V2
///
/// An existing file is updated, and other sessions in it stay as they are.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookctl export session-ctx
  hookctl export session-ctx --v1 --out context.json")]
#[command(mut_arg("all", |all| all.hide(true)))]
pub struct CtxArgs {
    /// The file to write, or its folder; - for stdout [default: .session-ctx.v2.json in the project's root]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Write V1, as .session-ctx.json
    #[arg(long)]
    v1: bool,
    #[command(flatten)]
    scope: Selection,
}

pub fn delta(args: DeltaArgs) -> Result<()> {
    if args.out.as_deref() == Some(Path::new("-")) {
        let error =
            Error::of(ErrorKind::Usage, "deltas are several files, so they cannot go to stdout");
        return Err(error.hint("give --out a folder"));
    }
    let (context, store) = super::open()?;
    let among = args.scope.filter(&context, &store)?;
    let projects = if args.scope.all {
        all_projects(&context, &store, &among)?
    } else {
        vec![one_project(&context, &store, &among)?]
    };
    let mut is_empty = true;
    for here in &projects {
        if export::sessions_with_prompts(&store, here, &among)?.is_empty() {
            continue;
        }
        is_empty = false;
        report(&export::deltas(&context, &store, here, &among, args.out.as_deref())?, "delta")?;
        export::catch_up(&context, &store, here);
    }
    if is_empty { say(args.scope.empty_message(&store, "sessions with a prompt")?) } else { Ok(()) }
}

pub fn session_ctx(args: CtxArgs) -> Result<()> {
    if args.scope.all {
        let error = Error::of(ErrorKind::Usage, "a session-ctx file holds one project");
        return Err(error.hint("leave out --all, and choose the project with -C"));
    }
    let (context, store) = super::open()?;
    let among = args.scope.filter(&context, &store)?;
    let here = one_project(&context, &store, &among)?;
    let version = if args.v1 { CtxLayout::V1 } else { CtxLayout::V2 };
    if args.out.as_deref() == Some(Path::new("-")) {
        let text = export::session_ctx_text(&context, &store, &here, &among, version)?;
        return Ok(io::stdout().write_all(text.as_bytes())?);
    }
    let outcome =
        export::session_ctx(&context, &store, &here, &among, version, args.out.as_deref())?;
    export::catch_up(&context, &store, &here);
    report(&outcome, "session")
}

/// The selected session's project, or else this folder's.
fn one_project(context: &Context, store: &Store, among: &Filter) -> Result<CurrentProject> {
    let here = CurrentProject::current(context, store)?;
    match among.session.as_deref().map(|id| store.session(id)).transpose()?.flatten() {
        Some(session) if !here.places.contains(&session.place) => {
            CurrentProject::known(context, store, session.place)
        }
        _ => Ok(here),
    }
}

/// Every project that has a prompt, each at the place where it was last worked on.
fn all_projects(context: &Context, store: &Store, among: &Filter) -> Result<Vec<CurrentProject>> {
    let mut projects: Vec<CurrentProject> = Vec::new();
    for session in selected_sessions(store, among, usize::MAX, |session| session.prompts > 0)? {
        if !projects.iter().any(|known| known.places.contains(&session.place)) {
            projects.push(CurrentProject::known(context, store, session.place)?);
        }
    }
    Ok(projects)
}

fn report(outcome: &ExportOutcome, noun: &str) -> Result<()> {
    for spared in &outcome.spared {
        tracing::warn!(target: STDERR_ONLY, "{spared} was written or changed by someone else, and is left as it is");
    }
    let ExportOutcome { written, unchanged, path, .. } = outcome;
    say(format!("Wrote {} to {}; {unchanged} up to date.", count(*written, noun), path.display()))
}
